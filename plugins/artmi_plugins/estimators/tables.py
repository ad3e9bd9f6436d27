"""Information by counting."""

import numpy as np

from artmi_engine import Floats, Integers

# A larger table is mostly empty, and only its filled cells are counted.
DENSE_CELLS = 1 << 22


def pointwise_bits(cells: Integers, labels: Integers) -> Floats:
    """For each frame, log2 p(cell, label) / (p(cell) p(label)), from the frames' own counts."""
    count = int(labels.max()) + 1
    pairs = cells * np.int64(count) + labels
    if (last := pairs.max()) > DENSE_CELLS:
        kinds, pairs = np.unique(pairs, return_inverse=True)
    else:
        kinds = np.arange(last + 1)
    joint, (cell, label) = np.bincount(pairs), np.divmod(kinds, count)
    apart = np.bincount(cell, joint)[cell] * np.bincount(label, joint)[label] / len(pairs)
    return np.log2(np.maximum(joint, 1) / np.where(joint, apart, 1))[pairs]
