"""What analyses share whose models can be saved."""

from pathlib import Path

from artmi_engine.analysis import Analysis
from artmi_engine.errors import Withheld
from artmi_engine.frames.speaker import Speaker
from artmi_engine.methods.options import RUNNING, option
from artmi_engine.methods.protocols import Method, Preprocessor
from artmi_engine.methods.registry import Engine
from artmi_engine.models.contents import Labeller, Learnt, Model, Scorer, require_savable
from artmi_engine.models.track_scale import measure_movements

KEPT = "kept"
MATCHING = "artmi/procrustes"
# After these, heads are comparable.
HEAD_STEPS = ("procrustes", "normalise")


class KeepingAnalysis(Analysis):
    save_model: Path | None = option(
        None, "Keep the model here, for `artmi apply`.", panel=RUNNING, output=True
    )

    _matching: Preprocessor | None = None

    def prepare_to_keep(self, engine: Engine, method: Method, *, match: bool = True) -> None:
        """With `match`, the model takes along what it needs to fit other heads."""
        if self.save_model:
            for each in (method, *self.rep, *self.preprocess):
                require_savable(each)
            if match and all(step.name not in HEAD_STEPS for step in self.preprocess):
                self._matching = engine.create(Preprocessor, MATCHING)

    def keep(
        self, speaker: Speaker, frames: int, scorers: list[Scorer], labellers: list[Labeller]
    ) -> None:
        speech, steps = speaker.speech, list(self.preprocess)
        if speech.design.blocks == "surroundings" and speech.labels_are_phones:
            # Its sound was taken relative to labelled surroundings, which new recordings lack.
            deaf = {
                i for i, own in enumerate(scorers) if all(x.modality == "ema" for x in own.inputs)
            }
            if not (labellers := [each for each in labellers if deaf >= set(each.scorers)]):
                raise Withheld("a model of sound from takes in blocks fits no other; use ema")
        utterances = [take.utterance for take in speech.timeline.takes]
        track = next((utterance.ema for utterance in utterances if utterance.ema), None)
        matching = steps.pop() if steps and steps[-1].name == HEAD_STEPS[0] else None
        if self._matching and track:
            matching = self._matching.with_fitted(self._matching.fit({speaker.name: utterances}))
        speaker.models[KEPT] = Model(
            speaker.name,
            frames,
            self.hop_ms,
            track.rate if track else None,
            next((take.audio_rate for take in speech.timeline.takes if take.audio_rate), None),
            track.unit if track else None,
            speech.layout.all_axes,
            [Learnt.of(step, step.fitted) for step in steps],
            Learnt.of(matching, matching.fitted) if matching else None,
            scorers,
            labellers,
            measure_movements([utterance.ema for utterance in utterances if utterance.ema]),
        )
