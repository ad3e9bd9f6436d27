"""`artmi.toml`: what a corpus's files do not say."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from artmi_engine.corpus.toml import plain_keys, read_toml
from artmi_engine.data.validity import MIN_CONFIDENCE
from artmi_engine.errors import DataError, concerning, unknown_name

FILE_NAME = "artmi.toml"
UNANSWERED = "?"
WHOLE_CORPUS = ("reader", "ignore", "tier", "axes", "speaker_pattern", "pauses", "recording_order")


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    sensors: dict[str, str] = {}
    columns: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()
    rate: float | None = Field(None, gt=0)
    unit: Literal["m", "cm", "mm", "0.01mm", "um"] | None = None
    offset_ms: float = 0.0
    audio_offset_ms: float = 0.0
    min_confidence: float = Field(MIN_CONFIDENCE, ge=0, le=1)
    labels: dict[str, str] = {}

    reader: str | tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    tier: str | None = None
    axes: str | None = None
    speaker_pattern: str | None = None
    pauses: tuple[str, ...] = ()
    recording_order: Literal["random", "names"] | None = None


class SettingsFiles:
    """The settings of each folder: those of the folders above it, with its own keys on top."""

    def __init__(self, root: Path) -> None:
        self._root = root.resolve()
        self.found: dict[str, dict[str, Any]] = {}
        self.notices: list[str] = []
        self.of = cache(self._of)

    def _of(self, folder: tuple[str, ...]) -> Settings:
        outer = self.of(folder[:-1]).model_dump(exclude_unset=True) if folder else {}
        places = (
            [self._root.joinpath(*folder)] if folder else [*self._root.parents[::-1], self._root]
        )
        for path in (path for place in places for path in _files_in(place)):
            with concerning(path):
                own = _read(path).model_dump(exclude_unset=True)
                if folder and (key := next((key for key in WHOLE_CORPUS if key in own), None)):
                    raise DataError(
                        f"{key} holds for a whole corpus; analyse this folder, or move it up"
                    )
            self.found[
                "/".join([*folder, path.name]) if path.is_relative_to(self._root) else str(path)
            ] = own
            if own and not path.is_relative_to(self._root):
                above = "../" * len(self._root.relative_to(path.parent).parts) + path.name
                self.notices.append(f"{above}, in a folder above the corpus, sets {', '.join(own)}")
            outer |= own
        return Settings(**outer) if places and outer else NO_SETTINGS


NO_SETTINGS = Settings.model_construct()


def _files_in(folder: Path) -> Iterator[Path]:
    spellings = (folder / name for name in (FILE_NAME, "artmi.TOML", "ARTMI.TOML", "Artmi.toml"))
    if path := next((path for path in spellings if path.is_file()), None):
        yield path


def _read(path: Path) -> Settings:
    keys = plain_keys(read_toml(path))
    for key, value in keys.items():
        if key not in Settings.model_fields:
            raise DataError(str(unknown_name("key", key, Settings.model_fields)))
        values = list(value.values()) if isinstance(value, dict) else value
        if key != "labels" and UNANSWERED in (values if isinstance(values, list) else [values]):
            raise DataError(f'{key} still holds a "{UNANSWERED}"; fill it in')
        if (
            key == "sensors"
            and isinstance(value, dict)
            and (inner := value.keys() & Settings.model_fields)
        ):
            raise DataError(f"{min(inner)} stands below [sensors]; move it to the top of the file")
    try:
        return Settings(**keys)
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(map(str, fault["loc"][:2]))
        raise DataError(f"{key} cannot be {fault['input']!r}: {fault['msg']}") from error
