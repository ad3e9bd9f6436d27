"""The immutable result of `detect_design`."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from artmi_engine.arrays import Integers, Mask, freeze
from artmi_engine.frames.design.groups import HoldOut
from artmi_engine.frames.design.position_steps import PositionStep
from artmi_engine.frames.design.prompts import Prompts
from artmi_engine.frames.design.recording_order import RecordingOrder

type Blocks = Literal["runs", "surroundings", "confounded"]


class DesignSettings(NamedTuple):
    hold_out: HoldOut | None = None
    ignored: tuple[str, ...] = ()
    """The values of `--ignore-design`."""


@dataclass(frozen=True, eq=False)
class Design:
    settings: DesignSettings
    prompts: Prompts
    order: RecordingOrder

    order_predicts_labels: bool
    """Whether labels come in blocks in the order of `order.ranks`, known or assumed."""

    blocks: Blocks | None
    """The remedy where labels may come in blocks: hold out `runs`, level by the baseline in each
    phrase's `surroundings`, or none, since drift and label are `confounded`."""

    run_ids: Integers | None
    """For each phrase, its run of repetitions, if runs are held out."""

    baseline_mask: Mask | None
    """The frames that show the sensors' positions without the influence of a scored token."""

    has_drift: bool
    steps: tuple[PositionStep, ...]

    def __post_init__(self) -> None:
        freeze(vars(self).values())

    def to_record(self) -> dict[str, Any]:
        """Return what was detected as plain data, for a result's provenance."""
        prompts = self.prompts
        record = {
            "takes": prompts.phrase_count or None,
            "texts": prompts.text_count or None,
            "cut_at_pauses": prompts.phrases.is_split or None,
            "repeated_share": prompts.repeated_fraction or None,
            "carriers": None if prompts.carriers is None else list(prompts.carriers),
            "recording_order": self.order.status,
            "blocks": self.blocks,
            "drift": self.has_drift or None,
        }
        return {key: value for key, value in record.items() if value is not None}
