"""Networks that score the states of each class from a frame and its context."""

from dataclasses import dataclass

import numpy as np

from artmi_engine import (
    Classifier,
    ClassModel,
    Context,
    Floats,
    Integers,
    Segments,
    in_threads,
    neighbours,
    option,
)
from artmi_plugins.networks import Lesson, Networks, Recipe, fit_networks
from artmi_plugins.scaling import Squasher

STATES = 3
BLOCK_FRAMES = 4096
# Chosen on the tuning part of one real speaker. With that little data, averaging networks gains
# more than enlarging them.
RECIPE = Recipe(
    2, (128, 128), 1500, (0.0025, 0.0015, 0.003), (0.003,) * 3, distrust=0.1, noise=0.15, haste=0.3
)
STACKS = 2
# Slower and faster speech, as factors on the spacing of the context.
TEMPOS = (0.75, 0.88, 1.0, 1.13, 1.33)
# Offsets are a share of the drift; gains deviate from one.
OFFSET_SHARE, GAIN_DEVIATION = 0.7, 0.12
VARIANTS, FRAMES_TO_DRIFT = 4096, 300


@dataclass(frozen=True, eq=False)
class Model:
    squashed: Squasher
    offsets: list[int]
    networks: Networks

    log_prior: Floats
    """(classes, states)."""

    @property
    def stay(self) -> Floats:
        """Posteriors know how long a class lasts. So all are alike, at odds that make a token cost
        about nothing where the penalties are tried closest together."""
        odds = (2 * len(self.log_prior)) ** (1 / STATES)
        return np.full(self.log_prior.shape, 1 / (1 + odds))

    def scores(self, features: Floats, stretches: Integers) -> Floats:
        features, around = self.squashed(features), neighbours(stretches, self.offsets)
        blocks = np.array_split(around, 1 + len(around) // BLOCK_FRAMES)
        ratios = [self.networks(features[rows].reshape(len(rows), -1)).T for rows in blocks]
        return np.concatenate(ratios).reshape(len(features), -1, STATES) + self.log_prior


class Network(Classifier):
    """Small networks that tell each third of each phone from a frame and its context.

    They train on speech whose tempo, offsets and noise are varied. Their posteriors go through the
    same decoder as the HMM's likelihoods, and a factor's classes follow from the phones.
    """

    name = "network"
    phrase = (
        "small neural networks that score three states a phone from a frame and its context, "
        "trained with varied tempo, offsets and noise"
    )
    learns_phones = True
    fitted_type = Model

    context: int = option(3, "Frames to use on either side", ge=0, le=20)
    spacing: int = option(4, "Hops between those frames", ge=1, le=50)
    effort: float = option(1.0, "Scales how long the networks train", gt=0, le=100)

    def fit(self, segments: Segments, context: Context) -> ClassModel:
        squashed, rng = Squasher.fit(segments.features), np.random.default_rng(context.seed)
        features = squashed(segments.features)
        offsets = self.spacing * np.arange(-self.context, self.context + 1)
        first, last = neighbours(segments.stretches, [-len(features), len(features)]).T
        tempos = np.rint(np.outer(TEMPOS, offsets)).astype(np.intp)
        draws = rng.standard_normal((2, VARIANTS, 1, features.shape[1]), np.float32)
        gains, shifts = 1 + GAIN_DEVIATION * draws[0], OFFSET_SHARE * _drift(features) * draws[1]
        states = segments.labels * STATES + segments.states(STATES)

        def train(chance: np.random.Generator) -> Networks:
            def examples(rows: Integers) -> Floats:
                variants = chance.integers(VARIANTS, size=rows.shape)
                around = rows[..., None] + tempos[variants % len(tempos)]
                varied = features.take(around.clip(first[rows, None], last[rows, None]), axis=0)
                varied *= gains[variants]
                varied += shifts[variants]
                return varied.reshape(*rows.shape, -1)

            return fit_networks(
                examples,
                states,
                [Lesson(np.arange(len(features)), chance)],
                classes=segments.classes * STATES,
                segments=len(segments.starts),
                recipe=RECIPE,
                effort=self.effort,
            )[0]

        networks = Networks.together(in_threads(train, rng.spawn(STACKS), context.jobs))
        shares = (np.bincount(states, minlength=segments.classes * STATES) + 0.5) / len(states)
        log_prior = np.log(shares, dtype=np.float32).reshape(-1, STATES)
        return Model(squashed, offsets.tolist(), networks, log_prior)


def _drift(features: Floats) -> Floats:
    """How far each feature's mean over a few seconds wanders: much for a position, little for a
    velocity."""
    pieces = np.array_split(features, max(1, len(features) // FRAMES_TO_DRIFT))
    return np.std([piece.mean(axis=0) for piece in pieces], axis=0)
