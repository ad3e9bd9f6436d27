"""Making the speech the first channel of an utterance's audio."""

from dataclasses import replace
from functools import partial

from artmi_engine.arrays import Floats
from artmi_engine.data.signal import Signal
from artmi_engine.data.speech_channel import find_speech_channel
from artmi_engine.data.utterance import Utterance, get_title

OVERRIDE_HINT = "choose another as in mfcc:channel=2"


def put_speech_first(utterance: Utterance) -> Utterance:
    """Return a copy whose note names the channel. A moved channel keeps its index in its name."""
    audio = utterance.audio
    if audio is None or (count := len(audio.channels)) == 1:
        return utterance
    if (speech := find_speech_channel(audio)) is None:
        remark = f"its audio has {count} similar channels, and the first is used; {OVERRIDE_HINT}"
    else:
        remark = f"channel {speech + 1} of its audio holds the speech, and is used"
    if speech:
        order = [speech, *(index for index in range(count) if index != speech)]
        names = [f"audio[{index}]" for index in order]
        decode = partial(_reorder_channels, audio, order)
        audio = Signal.on_demand(decode, len(audio), audio.rate, names, audio.start, audio.unit)
    title = get_title(utterance)
    return replace(utterance, audio=audio, notes=[*utterance.notes, (title, remark)])


def _reorder_channels(audio: Signal, order: list[int], first: int, stop: int) -> Floats:
    return audio.cut(first, stop).samples.take(order, axis=1)
