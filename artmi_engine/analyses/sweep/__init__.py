"""Information over window lengths, or over time shifts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, Self

from artmi_engine import Engine, InformationAnalysis, Representation, Speaker, UsageError, compare
from artmi_engine.analyses.sweep.presenter import SweepPresenter
from artmi_engine.analyses.sweep.size import FEWEST, by_size
from artmi_engine.arrays import Row, Tables
from artmi_engine.frames.views import DEFAULT_REPRESENTATIONS, Request, View
from artmi_engine.methods.options import configure, option
from artmi_engine.parallel.threads import in_threads
from artmi_engine.stats.estimate import Estimate
from artmi_engine.stats.streams import Measurer

WINDOWS_MS = (20.0, 40.0, 80.0, 160.0)
# Lags are first tried this far apart, and then at every hop around the best.
LAG_REACH_MS, LAG_STEP_MS = 100, 20
MOST_SETTINGS, MOST_MS = 200, 2000


@dataclass(frozen=True)
class Dial:
    """What a sweep turns: the settings in ms, and the view that each makes of a stream."""

    column: str
    settings: Sequence[float]
    apply: Callable[[View, float], View]

    finer: Sequence[float] = ()
    """Further settings, tried only between the best one's neighbours."""


class Sweep(InformationAnalysis):
    """Measure information by window length, by lag, or by the amount of speech.

    There is a row for each setting in `ms`, all on the same frames. A positive lag means that the
    movement comes before its label. By default each sensor is swept alone. `tables` holds each
    curve's `peaks`. A sweep of the size has a row for each number of `utterances`, by default of
    all sensors together, and its `growth` says whether the bits have levelled off.

    >>> corpus = artmi.synthetic_corpus(speakers=1, utterances=12)
    >>> [row["lag_ms"] for row in artmi.sweep("lag", corpus, stream="TT", ms=[0, 20]).rows]
    [0.0, 20.0]
    """

    name = "sweep"
    presenter = SweepPresenter
    omitted = ("by", "reference_level")

    varied: Literal["window", "lag", "size"] = option(
        ..., "What to vary.", alias="kind", positional=True
    )
    ms: list[float] | None = option(
        None, "The windows or lags, as in --ms=-20,0,20.", metavar="LIST"
    )

    utterances: list[int] | None = option(
        None, "The sizes, as in --utterances 20,50.", metavar="LIST"
    )

    _dial: Dial

    def prepare(self, engine: Engine) -> Self:
        settings = None if self.ms is None else sorted(set(map(float, self.ms)))
        if settings is not None and not (
            0 < len(settings) <= MOST_SETTINGS and all(abs(value) <= MOST_MS for value in settings)
        ):
            raise UsageError(f"a sweep takes 1 to {MOST_SETTINGS} settings of at most {MOST_MS} ms")
        if self.utterances if self.varied != "size" else self.ms:
            raise UsageError("--ms is for windows and lags, and --utterances for sizes")
        if min(self.utterances or [FEWEST]) < FEWEST:
            raise UsageError(f"--utterances is out of range; use {FEWEST} or more")
        if self.varied == "window":
            self._dial = Dial("window_ms", settings or WINDOWS_MS, _with_window)
        else:
            self._dial = _lag_dial(settings, self.hop_ms)
        return super().prepare(engine).model_copy(update={"ms": settings})

    def requests(self, engine: Engine) -> list[Request]:
        if self.varied == "size":
            return [Request(engine, self.stream, self.rep, self.given, usual="modalities")]
        defaults = dict(DEFAULT_REPRESENTATIONS)
        if self.varied == "window":
            defaults["ema"] = "window"
            defaults["audio"] = defaults["audio"] if self.given else "mfcc"
        request = Request(
            engine, self.stream, self.rep, self.given, usual="singles", defaults=defaults
        )
        if self.varied == "lag" or "audio" not in Request(engine, request.names, []).channels:
            return [request]
        windows = [_windowed(method, ms) for method in request.audio for ms in self._dial.settings]
        return [request, Request(engine, ["audio"], windows)]

    def analyse(self, speaker: Speaker) -> Iterator[Tables]:
        curves, dial = speaker.views(), self._dial
        speaker.accepts_clock_errors = self.varied == "lag"
        if self.varied == "size":
            yield from (
                by_size(own, curves, self.utterances, self.seed)
                for own in self.measurers(speaker, curves)
            )
            return
        views = [dial.apply(view, ms) for view in curves for ms in (*dial.settings, *dial.finer)]
        for measurer in self.measurers(speaker, views):
            trace = partial(_trace, measurer, dial)
            yield from in_threads(trace, curves, 1, f"Sweeping {speaker.name}")


def _windowed(method: Representation, window_ms: float) -> Representation:
    if "window_ms" not in type(method).model_fields:
        raise UsageError(f"{method.name} has no option window_ms to sweep; use window or wavelet")
    return configure(type(method), method.model_dump() | {"window_ms": window_ms})


def _with_window(view: View, window_ms: float) -> View:
    methods = {key: _windowed(method, window_ms) for key, method in view.representations.items()}
    return replace(view, representations=methods)


def _lag_dial(settings: Sequence[float] | None, hop_ms: float) -> Dial:
    def shifted(view: View, lag_ms: float) -> View:
        return replace(view, lag=round(lag_ms / hop_ms))

    if settings is not None:
        for value in settings:
            if abs(value / hop_ms - round(value / hop_ms)) > 1e-6:
                raise UsageError(f"a lag of {value:g} ms is no multiple of --hop-ms {hop_ms:g}")
        return Dial("lag_ms", settings, shifted)
    stride = max(1, round(LAG_STEP_MS / hop_ms))
    reach = stride * max(1, round(LAG_REACH_MS / hop_ms / stride))
    lags = [round(hops * hop_ms, 6) + 0.0 for hops in range(-reach, reach + 1)]
    return Dial("lag_ms", lags[::stride], shifted, [v for v in lags if v not in lags[::stride]])


def _trace(measurer: Measurer, dial: Dial, curve: View) -> Tables:
    views: dict[float, View] = {}
    estimates: dict[float, Estimate] = {}
    series = measurer.for_series([dial.apply(curve, value) for value in dial.settings])

    def measure(settings: Sequence[float]) -> None:
        new = {value: dial.apply(curve, value) for value in settings}
        measured = series.measure(list(new.values()), task="")
        series.forget(list(new.values()))
        views.update(new)
        estimates.update({value: measured[view] for value, view in new.items() if view in measured})

    measure(dial.settings)
    if estimates and dial.finer:
        best, step = _best(estimates), dial.settings[1] - dial.settings[0]
        measure([value for value in dial.finer if abs(value - best) < step])
    # The swept option has its own column, so the representation keeps one name.
    name = measurer.identify(curve)
    rows = [
        measurer.row(views[value], estimates.get(value)) | name | {dial.column: value}
        for value in sorted(views)
    ]
    return {"results": rows, "peaks": [name | peak for peak in _peak(estimates, dial)]}


def _best(estimates: dict[float, Estimate]) -> float:
    return max(estimates, key=lambda value: (estimates[value].bits, -abs(value)))


def _peak(estimates: dict[float, Estimate], dial: Dial) -> Iterator[Row]:
    """The best setting, and the range of those that a paired test cannot put below it."""
    if not estimates:
        return
    best = _best(estimates)
    low = high = None
    if estimates[best].ci_low is not None:
        margins = compare(estimates, [(best, value) for value in estimates if value != best])
        as_good = [best, *(margin.second for margin in margins if not margin.significant)]
        low, high = min(as_good), max(as_good)
    yield {
        dial.column: best,
        "bits": estimates[best].bits,
        "as_good_from_ms": low,
        "as_good_to_ms": high,
        "at_end": best in (dial.settings[0], dial.settings[-1]),
    }
