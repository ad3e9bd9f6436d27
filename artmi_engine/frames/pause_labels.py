"""Which of a speaker's labels are pauses."""

from collections.abc import Collection, Mapping

from artmi_engine.corpus.labels import is_pause
from artmi_engine.data.phonology.detection import format_label_counts
from artmi_engine.data.phonology.pauses import find_consonant_clusters
from artmi_engine.data.phonology.spelling import clean_label, is_spelling_of


def find_pauses(label_counts: Mapping[str, int], user_pauses: Collection[str]) -> list[str]:
    """Return the labels that are no speech; `user_pauses` are those of `--pause`."""
    named, clusters = set(map(clean_label, user_pauses)), find_consonant_clusters(label_counts)
    return [
        label
        for label in label_counts
        if is_pause(label, named)
        and (label not in clusters or any(is_spelling_of(label, name) for name in named))
    ]


def describe_clusters(label_counts: Mapping[str, int], pauses: Collection[str]) -> list[str]:
    """Return a notice if labels that usually name pauses were taken for consonant clusters."""
    clusters = [label for label in find_consonant_clusters(label_counts) if label not in pauses]
    counts = format_label_counts({label: label_counts[label] for label in clusters})
    notice = (
        f"beside other consonant clusters, these are speech unless --pause names them: {counts}"
    )
    return [notice] if clusters else []
