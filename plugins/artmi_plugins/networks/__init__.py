"""A few small networks, averaged, that learn p(label | frame) / p(label).

They train as one stack of arrays, (networks, units, frames): operations of that size let threads
run side by side, and the softmax sums over contiguous rows.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from artmi_engine import Floats, Integers, report_share
from artmi_plugins.networks.muon import Muon

BATCH = 512
NOISE_BATCHES, STEPS_BETWEEN_REPORTS = 20, 25
# A recipe holds for this many label segments. Fewer train for less long, under stronger decay.
AMPLE_SEGMENTS = 10_000


class Recipe(NamedTuple):
    networks: int
    widths: tuple[int, ...]
    steps: int
    rates: tuple[float, ...]
    decays: tuple[float, ...]

    distrust: float = 0.0
    """A frame counts half where the networks give its label this share of its prior."""

    noise: float = 0.05
    """The deviation of the noise added to the standardised inputs."""

    haste: float = 0.0
    """With less data, and so fewer steps, the rates grow by this power of the shortfall."""


@dataclass(frozen=True, eq=False)
class Networks:
    layers: list[Floats]
    """Each is (networks, outputs, inputs + 1); the last column is the bias."""

    def __call__(self, features: Floats) -> Floats:
        """The log ratios, up to a constant per frame, as (labels, frames)."""
        values = features.T
        for layer in self.layers[:-1]:
            values = layer[..., :-1] @ values
            values += layer[..., -1:]
            values *= _gate(values)
        last = self.layers[-1] / len(values)
        scores = np.hstack(list(last[..., :-1])) @ values.reshape(-1, len(features))
        return scores + last[..., -1:].sum(axis=0)

    @classmethod
    def together(cls, members: Sequence[Networks]) -> Networks:
        return cls([np.concatenate(own) for own in zip(*(m.layers for m in members), strict=True)])


class Lesson(NamedTuple):
    """The rows that one set of networks learns from, and the source of its chance."""

    rows: Integers
    rng: np.random.Generator

    start: Networks | None = None
    """Networks to go on from, which have seen no other rows."""


def fit_networks(
    examples: Callable[[Integers], Floats],
    labels: Integers,
    lessons: Sequence[Lesson],
    *,
    classes: int,
    segments: float,
    recipe: Recipe,
    effort: float,
) -> list[Networks]:
    """Networks for each lesson. They train side by side, but no lesson affects another's.

    `examples` gives the features of an array of rows, along a further last axis. `segments` is
    the number of label segments in a typical lesson.
    """
    size = max(segments / AMPLE_SEGMENTS, 0.02)
    steps = math.ceil(effort * recipe.steps * min(size, 1) ** 0.6)
    sizes = [examples(np.zeros(1, np.intp)).shape[-1], *recipe.widths, classes]
    starts = [own.start or _untrained(own.rng, recipe.networks, sizes) for own in lessons]
    layers = Networks.together(starts).layers
    rates = [rate / min(size, 1) ** recipe.haste for rate in recipe.rates]
    optimiser = Muon(layers, rates, [decay / size**0.8 for decay in recipe.decays], steps)
    priors = [(np.bincount(labels[x.rows], minlength=classes) + 0.5) / len(x.rows) for x in lessons]
    descent = Backpropagation(layers, np.repeat(priors, recipe.networks, axis=0), recipe.distrust)

    chance = np.random.default_rng(0)
    noise = recipe.noise * chance.standard_normal((sizes[0], NOISE_BATCHES * BATCH), np.float32)
    batches = np.concatenate([_batches(lesson, recipe.networks, steps) for lesson in lessons])
    for step, first in enumerate(chance.integers(noise.shape[1] - BATCH, size=steps)):
        batch = examples(batches[:, step]).mT + noise[:, first : first + BATCH]
        optimiser.step(descent.gradients(batch, labels[batches[:, step]]))
        if not step % STEPS_BETWEEN_REPORTS:
            report_share(step / steps)
    by_lesson = zip(*(np.split(layer, len(lessons)) for layer in layers), strict=True)
    return [Networks(list(own)) for own in by_lesson]


def _untrained(rng: np.random.Generator, networks: int, sizes: Sequence[int]) -> Networks:
    *hidden, last = (
        0.5 / max(inputs, 1) ** 0.5 * rng.standard_normal((networks, outputs, inputs + 1), "f4")
        for inputs, outputs in itertools.pairwise(sizes)
    )
    return Networks([*hidden, 0 * last])


def _batches(lesson: Lesson, networks: int, steps: int) -> Integers:
    """(networks, steps, BATCH) rows, of which none recurs before all have been used."""
    needed = networks * steps * BATCH
    rounds = [
        lesson.rng.permutation(lesson.rows) for _ in range(math.ceil(needed / len(lesson.rows)))
    ]
    return np.concatenate(rounds)[:needed].reshape(networks, steps, BATCH)


class Backpropagation:
    """Gradients of the summed log loss. Its arrays are reused from step to step."""

    def __init__(self, layers: list[Floats], prior: Floats, distrust: float) -> None:
        """`prior` is (networks, classes)."""

        def buffers(axis: int) -> list[Floats]:
            return [np.ones((len(w), w.shape[axis], BATCH), w.dtype) for w in layers]

        self._layers, self._distrust = layers, distrust
        self._inputs, self._drives, self._gates = buffers(2), buffers(1), buffers(1)
        self._prior = prior.astype(layers[0].dtype)
        self._first_class = np.arange(len(prior))[:, None] * prior.shape[1]

    def gradients(self, batch: Floats, labels: Integers) -> list[Floats]:
        layers, inputs = self._layers, self._inputs
        inputs[0][:, :-1] = batch
        slopes = [self._forward(depth) for depth in range(len(layers) - 1)]
        error = self._output_error(labels)
        gradients: list[Floats] = [error @ inputs[-1].mT]
        for depth in reversed(range(len(slopes))):
            error = np.matmul(layers[depth + 1][..., :-1].mT, error, out=self._gates[depth])
            error *= slopes[depth]
            gradients.insert(0, error @ inputs[depth].mT)
        return gradients

    def _forward(self, depth: int) -> Floats:
        """Pass a layer's output on, and return its slope with respect to the drive."""
        drive = np.matmul(self._layers[depth], self._inputs[depth], out=self._drives[depth])
        gate = _gate(drive, self._gates[depth])
        output = np.multiply(drive, gate, out=self._inputs[depth + 1][:, :-1])
        slope = np.subtract(2, gate, out=drive)
        slope *= output
        slope += gate
        return slope

    def _output_error(self, labels: Integers) -> Floats:
        error = np.matmul(self._layers[-1], self._inputs[-1], out=self._drives[-1])
        # With the prior given, the networks learn only the ratio p(label | frame) / p(label).
        error += np.log(self._prior)[..., None]
        error -= error.max(axis=1, keepdims=True)
        # Subnormal floats are slow, in the exponential and in every product after it.
        np.exp(np.maximum(error, -30, out=error), out=error)
        classes = self._first_class + labels
        places = classes * BATCH + np.arange(BATCH)
        right, total = error.take(places), error.sum(axis=1)
        error.put(places, right - total)
        trust = right / (right + self._distrust * self._prior.take(classes) * total)
        error *= (trust / total)[:, None]
        return error


def _gate(drive: Floats, out: Floats | None = None) -> Floats:
    """1 + tanh. Times the drive, it is a smooth rectifier: SiLU, rescaled."""
    gate = np.tanh(drive, out=out)
    gate += 1
    return gate
