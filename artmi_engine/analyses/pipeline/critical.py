"""For each label, the single sensors that tell most about it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from artmi_engine.arrays import Floats, Row
from artmi_engine.data.phonology.factors import Factors
from artmi_engine.data.phonology.ipa import Classes
from artmi_engine.errors import UnknownPhones
from artmi_engine.frames.views import View
from artmi_engine.stats.estimate import LEAST_GROUPS_FOR_AN_INTERVAL, Estimate
from artmi_engine.stats.intervals import DIFFERENCE_ALLOWANCE, ratio_by_group
from artmi_engine.stats.streams import Measurer


def critical(measurer: Measurer, estimates: Mapping[View, Estimate]) -> Iterator[Row]:
    """A row for each label and representation, if there are sensors to choose among."""
    alike: dict[object, dict[View, Floats]] = defaultdict(dict)
    for view, estimate in estimates.items():
        (source, *others), bits = view.stream.sources, estimate.frame_bits
        if source.axes and not others and bits is not None and estimate.floor is None:
            alike[view.representation_name, view.given and view.given.representation_name][view] = (
                bits
            )
    if not (choices := [scores for scores in alike.values() if len(scores) > 1]):
        return
    target, classes = measurer.target, _classes(measurer)
    cells, labels = target.cells
    sizes, edges = np.bincount(cells), labels.searchsorted(np.arange(len(target.classes) + 1))
    for scores in choices:
        sums = {view: np.bincount(cells, bits).astype(float) for view, bits in scores.items()}
        axes: dict[View, list[str]] = {}
        for code, label in enumerate(target.classes.tolist()):
            own = slice(edges[code], edges[code + 1])
            if len(sizes[own]) < LEAST_GROUPS_FOR_AN_INTERVAL:
                continue
            totals = {view: held[own].sum() for view, held in sums.items()}
            best, *rivals = sorted(totals, key=totals.__getitem__, reverse=True)

            def is_clear(gains: Floats, own: slice = own, tests: int = len(sums)) -> bool:
                mean = ratio_by_group(gains[own], sizes[own], DIFFERENCE_ALLOWANCE).add_seed_error(
                    target.segments
                )
                return mean.interval(tests)[0] > 0

            if best not in axes:
                axes[best] = _telling_axes(measurer, best)
            tied = (view.stream.name for view in rivals if not is_clear(sums[best] - sums[view]))
            yield measurer.identify(best) | {
                "label": label,
                "bits": totals[best] / sizes[own].sum(),
                "clear": is_clear(sums[best]),
                "as_good": ", ".join(tied),
                "axis": axes[best][code],
                **{key: classes.get(label, {}).get(key) for key in ("manner", "place")},
            }


def _classes(measurer: Measurer) -> Mapping[str, Classes]:
    """To group phones by, if they belong to a known set."""
    speech, named = measurer.speaker.speech, measurer.speaker.options.phone_set
    try:
        factors = Factors(["manner", "place"], named)
        return factors.map(speech.timeline.label_counts(), speech.pauses).classes
    except UnknownPhones:
        return {}


def _telling_axes(measurer: Measurer, view: View) -> list[str]:
    """For each label, the axis on which its Gaussian diverges most from that of all frames."""
    speech, (source,), labels = measurer.speaker.speech, view.stream.sources, measurer.target.labels
    positions = measurer.features.timeline.positions(source)[measurer.rows]
    known = np.isfinite(positions).all(axis=1)
    positions, labels, count = positions[known], labels[known], len(measurer.target.classes)
    scores = (positions - positions.mean(axis=0)) / np.maximum(positions.std(axis=0), 1e-12)
    sizes = np.maximum(np.bincount(labels, minlength=count), 1)
    mean, square = (
        np.array([np.bincount(labels, x, count) / sizes for x in (scores**n).T]) for n in (1, 2)
    )
    divergence = square - np.log(np.maximum(square - mean**2, 1e-12))
    ways = speech.layout.orientation._asdict() if speech.layout.orientation else {}
    names = {way.axis: f"{way.axis} ({name})" for name, way in ways.items()}
    return [names.get(axis, axis) for axis in (source.axes[i] for i in divergence.argmax(axis=0))]
