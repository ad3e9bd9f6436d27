"""A speaker's files, read once, and the speech that each choice of frames makes of them."""

import copy
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from artmi_engine.arrays import Integers, numbered
from artmi_engine.corpus.gaps import summarise_notes
from artmi_engine.corpus.labels import choose_tiers, is_pause, is_phone_tier
from artmi_engine.corpus.preprocessing import Preprocessing
from artmi_engine.corpus.respelling import spelling_notices
from artmi_engine.data.phonology.spelling import clean_label
from artmi_engine.data.tier import Tier
from artmi_engine.data.utterance import Entry
from artmi_engine.errors import ArtmiError, DataError, TooLittleData
from artmi_engine.frames.design.detection import detect_design
from artmi_engine.frames.design.head import find_head_correction
from artmi_engine.frames.design.model import DesignSettings
from artmi_engine.frames.design.prompts import detect_prompts
from artmi_engine.frames.design.recording_order import find_recording_order
from artmi_engine.frames.design.texts import texts_of
from artmi_engine.frames.extraction import method_key
from artmi_engine.frames.fault import Fault
from artmi_engine.frames.features import Features
from artmi_engine.frames.layout import survey
from artmi_engine.frames.levelling import Levelling, apply_levelling, compute_levelling
from artmi_engine.frames.options import FrameOptions
from artmi_engine.frames.pause_labels import describe_clusters, find_pauses
from artmi_engine.frames.reading import Inspector, Read, Recipe, read_takes
from artmi_engine.frames.streams import Streams
from artmi_engine.frames.take import Take, describe_rates
from artmi_engine.frames.timeline import Timeline
from artmi_engine.frames.tokens import about
from artmi_engine.frames.validation.copies import drop_copies
from artmi_engine.frames.validation.recording_faults import find_faults
from artmi_engine.frames.validation.stage import validate
from artmi_engine.methods.protocols import Preprocessor, Representation


class Need(NamedTuple):
    """What one analysis takes from the files."""

    options: FrameOptions
    audio: Sequence[Representation]
    channels: set[str]

    head: Preprocessor | None
    """What corrects a head that turns out to move."""


class Speech:
    """What analyses with the same choice of frames share. None of them changes it.

    `timeline` and `measured_features` hold the signals as measured.
    """

    def __init__(self, takes: Sequence[Take], options: FrameOptions, jobs: int) -> None:
        held = [(take.title, take.utterance.tiers) for take in takes]
        self.tiers: list[Tier | None] = [None] * len(takes)
        labels = (label for _, tiers in held for tier in tiers for label in tier.labels)
        if options.tier is not None or any(map(str.strip, labels)):
            self.tiers = choose_tiers(held, options.tier, recordings=[t.span for t in takes])
        audio_share = float(np.mean([bool(take.audio_rate) for take in takes]))
        derived = {
            name: float(np.mean([take.derived.get(name, False) for take in takes]))
            for name in dict.fromkeys(name for take in takes for name in take.derived)
        }
        timeline = Timeline(takes, self.tiers)
        self.pauses = find_pauses(timeline.label_counts(), options.pause)
        texts = [about(take.utterance).get("text") for take in takes]
        sentences = None if options.tier is None else self._sentences(held)
        self.labels_are_phones = sentences is None or is_phone_tier(options.tier or "")
        if any(texts):
            sentences = numbered(
                np.array([f"={text}" if text else str(i) for i, text in enumerate(texts)])
            )
        order = find_recording_order([take.utterance for take in takes], options.recording_order)
        settings = DesignSettings(options.hold_out, tuple(options.ignored))
        with_slots = "carrier" not in options.ignored
        prompts = detect_prompts(
            timeline, self.pauses, sentences, order.ranks, with_slots=with_slots
        )
        self.validation = validate(prompts, options.ignored)
        self.timeline, self._jobs = self.validation.timeline, jobs
        prompts = replace(prompts, timeline=self.timeline)
        self.design = detect_design(prompts, self.pauses, order, settings)
        self.measured_features = Features(self.timeline, jobs)
        tracks = [
            (take.utterance.ema, take.title) for take in self.timeline.takes if take.utterance.ema
        ]
        self.layout = survey([track for track, _ in tracks], options.axes)
        self.streams = Streams(self.layout, audio_share, derived)
        self.notices = [
            *self.streams.notices,
            *order.problems,
            *summarise_notes(take.utterance for take in takes),
            *spelling_notices(self.tiers),
            *describe_clusters(timeline.label_counts(), self.pauses),
        ]
        if mixed := describe_rates([(track.rate, title) for track, title in tracks]):
            self.notices.append(f"the tracks come at several rates: {mixed}")

    @cached_property
    def levelling(self) -> Levelling | None:
        return compute_levelling(self.design)

    @cached_property
    def levelled_features(self) -> Features:
        """The input for models of the phone; see `Speaker.get_features`."""
        if self.levelling is None:
            return self.measured_features
        return Features(apply_levelling(self.timeline, self.levelling), self._jobs)

    def _sentences(self, held: Sequence[tuple[str, Sequence[Tier]]]) -> Integers | None:
        """Each take's text by its phones, if the frames have other labels."""
        try:
            tiers = choose_tiers(held, None)
        except ArtmiError:
            return None
        if all((a and a.name) == (b and b.name) for a, b in zip(tiers, self.tiers, strict=True)):
            return None
        labels = [list(map(clean_label, tier.labels)) if tier else [] for tier in tiers]
        return texts_of([[x for x in own if x and not is_pause(x, self.pauses)] for own in labels])


@dataclass
class Usable:
    """A recipe's takes without the faulty ones, and with a moving head corrected."""

    takes: list[Take]
    preprocessing: Preprocessing
    unread: list[tuple[Entry, ArtmiError]]
    faults: list[str]
    copies: list[Fault]
    correction: Preprocessor | None = None
    stop: DataError | None = None


class Recordings:
    def __init__(
        self,
        entries: Sequence[Entry],
        needs: Sequence[Need],
        inspectors: Sequence[Inspector],
        jobs: int,
    ) -> None:
        self.entries, self.jobs = entries, jobs
        self._recipes: dict[Hashable, Recipe] = {}
        for options, audio, channels, _ in needs:
            new = Recipe(
                options.preprocess,
                options.hop_ms / 1000,
                {},
                set(),
                "sensors" not in options.ignored,
            )
            recipe = self._recipes.setdefault(_recipe_key(options), new)
            recipe.audio.update({method_key(method): method for method in audio})
            recipe.channels.update(channels)
        skip_bad = all(need.options.skip_bad for need in needs)
        self._read = partial(read_takes, skip_bad=skip_bad, jobs=jobs)
        self.reads, self._fitted = self._read(entries, list(self._recipes.values()), inspectors)
        self._usable: dict[Hashable, Usable] = {}
        self._speech: dict[Hashable, Speech] = {}

    def usable(self, need: Need) -> Usable:
        key = _recipe_key(need.options), need.options.tier, need.head is None
        if key not in self._usable:
            self._usable[key] = self._without_faults(need)
        return self._usable[key]

    def speech(self, need: Need) -> Speech:
        options, usable = need.options, self.usable(need)
        if usable.faults and not options.skip_bad:
            more = f" (`artmi check` lists all {len(usable.faults):,})" if usable.faults[1:] else ""
            raise DataError(f"{usable.faults[0]}; --skip-bad leaves such files out{more}")
        if usable.stop:
            raise copy.copy(usable.stop)
        if not usable.takes:
            first = usable.unread[0][1] if usable.unread else usable.faults[0]
            raise TooLittleData(f"no utterance can be used: {first}")
        design_options = options.hold_out, options.recording_order, *options.ignored
        key = id(usable), options.axes, tuple(options.pause), design_options
        if key not in self._speech:
            self._speech[key] = Speech(usable.takes, options, self.jobs)
        return self._speech[key]

    def _without_faults(self, need: Need) -> Usable:
        place = list(self._recipes).index(key := _recipe_key(need.options))
        takes, unread = _sorted_out(self.entries, self.reads, place)
        takes, copies = drop_copies(takes)
        faults = find_faults(takes, need.options.tier)
        usable = Usable(
            [t for t in takes if t not in faults],
            self._fitted[place],
            unread,
            [*faults.values()],
            copies,
        )
        try:
            usable.correction = need.head and find_head_correction(
                [(take.utterance.speaker, take.glimpse) for take in usable.takes], need.head
            )
        except DataError as error:
            usable.stop = error
        # The head comes before other preprocessors, and what they learnt from bad takes must go.
        steps = [*filter(None, [usable.correction]), *need.options.preprocess]
        if usable.takes and (usable.correction or ((faults or copies) and steps)):
            good = {(take.utterance.speaker, take.utterance.name) for take in usable.takes}
            entries = [entry for entry in self.entries if (entry.speaker, entry.name) in good]
            recipe = self._recipes[key]._replace(preprocessors=steps)
            reads, (usable.preprocessing,) = self._read(entries, [recipe])
            usable.takes, more = _sorted_out(entries, reads, 0)
            usable.unread += more
        return usable


def _recipe_key(options: FrameOptions) -> Hashable:
    return options.hop_ms, "sensors" in options.ignored, *map(method_key, options.preprocess)


def _sorted_out(
    entries: Sequence[Entry], reads: Sequence[Read], place: int
) -> tuple[list[Take], list[tuple[Entry, ArtmiError]]]:
    own = [(entry, read.takes[place]) for entry, read in zip(entries, reads, strict=True)]
    unread = [(entry, error) for entry, error in own if not isinstance(error, Take)]
    return [take for _, take in own if isinstance(take, Take)], unread
