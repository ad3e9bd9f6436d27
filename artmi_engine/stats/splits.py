"""Dividing frames into a part to fit on, a part to tune on, and a part to test on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from artmi_engine.arrays import Integers, Mask, run_starts
from artmi_engine.corpus.lists import Listed
from artmi_engine.data.utterance import Entry
from artmi_engine.errors import DataError, TooLittleData, UsageError
from artmi_engine.frames.design.groups import LEAST_TEXTS
from artmi_engine.frames.design.holdout import draw_null_rows
from artmi_engine.frames.speaker import Speaker
from artmi_engine.stats.parts import Part

# A tenth, but no fewer groups than this, unless that would be over a quarter.
USUAL_SHARE, LEAST_HELD, MOST_SHARE = 0.1, 8, 0.25
LEAST_TOKENS = 200
MOST_TUNING_GROUPS = 60
CHANCE_TOKENS, MOST_CHANCES = 1000, 20
MOST_FITTING_FRAMES = 500_000


@dataclass(frozen=True, eq=False)
class Split:
    speaker: str
    fitting: Part
    tuning: Part
    test: Part
    held_out: str

    misplaced: list[Integers]
    """Orders of the test frames that give chance, where the design needs its own."""


class Splitter:
    def __init__(
        self, kind: str, test_share: float | None, test_list: Path | Sequence[str] | None, seed: int
    ) -> None:
        if [kind != "utterance", test_share is not None, test_list is not None].count(True) > 1:
            raise UsageError("give only one of --split, --test-share and --test-list")
        self.kind, self._share, self._seed = kind, test_share, seed
        self.listed = None if test_list is None else Listed(test_list)
        if self.listed and not self.listed.names:
            raise DataError(f"{test_list}: the list is empty; name one utterance a line")

    def check(self, entries: Sequence[Entry], speakers: Sequence[str]) -> None:
        if self.kind == "speaker" and len(speakers) < 2:
            raise TooLittleData("a split by speaker takes two speakers; use --split utterance")
        if self.listed:
            self.listed.require_among(entries)

    def splits(self, speaker: Speaker, rows: Integers) -> Iterator[Split]:
        timeline, design = speaker.speech.timeline, speaker.speech.design
        try:
            held_out, groups, *_ = speaker.hold_out(rows)
        except TooLittleData as error:
            raise TooLittleData(str(error).replace("for an estimate", "to split")) from error
        rng = np.random.default_rng(self._seed)
        least = LEAST_HELD
        if design.prompts.get_strata(rows) is not None:  # A take has only a token or a few.
            least = max(
                least, LEAST_TOKENS * (groups.max() + 1) // len(run_starts(timeline.interval[rows]))
            )
        for name, chosen in self._test_utterances(speaker, rows):
            if chosen is None:
                tested = _draw(groups, self._share, least, rng)
                trained = ~tested
            else:
                # Nor may a copy of a test utterance train, or another take of its text.
                alike = (
                    groups if held_out in ("text", "run") else design.prompts.get_phrase_ids(rows)
                )
                tested = chosen[timeline.utterance[rows]]
                trained = ~np.isin(alike, alike[tested])
                if self.listed is None and trained.sum() < (~tested).sum() / 2:
                    shared = np.isin(alike, alike[~tested])
                    tested[tested & shared] = _draw(alike[tested & shared], MOST_SHARE, 0, rng)
                    trained = ~np.isin(alike, alike[tested]) & ~chosen[timeline.utterance[rows]]
                if not tested.any() or len(np.unique(groups[trained])) < 2:
                    remedy = "list some of this speaker's labelled utterances, but not all"
                    if tested.any() and held_out == "text":
                        remedy = "list only some texts, or give --hold-out utterance"
                    raise TooLittleData(
                        f"the split leaves nothing to {'train' if tested.any() else 'test'} on; "
                        f"{remedy}"
                    )
            test_groups, training_groups = groups[tested], groups[trained]
            tuned = _draw(training_groups, None, LEAST_HELD, rng, MOST_TUNING_GROUPS)
            fitted = _bounded(training_groups, ~tuned, rng)
            if (count := fitted.sum()) < (~tuned).sum():
                speaker.notices.append(
                    f"the models for {name} were fitted on a random {count:,} of "
                    f"{(~tuned).sum():,} training frames"
                )
            tokens = len(run_starts(timeline.interval[rows[tested]]))
            yield Split(
                name,
                Part(timeline, rows[trained][fitted], training_groups[fitted]),
                Part(timeline, rows[trained][tuned], training_groups[tuned]),
                Part(timeline, rows[tested], test_groups),
                held_out,
                [
                    moved
                    for turn in range(min(MOST_CHANCES, 1 + CHANCE_TOKENS // tokens))
                    if (
                        moved := draw_null_rows(
                            design, rows[tested], test_groups, self._seed + turn
                        )
                    )
                    is not None
                ],
            )

    def _test_utterances(
        self, speaker: Speaker, rows: Integers
    ) -> Iterator[tuple[str, Mask | None]]:
        """Whose test it is, and its utterances; None if they are to be drawn."""
        utterances = [take.utterance for take in speaker.speech.timeline.takes]
        usable = [utterances[index] for index in np.unique(speaker.speech.timeline.utterance[rows])]
        if self.listed is not None:
            yield speaker.name, np.array([u in self.listed for u in utterances])
        elif self.kind == "speaker":
            for name in dict.fromkeys(utterance.speaker for utterance in usable):
                yield name, np.array([utterance.speaker == name for utterance in utterances])
        elif self.kind == "session":
            if len(sessions := sorted({utterance.session for utterance in usable})) < 2:
                raise TooLittleData(
                    "one session cannot be split by session; sessions are a speaker's folders, "
                    "so join them with --one-speaker or --speaker-pattern"
                )
            yield speaker.name, np.array([u.session == sessions[-1] for u in utterances])
        else:
            yield speaker.name, None


def _draw(
    groups: Integers,
    share: float | None,
    least: int,
    rng: np.random.Generator,
    most: int | None = None,
) -> Mask:
    numbers = np.unique(groups)
    usual = min(max(USUAL_SHARE * len(numbers), least), MOST_SHARE * len(numbers))
    # An interval takes two.
    count = max(
        1 + (len(numbers) > LEAST_TEXTS), round(usual if share is None else share * len(numbers))
    )
    return np.isin(groups, rng.permutation(numbers)[: min(count, most or count)])


def _bounded(groups: Integers, offered: Mask, rng: np.random.Generator) -> Mask:
    """Whole groups at random, until they hold enough frames."""
    if offered.sum() <= MOST_FITTING_FRAMES:
        return offered
    sizes = np.bincount(groups[offered])
    order = rng.permutation(len(sizes))
    before = sizes[order].cumsum() - sizes[order]
    return offered & np.isin(groups, order[before < MOST_FITTING_FRAMES])
