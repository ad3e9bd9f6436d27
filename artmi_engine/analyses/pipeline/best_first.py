"""Which sensors to glue on: each step adds the one that gains the most."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from artmi_engine import Estimate, Row, UsageError, compare
from artmi_engine.frames.streams import joined
from artmi_engine.frames.views import View
from artmi_engine.stats.streams import Measurer


def order_sensors(measurer: Measurer, views: Sequence[View], steps: int) -> list[Row]:
    """An ordering of the single sensors among `views`, for each representation."""
    alike = defaultdict(list)
    for view in views:
        single = [source.modality for source in view.stream.sources] == ["ema"]
        if single and not view.stream.is_control:
            given = view.given.representation_name if view.given else None
            alike[view.representation_name, given].append(view)
    if not alike:
        raise UsageError("--best-first chooses among single sensors; name some, or drop --stream")
    return [row for candidates in alike.values() for row in _order(measurer, candidates, steps)]


def _order(measurer: Measurer, candidates: list[View], steps: int) -> Iterator[Row]:
    chosen: list[View] = []
    before: Estimate | None = None
    for step in range(1, min(steps, len(candidates)) + 1):
        trials = {
            replace(view, stream=joined([*(c.stream for c in chosen), view.stream])): view
            for view in candidates
            if view not in chosen
        }
        task = f"Choosing sensor {step} of"
        # Single sensors have been measured for the table.
        hopeful = _hopeful(measurer, list(trials), task) if chosen else list(trials)
        estimates = measurer.measure(hopeful, task)
        if not estimates:
            return
        best, *others = estimates
        chosen.append(trials[best])
        estimate = estimates[best]
        gain, low, high = estimate.bits - (before.bits if before else 0), None, None
        rivals = None
        if estimate.ci_low is not None:
            low, high = estimate.ci_low, estimate.ci_high
            if before:
                (added,) = compare({"after": estimate, "before": before})
                low, high = added.ci_low, added.ci_high
            margins = compare(estimates, [(best, other) for other in others])
            rivals = ", ".join(trials[m.second].stream.name for m in margins if not m.significant)
        yield {
            **measurer.row(best, estimate),
            "step": step,
            "sensor": trials[best].stream.name,
            "gain": gain,
            "gain_low": low,
            "gain_high": high,
            "as_good": rivals,
        }
        before = estimate


def _hopeful(measurer: Measurer, views: list[View], task: str) -> list[View]:
    """Without those that quick models already put clearly below the best."""
    if len(views) < 2 or not (estimates := measurer.rough().measure(views, task)):
        return views
    best, *others = estimates
    if estimates[best].ci_low is None:
        return views
    margins = compare(estimates, [(best, other) for other in others])
    return [best, *(margin.second for margin in margins if not margin.significant)]
