"""Sound files, through libsndfile."""

import io
import re
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from artmi_engine import Contents, DataError, File, Floats, Reader, Signal

MAGIC = re.compile(rb"(RIFF|RIFX|RF64)....WAVE|fLaC|NIST_1A|FORM....AIF[FC]", re.DOTALL)
SPHERE_COUNT = re.compile(rb"^sample_count -i (\d{1,18})\s", re.MULTILINE)
# libsndfile reads a short file without complaint, and only its log tells.
OVERSTATED = re.compile(r"^\s*(?:data|SSND) : (\d+) \(should be (\d+)\)", re.MULTILINE)
OVERSTATED_RF64 = re.compile(r"frame count (\d+) does not match value from 'ds64' chunk of (\d+)")
# A recorder that is stopped, or writes to a pipe, leaves the size 0 and no other chunk after it.
SIZE_0 = re.compile(rb"data\0{4}(?!LIST|id3 |ID3 |cue |\Z)")
UNKNOWN_FRAMES = 2**63 - 1
LEAST_FRAMES, PIECE_FRAMES = 1 << 22, 1 << 18


class Audio(Reader):
    """Sound in WAV, FLAC, NIST SPHERE or AIFF, whatever the extension."""

    name = "audio"
    role = "audio"
    suffixes = (".wav", ".flac", ".sph", ".aif", ".aiff")

    def recognises(self, head: File) -> bool:
        return bool(MAGIC.match(head.data))

    def read(self, file: File) -> Contents:
        import soundfile

        try:
            audio, declared, log = _left_on_disk(file) or _decoded(file)
        except soundfile.LibsndfileError as error:
            if b"shorten" in file.start(1024):
                raise DataError("it is compressed SPHERE; unpack it with sph2pipe") from error
            raise DataError(_damage(error)) from error
        if (head := file.start(4096)).startswith(b"NIST_1A") and (
            count := SPHERE_COUNT.search(head)
        ):
            declared = int(count[1])
        if len(audio) < declared < UNKNOWN_FRAMES:
            raise DataError(
                f"the file is truncated: its header declares {declared:,} samples and it holds "
                f"{len(audio):,}; copy it again"
            )
        sizes = OVERSTATED.findall(log) + [pair[::-1] for pair in OVERSTATED_RF64.findall(log)]
        cut_short = any(int(said) > int(held) for said, held in sizes)
        notes = ["it is shorter than its header says, and may be truncated"] if cut_short else []
        return Contents(audio=audio, cut_short=cut_short, notes=notes)


def _decoded(file: File) -> tuple[Signal, int, str]:
    """The sound, the length that its header declares, and libsndfile's log."""
    with _unseeking()(io.BytesIO(_with_size(file.data))) as sound:
        # A header's claim must not size the array, so only the file's own size does.
        size = min(sound.frames + 1, max(LEAST_FRAMES, len(file.data)) // sound.channels)
        blocks = [_read(sound, size)]
        while len(blocks[-1]) == size:
            blocks.append(_read(sound, size))
        samples = blocks[0] if len(blocks) == 1 else np.concatenate(blocks)
        return (
            Signal(samples, float(sound.samplerate), _names(sound)),
            sound.frames,
            sound.extra_info,
        )


def _left_on_disk(file: File) -> tuple[Signal, int, str] | None:
    """The same of a large file, if its last sample is where its header says."""
    import soundfile

    if file.is_in_memory:
        return None
    with suppress(soundfile.LibsndfileError), file.path.open("rb") as stream:
        with soundfile.SoundFile(stream) as sound:
            layout, log = (sound.frames, float(sound.samplerate), _names(sound)), sound.extra_info
            is_whole = 0 < sound.frames < UNKNOWN_FRAMES and sound.seek(-1, io.SEEK_END)
            is_whole = is_whole and len(sound.read(1))
        if is_whole:
            return Signal.on_demand(partial(_part, file.path.absolute()), *layout), layout[0], log
    return None


def _part(path: Path, first: int, stop: int) -> Floats:
    import soundfile

    try:
        with path.open("rb") as stream, soundfile.SoundFile(stream) as sound:
            sound.seek(first)
            samples = _read(sound, stop - first)
    except (soundfile.LibsndfileError, OSError) as error:
        raise DataError(f"{path.name}: {_damage(error)}") from error
    if len(samples) < stop - first:
        raise DataError(f"{path.name}: it is damaged, or changed while it was read; copy it again")
    return samples


@cache
def _unseeking() -> Any:
    import soundfile

    class Stream(soundfile.SoundFile):  # type: ignore[misc]
        def seekable(self) -> bool:
            """Else soundfile seeks after each read, which fails where the length is unknown."""
            return False

    return Stream


def _names(sound: Any) -> list[str]:
    return [f"audio[{index}]" for index in range(sound.channels)]


def _damage(error: Any) -> str:
    cause = getattr(error, "error_string", None) or getattr(error, "strerror", "")
    return f"it is truncated or not sound ({cause.rstrip('. ') or 'damaged data'}); copy it again"


def _with_size(data: bytes) -> bytes:
    """libsndfile takes a size of 0 at its word. The samples then run to the file's end."""
    if data.startswith(b"RF64") and data[12:16] == b"ds64" and data[28:36] == bytes(8):
        size = len(data) - data.find(b"data") - 8
        return data[:28] + max(size, 0).to_bytes(8, "little") + data[36:]
    if data.startswith(b"RIF") and (empty := SIZE_0.match(data, data.find(b"data"))):
        size = min(len(data) - empty.end(), 2**32 - 1)
        field = size.to_bytes(4, "big" if data.startswith(b"RIFX") else "little")
        return data[: empty.end() - 4] + field + data[empty.end() :]
    return data


def _read(sound: Any, most: int) -> Floats:
    samples, count = np.empty((most, sound.channels), np.float32), 0
    if sound.subtype != "PCM_16":
        return sound.read(out=samples)
    # libsndfile's own conversion of the commonest type is slow.
    while len(piece := sound.read(min(PIECE_FRAMES, most - count), "int16", always_2d=True)):
        np.multiply(piece, np.float32(2**-15), out=samples[count : count + len(piece)])
        count += len(piece)
    return samples[:count]
