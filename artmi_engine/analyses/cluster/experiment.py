"""Clustering one speaker's frames: balanced samples to score, or all frames to segment."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from artmi_engine import Integers, Prediction, Quantizer, Row, Speaker, Tables, in_threads, quantize
from artmi_engine.analyses.cluster.sampling import Sampling
from artmi_engine.analyses.cluster.space import Space
from artmi_engine.data.phonology.factors import PHONE, Factors
from artmi_engine.errors import ArtmiError, TooLittleData, Withheld, first_few
from artmi_engine.frames.design.holdout import draw_null_rows, require_phones_unconfounded
from artmi_engine.frames.design.messages import describe_confounded_key
from artmi_engine.frames.views import View
from artmi_engine.methods.options import configure
from artmi_engine.methods.protocols import Predictor, checked_codes, running
from artmi_engine.models.contents import Labeller, Learnt, Scorer
from artmi_engine.models.segments import (
    Labelling,
    cluster_names,
    segmentations,
    smoothed,
    stretches_of,
)
from artmi_engine.parallel.progress import report_share
from artmi_engine.results.textgrid import Segmentation
from artmi_engine.stats.evaluation import Evaluators

GROUP_OF_MANNER = {
    "stop": "plosives",
    "fricative": "fricatives",
    "vowel": "vowels",
    **dict.fromkeys(("nasal", "lateral", "approximant"), "sonorants"),
}
CHANCES = {"purity": "chance", "ami": "ami_chance", "ari": "ari_chance"}
FRAMES_TO_FIT = 100_000
FEW_FRAMES = 100


@dataclass(frozen=True)
class Clustering:
    quantizer: Quantizer
    clusters: int | None
    sampling: Sampling
    evaluators: Evaluators
    manners: Factors
    audio_weight: float | None
    seed: int

    def score(self, speaker: Speaker, views: Sequence[View]) -> tuple[list[Tables], Quantizer]:
        """The tables of each view, all on the same samples; and the quantizer as it was used."""
        speech, rows = speaker.speech, speaker.select(views)
        require_phones_unconfounded(speech.design)
        if speech.design.blocks == "surroundings" and not speech.labels_are_phones:
            raise Withheld(describe_confounded_key(speech.design.order, "label"))
        rng = np.random.default_rng(self.seed)
        samples = self.sampling.draw(speech.timeline.label[rows], speech.timeline.label_names, rng)
        repeats, phones, size = samples.places.shape
        if rare := first_few((f"{name} ({n})" for name, n in samples.too_rare.items()), 50):
            speaker.notices.append(f"left out phones with fewer than {size} frames: {rare}")
        if size < FEW_FRAMES:
            speaker.notices.append(
                f"little data: {size} frames of a phone come from a few segments, which cluster "
                "together whatever their phone"
            )
        speaker.record |= {"phones": samples.phones, "too_rare": samples.too_rare}
        quantizer = self.sized(phones)
        places = samples.places.reshape(repeats, -1)
        # Chance: the same pattern of frames, moved to where their labels do not belong. Shuffling
        # single frames would understate it, since a segment's frames fall in one cluster.
        moved = (places + (len(rows) * rng.uniform(0.2, 0.8, (repeats, 1))).astype(int)) % len(rows)
        seeds = [int(rng.integers(2**32)) for _ in range(repeats)]
        for own, other, seed in zip(places, moved, seeds, strict=True):
            if (misplaced := draw_null_rows(speech.design, rows, None, seed)) is not None:
                other[:] = misplaced[own]
        expected = Prediction(
            samples.phones,
            reference=np.tile(np.arange(phones).repeat(size), repeats),
            predicted=np.empty(0, np.intp),
            groups=np.arange(repeats).repeat(phones * size),
            kinds=self._groups(speaker),
        )

        def score_view(view: View) -> Tables:
            codes = []
            for own, other, seed in zip(rows[places], rows[moved], seeds, strict=True):
                space = Space(speaker.get_features(PHONE), view, own, self.audio_weight)
                codes.append(quantize(quantizer, space(own), seed, space(np.append(own, other))))
                report_share(len(codes) / (repeats + 1))
            found, by_chance = (half.ravel() for half in np.hsplit(np.array(codes), 2))
            about = _identity(speaker, view)
            columns, tables = self.evaluators.evaluate(replace(expected, predicted=found), about)
            lucky = self.evaluators.figures(replace(expected, predicted=by_chance), CHANCES)
            chance = {CHANCES[name]: value for name, value in lucky.items()}
            sizes = {"phones": phones, "frames_per_phone": size, "samples": repeats}
            row = about | _settings(quantizer, codes[0]) | columns | chance | sizes
            return {"results": [row], **tables}

        task = f"Clustering {speaker.name}"
        return in_threads(score_view, views, speaker.jobs, task), quantizer

    def fit(self, speaker: Speaker, views: Sequence[View], quantizer: Quantizer) -> Clusters:
        """On every usable frame, labelled or not."""
        rows = speaker.select(views, labelled=False)
        if len(rows) < 10 * getattr(quantizer, "clusters", 1):
            raise TooLittleData(f"too little data: {len(rows):,} frames; ask for fewer --clusters")
        fitted = np.sort(np.random.default_rng(self.seed).permutation(rows)[:FRAMES_TO_FIT])

        def fit_view(view: View) -> tuple[Space, Predictor]:
            space = Space(speaker.get_features(PHONE), view, fitted, self.audio_weight)
            with running(quantizer):
                return space, quantizer.fit(space(fitted), self.seed)

        models = in_threads(fit_view, views, speaker.jobs, f"Fitting {speaker.name}")
        return Clusters(
            speaker, quantizer, rows, len(fitted), dict(zip(views, models, strict=True))
        )

    def sized(self, phones: int | None) -> Quantizer:
        """The quantizer with as many clusters as asked for, or else as there are phones."""
        quantizer, count = self.quantizer, self.clusters
        if "clusters" not in quantizer.model_fields_set:
            count = count or phones
        if count is None or "clusters" not in type(quantizer).model_fields:
            return quantizer
        return configure(type(quantizer), quantizer.model_dump() | {"clusters": count})

    def _groups(self, speaker: Speaker) -> dict[str, str]:
        try:
            mapped = speaker.classes(self.manners)
        except ArtmiError as error:
            speaker.notices.append(f"no scores by group, since {error}")
            return {}
        manners = {label: held["manner"] for label, held in mapped.classes.items()}
        return {label: GROUP_OF_MANNER.get(manner, manner) for label, manner in manners.items()}


@dataclass(frozen=True)
class Clusters:
    """A quantizer's model for each view of a speaker."""

    speaker: Speaker
    quantizer: Quantizer
    rows: Integers
    fitted_frames: int
    models: dict[View, tuple[Space, Predictor]]

    def segmented(self) -> tuple[list[Row], list[Segmentation]]:
        speaker, timeline, hop_ms = (
            self.speaker,
            self.speaker.speech.timeline,
            self.speaker.options.hop_ms,
        )
        stretches = stretches_of(timeline, self.rows)

        def segment(view: View) -> tuple[Row, Labelling]:
            space, model = self.models[view]
            codes = checked_codes(self.quantizer, model, space(self.rows))
            found = smoothed(codes, stretches, hop_ms)
            row = _identity(speaker, view) | _settings(self.quantizer, codes)
            name = f"{view.stream.name} {view.representation_name}"
            return row, Labelling(name, found.starts, cluster_names(found))

        task = f"Segmenting {speaker.name}"
        done = in_threads(segment, list(self.models), speaker.jobs, task)
        found = segmentations(timeline, self.rows, [labelling for _, labelling in done], hop_ms)
        table = [
            row
            | {"purity": None, "chance": None}
            | {"segments": sum(len(utterance.tiers[place]) for utterance in found)}
            for place, (row, _) in enumerate(done)
        ]
        return table, found

    def to_keep(self) -> tuple[int, list[Scorer], list[Labeller]]:
        """The view with the most sources comes first."""
        views, features = (
            sorted(self.models, key=lambda v: -len(v.terms)),
            self.speaker.get_features(PHONE),
        )
        scorers = [
            Scorer.of(Learnt.of(self.quantizer, model), features, space.terms, space.scale)
            for space, model in map(self.models.__getitem__, views)
        ]
        labellers = [Labeller("cluster", v.stream.name, [i], []) for i, v in enumerate(views)]
        return self.fitted_frames, scorers, labellers


def _identity(speaker: Speaker, view: View) -> Row:
    return {
        "speaker": speaker.name,
        "stream": view.stream.name,
        "representation": view.representation_name,
    }


def _settings(quantizer: Quantizer, codes: Integers) -> Row:
    return {"quantizer": quantizer.name, "clusters": len(np.unique(codes))}
