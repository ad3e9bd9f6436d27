"""The measured tracks to export, after head correction and preprocessors."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from artmi_engine.corpus.loading import as_list
from artmi_engine.corpus.preprocessing import Preprocessing, fitted_to, settled
from artmi_engine.data.file import Contents
from artmi_engine.data.utterance import Corpus, Entry, Utterance
from artmi_engine.errors import UsageError, concerning, first_few
from artmi_engine.frames.design.head import find_head_correction, subsample_track
from artmi_engine.frames.design.messages import HEAD_CORRECTED
from artmi_engine.frames.streams import sensor_columns
from artmi_engine.methods.protocols import Preprocessor, Spec
from artmi_engine.methods.registry import Engine
from artmi_engine.parallel.progress import tracked

PreprocessorSpecs = Spec | Preprocessor | Sequence[Spec | Preprocessor] | None


@dataclass(frozen=True)
class _Pending:
    name: str
    speaker: str
    entry: Entry
    change: Callable[[Utterance], Utterance]

    def read(self, *, audio: bool = True) -> Utterance:
        utterance = self.entry.read(audio=audio)
        with concerning(next(iter(utterance.sources), self.name)):
            return self.change(utterance)


class Steps:
    def __init__(self, specs: PreprocessorSpecs, engine: Engine, *, correct_head: bool) -> None:
        self._methods = [engine.create(Preprocessor, spec) for spec in as_list(specs)]
        self._head = None
        if correct_head and all(method.name != "head" for method in self._methods):
            self._head = engine.create(Preprocessor, "artmi/head")
        self._remarks: dict[str, dict[str, None]] = defaultdict(dict)

    @property
    def notices(self) -> list[str]:
        """What was remarked on the tracks that have been read."""
        return [f"{first_few(names, 3)}: {remark}" for remark, names in self._remarks.items()]

    def applied_to(self, data: Contents | Corpus) -> Contents | Corpus:
        """A corpus is still read an utterance at a time."""
        if isinstance(data, Contents):
            if data.track is None:
                raise UsageError("a preprocessor changes tracks, and this file has none; drop it")
            alone = Utterance("the track", "in this file", data.track, data.audio, data.tiers)
            return replace(data, track=self._corpus(Corpus([alone]), {})[0].ema)
        return self._corpus(data, self._find_head_corrections(data))

    def _find_head_corrections(self, corpus: Corpus) -> dict[str, Preprocessor]:
        """Return the correction that the analyses would apply, for each speaker who needs one."""
        corrections: dict[str, Preprocessor] = {}
        if self._head is None:
            return corrections
        for speaker in tracked(corpus.speakers, "Looking for head movement"):
            entries = (entry for entry in corpus.entries if entry.speaker == speaker)
            tracks = (settled(entry.read(audio=False)).ema for entry in entries)
            first_track = next(filter(None, tracks), None)
            if not (first_track and sensor_columns(first_track, references=True)):
                continue
            subsampled = [(speaker, t and subsample_track(t)) for t in chain([first_track], tracks)]
            with concerning(f"speaker {speaker}"):
                if correction := find_head_correction(subsampled, self._head):
                    corrections[speaker] = correction
                    self._remarks[HEAD_CORRECTED][speaker] = None
        return corrections

    def _corpus(self, corpus: Corpus, corrections: Mapping[str, Preprocessor]) -> Corpus:
        methods, by_speaker = fitted_to(corpus.entries, self._methods), {}
        for speaker in corpus.speakers:
            if steps := [*filter(None, [corrections.get(speaker)]), *methods]:
                entries = [entry for entry in corpus.entries if entry.speaker == speaker]
                by_speaker[speaker] = Preprocessing(steps, entries)

        def change(utterance: Utterance) -> Utterance:
            if utterance.speaker not in by_speaker:
                return utterance
            utterance = by_speaker[utterance.speaker](utterance)
            for name, remark in utterance.notes:
                self._remarks[remark][name] = None
            return utterance

        return Corpus(_Pending(e.name, e.speaker, e, change) for e in corpus.entries)
