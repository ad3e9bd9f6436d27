"""One speaker's segments under a model, each with a confidence."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, cast

import numpy as np

from artmi_engine.analyses.apply.restoring import Fitted, Restored
from artmi_engine.arrays import Floats, Integers, numbered, run_starts
from artmi_engine.data.phonology.factors import PHONE
from artmi_engine.errors import DataError, MissingStream, TooLittleData, UsageError
from artmi_engine.frames.speaker import Speaker
from artmi_engine.frames.streams import Source, Stream
from artmi_engine.frames.views import Term, View
from artmi_engine.methods.protocols import Classifier, Quantizer, checked_codes, running
from artmi_engine.models.contents import Labeller, Model
from artmi_engine.models.segments import Labelling, cluster_names, smoothed, stretches_of
from artmi_engine.models.track_scale import describe_scale_mismatch
from artmi_engine.parallel.threads import in_threads
from artmi_engine.stats.decoding import Scored, beliefs, checked_scores, decode, mixed
from artmi_engine.stats.parts import LONGEST_STRETCH

FRAMES_AT_A_TIME = 50_000


class Found(NamedTuple):
    starts: Integers
    labels: list[str]

    beliefs: Floats
    """For each frame, in its segment's label."""


def labelled(
    speaker: Speaker, model: Restored, streams: Sequence[str]
) -> tuple[list[str], Integers, list[Labelling]]:
    """For each factor, the best stream that the recordings have; the rows; and two labellings:
    the labels, and the confidence in each."""
    chosen, terms = _fitting(speaker, model, streams)
    used_terms = (
        term for labeller in chosen for index in labeller.scorers for term in terms[index]
    )
    if any(term.source.modality == "ema" for term in used_terms):
        tracks = [
            take.utterance.ema for take in speaker.speech.timeline.takes if take.utterance.ema
        ]
        speaker.notices += describe_scale_mismatch(tracks, model.saved.movements)
    views = {
        place: View(
            Stream(own.stream, tuple(term.source for term in terms[place])),
            {term.source.modality: term.method for term in terms[place]},
        )
        for own in chosen
        for place in own.scorers
    }
    # Each scorer gets the features that it was trained on: levelled only for phones and clusters.
    targets: dict[int, str | None] = dict.fromkeys(views)
    for labeller in model.saved.labellers:
        if not labeller.classes or speaker.is_phonetic(labeller.factor):
            targets |= {index: PHONE for index in labeller.scorers if index in views}
    any_target = next(filter(None, targets.values()), None)
    rows = speaker.select(list(views.values()), labelled=False, target=any_target)
    speaker.methods += [model.scorers[index].method for index in views]
    transforms = [
        (term, transform)
        for index in views
        for term, transform in zip(terms[index], model.scorers[index].transforms, strict=True)
        if transform is not None
    ]
    features = {
        target: speaker.get_features(target).with_transforms(transforms)
        for target in set(targets.values())
    }
    stretches = stretches_of(speaker.speech.timeline, rows)
    if chosen[0].classes:  # Decoding takes a step a frame, however many stretches go side by side.
        elapsed = np.arange(len(rows)) - run_starts(stretches)[stretches]
        stretches = numbered(stretches, elapsed // LONGEST_STRETCH)

    def label(part: slice) -> list[Found]:
        own, fitted = stretches[part], model.scorers
        inputs = {index: features[targets[index]](terms[index], rows[part]) for index in views}
        if not chosen[0].classes:
            return [
                _clustered(fitted[p], x, own, speaker.options.hop_ms) for p, x in inputs.items()
            ]
        classes = {place: len(each.classes) for each in chosen for place in each.scorers}
        scores = {p: _scores(fitted[p], x, own, classes[p]) for p, x in inputs.items()}
        return [_recognised(labeller, scores, own) for labeller in chosen]

    for index in views:
        features[targets[index]].compute(terms[index])
    firsts = run_starts(stretches)
    cuts = [*firsts[run_starts(firsts // FRAMES_AT_A_TIME)].tolist(), len(rows)]
    parts, task = list(map(slice, cuts, cuts[1:], strict=False)), f"Labelling {speaker.name}"
    done, labellings = in_threads(label, parts, speaker.jobs, task), []
    for labeller, found in zip(chosen, zip(*done, strict=True), strict=True):
        starts = np.concatenate([own.starts + cut for own, cut in zip(found, cuts, strict=False)])
        beliefs = np.concatenate([own.beliefs for own in found])
        means = np.add.reduceat(beliefs, starts) / np.diff(starts, append=len(rows))
        labellings += [
            Labelling(labeller.factor, starts, [name for own in found for name in own.labels]),
            Labelling(
                f"{labeller.factor} confidence", starts, [f"{x:.2f}" for x in means.tolist()]
            ),
        ]
    return [own.stream for own in chosen], rows, labellings


def _scores(fitted: Fitted, features: Floats, stretches: Integers, classes: int) -> Scored:
    method = cast(Classifier, fitted.method)
    with running(method):
        return checked_scores(method, fitted.model, features, stretches, classes)


def _clustered(fitted: Fitted, features: Floats, stretches: Integers, hop_ms: float) -> Found:
    """A frame believes in the cluster that it fell in."""
    with running(method := cast(Quantizer, fitted.method)):
        codes = checked_codes(method, fitted.model, features * np.asarray(fitted.scale))
    found = smoothed(codes, stretches, hop_ms)
    return Found(found.starts, cluster_names(found), 1.0 * (codes == found.frames))


def _recognised(labeller: Labeller, scores: Mapping[int, Scored], stretches: Integers) -> Found:
    scored = mixed([scores[place] for place in labeller.scorers], labeller.weight)
    names, class_of = np.unique(np.array(labeller.classes, object), return_inverse=True)
    found = decode(scored, stretches, [labeller.penalty])[0].mapped(class_of)
    belief = beliefs(scored.scores, class_of, found.frames, labeller.sharpness)
    return Found(found.starts, names[found.frames[found.starts]].tolist(), belief)


def _fitting(
    speaker: Speaker, model: Restored, streams: Sequence[str]
) -> tuple[list[Labeller], dict[int, list[Term]]]:
    """The first labeller of each factor that the recordings suit, and its scorers' terms."""
    chosen, terms, misfits = dict[str, Labeller](), {}, {}
    for labeller in model.offered(streams):
        try:
            if labeller.factor not in chosen:
                for place in labeller.scorers:
                    terms[place] = [
                        term._replace(source=_own_source(speaker, term.source, model.saved))
                        for term in model.scorers[place].terms
                    ]
                chosen[labeller.factor] = labeller
        except DataError as error:
            misfits[labeller.stream] = str(error)
    if not chosen:
        causes = "; ".join(dict.fromkeys(misfits.values())) or "it has no such stream"
        raise TooLittleData(
            f"the recordings do not fit the model: {causes}; train one on the streams that they "
            "have, with --stream"
        )
    speaker.notices += [f"not labelled from {name}: {why}" for name, why in misfits.items()]
    return list(chosen.values()), terms


def _own_source(speaker: Speaker, wanted: Source, model: Model) -> Source:
    """The same articulator, channel or sound, as these files name it."""
    speech = speaker.speech
    try:
        (source,) = speech.streams.resolve(wanted.name, if_recorded=True).sources
    except (MissingStream, UsageError) as error:
        raise MissingStream(f"they lack {wanted.name}") from error
    takes = speech.timeline.takes
    if wanted.modality == "audio":
        rate = next(take.audio_rate for take in takes if take.audio_rate)
        if rate != model.audio_rate:
            raise DataError(f"their audio has {rate:g} Hz, not {model.audio_rate or 0:g}")
        return source
    unit = next(take.utterance.ema.unit for take in takes if take.utterance.ema)
    if unit and model.unit and unit != model.unit:
        raise DataError(f"their tracks are in {unit}, not {model.unit}")
    if wanted.axes and (axes := speech.layout.all_axes) != model.axes:
        raise DataError(f"their sensors have the axes {axes}, not {model.axes}")
    return replace(source, axes=wanted.axes)
