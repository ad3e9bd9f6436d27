"""Public files, against values that each format's own tools gave."""

import json

import numpy as np
import pytest

import artmi_engine as artmi
from support import ENGINE, FORMATS, needs_recordings

pytestmark = needs_recordings

EXPECTED = json.loads((FORMATS / "expected.json").read_text("utf-8")) if FORMATS.is_dir() else {}


def files(kind):
    return [name for name, facts in EXPECTED.items() if facts["kind"] == kind]


@pytest.mark.parametrize("name", files("signal"))
def test_signal(name):
    facts, contents = EXPECTED[name], artmi.read_file(FORMATS / name, engine=ENGINE)
    signal = contents.track or contents.audio
    assert signal.samples.shape == (facts["samples"], facts["channels"])
    assert (signal.rate, signal.start) == pytest.approx((facts["rate"], facts["start"]))
    assert np.isnan(signal.samples).sum() == facts.get("missing", 0)
    if not name.endswith((".tsv", ".mat")):  # These files do not spell out each channel's name.
        assert [signal.channels[column] for column in facts["columns"]] == facts["names"]
    if "audio" in facts:
        assert {"rate": contents.audio.rate, "samples": len(contents.audio)} == facts["audio"]
    for place, row in (("first", 0), ("middle", len(signal) // 2), ("last", -1)):
        expected = np.array(facts[place], dtype=float)
        np.testing.assert_allclose(signal.samples[row, facts["columns"]], expected, rtol=1e-5)


@pytest.mark.parametrize("name", [name for name, facts in EXPECTED.items() if "tiers" in facts])
def test_labels(name):
    facts, tiers = EXPECTED[name], artmi.read_file(FORMATS / name, engine=ENGINE).tiers
    if name.endswith("_annot.json"):  # The reference has only the levels with times of their own.
        levels = json.loads((FORMATS / name).read_text("utf-8"))["levels"]
        items = [item for level in levels if level["type"] == "ITEM" for item in level["items"]]
        linked = {label["name"] for item in items for label in item["labels"]}
        tiers = [tier for tier in tiers if tier.name not in linked]
    for tier, expected in zip(tiers, facts["tiers"], strict=True):
        assert (tier.name, len(tier)) == (expected["name"], expected["intervals"])
        assert tier.points == expected.get("points", False)
        for place, index in (("first", 0), ("last", -1)) if tier else ():
            *times, label = list(tier)[index]
            assert label == expected[place][2]
            assert times == pytest.approx(expected[place][:2], abs=1e-6)


@pytest.mark.parametrize("name", files("invalid"))
def test_invalid_file_is_refused_at_its_faulty_line(name):
    line = int(EXPECTED[name]["why"].rpartition("line ")[2].rstrip(")"))
    with pytest.raises(artmi.DataError, match=name.rpartition("/")[2]) as refusal:
        artmi.read_file(FORMATS / name, engine=ENGINE)
    named = int(str(refusal.value).rpartition("(line ")[2].partition(")")[0])
    assert abs(named - line) <= 1
