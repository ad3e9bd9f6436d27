"""The sensors' orientation channels, which no stream includes unless it names them."""

import re
from collections.abc import Sequence
from itertools import chain

from artmi_engine.data.sensors import name_key
from artmi_engine.errors import first_few
from artmi_engine.frames.take import Take
from artmi_engine.frames.views import View

# Matched against what follows the sensor's name, in lower case and without separators.
_ANGLE_SUFFIX = re.compile(
    r"(phi|theta|psi|azimuth|elevation|roll|pitch|yaw|q[0-3wxyz]|[or][xyz]|angle\w?"
    r"|(ori|orient|orientation|rot|rotation|quat|euler)[0-3wxyz]?)(\(?(deg|rad)\w*\)?)?"
)


def describe_unused_angles(recordings: Sequence[Take], views: Sequence[View]) -> list[str]:
    """Return a notice if the files hold angles of the sensors in `views`, and none was used."""
    # Only the subsampled track retains the channels that no stream names.
    layouts = dict.fromkeys(tuple(take.glimpse.channels) for take in recordings if take.glimpse)
    channels, unused = dict.fromkeys(chain(*layouts)), dict[str, list[str]]()
    sources = [term.source for view in views if not view.stream.is_control for term in view.terms]
    used_channels = {source.name for source in sources}
    for sensor in dict.fromkeys(source.name for source in sources if source.axes):
        prefix = name_key(sensor)
        angles = [
            channel
            for channel in channels
            if name_key(channel).startswith(prefix)
            and _ANGLE_SUFFIX.fullmatch(name_key(channel).removeprefix(prefix))
        ]
        if angles and not any(angle in used_channels for angle in angles):
            unused[sensor] = angles
    if not unused:
        return []
    sensor, angles = next(iter(unused.items()))
    return [
        f"the angles of {first_few(unused, 8)} were left out, and only positions were used; "
        f"include them as in --stream {'+'.join([sensor, *angles])}"
    ]
