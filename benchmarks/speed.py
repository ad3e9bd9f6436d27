"""Whole processes, from files to table, beside the usual script and the expert's.

`python benchmarks/speed.py` runs every command on one minute and one hour of synthetic speech.
"""

import argparse
import itertools
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

import artmi_engine as artmi
import corpora
from artmi_engine.report.blocks import plain, table
from artmi_engine.report.phrases import number
from artmi_engine.report.terminal import show
from timing import seconds_to_stop, timed, warm

BASELINES = Path(__file__).with_name("baselines")
SIZES = {"minute": 1 / 60, "hour": 1, "ten-hours": 10}
SHAPES = ("one-speaker", "thirty", "one-recording")
SENSORS, PHONES = ["TT", "TBL", "TD", "JAW", "UL", "LL"], "k,p,n,l,uw,ih,iy,aa"
SWEPT = {"stream": ["TT", "LL"], "estimator": "counts"}


class Work(NamedTuple):
    call: str
    options: dict
    usual: str = ""
    expert: str = ""


WORKS = {
    "table": Work(
        "pipeline",
        {"estimator": "counts", "rep": ["time", "wavelet", "mfcc"], "stream": [*SENSORS, "audio"]},
        "usual_table.py",
        "expert_table.py",
    ),
    "default": Work("pipeline", {}, expert="expert_heldout.py"),
    "windows": Work(
        "sweep window", SWEPT, "sweep_script.py window usual", "sweep_script.py window expert"
    ),
    "lags": Work(
        "sweep lag",
        SWEPT | {"ms": [-40, 0, 40, 80]},
        "sweep_script.py lag usual",
        "sweep_script.py lag expert",
    ),
    "hmm": Work(
        "classify",
        {"classifier": "hmm", "factor": "phone", "stream": "ema"},
        "recognition_script.py usual",
        "recognition_script.py expert",
    ),
    "classify": Work("classify", {}),
    "cluster": Work(
        "cluster", {"phones": PHONES.split(",")}, expert=f"expert_clusters.py {PHONES}"
    ),
    "check": Work("check", {}),
    "apply": Work("apply ../model.artmi", {"stream": "ema"}),
    "invert": Work("invert", {}),
    "tokens": Work("tokens", {"gesture": "TT"}),
    "timecourse": Work("timecourse", {"stream": "TT"}),
    "size": Work("sweep size", {"stream": "TT"}),
    "window": Work("sweep window", {"stream": "TT"}),
    "lag": Work("sweep lag", {"stream": "TT"}),
    "best-first": Work("pipeline", {"best_first": 2, "stream": ["TT", "TD", "LL"]}),
    "export": Work("export", {"stream": "ema", "out": "features.csv"}),
}


def commands(work, folder):
    flags = [
        f"--{name.replace('_', '-')}={value}"
        for name, values in work.options.items()
        for value in (values if isinstance(values, list) else [values])
    ]
    function, *first = work.call.split()
    first = [str(folder / word) if word.endswith(".artmi") else word for word in first]
    call = f"print(artmi.{function}(*{[*first, str(folder)]}, **{work.options}).to_json())"
    if function == "export":
        frames = f"artmi.frame_table({str(folder)!r}, stream={work.options['stream']!r})"
        call = f"artmi.export({frames}, {work.options['out']!r})"
    words = [function, *first, folder, *flags, *["--json"] * (function != "export")]
    yield "command", [sys.executable, "-m", "artmi_engine", *words]
    yield "python", [sys.executable, "-c", f"import artmi_engine as artmi; {call}"]
    for way, script in {"expert": work.expert, "usual": work.usual}.items():
        if script:
            name, *arguments = script.split()
            yield way, [sys.executable, BASELINES / name, folder, *arguments]


def compared(name, work, folder, options):
    ours = None
    for way, command in commands(work, folder):
        if way in options.skip:
            continue
        warm(folder)
        run = timed(command, options.limit if ours else np.inf, options.runs)
        ours, over = ours or run, "" if run.finished else ">"
        row = [
            name,
            way,
            f"{over}{run.seconds:.1f}",
            f"{over}{run.seconds / ours.seconds:.2f}",
            f"{run.gigabytes:.2f}",
            number(run.quality, ".3f"),
            number(largest_gap(run, ours), ".1%"),
        ]
        print(folder.name, *row, file=sys.stderr)
        yield row


def largest_gap(run, ours):
    """Between the bits of two tables whose rows say what they are about."""
    own, other = (
        {
            (r["stream"], r["representation"]): r["bits"]
            for r in each.rows
            if "bits" in r and "stream" in r
        }
        for each in (ours, run)
    )
    if not own or not len(own) == len(ours.rows) == len(other):
        return None
    return max(abs(own[key] / other[key] - 1) for key in own)


def against_faiss(folder):
    """Held-out distortion of artmi's k-means over faiss's, and its bits, on the same features."""
    import faiss
    from sklearn.metrics import mutual_info_score

    kmeans, ratios, gaps = artmi.Engine().create(artmi.Quantizer, "kmeans"), [], []
    rows = [("audio", "mfcc"), *((s, rep) for s in SENSORS for rep in ("time", "wavelet"))]
    for stream, rep in rows:
        (frames,) = artmi.frame_table(folder, stream=stream, rep=rep)
        X = frames.features
        X = (X - X.mean(axis=0, dtype=float)).astype("f4") / X.std(axis=0, dtype=float).astype("f4")
        fitted, held = np.split(X, [len(X) * 4 // 5])
        (theirs := faiss.Kmeans(X.shape[1], 500)).train(fitted)
        ours = kmeans.fit(fitted, 0)
        errors = np.square(ours.centred(held) - ours.prototypes[ours.predict(held)]).sum(axis=1)
        ratios.append(errors.mean() / theirs.assign(held)[0].mean())
        own, other = (
            mutual_info_score(c, frames.label) for c in (ours.predict(X), theirs.assign(X)[1])
        )
        gaps.append(abs(own / other - 1))
    return (
        f"On the same features, held-out distortion over faiss's: mean {np.mean(ratios):.3f}, "
        f"most {max(ratios):.3f}. Gap in bits: mean {np.mean(gaps):.1%}, most {max(gaps):.1%}."
    )


def corpus_of(shape, size, options):
    """It is written unless the folder holds it already."""
    source = options.folder / f"{size}-{SHAPES[0]}"
    if not source.exists():
        corpora.sentences(source, SIZES[size], options.seed)
    if not (folder := options.folder / f"{size}-{shape}").exists():
        if shape == "thirty":
            corpora.speakers(source, folder, 30)
        else:
            corpora.one_recording(source, folder)
    return folder


def measure(shape, size, options):
    folder, is_plain = corpus_of(shape, size, options), shape == SHAPES[0]
    if "apply" in options.works and not (model := options.folder / "model.artmi").exists():
        speech = artmi.synthetic_corpus(speakers=1, utterances=60, seed=options.seed + 1)
        artmi.classify(speech, stream="ema", save_model=model)
    # The scripts know only one speaker's sentences.
    works = {n: w if is_plain else Work(w.call, w.options) for n, w in WORKS.items()}
    rows = [row for name in options.works for row in compared(name, works[name], folder, options)]
    headings = ["Work", "By", "Seconds", "Times ours", "Peak GB", "Main figure", "Largest gap"]
    yield table(headings, rows, text_columns=2, caption=f"{size}, {shape}")
    if size == "hour" and is_plain and "table" in options.works:
        yield plain(against_faiss(folder))
    if size == "hour" and "default" in options.works:
        command = next(commands(WORKS["default"], folder))[1]
        waits = [seconds_to_stop(command, after) for after in (1, 3, 6)]
        yield plain(f"Ctrl-C took at most {max(waits):.2f} s in {len(waits)} tries")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=["minute", "hour"])
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=SHAPES[:1])
    parser.add_argument("--works", nargs="+", choices=WORKS, default=list(WORKS))
    parser.add_argument("--skip", nargs="+", choices=["python", "usual", "expert"], default=[])
    parser.add_argument("--limit", type=float, default=900, help="seconds that a baseline may take")
    parser.add_argument("--runs", type=int, default=3, help="of a command under 15 s, at most")
    parser.add_argument("--seed", type=int, default=2027, help="another gives other speech")
    parser.add_argument("--folder", type=Path, help="keeps the corpora for another run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        options.folder = (options.folder or Path(scratch)).absolute()
        for size, shape in itertools.product(options.sizes, options.shapes):
            if size != "minute" or shape != "thirty":  # That leaves nobody enough speech.
                show(measure(shape, size, options))


if __name__ == "__main__":
    main()
