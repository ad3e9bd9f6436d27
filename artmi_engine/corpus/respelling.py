"""A speaker's tiers as analyses use them: a spelling for each symbol, and a label on each pause."""

import itertools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from artmi_engine.arrays import Floats
from artmi_engine.corpus.blanks import SHORTEST_GAP, Labelled, blank_pauses
from artmi_engine.corpus.frame_labels import merge_frame_runs
from artmi_engine.data.phonology.spelling import spellings
from artmi_engine.data.phonology.wrapping import split_state
from artmi_engine.data.tier import Tier
from artmi_engine.errors import counted, first_few

PAUSE = "sil"
MOST_SHOWN = 12


def respelt(utterances: Sequence[Labelled]) -> list[Tier]:
    """A tier that needs no change is returned as it is."""
    utterances = [each._replace(tier=merge_frame_runs(each.tier)) for each in utterances]
    inventory = Counter(itertools.chain.from_iterable(each.tier.labels for each in utterances))
    spelling = spellings({PAUSE: 0, **inventory})
    spelt = [each._replace(tier=_spelt(each.tier, spelling)) for each in utterances]
    return [
        _with_pauses(each.tier, pauses, spelling[PAUSE]) if len(pauses) else each.tier
        for each, pauses in zip(spelt, blank_pauses(spelt), strict=True)
    ]


def spelling_notices(tiers: Iterable[Tier | None]) -> list[str]:
    """What was changed in the tiers that `choose_tiers` gave."""
    chosen = [tier for tier in tiers if tier]
    changes = {old: new for tier in chosen for old, new in tier.respelt.items()}
    notices = []
    if framewise := [tier for tier in chosen if tier.merged_count]:
        merged_count = sum(tier.merged_count for tier in framewise)
        notices.append(
            f"{counted(len(framewise), 'tier')} had a label per frame; joined "
            f"{counted(merged_count, 'interval')} to the preceding one, so that a run is one token"
        )
    if pause := changes.pop("", None):
        notices.append(f"the labels cover the speech, so blank stretches count as {pause}")
    if joined := sorted((old, new) for old, new in changes.items() if new):
        # An example of each label goes before a second one of any.
        firsts = {new: (old, new) for old, new in reversed(joined)}
        pairs = dict.fromkeys([*sorted(firsts.values()), *joined])
        examples = first_few((f"{_shown(old)} → {_shown(new)}" for old, new in pairs), MOST_SHOWN)
        notices.append(
            f"joined {counted(len(joined), 'spelling')} into {counted(len(firsts), 'label')}: "
            f"{examples}"
        )
    return notices


def _shown(label: str) -> str:
    text = label if len(label) <= 24 else f"{label[:20]}..."
    return text if text.isprintable() and " " not in text else repr(text)


def _spelt(tier: Tier, spelling: Mapping[str, str]) -> Tier:
    changes = {old: spelling[old] for old in set(tier.labels) if spelling[old] != old}
    if not changes:
        return tier
    # The states of one phone follow each other without a gap, and count upwards.
    model_and_state = {label: split_state(label.strip()) for label in set(tier.labels)}
    models, states = zip(*map(model_and_state.__getitem__, tier.labels), strict=True)
    continues = (
        (np.diff(np.array(states, float)) > 0)
        & (np.array(models[1:], object) == np.array(models[:-1], object))
        & (np.abs(tier.starts[1:] - tier.ends[:-1]) < SHORTEST_GAP)
    )
    firsts, lasts = np.append(True, ~continues), np.append(~continues, True)
    labels = [spelling[label] for label in itertools.compress(tier.labels, firsts)]
    return _changed(tier, tier.starts[firsts], tier.ends[lasts], labels, changes)


def _with_pauses(tier: Tier, pauses: Floats, label: str) -> Tier:
    items = [item for item in tier if item[2]] + [(*span, label) for span in pauses.tolist()]
    starts, ends, labels = zip(*sorted(items), strict=True)
    return _changed(tier, np.array(starts), np.array(ends), labels, {"": label})


def _changed(
    tier: Tier, starts: Floats, ends: Floats, labels: Sequence[str], changes: Mapping[str, str]
) -> Tier:
    new = Tier.of_columns(tier.name, starts, ends, labels)
    new.zero_length, new.respelt = tier.zero_length, {**tier.respelt, **changes}
    new.merged_count = tier.merged_count
    return new
