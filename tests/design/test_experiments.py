"""Synthetic experiments in which a shortcut exists, with and without real information."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import artmi_engine as artmi
from support import ENGINE, MOCHA, information, join_recordings, needs_recordings

TAKES = {"repeated": 30, "carrier": 64, "words": 72, "blocks": 64}
NAIVE = {"hold_out": "utterance", "ignore_design": "all"}


@cache
def speech(design, related=True, seed=0, takes=None, audio=False):
    settings = {"design": design, "related": related, "seed": seed, "audio": audio}
    return list(artmi.synthetic_corpus(speakers=1, utterances=takes or TAKES[design], **settings))


def ask(corpus, stream="TBL", **options):
    return artmi.pipeline(corpus, stream=stream, engine=ENGINE, jobs=1, **options)


def row(corpus, stream="TBL", **options):
    return ask(corpus, stream, **options).rows[0]


def design_of(result):
    return next(iter(result.provenance["speakers"].values()))["design"]


def with_samples(utterance, samples):
    return replace(utterance, ema=replace(utterance.ema, samples=samples))


@pytest.mark.parametrize("design", TAKES)
def test_the_shortcut_counts_for_nothing(design):
    assert row(speech(design, False), "ema", **NAIVE)["bits"] > 0.8
    honest = row(speech(design, False), "ema")
    assert honest["bits"] < 0.1 and honest["ci_low"] == 0 < honest["ci_high"]


@pytest.mark.parametrize(
    ("design", "held_out", "said", "share"),
    [
        ("repeated", "text", "The 30 recordings repeat 10 texts", 0.35),
        ("carrier", "utterance", "carrier phrase “s eh z b … d ah g eh n”", 0.7),
        ("words", "text", "carrier phrase “s eh z … ah g eh n”", 0.1),
        ("blocks", "utterance", "order of recording predicts the label", 0.65),
    ],
)
def test_real_movement_still_counts_and_the_output_says_how(design, held_out, said, share):
    result = ask(speech(design))
    assert result.rows[0]["share"] > share and result.rows[0]["held_out"] == held_out
    assert said in " ".join(result.notices) and said in result.presented().methods()
    assert ("about these words" in " ".join(result.notices)) == (held_out == "utterance")


@pytest.mark.parametrize("design", TAKES)
def test_intervals_of_unrelated_movement_rarely_lie_above_zero(design):
    rows = [row(speech.__wrapped__(design, False, seed)) for seed in range(1, 13)]
    assert sum(each["ci_low"] > 0 for each in rows) <= 1


@pytest.mark.parametrize("design", TAKES)
def test_floors_and_chance_levels_keep_the_shortcut(design):
    corpus = speech(design, False, takes=96)
    counted = row(corpus, quantizer="kmeans:clusters=40")
    assert counted["floor"] == pytest.approx(counted["bits"], rel=0.2)
    options = {"stream": "ema", "engine": ENGINE}
    (clustered,) = artmi.cluster(corpus, samples=4, **options).rows
    for score, chance in (("purity", "chance"), ("ami", "ami_chance"), ("ari", "ari_chance")):
        assert clustered[chance] == pytest.approx(clustered[score], abs=0.06)
    (recognised,) = artmi.classify(corpus, factor="phone", **options).rows
    assert recognised["accuracy"] < recognised["chance"] + 15


@pytest.mark.parametrize("design", ["carrier", "words"])
def test_a_sensor_that_is_only_a_clock_says_nothing(design):
    def clock(utterance, rng):
        samples = utterance.ema.samples.copy()
        samples[:, 0] = utterance.ema.times - utterance.tiers[0].ends[0]
        samples[:, 2] = rng.normal(0, 0.01, len(samples))
        return with_samples(utterance, samples)

    corpus = [clock(u, np.random.default_rng(n)) for n, u in enumerate(speech(design))]
    assert row(corpus, "TT", **NAIVE)["bits"] > 1 and row(corpus, "TT")["bits"] < 0.05


def test_a_handful_of_texts_gives_a_wide_interval_and_fewer_give_none():
    by_text = sorted(speech("repeated"), key=lambda utterance: utterance.tiers[0].labels)
    few, many = row(by_text[:15]), row(by_text)
    assert few["held_out"] == "text" and few["ci_low"] > 0
    assert few["ci_high"] - few["ci_low"] > many["ci_high"] - many["ci_low"]
    three = sorted(speech("repeated", takes=40), key=lambda u: u.tiers[0].labels)[:12]
    result = ask(three)
    assert result.rows[0]["bits"] is None and "--hold-out utterance" in result.notices[-1]
    assert row(three, hold_out="utterance")["bits"] > 1


def test_a_factor_of_one_word_a_label_is_asked_of_new_words():
    phone, factor = ask(speech("carrier"), factor=["phone", "front-back"]).rows
    assert (phone["held_out"], factor["held_out"]) == ("utterance", "text")
    assert row(speech("carrier"), hold_out="text")["bits"] is None


def test_another_tier_takes_its_texts_from_the_phones():
    def with_tone(utterance):
        (phones,) = utterance.tiers
        tone = "HL"[sum(map(len, phones.labels)) % 2]
        return replace(utterance, tiers=[phones, artmi.Tier("tone", [(0.3, 0.5, tone)])])

    corpus = list(map(with_tone, speech("repeated", takes=60)))
    assert row(corpus, "ema", tier="tone", hold_out="utterance")["bits"] > 0.1
    honest = row(corpus, "ema", tier="tone")
    assert honest["held_out"] == "text" and honest["bits"] < 0.05


def cropped(utterance):
    start, end, label = list(utterance.tiers[0])[1]
    track = utterance.ema.cut(*np.ceil(utterance.ema.position([start, end])).astype(int))
    return replace(utterance, ema=track, tiers=[artmi.Tier("phones", [(start, end, label)])])


def test_blocks_without_surroundings_are_withheld(tmp_path):
    corpus = list(map(cropped, speech("blocks", False)))
    result = ask(corpus, rep="position")
    assert result.rows[0]["bits"] is None and "drift cannot be told" in result.notices[-1]
    result.save(tmp_path)
    for analysis in (artmi.classify, artmi.cluster):
        with pytest.raises(artmi.DataError, match="drift cannot be told"):
            analysis(corpus, rep="position", engine=ENGINE)
    assert row(corpus, rep="position", ignore_design="blocks")["bits"] > 0.5


def test_short_runs_of_a_word_are_held_out_whole():
    rng, corpus = np.random.default_rng(0), []
    for vowel in np.concatenate([rng.permutation(list("aeiou")) for _ in range(4)]):
        posture = rng.normal(0, 3, 2)
        for _ in range(4):
            track = artmi.Signal(posture + rng.normal(0, 0.1, (60, 2)), 200, ["tt_x", "tt_y"])
            tier = artmi.Tier("phones", [(0, 0.3, vowel)])
            corpus.append(artmi.Utterance(f"u{len(corpus)}", ema=track, tiers=[tier]))
    assert row(corpus, "tt", **NAIVE)["bits"] > 0.5
    assert (row(corpus, "tt")["held_out"], row(corpus, "tt")["ci_low"]) == ("run", 0)


def test_the_sound_of_blocks_is_relative_to_its_surroundings_too():
    corpus = [
        replace(u, audio=replace(u.audio, samples=u.audio.samples * 0.95**n))
        for n, u in enumerate(speech("blocks", False, audio=True))
    ]
    assert row(corpus, "audio", **NAIVE)["bits"] > 0.5 and row(corpus, "audio")["bits"] < 0.1


def test_takes_go_by_the_numbers_in_their_names():
    def stored(names):
        pairs = sorted(zip(names, speech("blocks", False), strict=True), key=lambda pair: pair[0])
        return [replace(u, name=name, sources={name: ""}) for name, u in pairs]

    in_blocks = [f"{'abc'[n % 3]}_{n + 1}" for n in range(64)]
    assert design_of(ask(stored(in_blocks)))["blocks"] == "surroundings"
    at_random = [
        f"{n // 8}_{trial}" for n, trial in enumerate(np.random.default_rng(0).permutation(64))
    ]
    assert "blocks" not in design_of(ask(stored(at_random)))


@pytest.mark.parametrize("design", ["repeated", "carrier", "blocks"])
def test_a_whole_session_in_one_file(design):
    result = ask([join_recordings(speech(design, False))], "ema")
    assert design_of(result)["cut_at_pauses"] and result.rows[0]["bits"] < 0.1


def test_no_text_is_on_two_sides_of_a_split():
    takes = speech("repeated")
    corpus = [replace(u, speaker=f"s{n // 15}", session=f"d{n // 10}") for n, u in enumerate(takes)]
    text = {u.name: u.tiers[0].labels for u in takes}
    quick = {"stream": "TT", "factor": "manner", "classifier": "hmm:gaussians=1", "engine": ENGINE}
    one = [replace(u, speaker="s") for u in corpus]
    for speakers, options in (
        (one, {}),
        (one, {"split": "session"}),
        (one, {"test_list": [takes[0].name]}),
        (corpus, {"split": "speaker"}),
    ):
        for split in artmi.classify(speakers, **quick, **options).provenance["splits"].values():
            tested = {text[name] for name in split["test"]}
            assert tested.isdisjoint(text[name] for name in split["tuning"])
            (table,) = artmi.frame_table(one, stream="TT", with_pauses=True, engine=ENGINE)
            others = sum(text[name] not in tested for name in table.utterance)
            assert 0 < split["fitted_frames"] < others


def test_frame_tables_and_arrays_know_the_design_too():
    (table,) = artmi.frame_table(speech("repeated", False), stream="ema", engine=ENGINE)
    X, y = table.features, table.label
    assert table.group.max() == 9 and table.place is None
    assert information(X, y, groups=table.utterance, hold_out="utterance").bits > 0.8
    assert information(X, y, groups=table.utterance).bits < 0.05
    (table,) = artmi.frame_table(speech("words"), stream="TT", engine=ENGINE)
    place = table.place + np.random.default_rng(0).normal(0, 0.01, len(table.place))
    assert information(place, table.label, groups=table.group, strata=table.place).bits < 0.02


@needs_recordings
def test_real_sentences_have_no_design_and_the_upper_lip_rounds():
    result = artmi.pipeline(MOCHA, factor="rounding", engine=ENGINE)
    assert design_of(result) == {
        "takes": 460,
        "texts": 460,
        "recording_order": "known",
        "statements": [],
    }
    assert [each["stream"] for each in result.rows[:2]] == ["ema", "ul"]
    assert {each["stream"] for each in result.rows if each["control"]} == {"ui", "bn"}
