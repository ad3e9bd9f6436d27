"""From the evidence about each stretch to faults, and what to do about each."""

from collections.abc import Iterator, Mapping

import numpy as np

from artmi_engine.arrays import Integers, Mask, numbered, run_starts
from artmi_engine.data.anatomy import LIPS, TONGUE
from artmi_engine.data.sensors import Sensor
from artmi_engine.errors import DataError
from artmi_engine.frames.fault import Action, Fault, FaultKind, get_location
from artmi_engine.frames.tokens import about
from artmi_engine.frames.validation.arrangement import Arrangement
from artmi_engine.frames.validation.label_fit import (
    MAX_MIRRORED_RATIO,
    MAX_UNRELATED_RATIO,
    find_failed_runs,
    measure_label_fit,
)
from artmi_engine.frames.validation.movement import Movement, find_dead_stretches
from artmi_engine.frames.validation.stretches import Stretches

MIN_SPEECH_TOKEN_COUNT = 4
# In speech with so many different phones, the lips cannot be still throughout.
MIN_VARIED_LABEL_COUNT = 15
# A key explains a fault if this fraction of the stretches of its levels, and of the fault's, agree.
MIN_KEY_AGREEMENT, MIN_LEVEL_SIZE = 0.8, 4
KEYS_WITHOUT_CONDITIONS = ("speaker", "session", "utterance", "recording_order")
# Below this fraction of its normal amplitude, a sensor may truly be held still.
MAX_REDUCED_RATIO = 0.5


class SensorValidator:
    """Each method finds one family of faults, in the stretches that earlier ones left."""

    def __init__(
        self, stretches: Stretches, movements: Mapping[str, Movement], token_labels: Integers
    ) -> None:
        """`token_labels` has each interval's label, or -1 for a pause."""
        self._stretches, self._movements, self._token_labels = stretches, movements, token_labels
        self._is_explained = {name: np.zeros(len(stretches), bool) for name in movements}

    def iter_physical_faults(self) -> Iterator[Fault]:
        """Yield dead, mirrored and rescaled stretches. Swapped sensors raise `DataError`."""
        stretches = self._stretches
        arrangement = Arrangement(stretches.sensors, list(self._movements.values()))
        for axis, mask in arrangement.iter_mirrored_axes():
            yield from self._report(mask, None, "mirrored", "masked", axis)
        yield from self._report(arrangement.find_rescaled(), None, "rescaled", "masked")
        for first, second, mask in arrangement.iter_swaps():
            if (mask & ~self._is_explained[first]).any():
                raise DataError(self._describe_swap(first, second, mask))

        token_counts = stretches.count_tokens(stretches.get_row_labels(self._token_labels) >= 0)
        has_speech = token_counts >= MIN_SPEECH_TOKEN_COUNT
        is_varied_speech = len(np.unique(self._token_labels)) > MIN_VARIED_LABEL_COUNT
        for sensor in stretches.sensors:
            must_move = sensor.articulator in (TONGUE + LIPS if is_varied_speech else TONGUE)
            mask = find_dead_stretches(
                sensor.name, self._movements, has_speech, must_move=must_move
            )
            if (mask := mask & ~self._is_explained[sensor.name]).any():
                key = self._find_coinciding_key(mask)
                # The tongue moves in any speech, but a condition may hold the jaw or a lip still.
                is_possible = key and sensor.articulator not in TONGUE
                action = "kept" if is_possible else _choose_action_for_stillness(sensor)
                yield from self._report(mask, sensor.name, "dead", action, key)

    def iter_label_faults(self) -> Iterator[Fault]:
        """Yield runs in which a sensor's movement opposes the labels, or is unrelated to them."""
        for sensor in self._stretches.sensors:
            fit = measure_label_fit(self._stretches, sensor, self._token_labels)
            is_explained = self._is_explained[sensor.name]
            for axis, correlations in fit.by_axis.items():
                mask = find_failed_runs(
                    np.where(is_explained, np.nan, correlations), MAX_MIRRORED_RATIO
                )
                yield from self._report(
                    mask & ~is_explained, sensor.name, "mirrored", "masked", axis
                )
            mask = find_failed_runs(
                np.where(is_explained, np.nan, fit.overall), MAX_UNRELATED_RATIO
            )
            if (mask := mask & ~is_explained).any():
                movement, key = self._movements[sensor.name], self._find_coinciding_key(mask)
                amplitude = np.nanmedian(movement.amplitudes[mask])
                action: Action = "withheld" if key else "masked"
                if amplitude < MAX_REDUCED_RATIO * movement.normal_amplitude:
                    action = "kept" if key else _choose_action_for_stillness(sensor)
                yield from self._report(mask, sensor.name, "unrelated", action, key)

    def _report(
        self,
        mask: Mask,
        sensor: str | None,
        kind: FaultKind,
        action: Action,
        detail: str | None = None,
    ) -> Iterator[Fault]:
        """Yield a fault for each run of `mask` within a recording, and mark it as explained."""
        if not mask.any():
            return
        stretches, mask = self._stretches, mask.copy()
        # Within a recording, a fault begins or ends somewhere in the neighbouring stretch.
        continues = stretches.recordings[1:] == stretches.recordings[:-1]
        is_before, is_after = mask[1:] & continues, mask[:-1] & continues
        mask[:-1] |= is_before
        mask[1:] |= is_after
        for name in [sensor] if sensor else self._is_explained:
            self._is_explained[name] |= mask
        firsts = run_starts(mask, stretches.recordings)
        for first, stop in zip(firsts, [*firsts[1:], len(mask)], strict=True):
            if mask[first]:
                location = get_location(
                    stretches.timeline.takes[stretches.recordings[first]].utterance
                )
                start, end = float(stretches.spans[first, 0]), float(stretches.spans[stop - 1, 1])
                yield Fault(*location, sensor, start, end, kind, action, detail)

    def _find_coinciding_key(self, mask: Mask) -> str | None:
        """Return a metadata key of which some values, but not all, mark the stretches of `mask`."""
        recordings = self._stretches.timeline.takes
        metadata = [about(recordings[index].utterance) for index in self._stretches.recordings]
        keys = dict.fromkeys(key for values in metadata for key in values)
        for key in (key for key in keys if key not in KEYS_WITHOUT_CONDITIONS):
            levels = numbered(np.array([values.get(key, "") for values in metadata]))
            sizes = np.bincount(levels)
            is_marked = ((2 * np.bincount(levels, mask) > sizes) & (sizes >= MIN_LEVEL_SIZE))[
                levels
            ]
            if (
                levels.any()
                and (is_marked & mask).sum() >= MIN_KEY_AGREEMENT * (is_marked | mask).sum()
            ):
                return key
        return None

    def _describe_swap(self, first: str, second: str, mask: Mask) -> str:
        # Which side is wrong cannot be known, so the message names the first change.
        stretches, index = self._stretches, int((mask != mask[0]).argmax())
        recording = stretches.recordings[index]
        location = stretches.timeline.takes[recording].title
        remedy = "swap their names back for those files under [sensors] in artmi.toml"
        if (stretches.recordings == recording).sum() > 1:
            location = f"about {stretches.spans[index, 0]:.0f} s of {location}"
            remedy = f"split the recording there, and {remedy}"
        return f"the sensors {first} and {second} trade places from {location} on; {remedy}"


def _choose_action_for_stillness(sensor: Sensor) -> Action:
    """A bite block looks like a dead jaw sensor, and masking it would inflate the jaw's bits."""
    return "withheld" if sensor.articulator == "jaw" else "masked"
