import pytest

import artmi_engine as artmi
from artmi_engine.data.phonology.factors import Factors
from artmi_engine.data.phonology.ipa import bundled_table, classes_of_ipa
from artmi_engine.data.phonology.phone_sets import PHONE_SETS
from support import MOCHA, SAMPLES, needs_recordings, write

ALL = ["manner", "place", "front-back", "rounding", "voicing"]


def classes(inventory, factors=ALL, phone_set=None):
    mapped = Factors(factors, phone_set).map(dict.fromkeys(inventory.split(), 1), ["sil"])
    return {label: " ".join(held[f] for f in factors) for label, held in mapped.classes.items()}


@pytest.mark.parametrize(
    ("phone_set", "symbol", "expected"),
    [
        ("arpabet", "IY1", "vowel high front -round voiced"),
        ("arpabet", "ao", "vowel mid back +round voiced"),
        ("arpabet", "ay", "vowel low front -round voiced"),
        ("arpabet", "er", "vowel retroflex back -round voiced"),
        ("arpabet", "ch", "stop coronal nil nil voiceless"),
        ("arpabet", "y", "approximant high nil nil voiced"),
        ("timit", "kcl", "stop velar nil nil voiceless"),
        ("timit", "hv", "fricative glottal nil nil voiced"),
        ("mocha", "uh", "vowel mid back -round voiced"),
        ("mocha", "@@", "vowel mid back -round voiced"),
        ("mngu0", "Q", "vowel low back +round voiced"),
        ("mngu0", "D", "fricative dental nil nil voiced"),
        ("mngu0", "l!", "lateral coronal nil nil voiced"),
        ("sampa", "y:", "vowel high front +round voiced"),
        ("sampa", "pf", "stop labial nil nil voiceless"),
        ("sampa", "r\\", "approximant retroflex nil nil voiced"),
        ("sampa", "n_0", "nasal coronal nil nil voiceless"),
        ("ipa", "t͡ʃʰ", "stop coronal nil nil voiceless"),
        ("sampa", "ttS", "stop coronal nil nil voiceless"),
        ("sampa", "ddz", "stop coronal nil nil voiced"),
        ("sampa", "wa", "vowel low front -round voiced"),
        ("sampa", "jO", "vowel mid back +round voiced"),
        ("sampa", "t_cl", "stop coronal nil nil voiceless"),
        ("sampa", "ddZ_rl", "stop coronal nil nil voiced"),
        ("sampa", "b_<", "stop labial nil nil voiced"),
        ("sampa", "a_H", "vowel low front -round voiced"),
        ("sampa", "t_d_G", "stop dental nil nil voiceless"),
        ("sampa", "t_S", "stop coronal nil nil voiceless"),
        ("emu", "tH", "stop coronal nil nil voiceless"),
        ("ipa", "k͡p", "stop velar nil nil voiceless"),
        ("ipa", "gb", "stop velar nil nil voiced"),
        ("ipa", "ŋm", "nasal velar nil nil voiced"),
        ("ipa", "mb", "stop labial nil nil voiced"),
        ("ipa", "ʤ", "stop coronal nil nil voiced"),
        ("ipa", "ç", "fricative high nil nil voiceless"),
        ("ipa", "ˈõː", "vowel mid back +round voiced"),
        ("ipa", "d̪", "stop dental nil nil voiced"),
    ],
)
def test_symbol(phone_set, symbol, expected):
    assert classes(symbol, phone_set=phone_set) == {symbol: expected}


@pytest.mark.parametrize("name", ["arpabet", "mocha", "mngu0"])
def test_every_listed_symbol_has_classes(name):
    assert all(PHONE_SETS[name](row["symbol"]) for row in bundled_table(name))


def test_letters_agree_with_panphon():
    table = pytest.importorskip("panphon").FeatureTable()
    known = {row["phone"]: table.fts(row["phone"]) for row in bundled_table("ipa")}
    known = {letter: features for letter, features in known.items() if features}
    assert len(known) > 85
    differing = set()
    for letter, features in known.items():
        ours = classes_of_ipa(letter)
        pairs = {
            "syl": ours["manner"] == "vowel",
            "nas": ours["manner"] == "nasal",
            "lat": ours["manner"] == "lateral",
            "voi": ours["voicing"] == "voiced",
            **({"round": ours["rounding"] == "+round"} if ours["manner"] == "vowel" else {}),
        }
        differing |= {(letter, name) for name, has in pairs.items() if has != (features[name] > 0)}
    assert differing == set()


def test_the_whole_inventory_settles_false_friends():
    assert classes("uh ow hh ae", ["rounding"])["uh"] == "+round"
    assert classes("uh ow @ ii", ["rounding"])["uh"] == "-round"
    assert classes("y i: S", ["manner"])["y"] == "vowel"
    assert classes("y iy sh", ["manner"])["y"] == "approximant"


@pytest.mark.parametrize(
    ("inventory", "expected"),
    [
        ("H t V @: N i:", "fricative glottal"),
        ("H t y: I 9 a:", "fricative glottal"),
        ("H t y a~ R Z", "approximant labial"),
    ],
)
def test_h_is_aspiration_except_in_french(inventory, expected):
    assert classes(inventory, ["manner", "place"])["H"] == expected


@pytest.mark.parametrize(
    "spellings",
    [
        "arpabet:AO1 ipa:ɔ sampa:O: mocha:oo mngu0:O",
        "arpabet:AY1 ipa:aj sampa:aI mocha:ai mngu0:aI",
        "arpabet:AW1 ipa:aw sampa:aU mocha:ow mngu0:aU",
        "arpabet:OY1 ipa:ɔj sampa:OI mocha:oi mngu0:OI",
        "arpabet:ER1 ipa:ɝ ipa:ɜ˞ sampa:3`",
        "timit:ix ipa:ɨ ipa:ᵻ sampa:1 sampa:I\\",
        "timit:nx ipa:ɾ̃ sampa:4~ ipa:n",
    ],
)
def test_one_phone_has_one_class_in_every_set(spellings):
    pairs = (spelling.split(":", 1) for spelling in spellings.split())
    assert len({classes(symbol, phone_set=name)[symbol] for name, symbol in pairs}) == 1


def test_own_table_in_another_spelling(tmp_path):
    path = write(tmp_path / "mine.csv", "phone,lips\n\\sh,round\ng,open\na:,wide\nt͡s,flat\n")
    found = classes("ʃ ɡ aː ts", ["lips"], path)
    assert found == {"ʃ": "round", "ɡ": "open", "aː": "wide", "ts": "flat"}


def test_own_table_that_tells_joined_labels_apart_knows_neither(tmp_path):
    path = write(tmp_path / "mine.csv", "phone,edge\na_B,left\na_E,right\n")
    with pytest.raises(artmi.UnknownPhones, match="'a'"):
        classes("a", ["edge"], path)


def test_sets_that_disagree_are_never_guessed():
    assert classes("p a i sil", ["manner"]) == {
        "p": "stop",
        "a": "vowel",
        "i": "vowel",
        "sil": "silence",
    }
    with pytest.raises(artmi.UnknownPhones, match=r"disagree on 'y'.*--phone-set"):
        classes("p a i y", ["manner"])


def test_words_are_not_phones():
    with pytest.raises(artmi.DataError, match=r"does not know 'birch' \(1\)"):
        classes("birch canoe slid a")


@pytest.mark.parametrize(
    "content",
    [
        "phone,lips\np,shut\né,open\n",
        "My table\r\n\r\nPhone;Lips;\r\n p ;shut;\r\n;;\r\né;open;\r\n".encode("cp1252"),
        '"phone"\t"lips"\n"p"\t"shut"\né\topen'.encode("utf-16"),
        "lips,symbol\nshut,p\nopen,é\n",
    ],
    ids=range(4),
)
def test_own_table(tmp_path, content):
    path = write(tmp_path / "mine.csv", content)
    assert classes("p é", ["lips"], path) == {"p": "shut", "é": "open"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("p,shut\n", "no header"),
        ("phone,lips\np,shut\np,open\n", "line 3 gives 'p' other"),
        ("phone,lips\np,shut,more\n", "line 2 does not fit"),
        ('phone,lips\np,"shut\nb,shut\n', "check its quotes"),
    ],
)
def test_bad_own_table(tmp_path, content, cause):
    with pytest.raises(artmi.DataError, match=rf"mine\.csv: .*{cause}"):
        classes("p", ["lips"], write(tmp_path / "mine.csv", content))


@needs_recordings
@pytest.mark.parametrize(
    ("folder", "tier", "phone_set"),
    [(MOCHA, "lab", "mocha"), (SAMPLES / "emu-tinydfg91", "MAU", "sampa")],
)
def test_real_inventories(folder, tier, phone_set):
    tiers = [held for u in artmi.load_corpus(folder) for held in u.tiers if held.name == tier]
    inventory = {label: 1 for held in tiers for label in held.labels}
    mapped = Factors(ALL, None).map(inventory, ["sil", "breath", "<p:>"])
    assert (mapped.table, mapped.unknown) == (phone_set, {})


@pytest.mark.parametrize(
    ("phone_set", "symbol", "equivalent"),
    [
        ("ipa", "i̯a", "a"),
        ("ipa", "u̯a˥˩", "a"),
        ("ipa", "i̯e", "e"),
        ("ipa", "u̯o", "o"),
        ("ipa", "y̯ɛ", "ɛ"),
        ("ipa", "ai̯", "a"),
        ("ipa", "iə̯", "i"),
        ("ipa", "i̯au̯", "a"),
        ("ipa", "uai", "a"),
        ("ipa", "waj", "a"),
        ("ipa", "ĭa", "a"),
        ("ipa", "i̯", "j"),
        ("ipa", "z̩", "ɨ"),
        ("ipa", "ʐ̩˥˩", "ɨ"),
        ("ipa", "ɿ", "ɨ"),
        ("ipa", "ɻ̩", "ɚ"),
        ("ipa", "n̩", "n"),
        ("sampa", "i_^a", "a"),
        ("sampa", "z`=", "ɨ"),
        ("arpabet", "ihn", "ɪ"),
        ("arpabet", "own", "o"),
        ("arpabet", "en", "n"),
    ],
)
def test_syllabic_part_decides_the_classes(phone_set, symbol, equivalent):
    assert PHONE_SETS[phone_set](symbol) == classes_of_ipa(equivalent)


def map_manners(frequent_labels, rare_labels, phone_set=None):
    counts = dict.fromkeys(frequent_labels.split(), 500) | dict.fromkeys(rare_labels.split(), 9)
    return Factors(["manner"], phone_set).map(counts, [])


@pytest.mark.parametrize(
    ("frequent_labels", "rare_labels"),
    [
        ("a i u e o I U k s t n m r y j w N", "sh ch ts ky cl"),
        ("a i u e o a: i: o: k s t n y j N q", "sh ch ts"),
        ("a i u e o k s t n y N", "sh"),
        ("a i u e o k s t n y j", "sh ny ng'"),
        ("a1 a2 i3 u4 b p m x q j y", "zh sh ang1"),
    ],
    ids=["OpenJTalk", "Julius", "Japanese subset", "Swahili", "pinyin"],
)
def test_set_that_only_seems_to_fit_is_not_chosen(frequent_labels, rare_labels):
    with pytest.raises(artmi.UnknownPhones, match="--phone-set"):
        map_manners(frequent_labels, rare_labels)


def test_japanese_set_is_suggested_and_has_the_glide():
    labels = "a i u e o I U k y j N", "sh ch ts ky cl"
    with pytest.raises(artmi.UnknownPhones, match="--phone-set openjtalk"):
        map_manners(*labels)
    mapped = map_manners(*labels, "openjtalk")
    assert (mapped.classes["y"]["manner"], mapped.unknown) == ("approximant", {})
    assert all(PHONE_SETS["openjtalk"](row["symbol"]) for row in bundled_table("openjtalk"))


@pytest.mark.parametrize(
    ("frequent_labels", "phone_set"),
    [
        ("P T K Y AA1 IY1 AH0 SH", "arpabet"),
        ("p t y @ @@ ii uh ou eir th dh sh ng", "mocha"),
        ("p t j y ə ʃ ŋ tʰ ɕ", "ipa"),
    ],
)
def test_stray_labels_do_not_unsettle_a_set(frequent_labels, phone_set):
    mapped = map_manners(frequent_labels, "zq xyz mumble")
    assert (mapped.table, mapped.unknown) == (phone_set, {"zq": 9, "xyz": 9, "mumble": 9})


def test_own_table_needs_no_row_for_each_tone(tmp_path):
    path = write(tmp_path / "mine.csv", "phone,lips\na,open\na4,wide\n")
    assert classes("a1 a3 a4", ["lips"], path) == {"a1": "open", "a3": "open", "a4": "wide"}
