"""The frames to predict from and to judge on, and what is held out together."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from artmi_engine.analyses.invert.probe import FRAMES_TO_FIT, Columns
from artmi_engine.arrays import Floats, Integers, Mask, distinct_by, numbered, run_starts
from artmi_engine.errors import TooLittleData, Withheld, counted, first_few
from artmi_engine.frames.design import messages
from artmi_engine.frames.design.groups import LEAST_FRAMES_TO_CUT, LEAST_GROUPS, LEAST_TEXTS
from artmi_engine.frames.extraction import USABLE
from artmi_engine.frames.speaker import Speaker
from artmi_engine.frames.views import Term, View
from artmi_engine.methods.predictions import neighbours
from artmi_engine.models.segments import stretches_of

LONGEST_PIECE_FRAMES = 1000
# Least squares would follow a few mistracked samples, or one bang. A position is wild at this many
# times the distance that all but a hundredth keep to, and takes its neighbours along.
WILD_REACH, WILD_FRAMES, LOUDEST_DEVIATIONS = 3.0, 10, 6.0


class Pieces:
    """Every usable frame, in takes or in parts of long ones. `scored` are places among `rows`."""

    def __init__(
        self, speaker: Speaker, views: Sequence[View], targets: Sequence[Term], *, labelled: bool
    ) -> None:
        speech, chosen = speaker.speech, speaker.select(views, labelled=labelled, target=None)
        self._features = speech.measured_features
        status = speech.measured_features.status([term for view in views for term in view.terms])
        usable = np.flatnonzero(status == USABLE)
        wild = _wild(speech.measured_features(targets, usable), speech.timeline.utterance[usable])
        self.rows, count = usable[~wild], len(chosen)
        if lost := count - len(chosen := np.intersect1d(chosen, self.rows, assume_unique=True)):
            owners = np.unique(speech.timeline.utterance[usable[wild]])
            titles = first_few((speech.timeline.takes[take].title for take in owners), 3)
            speaker.notices.append(f"left out {counted(lost, 'frame')} at wild positions: {titles}")
        self.scored = self.rows.searchsorted(chosen)
        self.stretches = stretches_of(speech.timeline, self.rows)
        takes, texts = speech.design.prompts.get_phrases_and_prompts(self.rows)
        count = len(np.unique(takes[self.scored]))
        if count < LEAST_GROUPS and len(chosen) < LEAST_FRAMES_TO_CUT:
            raise TooLittleData(
                f"too little data: {counted(len(chosen), 'frame')} in "
                f"{counted(count, 'utterance')}; it takes {LEAST_GROUPS} utterances, or "
                f"{LEAST_FRAMES_TO_CUT:,} frames in longer ones"
            )
        longest = LONGEST_PIECE_FRAMES
        if count < LEAST_GROUPS:
            longest = min(longest, len(self.rows) // LEAST_GROUPS)
        firsts, sizes = np.unique(takes, return_index=True, return_counts=True)[1:]
        elapsed = np.arange(len(takes)) - firsts.repeat(sizes)
        self.piece = numbered(
            takes, elapsed * (-(-sizes // longest)).repeat(sizes) // sizes.repeat(sizes)
        )

        repeated = distinct_by(texts[firsts], takes[firsts])[texts] > 1
        repeated &= speaker.options.hold_out != "utterance"
        self.groups = numbered(np.where(repeated, ~texts, self.piece)[self.scored])
        cut = self.piece[-1] + 1 > len(firsts)
        self.held_out = "text" if repeated.any() else "block" if cut else "utterance"
        if (count := int(self.groups.max()) + 1) < LEAST_TEXTS:
            raise Withheld(messages.describe_too_few_texts(count))

    def centred(self, terms: Sequence[Term]) -> Floats:
        """Features less their mean in each piece, and less their usual course from a piece's start
        and towards its end.

        Sensors and microphones both drift through a session, and both rest at the ends of a take.
        So even unrelated sound would predict the tracks.
        """
        features, firsts = self._features(terms, self.rows), run_starts(self.piece)
        pieces = np.split(features, firsts[1:])
        for piece in pieces:
            piece -= piece.mean(axis=0, dtype=np.float64)
        for views in (pieces, [piece[::-1] for piece in pieces]):
            sums, counts = (
                np.zeros((longest := max(map(len, views)), features.shape[1])),
                np.zeros(longest),
            )
            for view in views:
                sums[: len(view)] += view
                counts[: len(view)] += 1
            # Where few takes last so long, their mean would be mostly themselves.
            course = sums / np.maximum(counts, LEAST_GROUPS)[:, None]
            for view in views:
                view -= course[: len(view)]
        features -= features[self.scored[:: 1 + len(self.scored) // FRAMES_TO_FIT]].mean(axis=0)
        return features

    def standardised(self, terms: Sequence[Term]) -> Floats:
        features = self.centred(terms)
        spread = features[self.scored[:: 1 + len(self.scored) // FRAMES_TO_FIT]].std(axis=0)
        features /= np.where(spread > 0, spread, np.inf)
        return features.clip(-LOUDEST_DEVIATIONS, LOUDEST_DEVIATIONS, out=features)

    def around(self, values: Floats, offsets: Sequence[int]) -> Columns:
        """Each row's neighbours side by side, held at the ends of its stretch."""
        first, last = self._ends
        return lambda rows: values[
            (rows[:, None] + offsets).clip(first[rows, None], last[rows, None])
        ].reshape(len(rows), -1)

    def reaching(self, offsets: Sequence[int]) -> Mask:
        """Which of the scored frames have all these neighbours."""
        first, last = (end[self.scored] for end in self._ends)
        return (self.scored + min(offsets) >= first) & (self.scored + max(offsets) <= last)

    @cached_property
    def _ends(self) -> Integers:
        return neighbours(self.stretches, [-len(self.rows), len(self.rows)]).T


def _wild(positions: Floats, utterances: Integers) -> Mask:
    some = positions[:: 1 + len(positions) // FRAMES_TO_FIT]
    middle = np.median(some, axis=0)
    reach = WILD_REACH * np.quantile(np.abs(some - middle), 0.99, axis=0)
    far = np.flatnonzero(((np.abs(positions - middle) > reach) & (reach > 0)).any(axis=1))
    near = (far[:, None] + np.arange(-WILD_FRAMES, WILD_FRAMES + 1)).clip(0, len(positions) - 1)
    wild = np.zeros(len(positions), bool)
    wild[near[utterances[near] == utterances[far, None]]] = True
    return wild
