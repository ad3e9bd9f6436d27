"""Decoding unsegmented frames through a loop of left-to-right class models."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from artmi_engine.arrays import Floats, Integers, run_starts
from artmi_engine.errors import PluginError
from artmi_engine.methods.protocols import Classifier, ClassModel


class Scored(NamedTuple):
    scores: Floats
    """(frames, classes, states), log likelihoods."""

    stay: Floats
    """(classes, states)."""


def mixed(parts: Sequence[Scored], weight: float | None) -> Scored:
    """One model's scores, or those of two with this weight on the first."""
    if weight is None:
        return parts[0]
    return Scored(*(weight * a + (1 - weight) * b for a, b in zip(*parts, strict=True)))


class Decoded(NamedTuple):
    frames: Integers
    """The class of each frame."""

    starts: Integers
    """The first frame of each token."""

    def mapped(self, class_of: Integers) -> Decoded:
        return self._replace(frames=class_of[self.frames])


def decode(scored: Scored, stretches: Integers, penalties: Sequence[float]) -> list[Decoded]:
    """For each penalty, the likeliest tokens of every stretch.

    Any class may follow any. As in HTK, the penalty is added to the log score at each end.
    """
    firsts = run_starts(stretches)
    lengths = np.diff(firsts, append=len(stretches))
    order = np.argsort(-lengths, stable=True)
    winner, began = _best_endings(scored, firsts[order], lengths[order], np.array(penalties, float))
    decoded = []
    for own_winner, own_began in zip(winner.T, began.T, strict=True):
        lasts, first, ends = firsts + lengths - 1, firsts, []
        while len(lasts):
            ends.append(lasts)
            lasts = own_began[lasts] - 1
            lasts, first = lasts[lasts >= first], first[lasts >= first]
        lasts = np.sort(np.concatenate(ends))
        starts = own_began[lasts].astype(np.intp)
        decoded.append(
            Decoded(own_winner[lasts].astype(np.intp).repeat(lasts + 1 - starts), starts)
        )
    return decoded


def _best_endings(
    scored: Scored, firsts: Integers, lengths: Integers, penalties: Floats
) -> tuple[Integers, Integers]:
    """(frames, penalties): the class and first frame of the best token that ends at each frame.

    This is token passing, with all stretches, longest first, and all penalties in step. Only the
    best ending can start a token, so a frame costs its states, where a general Viterbi costs
    their square.
    """
    classes, states = scored.stay.shape
    with np.errstate(divide="ignore"):
        stay, leave = (np.log(p.T)[:, None, None] for p in (scored.stay, 1 - scored.stay))
    best = np.full((states, len(firsts), len(penalties), classes), -np.inf)
    origin, entering = np.zeros(best.shape, np.int32), np.zeros(best.shape[1:3])
    winner, began = np.empty((2, len(scored.scores), len(penalties)), np.int32)
    for step, count in enumerate((-lengths).searchsorted(-np.arange(lengths[0])).tolist()):
        rows, best, origin = firsts[:count] + step, best[:, :count], origin[:, :count]
        moved, carried = np.empty_like(best), np.empty_like(origin)
        moved[0], carried[0], carried[1:] = (
            entering[:count, :, None],
            rows[:, None, None],
            origin[:-1],
        )
        np.add(best[:-1], leave[:-1], out=moved[1:])
        best += stay
        origin += (carried - origin) * (moved > best)
        np.maximum(best, moved, out=best)
        best += scored.scores[rows].transpose(2, 0, 1)[:, :, None]
        if step + 1 < states:  # No token can end yet, except that of so short a stretch.
            winner[rows], began[rows] = best.max(axis=0).argmax(axis=2), firsts[:count, None]
            entering[:] = -np.inf
            continue
        ending = best[-1] + leave[-1]
        winner[rows] = chosen = ending.argmax(axis=2)
        places = np.arange(count)[:, None], np.arange(len(penalties)), chosen
        began[rows], entering = origin[-1][places], ending[places] + penalties - np.log(classes)
    return winner, began


def checked_scores(
    classifier: Classifier, model: ClassModel, features: Floats, stretches: Integers, classes: int
) -> Scored:
    scores = np.asarray(model.scores(features, stretches))
    stay = np.asarray(model.stay, dtype=np.float64)
    shaped = (
        stay.ndim == 2 and len(stay) == classes and scores.shape == (len(features), *stay.shape)
    )
    if not (shaped and np.isfinite(scores).all() and ((stay >= 0) & (stay < 1)).all()):
        raise PluginError(
            f"the classifier {classifier.name!r} must give finite scores as (frames, classes, "
            "states), and stay probabilities below 1 as (classes, states)"
        )
    return Scored(scores, stay)


def beliefs(scores: Floats, class_of: Integers, labels: Integers, sharpness: float) -> Floats:
    """For each frame, the share of its scores that lies with the classes which map to its label."""
    shares = np.exp(np.float32(sharpness) * (scores - scores.max(axis=(1, 2), keepdims=True))).sum(
        axis=2
    )
    return (shares * (class_of == labels[:, None])).sum(axis=1) / shares.sum(axis=1)
