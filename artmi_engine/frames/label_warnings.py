"""Warnings about labels that no phone set explains."""

from artmi_engine.corpus.labels import is_word_tier
from artmi_engine.data.phonology.detection import format_label_counts
from artmi_engine.data.phonology.factors import Factors
from artmi_engine.data.phonology.pauses import is_marker
from artmi_engine.errors import UnknownPhones
from artmi_engine.frames.options import FrameOptions
from artmi_engine.frames.recordings import Speech


def describe_unexplained_labels(speech: Speech, options: FrameOptions) -> list[str]:
    """Return warnings that list the labels which are neither phones nor ordinary pauses."""
    label_counts, pauses = speech.timeline.label_counts(), speech.pauses
    warnings = []
    if markers := {label: label_counts[label] for label in pauses if is_marker(label)}:
        warnings.append(
            f"these labels are no phones, and count as pauses: {format_label_counts(markers)}"
        )
    phones = {label: count for label, count in label_counts.items() if label not in pauses}
    if not (phones and _holds_phones(speech)):
        return warnings
    try:
        table, unknown = Factors([], options.phone_set).find_unexplained(phones)
    except UnknownPhones as error:
        return [*warnings, str(error)]
    if unknown:
        warnings.append(
            f"the phone set {table} does not know {format_label_counts(unknown)}; they get no "
            "class. Name any that are no speech with --pause, or rename them under [labels] in "
            "artmi.toml"
        )
    return warnings


def _holds_phones(speech: Speech) -> bool:
    names = (tier.name or "" for tier in speech.tiers if tier)
    return speech.labels_are_phones and not any(map(is_word_tier, names))
