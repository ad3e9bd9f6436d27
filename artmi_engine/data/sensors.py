"""Which channels are a sensor's position, and what the sensor is, going by names."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

# Spellings are compared in lower case and without separators.
ARTICULATORS = {
    "tongue tip": "tt t1 ttip tonguetip tip apex",
    "tongue body": "tb tbl t2 tm tmid tbody tblade tonguebody tonguemid tonguemiddle tongueblade",
    "tongue dorsum": "td t3 tr tback tdorsum tonguedorsum tongueback tonguerear dorsum",
    "jaw": "jaw jw li lj linc lowerincisor lowerincisors lowerteeth lowertooth lowerjaw mandible"
    " mni mani chin",
    "upper lip": "ul ulip upperlip lipupper",
    "lower lip": "ll llip lowerlip liplower",
    "velum": "v velum softpalate",
}
_ARTICULATOR_OF = {s: name for name, spellings in ARTICULATORS.items() for s in spellings.split()}
_MID_TONGUE = {"tm", "tmid", "tonguemid", "tonguemiddle"}
_REFERENCE = re.compile(
    r"ui|uj|uinc|bn|nas|nasion|maxilla|[lr]ma|(l|r|left|right)?ear(l|r|left|right)?"
    r"|upper(incisors?|teeth|tooth|jaw)"
    r"|.*(nose|head|mastoid|bite|occlus).*|ref.*|.*ref(erence)?\d*"
)
_ANONYMOUS = re.compile(r"(ch|chan|channel|sensor|coil)\d+|.*p\d+ch\d+|unlabell?ed\d+")
_NOT_A_SENSOR = re.compile(r"pal|palate.*|ori|vel|acc|rot|quat|.*gaze.*|.*pupil.*|.*pose[tr]?")
# OpenFace's `p_tx` and `p_ty` place its face model in the image.
_MODEL_TRANSLATION = "p_t"
_NUMBERED_TONGUE = re.compile(r"t(?:[3-9]|[1-9]\d)")
# The last word of `tt_orix` or `tt_vel_x`: a quantity with axes that is not a position.
_OTHER_QUANTITY = re.compile(
    r".+([_. -](o|v|a|q|r|n|d|dd|dir|ang|angle|err|rms|sd|std|norm|normal)"
    r"|ori|orient|orientation|vel|velocity|acc|accel|acceleration|rot|rotation|quat|delta)",
    re.IGNORECASE,
)
# The end of `tt_x (cm)`, `tt_x_cm`, `tt_x in cm`, R's `tt_x..cm.` or MATLAB's `tt_x_cm_`.
# A bare `m` follows an axis.
LENGTH = re.compile(
    r"(?:\s?[(\[] ?|(?<=[xyz])(?:[-,_. /]{1,3}|(?=[mc]m))|[_. /]{1,3}(?!(?:m|in)_?\b))(?:in[_. ])?"
    r"(?P<unit>[mcuµμ]?m|(?:milli|centi|micro)?met(?:er|re)s?|microns?|in|inch|inches) ?[)\]._]?$",
    re.IGNORECASE,
)
_PIXELS = re.compile(r"(?<=[xyz])[_. (\[]{1,3}(px|pixels?)[)\].]?$", re.IGNORECASE)
_POSITION = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<sensor>.*?)(?:[_. -]?pos(?:ition)?|[_. -]p)?[_. -]?(?P<axis>[xyz])"
        r"(?:[_. -](?P<variant>raw|filt|filtered|pos))?",
        r"(?P<axis>[xyz])[_. -](?P<sensor>.+)",
    )
]
_FIELD = re.compile(r"(?P<column>.+?)(?:[_.]?pos)?\[(?P<index>\d+)\]", re.IGNORECASE)
_UNNAMED = re.compile(r"(pos|position)?[_.]?(?P<axis>[xyz])|(pos|position|data|xyz?)?\[\d+\]", re.I)


@dataclass(frozen=True, eq=False)
class Sensor:
    name: str
    """As the file spells it."""

    columns: dict[str, int]
    """The column of each axis: x, y or z."""

    articulator: str | None
    """Such as `tongue tip`, if the name is a common one."""

    is_reference: bool

    alternative_columns: tuple[int, ...] = ()
    """The same position in another set of axes, such as pixels beside millimetres."""


class _Position(NamedTuple):
    column: int
    axis: str
    """In the letter case of the file."""

    variant: str
    unit: str


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    return re.sub(r"[_. -]", "", name.casefold())


def articulator_named(name: str, among: Collection[str] = ()) -> str | None:
    """The articulator that a name stands for, given the keys of the other sensors."""
    key = name_key(name)
    if key == "tb" and not _MID_TONGUE.isdisjoint(among):
        return "tongue dorsum"  # Beside a mid-tongue sensor, `tb` is the tongue's back.
    if _NUMBERED_TONGUE.fullmatch(key) and key in among:
        # The last is the dorsum: `T3` in mngu0, `T4` in the X-ray microbeam database.
        last = max(int(other[1:]) for other in among if _NUMBERED_TONGUE.fullmatch(other))
        return "tongue dorsum" if key == f"t{last}" else None
    if key == "lt" and _are_teeth(among):
        return None if any(_ARTICULATOR_OF.get(other) == "jaw" for other in among) else "jaw"
    return _ARTICULATOR_OF.get(key)


def _are_teeth(keys: Collection[str]) -> bool:
    """Whether `UT` and `LT` are upper and lower teeth. Alone, `LT` may be the tongue's left."""
    return {"ut", "lt"} <= set(keys) or {"ul", "ll"} <= set(keys)


def is_anonymous(name: str) -> bool:
    """A recorder's own number for a sensor, which could be on the tongue or on the nose."""
    return bool(_ANONYMOUS.fullmatch(name_key(name))) and not is_sensor_name(name)


def is_sensor_name(name: str) -> bool:
    return name_key(name) in _ARTICULATOR_OF or bool(_REFERENCE.fullmatch(name_key(name)))


def with_sensor_name(channels: Sequence[str], sensor: str) -> list[str]:
    """Name channels such as `x` or `pos[0]`, in a file whose name says which sensor it holds."""
    return [
        (f"{sensor}_{match['axis']}" if match["axis"] else sensor + name[name.index("[") :])
        if (match := _UNNAMED.fullmatch(name))
        else name
        for name in channels
    ]


def named_as_file(channels: Sequence[str], extension: str, among: Collection[str]) -> list[str]:
    """Where a file of one sensor is named for another articulator, its extension holds.

    `tb_x` could be the tongue's body or its back, but in a file `.t_back` it is `t_back_x`.
    """
    sensors, meant = find_sensors(tuple(channels)), articulator_named(extension, among)
    names = list(channels)
    if meant and len(sensors) == 1:
        (sensor,) = sensors.values()
        if is_anonymous(sensor.name) or articulator_named(sensor.name, among) not in (meant, None):
            for axis, column in sensor.columns.items():
                names[column] = f"{extension}_{axis}"
    return names


@lru_cache(maxsize=256)
def find_sensors(channels: tuple[str, ...]) -> dict[str, Sensor]:
    """The sensors among some channels, by `name_key`. Each has the axes of one set only."""
    names: dict[str, str] = {}
    positions: dict[str, list[_Position]] = {}
    for column, channel in enumerate(map(str.strip, channels)):
        if parsed := _parse(_PIXELS.sub("", LENGTH.sub("", channel))):
            sensor, axis, variant = parsed
            unit = "pixel" if _PIXELS.search(channel) else "length" * bool(LENGTH.search(channel))
            names.setdefault(key := name_key(sensor), sensor)
            positions.setdefault(key, []).append(_Position(column, axis, variant, unit))
    sensors = {}
    for key, candidates in positions.items():
        columns = _choose_axes(candidates)
        # One axis proves little: `index` and `max` end in x too.
        if len(columns) > 1 or is_sensor_name(key):
            articulator = articulator_named(key, positions)
            is_reference = bool(_REFERENCE.fullmatch(key)) or (
                key == "ut" and _are_teeth(positions)
            )
            variant = next(p.variant for p in candidates if p.column in columns.values())
            others = {p.column for p in candidates if p.variant == variant} - set(columns.values())
            sensors[key] = Sensor(
                names[key], columns, articulator, is_reference, (*sorted(others),)
            )
    return sensors


def _choose_axes(positions: Sequence[_Position]) -> dict[str, int]:
    """Prefer raw positions to filtered ones, lengths to pixels, and more axes to fewer."""
    variant = min({p.variant for p in positions}, key=lambda name: (name.startswith("filt"), name))
    positions = [position for position in positions if position.variant == variant]
    positions = [position for position in positions if position.unit != "pixel"] or positions
    has_repeated_axis = len({position.axis.lower() for position in positions}) < len(positions)
    axis_sets: dict[tuple[bool, str], dict[str, int]] = {}
    for column, axis, _, unit in positions:
        spelling = (axis.isupper(), unit) if has_repeated_axis else (False, "")
        axis_sets.setdefault(spelling, {}).setdefault(axis.lower(), column)
    best = max(axis_sets, key=lambda spelling: (len(axis_sets[spelling]), spelling[1], spelling[0]))
    return dict(sorted(axis_sets[best].items()))


def _parse(channel: str) -> tuple[str, str, str] | None:
    if field := _FIELD.fullmatch(channel):
        index = int(field["index"])
        if index < 3 and is_sensor_name(field["column"]):
            return field["column"], "xyz"[index], ""
        return None
    for pattern in _POSITION:
        if (match := pattern.fullmatch(channel)) and name_key(sensor := match["sensor"]):
            is_other = _NOT_A_SENSOR.fullmatch(name_key(sensor)) or _OTHER_QUANTITY.fullmatch(
                sensor
            )
            if is_other or sensor == _MODEL_TRANSLATION:
                return None
            return sensor, match["axis"], (match.groupdict().get("variant") or "").lower()
    return None
