"""One spelling for each symbol."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping

from artmi_engine.data.phonology.ipa import TIES, standard_ipa
from artmi_engine.data.phonology.pauses import is_usual_pause
from artmi_engine.data.phonology.phone_sets import PHONE_SETS
from artmi_engine.data.phonology.wrapping import POSITIONS, unquoted, unwrapped

INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
NOT_IPA = re.compile(r"[A-Z@{}]")
LEAST_ARPABET_SHARE = 0.9
# Praat's trigraphs: the two characters after the backslash, then what they stand for.
_LETTERS = """
    t.ʈ d.ɖ j-ɟ gsɡ gcɢ ?-ʡ ?gʔ b^ɓ d^ɗ j^ʄ g^ɠ G^ʛ mjɱ n.ɳ njɲ ngŋ ncɴ ffɸ bfβ tfθ dhð l-ɬ lzɮ shʃ
    zhʒ s.ʂ z.ʐ ccɕ zcʑ jcʝ gfɣ wtʍ cfχ riʁ h-ħ 9eʕ hcʜ 9-ʢ h^ɦ hjɧ vsʋ rtɹ r.ɻ l.ɭ ytʎ htɥ mlɰ lcʟ
    bcʙ rcʀ fhɾ f.ɽ rlɺ l~ɫ O.ʘ |1ǀ |2ǁ |-ǂ tSʧ tsʦ i-ɨ u-ʉ mtɯ icɪ ycʏ hsʊ o/ø e-ɘ o-ɵ rhɤ swə efɛ
    oeœ erɜ kbɞ vtʌ ctɔ aeæ atɐ Oeɶ asɑ abɒ ayɒ srɚ idɿ irʅ '1ˈ '2ˌ :fː .fˑ apʼ hr˞ ^hʰ ^Hʱ ^jʲ ^wʷ
    ^gˠ ^9ˁ ^?ˀ ^lˡ ^mᵐ ^nⁿ ^Nᵑ ^sˢ ^xˣ ^fᶠ ^yʸ ^Yᶣ ^Mᵚ ^Gᶭ _u‿ alα beβ gaγ epε teθ fiφ ciχ ssß thþ
    a"ä e"ë i"ï o"ö u"ü y"ÿ a'á e'é i'í o'ó u'ú y'ý a`à e`è i`ì o`ò u`ù a^â e^ê i^î o^ô u^û a~ã o~õ
    n~ñ aoå a;ą e;ę c,ç c'ć n'ń s'ś z'ź c<č e<ě n<ň r<ř s<š z<ž z!ż l/ł d-đ o:ő u:ű
"""
_MARKS = """
    |v\u0329 0v\u0325 Tv\u031e T^\u031d T(\u0318 T)\u0319 -v\u0320 +v\u031f :v\u0324 ~v\u0330
    Nv\u032a Uv\u033a Dv\u033b nv\u032f 3v\u0339 cv\u031c 0^\u030a '^\u0301 `^\u0300 -^\u0304
    ~^\u0303 v^\u030c ^^\u0302 :^\u0308 N^\u0306 li\u0361 cn\u031a ~<\u0334
"""
TRIGRAPHS = {f"\\{entry[:2]}": entry[2] for entry in (_LETTERS + _MARKS).split()}
_TRIGRAPH = re.compile("|".join(map(re.escape, TRIGRAPHS)))


def clean_label(label: str) -> str:
    """Blanks around a label, Praat's trigraphs and how accents are stored make no other phone."""
    # Any other backslash stays: in X-SAMPA it is part of a symbol.
    label = _TRIGRAPH.sub(lambda match: TRIGRAPHS[match[0]], INVISIBLE.sub("", label).strip())
    return unicodedata.normalize("NFC", label)


def spellings(inventory: Mapping[str, int]) -> dict[str, str]:
    """What to call each of the labels that are counted here.

    A symbol with only one spelling keeps it, so that results show the labels that users know.
    """
    phones = _phones(inventory)
    counts = Counter[str]()
    for label, phone in phones.items():
        counts[phone] += inventory[label]
    symbol_of = _symbols(counts)
    in_ipa = not any(NOT_IPA.search(phone) for phone in counts if not is_usual_pause(phone))

    def merit(phone: str) -> tuple[bool, int, str]:
        proper = standard_ipa(phone) == phone.translate(TIES) if in_ipa else phone.isascii()
        return proper and counts[phone] > 0, counts[phone], phone

    rivals = defaultdict(list)
    for phone in counts:
        rivals[symbol_of(phone)].append(phone)
    best = {symbol: max(group, key=merit) for symbol, group in rivals.items()}
    return {label: best[symbol_of(phone)] for label, phone in phones.items()}


def is_spelling_of(label: str, named: str) -> bool:
    """Whether a user who wrote `named`, as a file or a result has it, means this label."""
    phones = _phones([label, named])
    endings = ("", *POSITIONS)
    return standard_ipa(phones[named]) in (standard_ipa(phones[label] + end) for end in endings)


class ByLabel[T](Mapping[str, T]):
    """Values under labels, found by any spelling that leaves no doubt."""

    def __init__(self, values: Mapping[str, T]) -> None:
        self._values = values
        phones = _phones(values)
        self._symbol_of = _symbols(set(phones.values()))
        self._of_symbol = defaultdict(list)
        for label, phone in phones.items():
            self._of_symbol[self._symbol_of(phone)].append(values[label])

    def __getitem__(self, label: str) -> T:
        if label in self._values:
            return self._values[label]
        found = self._of_symbol.get(self._symbol_of(_phones([label])[label]), [])
        if not found or any(other != found[0] for other in found):
            raise KeyError(label)
        return found[0]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)


def _phones(labels: Collection[str]) -> dict[str, str]:
    # Trigraphs go first, since `\'1` is one and no escaped quote.
    plain = {label: clean_label(unquoted(clean_label(label))) for label in labels}
    inner = unwrapped(set(plain.values()))
    return {label: inner[text] for label, text in plain.items()}


def _symbols(inventory: Collection[str]) -> Callable[[str], str]:
    """A function that gives equal results for spellings of one symbol in this inventory."""
    phones = [phone for phone in inventory if phone and not is_usual_pause(phone)]
    known = list(filter(PHONE_SETS["arpabet"], phones))
    # Case means nothing in ARPAbet, but SAMPA's consonants alone would pass for it.
    vowels = sum(phone[0] in "aeiouAEIOU" for phone in known)
    caseless = vowels > 1 and len(known) >= LEAST_ARPABET_SHARE * len(phones)
    # Where nothing else is in capitals and there is no `sh`, that is what `S` is.
    if "S" in phones and "sh" not in phones and any(map(str.islower, phones)):
        caseless &= any(phone.isupper() and phone[1:] for phone in known)
    return lambda phone: standard_ipa(phone.lower() if caseless or is_usual_pause(phone) else phone)
