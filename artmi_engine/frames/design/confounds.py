"""Whether something other than the signals gives the labels away: their place, or their turn."""

import numpy as np

from artmi_engine.arrays import Floats, Integers, numbered

LEAST_BITS, LEAST_ERRORS = 0.1, 2.5
TOKENS_ASKED = 20_000


def place_predicts(labels: Integers, places: Integers, texts: Integers) -> bool:
    """Whether the labels at a token's place in other texts foretell its own."""
    return _gain(labels, places, texts, [0]) > LEAST_BITS


def order_predicts(labels: Integers, turns: Integers, groups: Integers) -> bool:
    """Whether the labels of other groups, spoken shortly before or after, foretell a token's."""
    reaches = [2**power for power in range(max(1, int(np.ptp(turns) // 2).bit_length()))]
    return _gain(labels, turns, groups, reaches) > LEAST_BITS


def _gain(labels: Integers, positions: Integers, groups: Integers, reaches: list[int]) -> float:
    """The most bits that the tokens within any of these reaches give, if that is clear of zero."""
    asked = slice(None, None, 1 + len(labels) // TOKENS_ASKED)

    def within_reach(*keys: Integers) -> Floats:
        line = numbered(*keys) * 2 * (positions.max() + max(reaches) + 1) + positions
        rising, steps = np.sort(line), np.array(reaches)[:, None]
        last = rising.searchsorted(line[asked] + steps, "right")
        return (last - rising.searchsorted(line[asked] - steps)).astype(float)

    alike = within_reach(labels) - within_reach(labels, groups)
    others = within_reach(0 * labels) - within_reach(groups)
    prior = (np.bincount(labels) / len(labels))[labels[asked]]
    # Half of the belief stays with the prior, since a few neighbours cannot rule a label out.
    bits = np.log2(0.5 + 0.5 * np.where(others > 0, alike / np.maximum(others, 1) / prior, 1))
    own = numbered(groups[asked])
    means = bits.mean(axis=1)
    errors = [
        np.linalg.norm(np.bincount(own, row - mean)) / len(own)
        for row, mean in zip(bits, means, strict=True)
    ]
    return float(np.where(means > LEAST_ERRORS * np.array(errors), means, 0).max())
