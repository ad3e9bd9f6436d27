"""The choices that turn recordings into labelled frames. Every analysis takes them."""

from os import PathLike
from pathlib import Path
from typing import Any, Literal, get_args

from artmi_engine.data.phonology.phone_sets import PHONE_SETS
from artmi_engine.frames.design.groups import HoldOut
from artmi_engine.frames.design.recording_order import OrderSetting
from artmi_engine.methods.options import FINDING, FRAMES, Options, option, whole_path
from artmi_engine.methods.protocols import Preprocessor, Representation

Aspect = Literal["carrier", "blocks", "shifts", "head", "sensors", "clocks", "all"]


def _phone_set(written: Any, folder: Path) -> Any:
    if not isinstance(written, str | PathLike) or str(written).casefold() in PHONE_SETS:
        return written
    path = whole_path(written, folder)
    return str(path if path.suffix or path.exists() else written)


class FrameOptions(Options):
    rep: list[Representation] = option([], "Such as wavelet:window_ms=40; repeatable.")
    stream: list[str] = option([], "Such as TT, TT+LL, ema or audio; repeatable.", metavar="STREAM")
    where: list[str] = option(
        [], "Only such tokens, as in manner=stop or next!=sil; repeatable.", metavar="KEY=A,B"
    )
    exclude: Path | list[str] | None = option(
        None, "Leave out the utterances listed.", panel=FINDING
    )
    phone_set: str | None = option(
        None, "Such as sampa, or your own CSV.", metavar="SET", read=_phone_set
    )
    speaker: list[str] = option([], "Only this one; repeatable.", panel=FINDING)
    skip_bad: bool = option(False, "Go on past broken files, and record them.", panel=FINDING)
    skip_missing: bool = option(False, "Leave out streams that a speaker lacks.", panel=FINDING)
    preprocess: list[Preprocessor] = option([], "Apply this; repeatable, in order.", panel=FRAMES)
    tier: str | None = option(None, "The labels' tier; NAME#2 is a name's second.", panel=FRAMES)
    axes: str | None = option(
        None, "Such as yz. Default: all but the lateral.", metavar="AXES", panel=FRAMES
    )
    hop_ms: float = option(10.0, "Frame step.", metavar="MS", panel=FRAMES, ge=1, le=1000)
    pause: list[str] = option(
        [], "A further pause label; repeatable.", metavar="LABEL", panel=FRAMES
    )
    with_pauses: bool = option(False, "Keep pauses.", panel=FRAMES)
    hold_out: HoldOut | None = option(
        None, "What to hold out. Default: by the design.", panel=FRAMES
    )
    recording_order: OrderSetting | None = option(
        None, "The order of recording, if no key or running number gives it.", panel=FRAMES
    )
    ignore_design: list[Aspect] = option([], "Do not allow for this; repeatable.", panel=FRAMES)

    @property
    def ignored(self) -> list[Aspect]:
        return list(get_args(Aspect)[:-1]) if "all" in self.ignore_design else self.ignore_design
