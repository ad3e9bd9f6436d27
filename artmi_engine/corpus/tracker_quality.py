"""Applying a tracker's validity channels, and naming the sensors that they concern."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from artmi_engine.corpus.adjusting import UNUSED
from artmi_engine.corpus.settings import NO_SETTINGS, Settings
from artmi_engine.data.sensors import find_sensors, name_key
from artmi_engine.data.signal import Signal
from artmi_engine.data.validity import (
    MAX_FIT_ERROR_RATIO,
    find_poorly_fitted_sensors,
    mask_invalid_samples,
)

INVALID = "samples that the tracker marks as failed or uncertain count as missing"


@dataclass
class TrackerReport:
    """What the tracks of one utterance say about their own quality."""

    invalid_counts: Counter[str] = field(default_factory=Counter)
    notes: list[tuple[str, str]] = field(default_factory=list)

    @property
    def counts(self) -> dict[str, dict[str, int]]:
        """As `Utterance.counts`."""
        return {INVALID: dict(self.invalid_counts)} if self.invalid_counts else {}

    def apply(
        self,
        path: str,
        track: Signal,
        settings: Settings = NO_SETTINGS,
        rename: Callable[[Signal], Signal] = lambda track: track,
    ) -> Signal:
        """Return `rename` of `track` with its invalid samples missing, and record them.

        Validity channels are found by the file's names, and reported by the new ones.
        """
        ignored = {name_key(old) for old, new in settings.sensors.items() if new == UNUSED}
        masked, counts = mask_invalid_samples(track, settings.min_confidence, ignored)
        renamed = rename(masked)
        sensors = find_sensors(tuple(renamed.channels)).values()
        name_of = {column: s.name for s in sensors for column in s.columns.values()}
        if named_counts := {name_of[c]: count for c, count in counts.items() if c in name_of}:
            self.invalid_counts.update(named_counts)
            self.notes.append((path, INVALID))
        for column in filter(name_of.__contains__, find_poorly_fitted_sensors(track)):
            remark = (
                f"sensor {name_of[column]} has over {MAX_FIT_ERROR_RATIO:g} times the fit error "
                "(rms) of the others; inspect its positions"
            )
            self.notes.append((path, remark))
        return renamed
