"""Labelling new recordings with a saved model."""

from pathlib import Path
from typing import Any, Self

from artmi_engine.analyses.apply.labelling import labelled
from artmi_engine.analyses.apply.presenter import ApplyPresenter
from artmi_engine.analyses.apply.restoring import Choice, Matching, Restored
from artmi_engine.analysis import Analysis
from artmi_engine.arrays import Tables
from artmi_engine.corpus.discovery import folded
from artmi_engine.data.file import File
from artmi_engine.errors import concerning, unknown_name
from artmi_engine.frames.speaker import Speaker
from artmi_engine.frames.views import Request
from artmi_engine.methods.options import option
from artmi_engine.methods.registry import Engine
from artmi_engine.models.archive import read_models
from artmi_engine.models.segments import segmentations

SET_BY_THE_MODEL = (
    "rep",
    "preprocess",
    "hop_ms",
    "axes",
    "with_pauses",
    "hold_out",
    "ignore_design",
)


class Apply(Analysis):
    """Label new recordings with a model that classify or cluster has saved.

    There is a row for each segment, with its `factor`, `label`, `start`, `end` and `confidence`.
    `segments` holds the same as tiers, which `save` writes as TextGrids.

    >>> corpus = artmi.synthetic_corpus(speakers=1, utterances=12)
    >>> _ = artmi.classify(corpus, stream="ema", factor="place", save_model="place.artmi")
    >>> artmi.apply("place.artmi", corpus[:1]).rows[0]["label"]
    'silence'
    """

    name = "apply"
    presenter = ApplyPresenter
    needs_labels = False
    omitted = (*SET_BY_THE_MODEL, "skip_missing")

    model: Path = option(..., "A file from --save-model.", metavar="MODEL", positional=True)
    trained_on: str | None = option(None, "Of several speakers' models, this one.")
    match_heads: bool = option(True, "Bring each head to the model's.", opposite="raw_heads")

    _choice: Choice
    _digest: str

    def prepare(self, engine: Engine) -> Self:
        with concerning(self.model):
            file = File.open(self.model)
            models = [Restored(model, engine) for model in read_models(file)]
        self._digest = file.digest
        by_speaker = {own.saved.speaker: own for own in models}
        if self.trained_on is not None:
            if self.trained_on not in by_speaker:
                raise unknown_name("speaker", self.trained_on, by_speaker)
            models = [by_speaker[self.trained_on]]
        self._choice = Choice(models)
        streams = {folded(own.stream): own.stream for m in models for own in m.saved.labellers}
        for name in self.stream:
            if folded(name) not in streams:
                raise unknown_name("stream", name, streams.values())
        steps = list(models[0].preprocess)
        if self.match_heads and any(own.matching for own in models):
            steps.append(Matching().with_fitted(self._choice))
        update = {"preprocess": steps, "hop_ms": models[0].saved.hop_ms, "axes": None}
        # What labels there are must not change the features.
        return self.model_copy(update=update | {"ignore_design": ["carrier", "blocks"]})

    def requests(self, engine: Engine) -> list[Request]:
        terms = [
            term
            for model in self._choice.models
            for labeller in model.offered(self.stream)
            for place in labeller.scorers
            for term in model.scorers[place].terms
        ]
        names = [term.source.name for term in terms]
        return [Request(engine, names, [term.method for term in terms])]

    def analyse(self, speaker: Speaker) -> Tables:
        model = self._choice.of(speaker.name)
        if self._choice.models[1:] and model.saved.speaker != speaker.name:
            speaker.notices.append(
                f"labelled by the model of {model.saved.speaker}; see --trained-on"
            )
        speaker.record["model_of"] = model.saved.speaker
        streams, rows, labellings = labelled(speaker, model, self.stream)
        speaker.segments = segmentations(speaker.speech.timeline, rows, labellings, self.hop_ms)
        table = [
            {
                "speaker": speaker.name,
                "utterance": found.utterance,
                "factor": tier.name,
                "stream": stream,
                "label": label,
                "start": start,
                "end": end,
                "confidence": float(confidence),
            }
            for found in speaker.segments
            for stream, tier, sure in zip(streams, found.tiers[::2], found.tiers[1::2], strict=True)
            for (start, end, label), confidence in zip(tier, sure.labels, strict=True)
        ]
        return {"results": table}

    def recorded(self) -> dict[str, Any]:
        return super().recorded() | {"model_sha256": self._digest}
