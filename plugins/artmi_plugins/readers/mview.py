"""MATLAB files: MVIEW's, as in the Haskins and USC-TIMIT corpora, and plain matrices."""

import io
import re
from typing import Any

import numpy as np

from artmi_engine import Contents, DataError, File, Signal, Tier, join_signals
from artmi_plugins.readers.columns import Columns
from artmi_plugins.readers.headings import find_required_columns
from artmi_plugins.readers.matlab import checked_variables

VALUES = ("x", "y", "z", "angle1", "angle2", "angle3")
TIERS = ("WORDS", "PHONES")
SOUND = re.compile(r"audio|speech|sound|mic|wav", re.IGNORECASE)
LARYNGOGRAPH = re.compile(r"egg|lx|lar|glot", re.IGNORECASE)
# No articulograph is faster.
MOST_SENSOR_RATE = 2000


class Mview(Columns):
    """`.mat` files: MVIEW's, with the audio, words and phones inside, or a plain matrix."""

    name = "mview"
    suffixes = (".mat",)

    def recognises(self, head: File) -> bool:
        return head.data.startswith(b"MATLAB ")

    def read(self, file: File) -> Contents:
        from scipy.io import loadmat

        if file.data.startswith(b"MATLAB 7.3"):
            raise DataError("it is in MATLAB's HDF5 format; save it again with -v7")
        try:
            variables = loadmat(io.BytesIO(checked_variables(file.data)), simplify_cells=True)
        except DataError:
            raise
        except Exception as error:  # SciPy raises whatever the damage leads to.
            raise DataError(
                f"it is truncated or no MATLAB file ({error}); copy it again"
            ) from error
        arrays = {
            name: array
            for name, value in variables.items()
            if (array := value if isinstance(value, list) else [value])
            if all(map(_is_channel, array))
        }
        if not arrays:
            return self._plain(variables, file.path.stem)
        try:
            return _contents(arrays[_choose_variable(list(arrays), file.path.stem)])
        except (TypeError, ValueError, KeyError, IndexError) as error:
            raise DataError(
                f"its fields are not as MVIEW writes them ({error!r}); export it again"
            ) from error

    def _plain(self, variables: dict[str, Any], stem: str) -> Contents:
        """A matrix of samples, or a vector for each channel; either may be a struct's fields."""
        structs = [value for value in variables.values() if isinstance(value, dict)]
        variables = structs[0] | variables if len(structs) == 1 else variables
        arrays = {
            name: value
            for name, value in variables.items()
            if isinstance(value, np.ndarray) and value.dtype.kind in "iuf" and value.size
        }
        vectors = {name: array for name, array in arrays.items() if array.ndim == 1}
        names = [list(vectors)[index] for index in sorted(find_required_columns(list(vectors)))]
        if len({len(vectors[name]) for name in names}) == 1:
            return Contents(self.track(np.column_stack([vectors[name] for name in names]), names))
        tables = {name: self.upright(array) for name, array in arrays.items() if array.ndim == 2}
        fitting = [
            name for name, table in tables.items() if table.shape[1] == len(self.column_names)
        ]
        wide = [name for name, table in tables.items() if _is_like_a_track(table)]
        if not (choices := fitting or wide):
            return Contents(
                notes=[
                    "not used: it holds neither an array of NAME, SRATE and SIGNAL, nor a matrix "
                    "that fits `columns` in artmi.toml"
                ]
            )
        return Contents(self.track(tables[_choose_variable(choices, stem)], None))


def _choose_variable(names: list[str], stem: str) -> str:
    """Of several variables, the one named as the file is meant, as far as MATLAB allows."""
    valid_name = re.sub(r"\W", "_", stem).casefold()
    matches = [name for name in names if name.casefold() in (valid_name, f"x{valid_name}")]
    if names[1:] and not matches:
        raise DataError(
            f"both {names[0]} and {names[1]} could be its track; save only one, or name it as the "
            "file"
        )
    return stem if stem in names else (matches or names)[0]


def _find_audio(items: list[dict[str, Any]]) -> dict[str, Any] | None:
    """MVIEW takes the first element for the audio, whatever its name."""
    names = [str.strip(item["NAME"]).casefold() for item in items]
    if "audio" in names:
        return items[names.index("audio")]
    fast = [i for i, item in enumerate(items) if float(item["SRATE"]) > MOST_SENSOR_RATE]
    named = [index for index in fast if SOUND.match(names[index])]
    if fast[:1] == [0] and not LARYNGOGRAPH.match(names[0]):
        return items[0]
    return items[named[0]] if named else None


def _is_like_a_track(table: np.ndarray) -> bool:
    """Unlike a palate trace or a calibration, which often lie beside the recordings."""
    return min(table.shape) > 3 and max(table.shape) >= 50


def _is_channel(item: object) -> bool:
    return isinstance(item, dict) and {"NAME", "SRATE", "SIGNAL"} <= item.keys()


def _contents(items: list[dict[str, Any]]) -> Contents:
    audio, sensors, tiers, audio_item = None, [], [], _find_audio(items)
    for item in items:
        name, rate, samples = (
            str.strip(item["NAME"]),
            float(item["SRATE"]),
            np.asarray(item["SIGNAL"]),
        )
        if item is audio_item:
            audio = Signal(samples, rate)
        elif samples.ndim == 2 and samples.size:
            extras = (f"value{number}" for number in range(len(VALUES) + 1, samples.shape[1] + 1))
            names = [f"{name}_{value}" for value in (*VALUES, *extras)[: samples.shape[1]]]
            sensors.append(Signal(samples, rate, names))
        elif samples.size:
            sensors.append(Signal(samples, rate, [name] if samples.ndim == 1 else ()))
        for field in TIERS:
            held = item.get(field, [])
            if len(spans := [held] if isinstance(held, dict) else held):
                # An empty label loads as an empty array.
                intervals = [
                    (float(s["OFFS"][0]), float(s["OFFS"][1]), "".join(s["LABEL"])) for s in spans
                ]
                tiers.append(Tier(field, intervals))
    # Joining takes the fastest grid, which must be a sensor's and not the laryngograph's.
    rates = [s.rate for s in sensors if s.rate <= MOST_SENSOR_RATE and s.channels[1:]]
    most = max(rates, default=MOST_SENSOR_RATE)
    notes = [
        f"its channel {s.channels[0].removesuffix('_x')} at {s.rate:g} Hz is no sensor, and was "
        "not read"
        for s in sensors
        if s.rate > most
    ]
    sensors = [signal for signal in sensors if signal.rate <= most]
    return Contents(join_signals(sensors) if sensors else None, audio, tiers, notes=notes)
