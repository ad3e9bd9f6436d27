"""Muon: momentum whose update is orthogonalised. It needs far fewer steps than Adam here."""

from collections.abc import Sequence

import numpy as np

from artmi_engine import Floats

MOMENTUM = 0.9
WARM_UP_STEPS = 15
# Two quintic Newton-Schulz steps, which bring singular values roughly to one.
POLYNOMIALS = ((3.95, -6.3, 2.64), (2.88, -3.14, 1.2))
# Momentum turns slowly, so the matrix that orthogonalises it serves for several steps.
STEPS_PER_REFRESH = 3
# On separable classes the gradient can jump from nearly zero, which a stale matrix would amplify.
# An update is therefore limited to this multiple of the norm of an orthogonal one.
MAX_UPDATE_RATIO = 1.5


class Muon:
    """Updates stacks of matrices in place, at a rate that falls to zero over `steps`."""

    def __init__(
        self, layers: Sequence[Floats], rates: Sequence[float], decays: Sequence[float], steps: int
    ) -> None:
        self._layers, self._rates, self._decays, self._steps = layers, rates, decays, steps
        self._velocities = [np.zeros_like(layer) for layer in layers]
        self._whiteners: dict[int, Floats] = {}
        self._done = 0

    def step(self, gradients: Sequence[Floats]) -> None:
        pace = min((self._done + 1) / WARM_UP_STEPS, 1) * (1 - self._done / self._steps)
        refresh = self._done < WARM_UP_STEPS or self._done % STEPS_PER_REFRESH == 0
        self._done += 1
        for depth, (layer, velocity) in enumerate(zip(self._layers, self._velocities, strict=True)):
            velocity *= MOMENTUM
            velocity += gradients[depth]
            ahead = gradients[depth]
            ahead += velocity  # Nesterov's look ahead
            tall = layer.shape[1] > layer.shape[2]
            size = pace * self._rates[depth] * max(layer.shape[1:]) ** 0.5
            if refresh:
                self._whiteners[depth] = size * _whitener(ahead.mT if tall else ahead)
                steps = 1 if self._done <= WARM_UP_STEPS else STEPS_PER_REFRESH
                layer *= (1 - pace * self._decays[depth]) ** steps
            update = ahead @ self._whiteners[depth] if tall else self._whiteners[depth] @ ahead
            if not refresh:
                _clip_norms(update, MAX_UPDATE_RATIO * size * min(layer.shape[1:]) ** 0.5)
            layer -= update


def _clip_norms(updates: Floats, max_norm: float) -> None:
    """Scale down in place each matrix of the stack whose Frobenius norm exceeds `max_norm`."""
    flat = updates.reshape(len(updates), -1)
    norms = np.sqrt(np.vecdot(flat, flat))
    # The others stay exactly as they are, since the stack's members depend on the number of jobs.
    for index in np.flatnonzero(norms > max_norm):
        updates[index] *= max_norm / norms[index]


def _whitener(wide: Floats) -> Floats:
    """A symmetric matrix whose product with `wide` has singular values near one."""
    square = wide @ wide.mT.copy()
    # The norm of the square bounds the largest singular value more tightly than the matrix's own.
    bound = np.sqrt(np.square(square).sum(axis=(1, 2), keepdims=True)) + 1e-15
    square /= bound
    identity = np.eye(wide.shape[1], dtype=wide.dtype)
    first, second = POLYNOMIALS

    def polynomial(square: Floats, a: float, b: float, c: float) -> Floats:
        return a * identity + (b * identity + c * square) @ square

    inner = polynomial(square, *first)
    return polynomial(inner @ square @ inner, *second) @ inner / np.sqrt(bound)
