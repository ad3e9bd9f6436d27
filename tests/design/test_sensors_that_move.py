from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

import artmi_engine as artmi
from support import ENGINE

SPEECH = list(artmi.synthetic_corpus(speakers=1, utterances=24, audio=False))
REFERENCES = {"nose": [5, 0, 60], "ref_left": [-100, 70, 20], "ref_right": [-100, -70, 20]}


def table(corpus, **options):
    return artmi.frame_table(corpus, stream="ema", rep="position", engine=ENGINE, **options)[0]


def from_take(first, change):
    return SPEECH[:first] + [
        replace(u, ema=replace(u.ema, samples=change(u.ema.samples))) for u in SPEECH[first:]
    ]


def test_a_sensor_glued_on_again_is_named_and_put_back():
    corpus = from_take(15, lambda samples: samples + np.r_[5, 0, 3, [0] * 15])
    mended = table(corpus)
    (notice,) = mended.notices
    assert "sensor TT moved by" in notice and "before sentence0016" in notice
    assert np.abs(mended.features - table(SPEECH).features).max() < 0.5
    assert np.abs(table(corpus, ignore_design="shifts").features - mended.features).max() > 4
    assert table(SPEECH).notices == []


def test_swapped_sensors_stop_the_analysis():
    corpus = from_take(12, lambda samples: samples[:, np.r_[3:6, 0:3, 6:18]])
    with pytest.raises(artmi.DataError, match="TT and TBL trade places from sentence0013"):
        table(corpus)


def swaying(sway, references=REFERENCES, loose=()):
    """With reference sensors, in a head that shifts by `sway` mm and turns by as many degrees."""
    rng, corpus = np.random.default_rng(0), []
    for utterance in SPEECH:
        count = len(utterance.ema)
        head = 17 * gaussian_filter1d(rng.normal(size=(count, 6)), 80, axis=0, mode="wrap")
        turn = Rotation.from_rotvec(sway * head[:, :3], degrees=True).as_matrix()
        still = rng.normal(list(references.values()), 0.05, (count, len(references), 3))
        points = np.hstack([utterance.ema.samples.reshape(count, -1, 3), still])
        points = (points + np.array([80, 0, 50])) @ turn.mT + sway * head[:, None, 3:]
        for place in loose:
            points[:, place] += 15 * head[:, ::-2]
        channels = [*utterance.ema.channels, *(f"{n}_{axis}" for n in references for axis in "xyz")]
        track = artmi.Signal(points.reshape(count, -1), 200, channels)
        corpus.append(replace(utterance, ema=track))
    return corpus


def bits(corpus, **options):
    result = artmi.pipeline(corpus, stream="UL", axes="xyz", engine=ENGINE, **options)
    return result.rows[0]["bits"], " ".join(result.notices)


def test_a_moving_head_is_corrected_and_a_still_one_is_left_alone():
    (truth, quiet), (mended, said) = bits(swaying(0)), bits(swaying(2))
    assert "corrected for head movement" in said and "head" not in quiet
    assert mended == pytest.approx(truth, abs=0.08)
    assert bits(swaying(2), ignore_design="head")[0] < 0.6 * truth
    assert "head" not in bits(swaying(2), preprocess="head")[1]


def test_the_head_is_corrected_before_other_preprocessors():
    asked, found = (
        table(swaying(2), preprocess=steps) for steps in (["head", "normalise"], "normalise")
    )
    np.testing.assert_array_equal(asked.features, found.features)


def test_a_loose_reference_is_not_used():
    four = REFERENCES | {"UI": [0, 0, 0]}
    assert bits(swaying(2, four, loose=[-1]))[0] == pytest.approx(bits(swaying(0))[0], abs=0.08)
    assert "head" not in bits(swaying(0, {"nose": [5, 0, 60]}, loose=[-1]))[1]


@pytest.mark.parametrize("count", [1, 2])
def test_too_few_references_stop_the_analysis(count):
    with pytest.raises(artmi.DataError, match=r"the head moves.*takes three.*--ignore-design head"):
        table(swaying(2, dict(list(REFERENCES.items())[:count])))


def test_references_are_controls_that_cost_no_frames():
    corpus = swaying(0)
    corpus[0].ema.samples[100:300, -1] = np.nan
    result = artmi.pipeline(corpus, quantizer="bins:clusters=8", best_first=9, engine=ENGINE)
    controls = {row["stream"]: row["bits"] for row in result.rows[-3:] if row["control"]}
    assert controls["nose"] < 0.05 and controls["ref_right"] is None
    assert result.rows[0]["frames"] == len(artmi.frame_table(SPEECH, engine=ENGINE)[0].time)
    assert len(result.tables["best_first"]) == 6


def test_exported_samples_have_the_head_correction_of_the_analyses(tmp_path):
    corpus = artmi.Corpus(swaying(2))

    def export_heights(name, **options):
        artmi.export(corpus, tmp_path / name, engine=ENGINE, **options)
        return np.load(tmp_path / name)["UL_z"]

    corrected = export_heights("default.npz")
    np.testing.assert_array_equal(corrected, export_heights("explicit.npz", preprocess="head"))
    raw = export_heights("raw.npz", ignore_design="head")
    np.testing.assert_allclose(raw, np.concatenate([u.ema.samples[:, 14] for u in corpus]), 1e-6)
    assert corrected.std() < 0.7 * raw.std()
