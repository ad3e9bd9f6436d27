"""Copies of a recording, or of a whole speaker."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence

from artmi_engine.frames.fault import Fault, get_location
from artmi_engine.frames.take import Take

# A speaker with at least this fraction of their recordings in another speaker's is a copy.
MIN_SHARED_FRACTION = 0.5


def drop_copies(recordings: Sequence[Take]) -> tuple[list[Take], list[Fault]]:
    """Return one recording of each set with the same samples, and a fault for each other.

    The original is one with labels if there is any, and then the one with the shortest name.
    """
    copies = defaultdict(list)
    for recording in recordings:
        copies[recording.fingerprint or recording].append(recording)
    originals = {
        fingerprint: min(group, key=lambda r: (not r.utterance.tiers, len(r.title)))
        for fingerprint, group in copies.items()
    }
    retained, faults = [], []
    for recording in recordings:
        if (original := originals[recording.fingerprint or recording]) is recording:
            retained.append(recording)
        else:
            location = get_location(recording.utterance)
            faults.append(
                Fault(*location, None, *recording.span, "copy", "dropped", original.title)
            )
    return retained, faults


def find_shared_recordings[Name: Hashable](
    fingerprints: Mapping[Name, Collection[bytes]],
) -> dict[Name, tuple[Name, int]]:
    """Return for each speaker who repeats another's recordings that speaker, and their number.

    Of two speakers, the original has more recordings, or else the shorter name.
    """
    owners, shared = dict[bytes, Name](), {}
    for name in sorted(fingerprints, key=lambda name: (-len(fingerprints[name]), len(str(name)))):
        counts = Counter(owners.setdefault(fingerprint, name) for fingerprint in fingerprints[name])
        del counts[name]
        if counts:
            shared[name] = counts.most_common(1)[0]
    return shared
