"""The settings of a sweep, whose networks go on from common ones."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from artmi_engine import Floats, Integers, Mask, Sample
from artmi_plugins.estimators.heldout.network import FoldNetworks
from artmi_plugins.networks import Networks

FRAMES_TO_ALIGN = 4000
# As shares of the usual steps.
COMMON_EFFORT, FURTHER_EFFORT = 0.8, 0.37


class Series:
    """The common networks see each frame under one setting, drawn at random, so none is favoured.

    Every setting is first turned to match the others, without labels: a principal component of
    one window may be another's next, or its opposite.
    """

    def __init__(self, settings: Sequence[Callable[[Integers], Floats]], frames: int) -> None:
        self._shown = np.arange(0, frames, 1 + frames // FRAMES_TO_ALIGN)
        shuffled = np.random.default_rng(0).permutation(frames).astype("i4")
        self._dealt = np.array_split(shuffled, len(settings))
        self._examples, self._shares = list[Floats](), list[Floats]()
        for setting, own in zip(settings, self._dealt, strict=True):
            features = setting(np.append(self._shown, own))
            self._examples.append(features[: len(self._shown)].copy())
            # Half precision is ample for a start, and halves what hours of speech take.
            self._shares.append(features[len(self._shown) :].astype(np.float16))
        self._common: dict[bytes, tuple[Floats, list[Networks]]] = {}

    def trained(self, networks: FoldNetworks, sample: Sample, columns: Mask) -> list[Networks]:
        """For these columns of one setting."""
        if (key := columns.tobytes()) not in self._common:
            self._common[key] = self._trained_on_all(networks, sample, columns)
        consensus, common = self._common[key]
        turn = _turn(sample.features[self._shown][:, columns], consensus)
        starts = [
            Networks([np.concatenate([first[..., :-1] @ turn.T, first[..., -1:]], axis=2), *rest])
            for first, *rest in (own.layers for own in common)
        ]
        return networks.trained(sample, columns, FURTHER_EFFORT, starts)

    def _trained_on_all(
        self, networks: FoldNetworks, sample: Sample, columns: Mask
    ) -> tuple[Floats, list[Networks]]:
        examples = [own[:, columns] for own in self._examples]
        joint = np.hstack(examples)
        consensus = joint @ np.linalg.eigh(joint.T @ joint)[1][:, -columns.sum() :]
        mixed = np.empty((len(sample.labels), columns.sum()), np.float16)
        for rows, share, own in zip(self._dealt, self._shares, examples, strict=True):
            mixed[rows] = share[:, columns] @ _turn(own, consensus)
        together = replace(sample, features=mixed)
        return consensus, networks.trained(together, columns[columns], COMMON_EFFORT)


def _turn(features: Floats, target: Floats) -> Floats:
    """The orthogonal matrix that brings the features nearest to the target."""
    left, _, right = np.linalg.svd(features.T @ target)
    return np.asarray(left @ right, np.float32)
