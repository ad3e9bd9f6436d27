"""A model's file: a ZIP archive of `model.json` and the `.npy` arrays that it names."""

import io
import json
import zipfile
import zlib
from collections.abc import Sequence
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path

import numpy as np

from artmi_engine.data.file import File
from artmi_engine.errors import DataError
from artmi_engine.models.contents import ARRAY, Model, adapter, set_aside
from artmi_engine.results.output import written_whole

MODEL_FORMAT = 1
INDEX = "model.json"
MOST_MODEL_BYTES = 2 << 30


def write_models(path: Path, models: Sequence[Model], *, overwrite: bool) -> None:
    arrays: dict[str, np.ndarray] = {}
    plain = adapter(Model).dump_python(list(models), warnings=False)
    document = {"format": MODEL_FORMAT, "artmi": version("artmi"), "models": plain}
    index = json.dumps(document, default=partial(set_aside, arrays), indent=1)
    with (
        written_whole([path], overwrite=overwrite, record=True) as (draft,),
        zipfile.ZipFile(draft, "w") as archive,
    ):
        # A ZipInfo has a fixed date, so that one model always gives the same bytes.
        archive.writestr(zipfile.ZipInfo(INDEX), index, zipfile.ZIP_DEFLATED)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(name), "w") as member:
                np.save(member, array, allow_pickle=False)


def read_models(file: File) -> list[Model]:
    """Nothing is unpickled, and no name in the file is imported."""
    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_MODEL_BYTES:
                raise DataError(f"it is over the limit of {MOST_MODEL_BYTES >> 30} GiB a model")

            @cache
            def array(name: str) -> np.ndarray:
                return np.lib.format.read_array(io.BytesIO(archive.read(name)), allow_pickle=False)

            document = json.loads(
                archive.read(INDEX),
                object_hook=lambda own: array(own[ARRAY]) if ARRAY in own else own,
            )
        if document["format"] > MODEL_FORMAT:
            raise DataError(
                f"it has format {document['format']}, from a newer artmi; upgrade artmi"
            )
        models: list[Model] = adapter(Model).validate_python(document["models"])
        if not (models and all(map(_is_whole, models))):
            raise ValueError
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, MemoryError),
        *(ValueError, TypeError, KeyError),
    ) as error:
        raise DataError(
            "it is damaged, or no model of artmi; copy it again, or make one with --save-model"
        ) from error
    return models


def _is_whole(model: Model) -> bool:
    places = range(len(model.scorers))
    return (
        1 <= model.hop_ms <= 1000
        and bool(model.labellers)
        and all(scorer.inputs and scorer.method.fitted is not None for scorer in model.scorers)
        and all(
            len(each.scorers) == 1 + (each.weight is not None) and set(each.scorers) <= set(places)
            for each in model.labellers
        )
    )
