"""The table `position_steps`."""

import math
from collections.abc import Mapping

from artmi_engine.arrays import Row
from artmi_engine.frames.design.model import Design

POSITION_STEPS = "position_steps"


def tabulate_steps(
    design: Design, stream_names: Mapping[str, str], *, is_levelled: bool
) -> list[Row]:
    """Return a row for each step. `stream_names` has each analysed sensor's name in the results."""
    stretches, rows = design.prompts.stretches, []
    for step in design.steps:
        recording = design.prompts.timeline.takes[stretches.recording[step.stretch]]
        start, track = float(stretches.start[step.stretch]), recording.utterance.ema
        rows.append(
            {
                "speaker": step.speaker,
                "stream": stream_names.get(step.source, step.source),
                "utterance": recording.utterance.name,
                "file": recording.title,
                "time": start if math.isfinite(start) else None,
                "magnitude": step.magnitude,
                "unit": track.unit if track else None,
                "large": step.is_large,
                "confounded_key": step.confounded_key,
                "analysed": step.source in stream_names,
                "levelled": is_levelled,
            }
        )
    return rows
