"""The part of validation that needs all speakers: copies, and coordinates that disagree."""

from collections.abc import Mapping

from artmi_engine.analysis import Analysis
from artmi_engine.analysis.visit import Answer
from artmi_engine.errors import DataError, counted, first_few
from artmi_engine.frames.validation.copies import MIN_SHARED_FRACTION, find_shared_recordings
from artmi_engine.frames.validation.geometry import describe_disagreements
from artmi_engine.frames.validation.messages import AGREE_ON_GEOMETRY

type Answers = Mapping[tuple[str, ...], Answer]


def validate_speakers(analysis: Analysis, answers: Answers) -> tuple[Answers, list[str]]:
    """Return `answers` without the speakers who are copies, and warnings for the user.

    Raises `DataError` if `analysis` would pool or compare positions that disagree.
    """
    retained, warnings = dict(answers), []
    fingerprints = {
        group: answer.fingerprints for group, answer in answers.items() if not answer.refusal
    }
    for group, (original, count) in find_shared_recordings(fingerprints).items():
        shared = f"{counted(count, 'recording')} in common"
        if count >= MIN_SHARED_FRACTION * len(fingerprints[group]):
            del retained[group]
            warnings.append(
                f"speaker {group[0]} is a copy of {original[0]} ({shared}), and was left out"
            )
        else:
            warnings.append(
                f"speakers {group[0]} and {original[0]} have {shared}; delete the copies"
            )
    geometries = [geometry for answer in retained.values() for geometry in answer.geometries]
    if disagreements := first_few(describe_disagreements(geometries), 3):
        if analysis.compares_positions or analysis.pooled:
            raise DataError(f"{disagreements}; {AGREE_ON_GEOMETRY}")
        warnings.append(f"{disagreements}; before comparing their positions, {AGREE_ON_GEOMETRY}")
    return retained, warnings
