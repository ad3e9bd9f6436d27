"""Edinburgh Speech Tools tracks, as in MOCHA-TIMIT and mngu0."""

import re

import numpy as np

from artmi_engine import Contents, DataError, File, Reader, signal_from_times

MAGIC = re.compile(r"\s*EST_File\s+Track\b")
HEADER_END = "EST_Header_End"
BINARY = re.compile(r"^DataType\s+binary\s*$", re.MULTILINE)
BINARY_HEADER_END = re.compile(rb"EST_Header_End\r?\n")
MOST_HEADER_BYTES = 1 << 20


class Est(Reader):
    """Edinburgh Speech Tools tracks, binary or text: the `.ema` files of MOCHA and mngu0."""

    name = "est"
    role = "track"
    suffixes = (".ema", ".est")

    def recognises(self, head: File) -> bool:
        return bool(MAGIC.match(head.text))

    def read(self, file: File) -> Contents:
        end = BINARY_HEADER_END.search(head := file.start(MOST_HEADER_BYTES))
        header = File(file.path, head[: end.start()] if end else head).text
        if not MAGIC.match(header):
            raise DataError(
                "it is not an EST track: it has no 'EST_File Track' header to name its channels; "
                "use the corpus's original file"
            )
        body: memoryview | str
        if end and BINARY.search(header):
            body = file.buffer[end.end() :]
        else:
            header, found, body = file.text.partition(HEADER_END)
            if not found or BINARY.search(header):
                raise DataError("the file is truncated inside its EST header; copy it again")
        pairs = [line.split(None, 1) for line in header.split("\n")]
        fields = {pair[0]: pair[-1].strip() for pair in pairs if pair}
        if fields.get("NumAuxChannels", "0") != "0":
            raise DataError("it has auxiliary channels; remove them with ch_track")
        frames, channels = _count(fields, "NumFrames"), _count(fields, "NumChannels")
        leading = 2 if "BreaksPresent" in fields else 1
        table = _table(body, frames, leading + channels, fields.get("ByteOrder", "01"))
        samples = table[:, leading:]
        if leading == 2 and not (present := table[:, 1] != 0).all():
            samples = np.where(present[:, None], samples, np.nan)
        names = [fields.get(f"Channel_{index}", f"track{index}") for index in range(channels)]
        return Contents(track=signal_from_times(table[:, 0], samples, names))


def _count(fields: dict[str, str], key: str) -> int:
    if not re.fullmatch(r"0*[1-9][0-9]{0,11}", fields.get(key, "")):
        raise DataError(f"its header gives no {key} above 0; export it again")
    return int(fields[key])


def _table(body: memoryview | str, frames: int, width: int, byte_order: str) -> np.ndarray:
    if isinstance(body, str):
        try:
            values = np.array(body.replace(",", ".").split(), dtype=np.float64)
        except ValueError as error:
            raise DataError(f"a value is not a number ({error}); export it again") from None
        held = float(len(values))
    else:
        stored = ">f4" if byte_order == "10" else "<f4"
        values = np.frombuffer(body, stored, len(body) // 4).astype(np.float32, copy=False)
        held = len(body) / 4
    if held != frames * width:
        fault = "is truncated" if held < frames * width else "has data left over"
        raise DataError(
            f"the file {fault}: its header declares {frames:,} frames and it holds "
            f"{held / width:,.1f}; copy it again"
        )
    return values.reshape(frames, width)
