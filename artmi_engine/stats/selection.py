"""Some of a speaker's frames with the labels to predict, and smaller parts of them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from artmi_engine.arrays import Integers, numbered
from artmi_engine.frames.design.groups import LEAST_TEXTS
from artmi_engine.frames.features import Features
from artmi_engine.frames.speaker import Speaker
from artmi_engine.stats.target import Target

MOST_DRAWS = 3


@dataclass(eq=False)
class Selection:
    speaker: Speaker
    rows: Integers
    factor: str
    target: Target

    held_out: str | None
    """What the target's groups are; None if the design allows no figure."""

    @property
    def features(self) -> Features:
        """Those from which to predict the factor."""
        return self.speaker.get_features(self.factor)

    @cached_property
    def takes(self) -> Integers:
        return self.speaker.speech.design.prompts.get_phrase_ids(self.rows)

    @cached_property
    def tokens(self) -> Integers:
        return self.speaker.speech.timeline.interval[self.rows]

    def parts(self, size: float, seed: int, *, in_takes: bool = False) -> Iterator[Self]:
        """A few parts of so many frames or takes. Each text gives a take before any gives two."""
        groups = self.target.groups
        pieces = numbered(groups, self.takes)
        sizes, group = np.bincount(pieces), groups[np.unique(pieces, return_index=True)[1]]
        sizes = np.ones_like(sizes) if in_takes else sizes
        turns = np.arange(len(sizes)) - group.searchsorted(group)
        order = np.lexsort((np.random.default_rng(seed).permutation(group.max() + 1)[group], turns))
        middles, total = np.empty(len(sizes)), sizes.sum()
        middles[order] = sizes[order].cumsum() - sizes[order] / 2
        for start in np.linspace(
            0, total, min(MOST_DRAWS, math.ceil(total / size)), endpoint=False
        ):
            part = np.flatnonzero(((middles - start) % total < size)[pieces])
            if len(np.unique(groups[part])) >= LEAST_TEXTS:
                yield self.on(part)

    def on(self, part: Integers) -> Self:
        """The same for some of its frames."""
        return replace(self, rows=self.rows[part], target=self.target.select(part))
