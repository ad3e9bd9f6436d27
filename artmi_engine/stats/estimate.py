"""From an estimator's scores to an estimate, with its interval or its floor."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from artmi_engine.arrays import Floats
from artmi_engine.errors import ImpossibleEstimate, UsageError
from artmi_engine.frames.design.groups import LEAST_GROUPS_OF_A_LABEL
from artmi_engine.stats.intervals import (
    DIFFERENCE_ALLOWANCE,
    SCORE_ALLOWANCE,
    mean_by_group,
    ratio_by_group,
)
from artmi_engine.stats.target import Target

# An estimate this close above the entropy is the entropy, with sampling noise.
ENTROPY_SLACK = 0.005
LEAST_GROUPS_FOR_AN_INTERVAL = 5

GRID = 20_001


@dataclass(frozen=True, eq=False)
class Scores:
    estimator: str
    target: Target

    bits: Floats
    """One score per frame, or a single number."""

    floor: float | None
    """The mean score on shifted labels; None for held-out scores."""

    error: float | None = None


@dataclass(frozen=True, eq=False)
class Estimate:
    """Mutual information in bits per frame, between 0 and the entropy of the labels."""

    bits: float

    ci_low: float | None
    ci_high: float | None
    """The 95% interval, for estimators that score held-out frames."""

    floor: float | None
    """What any other estimator finds when the labels are shifted out of place."""

    error: float | None
    """The share of frames whose likeliest label under the held-out model is not their own."""

    entropy: float
    frames: int
    estimator: str

    given_bits: float | None
    """For a conditional estimate, what the given features say alone."""

    frame_bits: Floats | None = field(repr=False)
    """The score of each frame, if the estimator gives them. Their mean is `bits`, unclipped."""

    target: Target = field(repr=False)

    @property
    def share(self) -> float | None:
        """The share of the label entropy, if there is any."""
        return self.bits / self.entropy if self.entropy else None

    @property
    def least_error(self) -> float:
        """The frame error that Fano's inequality suggests, with any given features known too."""
        known = self.bits + (self.given_bits or 0)
        return least_error(known, self.entropy, len(self.target.classes))

    def by_label(self) -> list[dict[str, Any]]:
        """For each label: its frames, their mean score, and that score's part of the whole.

        A label of too few groups for a held-out model to learn has no `bits`.
        """
        if self.frame_bits is None:
            raise UsageError(f"{self.estimator} scores no single frames; use heldout to break down")
        cells, labels = self.target.cells
        sums, sizes = np.bincount(cells, self.frame_bits), np.bincount(cells)
        edges = np.searchsorted(labels, np.arange(len(self.target.classes) + 1))
        rows = []
        for label, first, stop in zip(self.target.classes.tolist(), edges, edges[1:], strict=False):
            own = sums[first:stop], sizes[first:stop]
            total, frames = float(own[0].sum()), int(own[1].sum())
            low = high = None
            learnable = self.floor is not None or stop - first >= LEAST_GROUPS_OF_A_LABEL
            if self.floor is None and stop - first >= LEAST_GROUPS_FOR_AN_INTERVAL:
                mean = ratio_by_group(*own, DIFFERENCE_ALLOWANCE)
                low, high = mean.add_seed_error(self.target.segments).interval()
                if (
                    self.target.strata is None
                ):  # No frame can score more than its label's surprisal.
                    high = min(high, max(math.log2(self.frames / frames), total / frames))
            rows.append(
                {
                    "label": label,
                    "frames": frames,
                    "bits": total / frames if learnable else None,
                    "ci_low": low,
                    "ci_high": high,
                    "contribution": total / self.frames,
                }
            )
        return rows


def interleaved(parts: Sequence[Scores]) -> Scores:
    """Held-out scores of all a target's frames, from those of interleaved slices."""
    if len(parts) == 1:
        return parts[0]
    bits = np.empty(len(parts[0].target.labels))
    for first, scores in enumerate(parts):
        bits[first :: len(parts)] = scores.bits
    errors = [scores.error for scores in parts if scores.error is not None]
    return replace(
        parts[0],
        bits=bits if parts[0].bits.ndim else np.asarray(bits.mean()),
        error=float(np.mean(errors)) if errors else None,
    )


def summarise(scores: Scores, given: Scores | None = None) -> Estimate:
    """With `given`, `scores` are those of the given and the new features together."""
    target, joint = scores.target, _possible_mean(scores)
    known = _possible_mean(given) if given else 0.0
    gains = scores.bits - given.bits if given else scores.bits
    # A baseline that scored below zero must not pass its deficit off as a gain.
    bits = max(joint - known, 0.0)
    low = high = floor = None
    if scores.floor is not None:
        floor = max(scores.floor - (given.floor or 0 if given else 0), 0.0)
    elif gains.ndim:
        mean = mean_by_group(
            gains, target.groups, DIFFERENCE_ALLOWANCE if given else SCORE_ALLOWANCE
        )
        # Around the figure as it is given, so that one raised to zero keeps its uncertainty.
        low, high = mean._replace(value=bits).add_seed_error(target.segments).interval()
        low, high = max(low, 0.0), min(high, target.entropy - known)
    return Estimate(
        bits=bits,
        ci_low=low,
        ci_high=high,
        floor=floor,
        error=scores.error,
        entropy=target.entropy,
        frames=len(target.labels),
        estimator=scores.estimator,
        given_bits=known if given else None,
        frame_bits=gains if gains.ndim else None,
        target=target,
    )


def _possible_mean(scores: Scores) -> float:
    mean, entropy = float(scores.bits.mean()), scores.target.entropy
    if mean > entropy + ENTROPY_SLACK:
        raise ImpossibleEstimate(
            f"{scores.estimator} gave {mean:.2f} bits, more than the labels' entropy of "
            f"{entropy:.2f}, so it does not suit this data; use heldout"
        )
    return min(max(mean, 0.0), entropy)


def least_error(bits: float, entropy: float, labels: int) -> float:
    """The error rate `e` at which Fano's bound, h(e) + e log2(labels - 1), meets entropy - bits.

    From a lower bound on the information it is an estimate of the least error, not a guarantee.

    `bits` and `entropy` are in bits a frame; the result is a share of frames.

    >>> round(artmi.least_error(0.5, 1.0, labels=2), 2)
    0.11
    """
    if labels < 2 or bits >= entropy:
        return 0.0
    # The bound flattens at the top, so the grid is dense at both ends.
    e = (1 - 1 / labels) * np.sin(np.linspace(0, np.pi / 2, GRID)[1:]) ** 2
    bound = -e * np.log2(e) - (1 - e) * np.log2(1 - e) + e * np.log2(labels - 1)
    return float(np.interp(entropy - bits, np.maximum.accumulate(bound), e))
