"""The synthetic corpus as a lab would store it: SSFF, WAV and TextGrid files."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from artmi_engine.corpus.discovery import SYNTHETIC_MARK
from artmi_engine.data.signal import Signal
from artmi_engine.errors import UsageError, concerning
from artmi_engine.parallel.progress import Progress, reporting_to, tracked
from artmi_engine.results.output import written_whole
from artmi_engine.results.textgrid import textgrid_text
from artmi_engine.synthetic.corpus import synthetic_corpus

README = "README.txt"


def write_synthetic_corpus(
    folder: str | PathLike[str], *, progress: Progress | None = None, **settings: Any
) -> Path:
    """Write `synthetic_corpus(**settings)` into a new or empty folder, a subfolder per speaker.

    A folder that was written with the same settings is left as it is.

    >>> folder = artmi.write_synthetic_corpus("lab", speakers=1, utterances=3)
    >>> len(list(folder.glob("*/*.ssff")))
    3
    """
    import soundfile

    folder, corpus = Path(folder), synthetic_corpus(**settings)
    readme = (
        "This corpus is synthetic: artmi made it, and nobody spoke it.\n"
        f"It holds {len(corpus)} utterances, from {corpus.entries[0]} to {corpus.entries[-1]}.\n"
    ).encode()
    with concerning(folder):
        if (folder / README).is_file() and (folder / README).read_bytes() == readme:
            return folder
        if folder.exists() and any(path.name[0] != "." for path in folder.iterdir()):
            raise UsageError("the folder holds other files; name a new or empty one")
    paths = [*(folder / speaker for speaker in corpus.speakers), folder / README]
    with written_whole(paths, overwrite=False) as drafts, reporting_to(progress):
        for entry in tracked(corpus.entries, "Writing a synthetic corpus"):
            utterance = entry.read()
            stem = drafts[corpus.speakers.index(utterance.speaker)] / utterance.name
            stem.parent.mkdir(exist_ok=True)
            assert utterance.ema is not None
            stem.with_suffix(".ssff").write_bytes(ssff_bytes(utterance.ema))
            stem.with_suffix(".TextGrid").write_text(textgrid_text(utterance.tiers[0]), "utf-8")
            if audio := utterance.audio:
                with stem.with_suffix(".wav").open("wb") as stream:
                    soundfile.write(stream, audio.samples, int(audio.rate), "PCM_16", format="WAV")
        for speaker in drafts[:-1]:
            (speaker / SYNTHETIC_MARK).touch()
        drafts[-1].write_bytes(readme)
    return folder


def ssff_bytes(signal: Signal) -> bytes:
    lines = [
        "SSFF -- (c) SHLRC",
        "Machine IBM-PC",
        f"Record_Freq {signal.rate}",
        f"Start_Time {signal.start}",
        *(f"Column {channel} FLOAT 1" for channel in signal.channels),
        "Comment CHAR synthetic data",
        "-" * 17,
    ]
    return "\n".join([*lines, ""]).encode() + np.asarray(signal.samples, "<f4").tobytes()
