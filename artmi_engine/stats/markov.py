"""Forward-backward. This is the only module that knows hmmlearn.

Its compiled routines are called directly: its model classes compute emissions one sequence at a
time.
"""

import numpy as np

from artmi_engine.arrays import Floats


def forward_backward(start: Floats, transitions: Floats, scores: Floats) -> tuple[float, Floats]:
    """The log likelihood of a sequence, and the posterior of each state as (frames, states).

    `start` and `transitions` are probabilities; `scores` are log emissions, (frames, states).

    >>> even = np.full((2, 2), 0.5)
    >>> artmi.forward_backward(even[0], even, np.log([[0.9, 0.1]]))[1].round(2).tolist()
    [[0.9, 0.1]]
    """
    from hmmlearn import _hmmc

    scores = np.ascontiguousarray(scores, dtype=np.float64)
    peaks = scores[np.arange(len(scores)), scores.argmax(axis=1)]
    emissions = np.exp(scores - peaks[:, None])
    # Scaled probabilities are much faster than logarithms, but can leave the floats' range.
    try:
        total, forward, scaling = _hmmc.forward_scaling(start, transitions, emissions)
    except ValueError:
        pass
    else:
        with np.errstate(all="ignore"):
            joint = forward * _hmmc.backward_scaling(start, transitions, emissions, scaling)
            posterior = joint / scaling[:, None]
            if np.abs(posterior @ np.ones(len(start)) - 1).max() < 1e-6:
                return total + peaks.sum(), posterior
    total, forward = _hmmc.forward_log(start, transitions, scores)
    return total, np.exp(forward + _hmmc.backward_log(start, transitions, scores) - total)
