"""Principal components, for a representation's `fit`."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from artmi_engine.arrays import Floats


@dataclass(frozen=True, eq=False)
class Projection:
    """Frames as their first principal components. It can be a `fitted_type`.

    >>> frames = np.outer(np.arange(5.0), [3, 4])
    >>> artmi.Projection.fit(frames, 1)(frames).round().ravel().tolist()
    [-10.0, -5.0, 0.0, 5.0, 10.0]
    """

    mean: Floats
    axes: Floats

    @classmethod
    def fit(cls, features: Floats, components: int) -> Self:
        mean = features.mean(axis=0, dtype=np.float64)
        centred = features - mean
        axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :components]
        # An eigenvector's sign is arbitrary; fix it, so that results repeat across machines.
        axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
        return cls(mean.astype(np.float32), axes.astype(np.float32))

    def __call__(self, features: Floats) -> Floats:
        return (features - self.mean) @ self.axes
