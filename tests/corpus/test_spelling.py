"""However a corpus spells its phones and pauses, an analysis sees the same labels."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import artmi_engine as artmi
from artmi_engine.corpus.labels import choose_tiers, is_pause
from artmi_engine.corpus.respelling import spelling_notices
from artmi_engine.data.phonology.spelling import TRIGRAPHS
from support import import_parselmouth


def tier_of(labels):
    return artmi.Tier("phones", [(i / 10, (i + 1) / 10, x) for i, x in enumerate(labels)])


def chosen(*tiers, **options):
    return choose_tiers([("u", [tier]) for tier in tiers], None, **options)


def respelt(*lines):
    return [" ".join(tier.labels) for tier in chosen(*(tier_of(line.split()) for line in lines))]


@pytest.mark.parametrize(
    ("clean", "other"),
    [
        ("ʃ ŋ ə aː tʰ ã n̩ ˈɛ", r"\sh \ng \sw a\:f t\^h a\~^ n\|v \'1\ef"),
        ("ɡ aː ə ɛ ɣ ˈa kʼ ŋ̥", "g a: ǝ ε γ 'a k' ŋ̊"),
        ("tʃ dʒ ts ʃ", "t͡ʃ ʤ t͜s ʃ\u200b"),
        ("g a: S @", "ɡ aː S @"),
        ("SH AH0 IY1 T sil", "sh ah0 iy1 t SIL"),
        ("sil k a s a sil", "sil k+a k-a+s a-s+a s-a sil"),
        ("sil k a s a", "sil sil-k k-a a-s s-a"),
        ("k ax-h t", "sil-k+ax-h k-ax-h+t ax-h-t+sil"),
        ("sil k", "x^x-sil+k=a@x_x/A:0_0_0/B:x-x-x@x-x x^sil-k+a=t@1_2/A:0+1/B:1-1-2|a/J:4+3-1"),
        ("k a", "xx~#-k+a=t:1_2/A/0_0_0/B/1-1 sil^k-a+t=o/A:-2+1+3/B:xx-xx_xx"),
        ("K AA", "K(SIL,AA)b AA(K,T)i"),
        ("sil k a t_S a spn", "sil k_B a_I t_S_E a_S spn_S"),
        ("k a t", "sil-k_B+a_I k_B-a_I+t_E a_I-t_E+sil"),
        ('sil r\\ "a: é', r"""'sil' r\\ '"a:' \303\251"""),
    ],
)
def test_spellings_are_joined(clean, other):
    assert respelt(clean, clean, other) == [clean] * 3


@pytest.mark.parametrize(
    "inventory",
    [
        "s S t T d D n N z Z",
        "p t k s S z Z n N ax ae",
        "AH0 AH1 AH2 IY1 sil sp",
        r"t t_h t_S a_I a_B a a: r r\ r\` s\ |\|\ 3\ _ @ @: e E OY",
        "ax ax-h h h# hh",
        "L+H* H* L-L% H-H% !H*",
        "p-a t-a k-i",
        "a i u N n sh ch A I",
        "t tʰ th e ɛ ə a ɑ r ɹ",
        "g a: ʃ t͡ʃ",
    ],
)
def test_symbols_that_differ_stay_as_written(inventory):
    tier = tier_of(inventory.split())
    assert chosen(tier) == [tier]
    assert spelling_notices([tier]) == []


def test_trigraphs_agree_with_praat():
    call = import_parselmouth().praat.call
    grid = call("Create TextGrid", 0, 1, "p", "")
    call(grid, "Set interval text", 1, 1, "\n".join(TRIGRAPHS))
    call(grid, "Convert to Unicode")
    assert call(grid, "Get label of interval", 1, 1).split("\n") == list(TRIGRAPHS.values())


@given(labels=st.lists(st.text("aS_BE-+\\\"'[2]ʃ:ː s", max_size=7), max_size=8))
def test_any_labels_keep_their_time(labels):
    (tier,) = chosen(whole := tier_of(["a", *labels]))
    assert (tier.ends - tier.starts).sum() == pytest.approx(whole.ends[-1])


@pytest.mark.parametrize("form", ["{}[{}]", "{}_s{}", "x^x-{}+x=x@1_2/A:0[{}]"])
def test_the_states_of_a_phone_are_one_segment(form):
    (tier,) = chosen(tier_of(form.format(phone, state) for phone in "kka" for state in (2, 3, 4)))
    assert list(tier) == [(0, 0.3, "k"), (0.3, 0.6, "k"), (0.6, 0.9, "a")]


def test_what_was_joined_is_said():
    tiers = chosen(tier_of(["ʃ", "ɡ", "a"]), tier_of(["\\sh", "g", "a"]))
    assert spelling_notices([*tiers, None]) == ["joined 2 spellings into 2 labels: \\sh → ʃ, g → ɡ"]


@pytest.mark.parametrize(("label", "named"), [("ʔ", "\\?g"), ("əː", "ə:"), ("oov", "oov_S")])
def test_a_pause_may_be_named_in_any_spelling(label, named):
    assert is_pause(label, [named])
    assert not is_pause(label, ["x"])


def test_aligners_pauses():
    assert all(map(is_pause, ["ns", "BR", "{LG}", "cg", "ls", "<", ">", "</s>", "!SIL", "+noise+"]))
    assert not any(map(is_pause, ["s", "p", "{", "}", "!", "l!", "[p]"]))


@pytest.fixture(scope="module")
def speech():
    return list(artmi.synthetic_corpus(speakers=1, utterances=6, audio=False))


def relabelled(speech, label_of):
    return [
        replace(u, tiers=[artmi.Tier("phones", [(a, b, label_of(x)) for a, b, x in u.tiers[0]])])
        for u in speech
    ]


def frame_labels(corpus):
    return artmi.frame_table(corpus, with_pauses=True)[0].label


@pytest.mark.parametrize("blank", ["", " "])
def test_empty_pauses_are_pauses(speech, blank):
    emptied = relabelled(speech, lambda label: blank if label == "sil" else label)
    np.testing.assert_array_equal(frame_labels(emptied), frame_labels(speech))
    assert "count as sil" in spelling_notices(chosen(*(u.tiers[0] for u in emptied)))[0]


@pytest.mark.parametrize(
    "targets", ["iy ih eh ae ah aa ow uw", "p t k s", "iy ih eh aa p b m f t d"]
)
def test_the_gaps_between_targets_stay_unlabelled(speech, targets):
    sparse = relabelled(speech, lambda label: label if label in targets.split() else "")
    assert set(frame_labels(sparse)) <= set(targets.split())


def test_one_target_word_in_a_carrier_phrase():
    tier = tier_of([""] * 6 + list("pata") + [""] * 6)
    assert chosen(tier) == [tier]


def test_words_show_that_a_blank_is_speech():
    phones, words = tier_of([*"patakata", "", ""]), artmi.Tier("words", [(0.8, 1, "again")])
    assert chosen(phones)[0].labels[-1] == "sil"
    assert choose_tiers([("u", [words, phones])], None) == [phones]


def test_pauses_that_have_no_interval(speech):
    whole = [u.tiers[0] for u in speech]
    spoken = [artmi.Tier("phones", [item for item in tier if item[2] != "sil"]) for tier in whole]
    filled = chosen(*spoken, recordings=[(0, tier.ends[-1]) for tier in whole])
    assert list(map(list, filled)) == list(map(list, whole))
