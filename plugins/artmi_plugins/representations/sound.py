"""What representations of audio share."""

from artmi_engine import DataError, Signal, option

CHANNEL = option(None, "The file's channel, from 1; by default the one with the speech", ge=1)


def speech_channel(audio: Signal, channel: int | None, method: str) -> Signal:
    """The engine puts the speech first, and names each channel by its index in the file."""
    if channel is not None and channel > len(audio.channels):
        raise DataError(f"its audio has no channel {channel}; lower {method}:channel")
    if len(audio.channels) == 1:
        return audio
    if channel is None:
        return audio.pick([0])
    name = f"audio[{channel - 1}]"
    return audio.pick([audio.channels.index(name) if name in audio.channels else channel - 1])
