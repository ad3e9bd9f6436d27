"""`--by`: each side's tokens, recognised one at a time.

Equal shares of the labels take tokens out of their utterances. Were the rest decoded as it stands,
the side that lost more would have its boundaries given away.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from artmi_engine.arrays import Floats, Row, run_starts
from artmi_engine.frames.tokens import Values
from artmi_engine.frames.views import View
from artmi_engine.methods.predictions import Rate, Segments
from artmi_engine.methods.protocols import Classifier, Context, running
from artmi_engine.stats.decoding import checked_scores, decode
from artmi_engine.stats.evaluation import percent
from artmi_engine.stats.selection import Selection

FOLDS = 3
# So dear a penalty leaves one token in each stretch.
ONE_TOKEN = -1e9


def accuracies(
    side: Selection,
    view: View,
    factors: Mapping[str, Values],
    classifier: Classifier,
    seed: int,
) -> Iterator[tuple[Row, Floats]]:
    """Each token is judged once, by a model that learnt the side's target from other texts.

    Each row comes with its tokens' scores: 100 if recognised, and else 0.
    """
    labels, groups, starts = side.target.labels, side.target.groups, run_starts(side.tokens)
    # The folds hold equally many frames, however the texts differ in size.
    sizes = np.bincount(groups)
    order = np.random.default_rng(seed).permutation(len(sizes))
    middles = (sizes[order].cumsum() - sizes[order] / 2)[np.argsort(order)]
    folds, guessed = (FOLDS * middles // len(groups))[groups], np.empty_like(labels)
    for fold in np.unique(folds):
        trained, tested = folds != fold, folds == fold
        known, codes = np.unique(labels[trained], return_inverse=True)
        features = side.features.fitted_on(side.rows[trained])
        training, test = (features(view.terms, side.rows[own]) for own in (trained, tested))
        tokens = side.tokens[trained]
        with running(classifier):
            model = classifier.fit(
                Segments(training, codes, tokens, run_starts(tokens)), Context(seed)
            )
            scored = checked_scores(classifier, model, test, side.tokens[tested], len(known))
        guessed[tested] = known[decode(scored, side.tokens[tested], [ONE_TOKEN])[0].frames]
    examples = side.tokens[np.unique(labels, return_index=True)[1]]
    for name, values in factors.items():
        right = values[examples][guessed[starts]] == values[side.tokens[starts]]
        rate = Rate(np.bincount(groups[starts], right) * 1.0, np.bincount(groups[starts]) * 1.0)
        low, high = mean.interval() if (mean := percent(rate)) else (None, None)
        yield (
            {
                "speaker": side.speaker.name,
                "factor": name,
                "stream": view.stream.name,
                "representation": view.representation_name,
                "accuracy": rate.percent,
                "ci_low": low and max(low, 0.0),
                "ci_high": high and min(high, 100.0),
                "tokens": len(starts),
                "frames": len(labels),
                "held_out": side.held_out,
            },
            100.0 * right,
        )
