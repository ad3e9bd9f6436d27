"""A stretch of a recording that cannot be trusted."""

from dataclasses import dataclass
from typing import Literal

from artmi_engine.data.utterance import Utterance, get_title

FAULTS = "faults"

type FaultKind = Literal["spike", "dead", "unrelated", "mirrored", "rescaled", "copy"]
type Action = Literal["masked", "withheld", "kept", "dropped"]


@dataclass(frozen=True)
class Fault:
    """A row of the table `faults`."""

    speaker: str
    utterance: str
    file: str

    sensor: str | None
    """None if it concerns the whole recording."""

    start: float
    end: float
    """In seconds of the recording."""

    kind: FaultKind
    action: Action

    detail: str | None = None
    """The mirrored axis, the original of a copy, or the key that the fault coincides with."""


def get_location(utterance: Utterance) -> tuple[str, str, str]:
    """Return the first three fields of a `Fault` in `utterance`."""
    return utterance.speaker, utterance.name, get_title(utterance)
