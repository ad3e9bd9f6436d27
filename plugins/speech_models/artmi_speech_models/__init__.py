"""A pretrained speech model as a representation of audio."""

import math
from collections.abc import Callable

import numpy as np

import artmi_engine as artmi
from artmi_speech_models.encoders import RATE, loaded
from artmi_speech_models.files import located

# Attention takes the square of what it hears, and Whisper hears at most 30 s.
PIECE_SECONDS, MARGIN_SECONDS = 16.0, 2.0


class Pretrained(artmi.Representation):
    """A layer of a wav2vec2-family model or of Whisper's encoder, reduced by PCA without labels.

    Such a model hears the whole sentence and knows the language, so its bits are not those of one
    moment's sound. Only safetensors weights are read, and never a model's own code.
    """

    name = "pretrained"
    suits = ("audio",)
    one_unit = True
    cached = True
    libraries = ("transformers", "torch", "soxr")
    fitted_type = artmi.Projection

    model: str = artmi.option(
        "facebook/wav2vec2-base-960h", "A folder, or a name on the hub with any @revision"
    )
    layer: int | None = artmi.option(None, "From 0, the input; by default the middle one", ge=0)
    components: int = artmi.option(96, "Principal components kept; 0 keeps all features", ge=0)
    channel: int | None = artmi.option(
        None, "The file's channel, from 1; by default the one with the speech", ge=1
    )

    @property
    def revision(self) -> str:
        files = located(self.model)
        files.layer(self.layer)
        return files.revision

    @property
    def note(self) -> str:
        return "pretrained: the model hears the whole sentence, and knows the language."

    def in_words(self) -> str:
        files = located(self.model)
        reduced = f"{self.components} principal components of " * bool(self.components)
        return f"{reduced}layer {files.layer(self.layer)} of {self.model} at {files.revision[:12]}"

    def extract(self, signal: artmi.Signal, times: artmi.Floats) -> artmi.Floats:
        import soxr

        if self.channel and self.channel > len(signal.channels):
            raise artmi.DataError(
                f"its audio has no channel {self.channel}; lower pretrained:channel"
            )
        # The engine puts the speech first, and names each channel by its index in the file.
        column = (self.channel or 1) - 1
        if self.channel and f"audio[{column}]" in signal.channels:
            column = signal.channels.index(f"audio[{column}]")
        files = located(self.model)
        encoder = loaded(files, files.layer(self.layer))
        features = np.full((len(times), encoder.width), np.nan, np.float16)
        count = max(1, math.ceil((signal.duration - 2 * MARGIN_SECONDS) / PIECE_SECONDS))
        edges = np.linspace(0, len(signal), count + 1).astype(int)
        cuts, margin = (
            signal.position(times).searchsorted(edges),
            round(MARGIN_SECONDS * signal.rate),
        )

        def encode_piece(index: int) -> None:
            piece = signal.cut(max(edges[index] - margin, 0), edges[index + 1] + margin)
            samples = piece.samples[:, column].astype(np.float32)
            if piece.rate != RATE:
                samples = soxr.resample(samples, piece.rate, RATE)
            states = encoder(samples)
            rows = np.arange(cuts[index], cuts[index + 1])
            positions = (times[rows] - piece.start - encoder.first_time) / encoder.step
            is_inside = (positions >= 0) & (positions < len(states) - 1)
            lower = positions[is_inside].astype(int)
            weight = (positions[is_inside] % 1).astype("f4")[:, None]
            features[rows[is_inside]] = states[lower] * (1 - weight) + states[lower + 1] * weight

        task = "Encoding a long recording" if count > 1 else ""
        artmi.in_threads(encode_piece, range(count), artmi.get_available_jobs(), task)
        return features

    def fit(
        self, features: artmi.Floats, channels: int
    ) -> Callable[[artmi.Floats], artmi.Floats] | None:
        return artmi.Projection.fit(features, self.components) if self.components else None


@artmi.hookimpl
def register_representations(register: artmi.Register) -> None:
    register(Pretrained)
