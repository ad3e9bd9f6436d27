"""Running a model up to one layer, and the times of its frames."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np

import artmi_engine as artmi
from artmi_speech_models.files import Files, weights_in

RATE = 16_000
WHISPER_HOP, WHISPER_STRIDE = 160, 2
_LOADING_LOCK = threading.Lock()


class Encoder:
    """Frame `i` is centred `first_time + i * step` seconds after the first sample."""

    def __init__(self, files: Files, layer: int) -> None:
        import transformers

        self._model, self._layer = _built(files, min(layer + 1, files.depth)), layer
        config, self._is_whisper = self._model.config, files.is_whisper
        self.width: int = config.hidden_size
        if files.is_whisper:
            self._extractor = transformers.WhisperFeatureExtractor(feature_size=config.num_mel_bins)
            self._stride, self._reach = WHISPER_HOP * WHISPER_STRIDE, 1
        else:
            self._extractor = transformers.Wav2Vec2FeatureExtractor(do_normalize=files.normalises)
            self._stride, self._reach = 1, 1
            for kernel, stride in zip(config.conv_kernel, config.conv_stride, strict=True):
                self._reach += (kernel - 1) * self._stride
                self._stride *= stride

    @property
    def first_time(self) -> float:
        return (self._reach - 1) / 2 / RATE

    @property
    def step(self) -> float:
        return self._stride / RATE

    def __call__(self, samples: artmi.Floats) -> artmi.Floats:
        """(frames, width), of at most 30 s at `RATE`."""
        import torch

        if (frames := math.floor((len(samples) - self._reach) / self._stride) + 1) < 2:
            return np.empty((0, self.width), np.float32)
        with torch.inference_mode():
            inputs = self._extractor(samples, sampling_rate=RATE, return_tensors="pt")
            heard = inputs["input_features" if self._is_whisper else "input_values"]
            outputs = self._model(heard.to(self._model.device), output_hidden_states=True)
            return outputs.hidden_states[self._layer][0, :frames].cpu().numpy()


def loaded(files: Files, layer: int) -> Encoder:
    with _LOADING_LOCK:
        return _loaded(files, layer)


@lru_cache(maxsize=4)
def _loaded(files: Files, layer: int) -> Encoder:
    artmi.report_progress(f"Loading {files.name}", 0, 1)
    with _quietly():
        encoder = Encoder(files, layer)
    artmi.report_progress(f"Loading {files.name}", 1, 1)
    return encoder


def _built(files: Files, layers: int) -> Any:
    """transformers never sees the folder. Its settings can name code, kernels or pickles to load,
    so only those that shape this kind of network are passed on."""
    import torch
    import transformers
    from safetensors import SafetensorError
    from safetensors.torch import load_file

    kind = transformers.CONFIG_MAPPING[files.config["model_type"]]
    shaping = kind().to_dict().keys() - transformers.PreTrainedConfig().to_dict().keys()
    settings = {key: value for key, value in files.config.items() if key in shaping}
    settings |= (
        {"encoder_layers": layers, "decoder_layers": 0}
        if files.is_whisper
        else {"num_hidden_layers": layers}
    )
    try:
        weights = {k: v for path in weights_in(files.folder) for k, v in load_file(path).items()}
        model, report = transformers.MODEL_MAPPING[kind].from_pretrained(
            None,
            config=kind(**settings),
            state_dict=weights,
            dtype=torch.float32,
            output_loading_info=True,
        )
    except (SafetensorError, RuntimeError) as error:
        raise artmi.UsageError(f"{files.name} has damaged weights; copy it again") from error
    # That embedding serves only in training.
    if lacking := [key for key in report["missing_keys"] if "masked_spec_embed" not in key]:
        raise artmi.UsageError(f"{files.name} lacks the weights {min(lacking)}; copy it again")
    device = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else "cpu"
    return (model.encoder if files.is_whisper else model).eval().to(device)


@contextmanager
def _quietly() -> Iterator[None]:
    """It would list every layer that is left out."""
    from transformers.utils import logging

    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()
