"""What each token is part of: a carrier, a word in a slot, or a sentence."""

import re
from collections.abc import Sequence

import numpy as np

from artmi_engine.arrays import Integers, Mask, distinct_by, numbered, run_starts
from artmi_engine.frames.design.carriers import FIXED, SLOT, find_carriers
from artmi_engine.frames.design.confounds import place_predicts
from artmi_engine.frames.design.groups import LEAST_GROUPS_OF_A_LABEL, labels_recur, linked
from artmi_engine.frames.design.phrases import Phrases
from artmi_engine.frames.design.texts import LEAST_LABELS, label_of, same_texts

FREE = -2
"""The slot of a token in an ordinary sentence."""

LONGEST_SYLLABLE, LONGEST_WORD = 4, 8
# Words of one length are a class of their own only if there is a choice among them.
LEAST_WORDS_OF_A_LENGTH = 8
CONSTANT_SHARE = 0.9


class PromptStructure:
    """`slot`, `text` and `stratum` have a value for each token."""

    def __init__(
        self,
        phrases: Phrases,
        names: Sequence[str],
        known_texts: Integers | None,
        *,
        with_slots: bool,
    ) -> None:
        """Phrases whose tokens share a value of `known_texts` get one text, however they differ."""
        self.phrases, lengths = phrases, np.diff(phrases.first_token)
        short = bool(lengths.any()) and np.median(lengths[lengths > 0]) <= LONGEST_WORD
        telling = short or len(np.unique(phrases.labels)) >= LEAST_LABELS
        self.phrase_text = phrases.identity
        if telling:
            self.phrase_text = linked(same_texts(phrases.spellings), phrases.identity)
        if known_texts is not None:
            phrase_texts = -1 - np.arange(len(phrases))
            phrase_texts[phrases.of_token] = known_texts
            self.phrase_text = linked(self.phrase_text, phrase_texts)
        self.text = self.phrase_text[phrases.of_token]
        self.slot = np.full(len(phrases.tokens), FREE)
        self.stratum = np.zeros(len(phrases.tokens), np.intp)
        self.carriers: list[str] = []
        if telling and with_slots:
            self._find_carriers(names)
            self._find_lone_words()
        if self.has_slots:
            self._tell_words_apart()

    @property
    def has_slots(self) -> bool:
        return bool((self.slot >= 0).any())

    @property
    def repeated(self) -> Mask:
        """For each token, whether several takes have its text."""
        return distinct_by(self.text, self.phrases.identity[self.phrases.of_token])[self.text] > 1

    def _find_carriers(self, names: Sequence[str]) -> None:
        first = self.phrases.first_token
        for carrier in find_carriers(self.phrases.spellings):
            earlier = max(self.slot.max() + 1, 0)
            for phrase, spelling in enumerate(self.phrases.spellings):
                if slots := carrier.slots.get(spelling):
                    own = [FIXED if slot == FIXED else earlier + slot for slot in slots]
                    self.slot[first[phrase] : first[phrase + 1]] = own
            pattern = re.sub(f"{SLOT}+", SLOT, carrier.pattern)
            self.carriers.append(
                " ".join("…" if c == SLOT else names[label_of(c)] for c in pattern)
            )

    def _find_lone_words(self) -> None:
        """A word on its own has a place to give away too: consonant first, and then the vowel."""
        phrases, free = self.phrases, self.slot == FREE
        lengths = np.diff(phrases.first_token)[phrases.of_token]
        takes = run_starts(phrases.of_token) if free.any() else np.empty(0, np.intp)
        if not len(takes := takes[free[takes]]) or np.median(lengths[takes]) > LONGEST_WORD:
            return
        short = free & (lengths <= 2 * LONGEST_WORD)
        index = np.arange(len(free)) - phrases.first_token[phrases.of_token]
        if len(np.unique(self.text[short])) > 1 and (
            self.repeated[short].mean() > 0.5
            or np.median(lengths[takes]) <= LONGEST_SYLLABLE
            or place_predicts(phrases.labels[short], index[short], self.text[short])
        ):
            self.slot[short] = max(self.slot.max() + 1, 0)

    def _tell_words_apart(self) -> None:
        """In a slot the word is the text. Its tokens get their places, and those that their place
        settles become part of the carrier."""
        phrases, own = self.phrases, np.flatnonzero(self.slot >= 0)
        labels, slots, phrase = phrases.labels[own], self.slot[own], phrases.of_token[own]
        starts = run_starts(phrase, slots)
        sizes = np.diff(starts, append=len(own))
        whole = "".join(phrases.spellings)
        spellings = [whole[a : a + n] for a, n in zip(own[starts], sizes, strict=True)]
        words = same_texts(spellings).repeat(sizes)
        # Words that always come together are one prompt.
        prompts = linked(words, phrases.identity[phrase])
        texts = prompts if labels_recur(labels, prompts) else words
        self.text[own] = self.text.max() + 1 + texts

        index = np.arange(len(own)) - starts.repeat(sizes)
        left = sizes.repeat(sizes) - 1 - index
        groups = texts if labels_recur(labels, texts) else phrase
        places = refine_strata(slots, index, groups, LEAST_GROUPS_OF_A_LABEL)
        places = refine_strata(places, left > 0, groups, LEAST_GROUPS_OF_A_LABEL)
        places = refine_strata(places, left, words, LEAST_WORDS_OF_A_LENGTH)
        self.stratum[own] = 1 + places
        pairs = numbered(places, labels)
        commonest = np.zeros(places.max() + 1)
        np.maximum.at(commonest, places, np.bincount(pairs)[pairs])
        self.slot[own[(commonest > CONSTANT_SHARE * np.bincount(places))[places]]] = FIXED


def refine_strata(places: Integers, key: Integers | Mask, groups: Integers, least: int) -> Integers:
    """Places divided by a further key, wherever enough groups share its value."""
    finer = numbered(places, key)
    return numbered(places, np.where(distinct_by(finer, groups)[finer] >= least, finer, -1))
