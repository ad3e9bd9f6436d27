"""Making heads comparable, without labels."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from artmi_engine import (
    DataError,
    Floats,
    Preprocessor,
    Signal,
    UsageError,
    Utterance,
    option,
    sensor_columns,
    sensor_track,
)

# A sensor is glued within about its own movement of the usual place, and heads are turned by about
# a fifth of a radian. So the files' own axes count as landmarks at five times the movement.
AXES_REACH = 5.0
# One head's places differ by this share of the movement with what is said, and by all of it in a
# recording of so many seconds.
SAME_HEAD_SHARE, SAME_HEAD_SECONDS = 0.25, 1.0


@dataclass(frozen=True, eq=False)
class Shape:
    """Where a speaker's sensors lie. Medians over the utterances keep an odd one from counting."""

    sensors: list[str]
    axes: str
    unit: str | None

    places: Floats
    """(sensors, axes)"""

    movements: Floats
    """Each sensor's root mean square distance from its place."""

    seconds: float

    @classmethod
    def of(cls, utterances: Iterable[Utterance]) -> Shape | None:
        found, seconds, unit = defaultdict(list), 0.0, None
        for track in (utterance.ema for utterance in utterances if utterance.ema):
            seconds, unit = seconds + track.duration, track.unit
            references = sensor_columns(track, references=True)
            for name, columns in sensor_columns(track).items():
                points = track.samples[:, list(columns.values())].T.astype(np.float64)
                points = points[:, np.isfinite(points).all(axis=0)]
                if points.size and name not in references:
                    movement = points.var(axis=1).sum() ** 0.5
                    found[name, "".join(columns)].append([*points.mean(axis=1), movement])
        if not found:
            return None
        axes = max((own for _, own in found), key=len)
        sensors = [name for name, own in found if own == axes]
        moments = np.array([np.median(found[name, axes], axis=0) for name in sensors])
        return cls(sensors, axes, unit, moments[:, :-1], moments[:, -1], seconds)

    def landmarks(self, rows: list[int], count: int) -> Floats:
        """Some sensors' places around their centre, and a point on each of the `count` axes along
        which they spread most."""
        places = self.places[rows] - self.places[rows].mean(axis=0)
        widest = np.sort(np.argsort(-self.places.var(axis=0), stable=True)[:count])
        reach = AXES_REACH * np.sqrt(np.mean(self.movements[rows] ** 2)) or 1.0
        return np.vstack([places, reach * np.eye(len(self.axes))[widest]])


class Procrustes(Preprocessor):
    """Shifts, turns and scales each speaker's head onto one speaker's, without labels.

    Sensors are paired by articulator, and take that speaker's names and axes. A head that lies
    where that one does, for all that its recordings can tell, stays as it is.
    """

    name = "procrustes"
    phrase = "Procrustes matching of each speaker's sensors to one speaker's"
    fitted_type = Shape

    to: str | None = option(None, "The speaker to match; by default the first")
    each_sensor: bool = option(True, "Then shift each sensor onto its own place, as glue differs")

    def fit(self, speakers: Mapping[str, Iterable[Utterance]]) -> Shape | None:
        if self.to is not None and self.to not in speakers:
            raise UsageError(f"there is no speaker {self.to!r}; correct procrustes:to")
        shapes = (Shape.of(own) for name, own in speakers.items() if self.to in (None, name))
        return next(filter(None, shapes), None)

    def apply(self, utterance: Utterance) -> Utterance:
        return self.prepare([utterance])(utterance)

    def prepare(self, utterances: Iterable[Utterance]) -> Callable[[Utterance], Utterance]:
        template: Shape | None = self.fitted
        if template is None or (own := Shape.of(utterances)) is None:
            return replace
        if not (pairs := _pairs(own, template)):
            raise DataError(
                f"it has none of the sensors {', '.join(template.sensors)} to match its head by; "
                "name them in artmi.toml"
            )
        mine, theirs = list(pairs), list(pairs.values())
        names = {own.sensors[one]: template.sensors[other] for one, other in pairs.items()}
        if own.axes == template.axes and _is_same_head(own, template, mine, theirs):
            return Match(own.axes, template, names, np.eye(len(own.axes)), {}, 0 * own.places[0])
        count = min(len(own.axes), len(template.axes))
        points, targets = own.landmarks(mine, count), template.landmarks(theirs, count)
        left, _, right = np.linalg.svd(points.T @ targets, full_matrices=False)
        turn = left @ right * (np.linalg.norm(targets) / np.linalg.norm(points))
        shifts = template.places[theirs] - own.places[mine] @ turn
        each = dict(zip(names, shifts, strict=True)) if self.each_sensor else {}
        return Match(own.axes, template, names, turn, each, shifts.mean(axis=0))


def _pairs(own: Shape, template: Shape) -> dict[int, int]:
    channels = [f"{name}_{axis}" for name in own.sensors for axis in "xy"]
    named, pairs = Signal(np.ones((1, len(channels))), 1, channels), dict[int, int]()
    # Sensors of one name go together first.
    for name in sorted(template.sensors, key=lambda name: name not in own.sensors):
        with suppress(UsageError):
            if found := sensor_track(named, name):
                pairs.setdefault(
                    channels.index(found.channels[0]) // 2, template.sensors.index(name)
                )
    return pairs


def _is_same_head(own: Shape, template: Shape, mine: list[int], theirs: list[int]) -> bool:
    """A few seconds of speech would otherwise be pulled to the mean of all."""
    apart = np.linalg.norm(own.places[mine] - template.places[theirs])
    share = SAME_HEAD_SHARE + (SAME_HEAD_SECONDS / own.seconds) ** 0.5
    return bool(apart <= share * np.linalg.norm(template.movements[theirs]))


@dataclass(frozen=True, eq=False)
class Match:
    axes: str
    template: Shape
    names: dict[str, str]

    turn: Floats
    """(own axes, the template's), with the scale."""

    shifts: Mapping[str, Floats]
    usual_shift: Floats

    def __call__(self, utterance: Utterance) -> Utterance:
        if (track := utterance.ema) is None:
            return utterance
        parts, channels, others = [], list[str](), list(range(len(track.channels)))
        for name, columns in sensor_columns(track).items():
            others = [column for column in others if column not in columns.values()]
            if "".join(columns) == self.axes:  # Without all its axes a position cannot be turned.
                turned = track.samples[:, list(columns.values())] @ self.turn
                parts.append(turned + self.shifts.get(name, self.usual_shift))
                channels += (f"{self.names.get(name, name)}_{axis}" for axis in self.template.axes)
        samples = np.hstack(
            [*parts, track.samples[:, others]], dtype=np.result_type(track.samples, "f4")
        )
        channels += (track.channels[column] for column in others)
        moved = replace(track, samples=samples, channels=channels, unit=self.template.unit)
        return replace(utterance, ema=moved)
