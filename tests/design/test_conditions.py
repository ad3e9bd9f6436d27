"""Each correction removes a false effect, and leaves a true one at its size. All is synthetic."""

import dataclasses
from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

import artmi_engine as artmi
from support import ENGINE, true_bits, write

RATE = 200
SENTENCES = list(artmi.synthetic_corpus(speakers=1, utterances=20, audio=False))
QUICK = {"engine": ENGINE, "jobs": 1, "estimator": "heldout:effort=0.3"}
JAW_HEIGHT = SENTENCES[0].ema.channels.index("JAW_z")


def build_conditions(block_count, lowering=3.0):
    """Return each sentence in both conditions. The order is random for `block_count=None`."""
    rng = np.random.default_rng(0)
    trials = [(level, sentence) for level in ("habitual", "loud") for sentence in SENTENCES]
    order = {
        2: np.arange(40),
        4: np.arange(40).reshape(2, 2, 10).swapaxes(0, 1).ravel(),
        None: rng.permutation(40),
    }[block_count]
    corpus = []
    for number, (level, sentence) in enumerate(trials[index] for index in order):
        samples = sentence.ema.samples + rng.normal(0, 0.1, sentence.ema.samples.shape)
        samples[:, JAW_HEIGHT] -= lowering * (level == "loud")
        track, metadata = replace(sentence.ema, samples=samples), {"condition": level}
        corpus.append(replace(sentence, name=f"take{number}", ema=track, metadata=metadata))
    return corpus


def build_carriers(*, in_blocks, influence_count=1, lowering=0.0, drift=0.0, vowel_scale=4.0):
    """Return "say again hVd again", whose last `influence_count` phones before V have V's shape."""
    rng, vowels = np.random.default_rng(1), ["iy", "ih", "eh", "ae", "aa", "ao", "uw", "uh"]
    before, after = ["sil", "s", "ey", "ah", "g", "n", "hh"], ["d", "ah", "g", "ey", "n", "sil"]
    targets = {label: 4 * rng.normal(size=2) for label in before + after}
    targets |= {vowel: vowel_scale * rng.normal(size=2) for vowel in vowels}
    order, is_loud = np.repeat(vowels, 10), rng.permutation(80) % 2
    corpus = []
    for number, vowel in enumerate(order if in_blocks else rng.permutation(order)):
        labels = [*before, vowel, *after]
        shapes = [*before[:-influence_count], *[vowel] * (influence_count + 1), *after]
        lengths = np.round(18 * np.exp(0.1 * rng.normal(size=len(labels)))).astype(int)
        samples = np.repeat([targets[shape] for shape in shapes], lengths, axis=0)
        samples = gaussian_filter1d(samples + rng.normal(0, 1, samples.shape), 3, axis=0)
        samples += [20 + drift * number / 80, -10 - lowering * is_loud[number]]
        edges = np.append(0, lengths.cumsum()) / RATE
        corpus.append(
            artmi.Utterance(
                f"take{number}",
                ema=artmi.Signal(samples, RATE, ["tt_x", "tt_y"]),
                tiers=[artmi.Tier("phones", zip(edges, edges[1:], labels, strict=False))],
                metadata={"condition": "loud" if is_loud[number] else "habitual"},
            )
        )
    return corpus


def measure_lowering(result, column):
    means = result.to_pandas().groupby("condition")[column].mean()
    return means["habitual"] - means["loud"]


def estimate_condition(corpus, **options):
    result = artmi.pipeline(corpus, factor="condition", **{"stream": "JAW", **QUICK, **options})
    return result.rows[0]["bits"], result.notices[-1]


@pytest.mark.parametrize("block_count", [2, 4, None])
def test_tokens_keep_a_difference_between_conditions(block_count):
    result = artmi.tokens(build_conditions(block_count), stream="JAW", engine=ENGINE)
    assert measure_lowering(result, "JAW_z_middle") == pytest.approx(3, abs=0.05)
    steps = result.tables.get("position_steps", [])
    assert [(row["stream"], row["utterance"], row["confounded_key"]) for row in steps] == [
        ("JAW", f"take{number}", "condition")
        for number in {2: [20], 4: [10, 20, 30], None: []}[block_count]
    ]
    assert [row["magnitude"] for row in steps] == pytest.approx([3] * len(steps), abs=0.5)


def test_steps_are_summarised_once_and_for_analysed_sensors_only():
    corpus = build_conditions(4)
    jaw, lip = (artmi.pipeline(corpus, stream=stream, **QUICK) for stream in ("JAW", "UL"))
    for text in (" ".join(jaw.notices), jaw.presented().methods()):
        assert text.count("3 steps") == 1 and "where the condition changes" in text
        assert "glued" not in text and "take10" not in text
    assert "step" not in " ".join([*lip.notices, lip.presented().methods()])
    assert [row["analysed"] for row in lip.tables["position_steps"]] == [False] * 3


def test_key_in_blocks_is_withheld_until_the_user_accepts_the_risk():
    expected, _ = estimate_condition(build_conditions(None))
    bits, notice = estimate_condition(build_conditions(2))
    assert bits is None and notice.endswith("--ignore-design blocks accepts that risk")
    released, _ = estimate_condition(build_conditions(2), ignore_design="blocks")
    assert expected > 0.2 and released == pytest.approx(expected, abs=0.05)
    assert estimate_condition(build_conditions(None, lowering=0))[0] < 0.02


def test_key_in_unknown_order_is_withheld_until_the_order_is_stated():
    shuffled = build_conditions(None)
    unordered = [replace(u, name=f"s{n // 2}_{'ab'[n % 2]}") for n, u in enumerate(shuffled)]
    bits, notice = estimate_condition(unordered)
    assert bits is None and "is unknown" in notice and 'recording_order = "random"' in notice
    assert estimate_condition(unordered, recording_order="random")[0] > 0.2

    def add_key(get_value):
        return [
            replace(u, metadata={**u.metadata, "recording_order": get_value(n, u)})
            for n, u in enumerate(unordered)
        ]

    assert estimate_condition(add_key(lambda n, _: n))[0] > 0.2
    in_blocks = add_key(lambda n, u: n + 100 * (u.metadata["condition"] == "loud"))
    assert "predicts the condition" in estimate_condition(in_blocks)[1]


def test_recording_order_is_read_from_the_settings_file(tmp_path):
    corpus = artmi.write_synthetic_corpus(tmp_path / "lab", speakers=1, utterances=3)
    write(corpus / "artmi.toml", 'recording_order = "random"')
    (record,) = artmi.tokens(corpus, engine=ENGINE).provenance["speakers"].values()
    assert record["design"]["recording_order"] == "random"


def test_classify_levels_features_for_the_phone_but_not_for_a_key():
    options = {"stream": "JAW", "rep": "position", "classifier": "hmm:gaussians=1"}
    corpus = build_conditions(2, lowering=30)
    result = artmi.classify(
        corpus, factor=["condition", "phone"], ignore_design="blocks", **options
    )
    control = artmi.classify(build_conditions(2, lowering=0), factor="phone", **options)
    assert result.rows[0]["frame_accuracy"] > 85
    assert result.rows[1]["frame_accuracy"] == pytest.approx(
        control.rows[0]["frame_accuracy"], abs=3
    )


def test_step_costs_no_bits_about_the_phone_once_levelled():
    def estimate(lowering, **options):
        corpus = build_conditions(2, lowering)
        return artmi.pipeline(corpus, stream="JAW", rep="position", **QUICK, **options).rows[0][
            "bits"
        ]

    assert estimate(4) == pytest.approx(estimate(0), abs=0.05)
    assert estimate(4, ignore_design="shifts") < estimate(0) - 0.15


def test_offset_throughout_a_carrier_survives_in_tokens_and_in_bits():
    corpus = build_carriers(in_blocks=False, lowering=3)
    tokens = artmi.tokens(corpus, where="phone=s,d", engine=ENGINE)
    assert measure_lowering(tokens, "tt_y_middle") == pytest.approx(3, abs=0.3)
    assert estimate_condition(corpus, stream="tt")[0] > 0.7
    assert estimate_condition(build_carriers(in_blocks=False), stream="tt")[0] < 0.03


def test_information_given_the_word_matches_the_integral():
    """Smoothing leaves white noise of unit variance with a deviation of 0.307."""
    corpus = build_carriers(in_blocks=False, lowering=0.6, vowel_scale=0.2)
    bits, _ = estimate_condition(corpus, stream="tt_y", rep="position")
    assert 0.15 < bits < true_bits([0, 0.6 / 0.307]) + 0.05


def test_word_is_no_shortcut_to_a_key_that_it_predicts():
    corpus = []
    for number, utterance in enumerate(build_carriers(in_blocks=True)):
        is_loud = number % 10 < (7 if number // 10 % 2 else 3)
        corpus.append(replace(utterance, metadata={"condition": str(is_loud)}))
    bits, _ = estimate_condition(corpus, stream="tt", recording_order="random")
    assert bits < 0.03


@pytest.mark.parametrize("influence_count", [1, 4])
def test_baseline_creates_no_anticipation_and_keeps_the_true_one(influence_count):
    corpus = build_carriers(in_blocks=True, influence_count=influence_count, drift=5)
    onset_ms = -90 * influence_count
    times = [onset_ms - 140, onset_ms - 100, onset_ms + 45]
    rows = artmi.timecourse(corpus, ms=times, engine=ENGINE, jobs=1).rows
    assert [row["bits"] < 0.1 for row in rows] == [True, True, False] and rows[2]["bits"] > 1


def test_baseline_removes_drift_between_blocks():
    corpus = build_carriers(in_blocks=True, drift=10, vowel_scale=0)
    assert artmi.pipeline(corpus, **QUICK).rows[0]["bits"] < 0.05
    assert artmi.pipeline(corpus, ignore_design="blocks", **QUICK).rows[0]["bits"] > 1


def test_measured_signals_and_the_design_are_immutable():
    corpus = build_conditions(2)

    class Probe(artmi.Analysis):
        name = "probe"

        def analyse(self, speaker):
            levelled, measured = speaker.table(), speaker.table(target=None)
            speech = speaker.speech
            for recording, utterance in zip(speech.timeline.takes, corpus, strict=True):
                np.testing.assert_array_equal(
                    recording.utterance.ema.samples, utterance.ema.samples
                )
                with pytest.raises(ValueError, match="read-only"):
                    recording.utterance.ema.samples[0] = 0
            with pytest.raises(dataclasses.FrozenInstanceError):
                speech.design.steps = ()
            with pytest.raises(ValueError, match="read-only"):
                speech.design.prompts.slots[0] = 0
            halves = (np.array_split(table.features[:, 0], 2) for table in (levelled, measured))
            return {"results": [{"step": first.mean() - last.mean()} for first, last in halves]}

    rows = artmi.analyse(Probe, corpus, stream="JAW_z", rep="position", engine=ENGINE).rows
    assert [row["step"] for row in rows] == pytest.approx([0, 3], abs=0.05)
    assert corpus[0].ema.samples.flags.writeable


def test_invert_shows_measured_values():
    corpus = list(artmi.synthetic_corpus(speakers=1, utterances=16))
    shifted = [
        replace(u, ema=replace(u.ema, samples=u.ema.samples + 9 * (n < 7) * np.eye(18)[JAW_HEIGHT]))
        for n, u in enumerate(corpus)
    ]
    before, after = (
        [row["measured"] for row in artmi.invert(c, stream="JAW_z", ms=0).tables["examples"]]
        for c in (corpus, shifted)
    )
    assert np.subtract(after, before) == pytest.approx(9, abs=0.01)
