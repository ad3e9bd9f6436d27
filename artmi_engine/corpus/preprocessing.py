"""Applying preprocessors, each prepared on what the ones before it made of a speaker."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from artmi_engine.corpus.audio_channels import put_speech_first
from artmi_engine.corpus.gaps import with_gaps_settled
from artmi_engine.data.units import in_millimetres
from artmi_engine.data.utterance import Entry, Utterance
from artmi_engine.errors import DataError, PluginError, concerning
from artmi_engine.methods.protocols import Preprocessor, running

UTTERANCES_TO_FIT = 100


def settled(utterance: Utterance) -> Utterance:
    """As analyses get it: NaN alone means missing, units are mm, and speech is channel 1."""
    utterance = with_gaps_settled(put_speech_first(utterance))
    # Readers' tracks are in mm already, but those made in memory may not be.
    return replace(utterance, ema=utterance.ema and in_millimetres(utterance.ema))


class Preprocessing:
    def __init__(self, preprocessors: Sequence[Preprocessor], entries: Sequence[Entry]) -> None:
        self.steps: dict[str, list[tuple[Preprocessor, Callable[[Utterance], Utterance]]]] = {}
        for speaker in dict.fromkeys(entry.speaker for entry in entries):
            steps = self.steps[speaker] = []
            own = [entry for entry in entries if entry.speaker == speaker]
            for method in preprocessors:
                with concerning(f"speaker {speaker}"), running(method):
                    steps.append((method, method.prepare(self.so_far(own))))

    def __call__(self, utterance: Utterance) -> Utterance:
        return self.applied(settled(utterance))

    def applied(self, utterance: Utterance) -> Utterance:
        """For an utterance that is `settled`."""
        for method, step in self.steps[utterance.speaker]:
            with running(method):
                utterance = step(utterance)
            if not isinstance(utterance, Utterance):
                raise PluginError(f"the preprocessor {method.name!r} returned no Utterance")
        return utterance

    def so_far(self, entries: Sequence[Entry]) -> Iterator[Utterance]:
        for entry in entries:
            try:
                utterance = entry.read(audio=False)
            except DataError:
                continue  # The pass that follows stops on it, or records it.
            yield self(utterance)


def fitted_to(
    entries: Sequence[Entry], preprocessors: Sequence[Preprocessor]
) -> list[Preprocessor]:
    """The same steps, of which those that learn from the whole corpus have done so."""
    steps: list[Preprocessor] = []

    def sample(own: Sequence[Entry], before: Sequence[Preprocessor]) -> Iterator[Utterance]:
        yield from Preprocessing(before, own).so_far(own[:: 1 + len(own) // UTTERANCES_TO_FIT])

    for method in preprocessors:
        if type(method).fit is not Preprocessor.fit and method.fitted is None:
            entries_of = defaultdict(list)
            for entry in entries:
                entries_of[entry.speaker].append(entry)
            with running(method):
                samples = {name: sample(own, steps.copy()) for name, own in entries_of.items()}
                method = method.with_fitted(method.fit(samples))
        steps.append(method)
    return steps
