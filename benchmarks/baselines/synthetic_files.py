"""What the baselines share: the demo's files, read as a script without artmi would."""

import re

import numpy as np
import soundfile

SENSORS = ["TT", "TBL", "TD", "JAW", "UL", "LL"]
INTERVAL = re.compile(r'xmax = (\S+)\s+text = "(.*)"')


def read(path, with_audio=True):
    """Positions as (samples, 6 sensors, 2), audio, and a function from times to labels."""
    body = path.read_bytes().partition(b"-" * 17 + b"\n")[2]
    ema = np.frombuffer(body, "<f4").reshape(-1, 6, 3)[..., ::2]
    audio = soundfile.read(path.with_suffix(".wav"), dtype="float32")[0] if with_audio else None
    ends, names = zip(*INTERVAL.findall(path.with_suffix(".TextGrid").read_text()), strict=True)
    return ema, audio, lambda times: np.array(names)[np.searchsorted(np.array(ends, float), times)]


def bits_of_counts(codes, labels):
    width = labels.max() + 1
    joint = np.bincount(codes * width + labels, minlength=(codes.max() + 1) * width) / len(labels)
    joint = joint.reshape(-1, width)
    apart = np.outer(joint.sum(axis=1), joint.sum(axis=0))
    return float(joint[joint > 0] @ np.log2(joint[joint > 0] / apart[joint > 0]))
