"""From columns of numbers to a track, with the names and the rate of artmi.toml."""

from collections.abc import Sequence

import numpy as np

from artmi_engine import DataError, NeedsSettings, Reader, Signal, option, signal_from_times
from artmi_plugins.readers.headings import FRAME, get_ticks_per_second
from artmi_plugins.readers.starter import make_starter

UNUSED = "-"
# A time column without a unit counts seconds, unless that would make the track this slow.
LEAST_RATE = 5.0


def drop_empty_rows(samples: np.ndarray, *, has_times: bool) -> np.ndarray:
    """Without times, an empty row between others can only be a missing sample, so it stays."""
    if samples.dtype.kind != "f" or not np.isnan(samples[:, 0]).any():
        return samples
    filled = np.flatnonzero(~np.isnan(samples).all(axis=1))
    return samples[filled] if has_times else samples[: filled.max(initial=0) + 1]


class Columns(Reader):
    role = "track"

    rate: float | None = option(None, "Samples a second, where no column holds the time", gt=0)
    columns: tuple[str, ...] = option(
        (), "Names for a file without a header; set them in artmi.toml"
    )
    fields: tuple[str, ...] = option(
        (), "Each sensor's columns, if `columns` names sensors; set them in artmi.toml"
    )

    @property
    def column_names(self) -> list[str]:
        """`columns`, with each sensor expanded to its `fields`. A time column stays single."""
        names = []
        for name in self.columns:
            if not self.fields or get_ticks_per_second(name):
                names.append(name)
            else:
                names += [UNUSED if UNUSED in (name, f) else f"{name}_{f}" for f in self.fields]
        return names

    def upright(self, array: np.ndarray) -> np.ndarray:
        """Samples × columns, also from an array that has a row for each column."""
        return array.T if len(array) == len(self.column_names) != array.shape[1] else array

    def track(
        self, samples: np.ndarray, header: Sequence[str] | None, unit: str | None = None
    ) -> Signal:
        width = samples.shape[1]
        if len(names := list(header or self.column_names)) != width:
            fault = f"has {width} columns, but {len(names)} are named; correct `columns`"
            fault += " or `fields`" if self.fields else ""
            raise NeedsSettings(
                f"it {fault}"
                if names
                else f"its {width} columns have no names; give them in artmi.toml "
                "(see `artmi info` and `artmi check`)",
                make_starter(samples, has_rate=bool(self.rate)),
                samples,
            )
        clocks = [i for i, name in enumerate(names) if get_ticks_per_second(name)]
        # A plain `time` goes before another device's, such as `audio_time`.
        clock = min(clocks, key=lambda i: names[i][0] not in "tT", default=None)
        frames = names.index(FRAME) if FRAME in names else None
        samples = drop_empty_rows(samples, has_times=clock is not None)
        kept = [i for i, name in enumerate(names) if i != clock and name not in (UNUSED, FRAME, "")]
        channels = [names[index] for index in kept]
        adjacent = kept and kept[-1] - kept[0] < len(kept)
        values = samples[:, kept[0] : kept[-1] + 1] if adjacent else samples[:, kept]
        if clock is None:
            if self.rate is None:
                raise NeedsSettings(
                    "it has no time column; give `rate` in artmi.toml, as `artmi check` shows",
                    '# Samples a second.\nrate = "?"',
                    values,
                    channels,
                )
            if frames is None:
                return Signal(values, self.rate, channels, unit=unit)
            return signal_from_times(samples[:, frames] / self.rate, values, channels, unit)
        times, ticks = samples[:, clock], get_ticks_per_second(names[clock]) or 1
        signal = signal_from_times(times / ticks if ticks > 1 else times, values, channels, unit)
        if signal.rate < LEAST_RATE and ticks == 1:
            raise DataError(
                f"its times step by {1 / signal.rate:g}, which cannot be seconds; "
                f"name that column time_ms if they are milliseconds, or time_us"
            )
        return signal
