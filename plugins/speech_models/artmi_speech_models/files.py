"""Finding a model's files, without torch: a run from the cache needs only their revision."""

import hashlib
import json
import textwrap
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import artmi_engine as artmi

FAMILIES = (
    *("wav2vec2", "wav2vec2-conformer", "hubert", "wavlm", "data2vec-audio"),
    *("unispeech", "unispeech-sat", "whisper"),
)
CONFIG, PREPROCESSING = "config.json", "preprocessor_config.json"
PROCESSOR = "processor_config.json"
WEIGHTS = ("model.safetensors", "model-?????-of-?????.safetensors")
MAX_MESSAGE_LENGTH = 200
_FINDING = threading.Lock()


@dataclass(frozen=True)
class Files:
    name: str
    folder: Path

    revision: str
    """The hub's commit, or a digest of a folder's files."""

    config: dict[str, Any] = field(compare=False)
    normalises: bool
    """Whether each piece of audio is scaled to zero mean and unit variance."""

    @property
    def is_whisper(self) -> bool:
        return self.config["model_type"] == "whisper"

    @property
    def depth(self) -> int:
        return int(self.config["encoder_layers" if self.is_whisper else "num_hidden_layers"])

    def layer(self, asked: int | None) -> int:
        if asked is not None and asked > self.depth:
            raise artmi.UsageError(f"{self.name} has no layer {asked}; use 0 to {self.depth}")
        return self.depth // 2 if asked is None else asked


def weights_in(folder: Path) -> Iterator[Path]:
    """No index is followed, since one could name a pickle."""
    return (path for pattern in WEIGHTS for path in sorted(folder.glob(pattern)))


def located(name: str) -> Files:
    with _FINDING:
        if not (folder := Path(name).expanduser()).is_dir():
            return _from_hub(name)
        paths = [
            *weights_in(folder),
            *filter(Path.is_file, [folder / CONFIG, folder / PREPROCESSING]),
        ]
        stamps = tuple((path, path.stat().st_ctime_ns, path.stat().st_mtime_ns) for path in paths)
        return _checked(name, folder, _hash_files(stamps))


@lru_cache(maxsize=8)
def _hash_files(stamps: tuple[tuple[Path, int, int], ...]) -> str:
    digest = hashlib.sha256()
    for path, *_ in stamps:
        with path.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()


@lru_cache(maxsize=8)
def _from_hub(name: str) -> Files:
    """A copy on disk goes first, so that figures repeat and need no network."""
    from huggingface_hub import snapshot_download
    from tqdm import tqdm

    class Reporting(tqdm):  # type: ignore[misc]
        def display(self, *_: Any, **__: Any) -> None:
            if self.unit == "B" and self.total:
                artmi.report_progress(
                    f"Downloading {name} (MB)", int(self.n) >> 20, int(self.total) >> 20
                )

        def close(self) -> None:
            self.disable = True

    repository, _, revision = name.partition("@")
    patterns = [CONFIG, PREPROCESSING, PROCESSOR, *WEIGHTS]
    download_options = {"revision": revision or None, "allow_patterns": patterns}
    with suppress(OSError, ValueError, artmi.UsageError):
        folder = Path(snapshot_download(repository, local_files_only=True, **download_options))
        if (folder / PREPROCESSING).exists() or (folder / PROCESSOR).exists():
            return _checked(name, folder, folder.name)
    try:
        folder = Path(snapshot_download(repository, tqdm_class=Reporting, **download_options))
    except Exception as error:  # The hub and its client have many kinds.
        raise artmi.UsageError(
            f"{name} is no local directory, and its download failed ({_describe_error(error)}); "
            "check the name, the network and any HF_HUB_ variables"
        ) from error
    return _checked(name, folder, folder.name)


def _describe_error(error: BaseException) -> str:
    """Return the type and message of `error` and of its root cause, on one line."""
    root_cause = error
    while root_cause.__cause__:
        root_cause = root_cause.__cause__
    descriptions = (
        f"{type(cause).__name__}: {textwrap.shorten(str(cause), MAX_MESSAGE_LENGTH)}"
        for cause in dict.fromkeys([root_cause, error])
    )
    return ", hence ".join(descriptions)


def _checked(name: str, folder: Path, revision: str) -> Files:
    if not any(weights_in(folder)):
        raise artmi.UsageError(
            f"{name} has no model.safetensors, and other weights could run code; convert them "
            "as docs/audio.md shows, or choose another model"
        )
    try:
        config, preprocessing, processor = (
            dict(json.loads(path.read_bytes())) if path.exists() else {}
            for path in (folder / CONFIG, folder / PREPROCESSING, folder / PROCESSOR)
        )
        # As in transformers, the settings nested in the processor's file take precedence.
        nested = processor.get("feature_extractor", processor.get("audio_processor"))
        normalises = bool(
            dict(preprocessing if nested is None else nested).get("do_normalize", True)
        )
        # The digest omits that file, in which nothing else affects the features.
        if normalises != bool(preprocessing.get("do_normalize", True)):
            revision += f"+do_normalize={normalises}"
        files = Files(name, folder, revision, config, normalises)
        if config["model_type"] not in FAMILIES:
            raise artmi.UsageError(
                f"{name} is a {config['model_type']} model; choose one of {', '.join(FAMILIES)}"
            )
        files.layer(None)
    except (ValueError, TypeError, KeyError) as error:
        raise artmi.UsageError(
            f"{name} has no sound {CONFIG} or processor settings ({error!r}); copy it again"
        ) from error
    return files
