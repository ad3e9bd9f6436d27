"""One pass over a speaker's files: positions and tiers stay, and audio becomes features."""

import threading
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from artmi_engine.arrays import freeze
from artmi_engine.corpus.assembly import StoredUtterance
from artmi_engine.corpus.preprocessing import Preprocessing, settled
from artmi_engine.data.sensors import find_sensors
from artmi_engine.data.utterance import Entry, Utterance, get_title
from artmi_engine.errors import ArtmiError, DataError, PluginError, concerning
from artmi_engine.frames import spilling
from artmi_engine.frames.design.head import subsample_track
from artmi_engine.frames.extraction import MethodKey, extract
from artmi_engine.frames.take import Take, fingerprint, frame_times
from artmi_engine.frames.validation.masking import mask_faults
from artmi_engine.frames.validation.spikes import find_spikes
from artmi_engine.methods.protocols import Preprocessor, Representation
from artmi_engine.parallel.remote import in_processes
from artmi_engine.parallel.threads import in_threads

# Processes are slow to start.
LEAST_FOR_PROCESSES, BATCH, MOST_FOR_TWO_THREADS = 3000, 100, 200

Inspector = Callable[[Entry, Utterance], Any]


class Recipe(NamedTuple):
    """How utterances become takes."""

    preprocessors: Sequence[Preprocessor]
    hop: float

    audio: dict[MethodKey, Representation]
    channels: set[str]
    """What to keep besides the sensors' positions; in lower case."""

    masks_spikes: bool = True


class Read(NamedTuple):
    takes: list[Take | ArtmiError]
    """One for each recipe, or what stood in its way."""

    seen: list[Any]
    """What each inspector made of the utterance; nothing if it could not be read."""


def read_takes(
    entries: Sequence[Entry],
    recipes: Sequence[Recipe],
    inspectors: Sequence[Inspector] = (),
    *,
    skip_bad: bool = False,
    jobs: int = 1,
) -> tuple[list[Read], list[Preprocessing]]:
    """What became of each entry, and each recipe's fitted preprocessors."""
    stored = sum(isinstance(entry, StoredUtterance) for entry in entries)
    steps = (step for recipe in recipes for step in recipe.preprocessors)
    if any(type(step).prepare is not Preprocessor.prepare for step in steps):
        entries = [replace(e, parsed={}) if isinstance(e, StoredUtterance) else e for e in entries]
    fitted = [Preprocessing(recipe.preprocessors, entries) for recipe in recipes]
    task = f"Reading {entries[0].speaker}"
    reader = _Reader(recipes, fitted, inspectors, skip_bad)
    if jobs > 1 and stored >= LEAST_FOR_PROCESSES:
        batches = [
            partial(reader.batch, entries[i : i + BATCH]) for i in range(0, len(entries), BATCH)
        ]
        return [read for done in in_processes(batches, jobs, task) for read in done], fitted
    # On many short files, two threads mostly take the interpreter from each other.
    is_slow = any(method.cached for recipe in recipes for method in recipe.audio.values())
    scales = is_slow or jobs > 2 or len(entries) <= MOST_FOR_TWO_THREADS
    threads = jobs if reader.hears and scales else 1
    work = partial(reader.read, turn=threading.Lock(), jobs=max(jobs // len(entries), 1))
    return in_threads(work, entries, threads, task), fitted


@dataclass(frozen=True)
class _Reader:
    recipes: Sequence[Recipe]
    fitted: Sequence[Preprocessing]
    inspectors: Sequence[Inspector]
    skip_bad: bool

    @property
    def hears(self) -> bool:
        return any(recipe.audio for recipe in self.recipes)

    def batch(self, entries: Sequence[Entry], *_: object) -> list[Read]:
        return [self.read(entry, nullcontext()) for entry in entries]

    def read(self, entry: Entry, turn: AbstractContextManager[Any], jobs: int = 1) -> Read:
        takes, seen = list[Take | ArtmiError](), []
        try:
            with turn:
                utterance = entry.read(audio=self.hears)
                with concerning(title := get_title(utterance)):
                    utterance = settled(utterance)
            with concerning(title):
                seen = [inspect(entry, utterance) for inspect in self.inspectors]
                takes += map(
                    partial(_take, utterance, jobs), self.recipes, self.fitted, strict=True
                )
        except (DataError, PluginError) as error:
            if not self.skip_bad:
                raise
            takes = [error] * len(self.recipes)
        return Read(takes, seen)


def _take(raw: Utterance, jobs: int, recipe: Recipe, preprocessing: Preprocessing) -> Take:
    # A filter would smear a spike, so spikes go before any preprocessor.
    corrects_head = any(step.name == "head" for step in recipe.preprocessors)
    spikes = find_spikes(raw, with_references=corrects_head) if recipe.masks_spikes else []
    if spikes and raw.ema:
        raw = replace(raw, ema=mask_faults(raw.ema, spikes))
    utterance, glimpse, derived = preprocessing.applied(raw), None, {}
    ema, audio = utterance.ema, utterance.audio
    times = frame_times(clock, recipe.hop) if (clock := ema or audio) else np.empty(0)
    features = {key: extract(how, audio, times, jobs) for key, how in recipe.audio.items() if audio}
    if track := raw.ema:
        glimpse = subsample_track(track)
    if ema:
        stored = tuple(track.channels) if track else ()
        kept, added = _columns(tuple(ema.channels), stored, frozenset(recipe.channels))
        derived = {ema.channels[c]: bool(np.isfinite(ema.samples[:, c]).any()) for c in added}
        ema = ema.pick(kept) if 0 < len(kept) < len(ema.channels) else ema
        # A read-only view protects the measurements, and leaves the caller's array writable.
        ema = replace(ema, samples=ema.samples.view())
        freeze([ema.samples])
    whole, is_long = audio or ema, len(times) > spilling.MOST_FRAMES_IN_MEMORY
    return Take(
        replace(utterance, ema=spilling.spilled(ema) if ema and is_long else ema, audio=None),
        times,
        audio.rate if audio else None,
        features,
        (min(whole.start, 0.0), whole.end) if whole else (0.0, 0.0),
        derived,
        fingerprint(raw.ema, features),
        glimpse,
        tuple(spikes),
    )


@lru_cache(maxsize=64)
def _columns(
    channels: tuple[str, ...], stored: Collection[str], named: Collection[str]
) -> tuple[list[int], list[int]]:
    """Those to keep, and those that preprocessors added. Angles can be most of a file."""
    positions = [c for sensor in find_sensors(channels).values() for c in sensor.columns.values()]
    added = [c for c, name in enumerate(channels) if name not in stored and c not in positions]
    asked = [column for column, name in enumerate(channels) if name.casefold() in named]
    return sorted({*positions, *added, *asked}), added
