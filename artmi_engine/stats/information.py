"""Information between arrays, without a corpus."""

from typing import get_args

import numpy as np
from numpy.typing import ArrayLike

from artmi_engine.arrays import Floats, Integers, numbered, run_starts
from artmi_engine.data.signal import fill_masked
from artmi_engine.errors import DataError, TooLittleData, unknown_name
from artmi_engine.frames.design.groups import LEAST_SEGMENTS, HoldOut, holdout_groups, labels_recur
from artmi_engine.frames.design.repeats import find_repeated_stretches
from artmi_engine.frames.design.texts import LEAST_LABELS, same_texts, spelt
from artmi_engine.methods.protocols import Estimator, Model, Quantizer, Spec
from artmi_engine.methods.registry import Engine
from artmi_engine.parallel import Workers
from artmi_engine.stats.estimate import Estimate, summarise
from artmi_engine.stats.scoring import Estimation
from artmi_engine.stats.target import Target
from artmi_engine.thread_limits import limit_native_threads

ROWS_FOR_ORDER, LEAST_MEMORY = 20_000, 0.1


def mutual_information(
    X: ArrayLike,
    y: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    given: ArrayLike | None = None,
    strata: ArrayLike | None = None,
    hold_out: HoldOut | None = None,
    estimator: Spec | Estimator | None = None,
    quantizer: Spec | Quantizer | Model | None = None,
    seed: int = 0,
    jobs: int | None = None,
    engine: Engine | None = None,
) -> Estimate:
    """How many bits a frame's features say about its label.

    Parameters
    ----------
    X : (frames, features) or (frames,)
        Numbers in any unit, in time order. Rows with NaN or a masked value are left out.
    y : (frames,)
        Labels, as text or numbers.
    groups : (frames,)
        Each row's utterance. These are held out whole, and those whose labels spell one text
        together, unless `hold_out` is "utterance". Without it, contiguous blocks are held out.
    given : (frames, features)
        Further features. The estimate is then what `X` adds to them.
    strata : (frames,)
        Classes, such as a frame table's `place`. Only what `X` says within each counts.
    estimator, quantizer, seed, jobs, engine
        As in `pipeline`.

    Returns
    -------
    Estimate
        `bits` a frame, with a 95% interval from `ci_low` to `ci_high`.

    >>> y = np.arange(4000) // 10 % 2
    >>> X = 10 * y + np.random.default_rng(0).normal(size=4000)
    >>> round(artmi.mutual_information(X, y, groups=np.arange(4000) // 100).bits, 1)
    1.0
    """
    estimation = Estimation(engine or Engine(), estimator, quantizer, seed)
    jobs = Workers.of({"jobs": jobs}).cores
    features = as_features(X, "X")
    labels = as_labels(y, "y", len(features))
    utterances = None if groups is None else as_labels(groups, "groups", len(features))
    known = features[:, :0] if given is None else as_features(given, "given")
    if len(known) != len(features):
        raise DataError(f"given has {len(known):,} rows; it needs those of X: {len(features):,}")
    kept = np.isfinite(features).all(axis=1) & np.isfinite(known).all(axis=1)
    for column in (y, groups, strata):
        if column is not None and np.ma.is_masked(column):
            kept &= ~np.ma.getmaskarray(column).ravel()
    if not kept.any():
        raise TooLittleData("every row has a missing value; drop the columns that are missing")
    features, known, labels = narrowed(features[kept]), narrowed(known[kept]), labels[kept]
    if utterances is None:
        if estimation.estimator.held_out:
            _require_time_order(np.hstack([known, features]), numbered(labels))
        held = holdout_groups(labels, None)
    else:
        held = _held_together(numbered(labels), numbered(utterances[kept]), hold_out)
    classes = None if strata is None else as_labels(strata, "strata", kept.size)[kept]
    target = Target(labels, held, strata=classes)
    with limit_native_threads():
        if given is None:
            return summarise(estimation.scores(features, target, jobs))
        both, sources = (
            np.hstack([known, features]),
            np.repeat([0, 1], [len(known.T), len(features.T)]),
        )
        joint = estimation.scores(both, target, jobs, sources=sources, conditional=True)
        return summarise(joint, estimation.scores(known, target, jobs, conditional=True))


def _held_together(labels: Integers, utterances: Integers, hold_out: HoldOut | None) -> Integers:
    if hold_out not in (None, *get_args(HoldOut)):
        raise unknown_name("unit to hold out", str(hold_out), get_args(HoldOut))
    groups = holdout_groups(labels, utterances)
    if hold_out == "utterance" or labels.max() + 1 < LEAST_LABELS:
        return groups
    order = np.argsort(utterances, stable=True)
    tokens = order[run_starts(labels[order], utterances[order])]
    takes = np.split(labels[tokens], run_starts(utterances[tokens])[1:])
    texts = same_texts(list(map(spelt, takes)))[utterances]
    repeats = bool(texts.max() < utterances.max())
    is_eligible, pause_seconds = np.ones(len(tokens), bool), np.zeros(len(tokens))
    if stretches := find_repeated_stretches(
        labels[tokens], utterances[tokens], texts[tokens], is_eligible, pause_seconds
    ):
        frame_counts = np.diff(run_starts(labels[order], utterances[order]), append=len(order))
        texts[order], repeats = stretches.text_ids.repeat(frame_counts), True
    return texts if repeats and labels_recur(labels, texts) else groups


def _require_time_order(features: Floats, labels: Integers) -> None:
    """In time, a row tends to have the label of the one before it, or to lie near it."""
    features, labels = features[:ROWS_FOR_ORDER], labels[:ROWS_FOR_ORDER]
    if len(labels) < LEAST_SEGMENTS or not np.ptp(labels):
        return
    chance = np.square(np.bincount(labels) / len(labels)).sum()
    kept = (np.mean(labels[1:] == labels[:-1]) - chance) / (1 - chance)
    centred = np.sign(features - np.median(features, axis=0))
    centred -= centred.mean(axis=0)
    near = (centred[1:] * centred[:-1]).mean(axis=0) / np.maximum(centred.var(axis=0), 1e-12)
    if max(kept, near.max()) < LEAST_MEMORY + 4 / len(labels) ** 0.5:
        raise DataError(
            "the rows cannot be in time order, since neither labels nor features resemble those "
            "before them; give each row's utterance as groups, or its own number if rows are "
            "independent"
        )


def as_features(values: ArrayLike, name: str) -> Floats:
    try:
        features = fill_masked(values)
        if features.dtype != np.float32:
            features = features.astype(np.float64, casting="unsafe", copy=False)
    except (TypeError, ValueError) as error:
        raise DataError(f"{name} must hold numbers, frames × features ({error})") from error
    if features.ndim not in (1, 2) or not features.size:
        raise DataError(f"{name} has the shape {features.shape}; it must be frames × features")
    return features.reshape(len(features), -1)


def narrowed(features: Floats) -> Floats:
    """As float32, after moving or scaling any column whose variation would not survive that."""
    if features.dtype == np.float32:
        return features
    low, high = features.min(axis=0), features.max(axis=0)
    middle, reach = low / 2 + high / 2, high / 2 - low / 2
    offset = np.where(np.abs(middle) / 100 > reach, middle, 0)
    scale = np.where((reach > 1e15) | ((reach > 0) & (reach < 1e-15)), reach, 1)
    return ((features - offset) / scale).astype(np.float32)


def as_labels(values: ArrayLike, name: str, rows: int) -> np.ndarray:
    column = np.asarray(values)
    if column.shape not in ((rows,), (rows, 1)):
        raise DataError(f"{name} has the shape {column.shape}; it needs a value per row: {rows:,}")
    try:
        distinct = np.unique(column[~np.ma.getmask(values)] if np.ma.is_masked(values) else column)
    except TypeError as error:
        raise DataError(f"{name} mixes kinds of values, or has missing ones ({error})") from error
    if distinct.dtype.kind == "f" and np.isnan(distinct).any():
        raise DataError(f"{name} has missing values; drop those rows")
    return column.ravel()
