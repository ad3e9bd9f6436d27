"""Every factor and stream on one split, and the paired tests between the streams."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from artmi_engine import Classifier, Context, Rate, Row, Speaker, Tables, in_threads
from artmi_engine.analyses.classify.experiment import (
    Experiment,
    Recognised,
    Trained,
    require_learnable,
)
from artmi_engine.errors import TooLittleData, counted
from artmi_engine.frames.streams import Stream
from artmi_engine.frames.tokens import Values
from artmi_engine.frames.views import View
from artmi_engine.models.contents import Labeller, Learnt, Scorer
from artmi_engine.models.segments import Labelling, segmentations
from artmi_engine.stats.evaluation import Evaluators, percent
from artmi_engine.stats.splits import Split


@dataclass(frozen=True, eq=False)
class System:
    """A row of the result: one view's model, or the models of its two halves with weights."""

    view: View
    fusion: str | None
    models: Sequence[View]


def _systems(views: Sequence[View]) -> Iterator[System]:
    for view in views:
        if len(view.stream.modalities) == 1:
            yield System(view, None, [view])
            continue
        yield System(view, "features", [view])
        parts = (tuple(s for s in view.stream.sources if s.modality == m) for m in ("ema", "audio"))
        halves = [Stream("+".join(source.name for source in part), part) for part in parts]
        yield System(view, "scores", [replace(view, stream=half) for half in halves])


class Recognition:
    """The models of one split. `lessons` gives the factors that follow from what each learns."""

    def __init__(
        self,
        speaker: Speaker,
        split: Split,
        class_of: Mapping[str, Values],
        lessons: Mapping[str, Sequence[str]],
        classifier: Classifier,
        evaluators: Evaluators,
        seed: int,
    ) -> None:
        self._speaker, self._split, views = speaker, split, speaker.views()
        self._classifier, self._evaluators = classifier, evaluators
        unfitted = {taught: speaker.get_features(taught) for taught in lessons}
        fitted = {each: each.fitted_on(split.fitting.rows) for each in set(unfitted.values())}
        for features in fitted.values():
            features.compute([term for view in views for term in view.terms])
        self._features = {taught: fitted[features] for taught, features in unfitted.items()}
        self._experiments, self._refusals = dict[str, Experiment](), dict[str, TooLittleData]()
        for taught, names in lessons.items():
            for name in names:
                try:
                    require_learnable(class_of[name], split.fitting.tokens)
                except TooLittleData as refusal:
                    self._refusals[name] = refusal
            if factors := {name: class_of[name] for name in names if name not in self._refusals}:
                self._experiments[taught] = Experiment(
                    self._features[taught], split, class_of[taught], factors, evaluators
                )
        self._systems = list(_systems(views))
        self._views = {view.key: view for system in self._systems[::-1] for view in system.models}
        jobs = list(itertools.product(self._experiments, self._views))
        # Cores that no model takes go to the work inside each.
        context = Context(seed, max(1, speaker.jobs // max(1, len(jobs))))
        self._trained = self._each(
            "Training for",
            jobs,
            lambda job: self._experiments[job[0]].train(self._views[job[1]], classifier, context),
        )

    def tested(self, names: Sequence[str]) -> Iterator[Tables]:
        """The tables of these factors. The speaker gets the models, and the test's segments."""
        speaker, split, refusals = self._speaker, self._split, self._refusals
        if refusals.keys() >= set(names):
            raise refusals[names[0]]
        speaker.notices += [f"left out {n}: {refusals[n]}" for n in names if n in refusals]
        for (taught, key), own in self._trained.items():
            view, classes = self._views[key], self._experiments[taught].classes
            name = f"{split.speaker} {taught} {view.stream.name} {view.representation_name}"
            speaker.models[name] = {"model": own.model, "classes": classes}
        recognised, labellings = self._by_system("Decoding", Experiment.recognise), []
        factors = {n: f for own in self._experiments.values() for n, f in own.factors.items()}
        for name in (name for name in names if name in factors):
            for missing, count in factors[name].untrained.items():
                speaker.notices.append(
                    f"the {name} class {missing!r} is missing from training, so it cannot be "
                    f"recognised: {counted(count, 'test token')} of {split.speaker} must fail"
                )
            about = {"speaker": split.speaker, "factor": name}
            yield _tables(
                about, recognised[name], self._classifier, self._evaluators, split.held_out
            )
            for system, outcome in recognised[name].items():
                frames, starts = outcome.decoded
                labels = [factors[name].classes[code] for code in frames[starts].tolist()]
                labellings.append(Labelling(f"{name} {self._title(system)}", starts, labels))
        timeline, hop_ms = speaker.speech.timeline, speaker.options.hop_ms
        speaker.segments += segmentations(timeline, split.test.rows, labellings, hop_ms)

    def to_keep(self) -> tuple[int, list[Scorer], list[Labeller]]:
        """The systems come in the order of their accuracy on the tuning part."""
        scorers = [
            Scorer.of(
                Learnt.of(self._classifier, own.model),
                self._features[taught],
                self._views[key].terms,
            )
            for (taught, key), own in self._trained.items()
        ]
        tuned, places, labellers = self._by_system("Tuning", Experiment.tune), [*self._trained], []
        for taught, experiment in self._experiments.items():
            for name, factor in experiment.factors.items():
                classes = [factor.classes[code] for code in factor.class_of.tolist()]
                for system, own in sorted(tuned[name].items(), key=lambda item: -item[1].accuracy):
                    keys = [(taught, view.key) for view in system.models]
                    trained, used = [self._trained[k] for k in keys], list(map(places.index, keys))
                    settings = *own[1:], experiment.sharpness(name, trained, own.ema_weight)
                    labellers.append(
                        Labeller(name, system.view.stream.name, used, classes, *settings)
                    )
        return len(self._split.fitting.rows), scorers, labellers

    def _by_system[Done](
        self, task: str, work: Callable[[Experiment, list[Trained]], dict[str, Done]]
    ) -> dict[str, dict[System, Done]]:
        """By factor."""

        def attempt(job: tuple[str, System]) -> dict[str, Done]:
            trained = [self._trained[job[0], view.key] for view in job[1].models]
            return work(self._experiments[job[0]], trained)

        jobs = list(itertools.product(self._experiments, self._systems))
        by_factor: dict[str, dict[System, Done]] = defaultdict(dict)
        for (_, system), outcomes in self._each(task, jobs, attempt).items():
            for name, outcome in outcomes.items():
                by_factor[name][system] = outcome
        return by_factor

    def _each[Key, Done](
        self, task: str, jobs: Sequence[Key], work: Callable[[Key], Done]
    ) -> dict[Key, Done]:
        speaker = self._speaker
        done = in_threads(work, jobs, speaker.jobs, f"{task} {self._split.speaker}")
        return dict(zip(jobs, done, strict=True))

    def _title(self, system: System) -> str:
        view = system.view
        several = len({s.view for s in self._systems if s.view.stream == view.stream}) > 1
        words = (view.stream.name, view.representation_name * several, system.fusion)
        return " ".join(filter(None, words))


def _tables(
    about: Row,
    outcomes: dict[System, Recognised],
    classifier: Classifier,
    evaluators: Evaluators,
    held_out: str,
) -> Tables:
    tables: dict[str, list[Row]] = {"results": []}
    for system, outcome in outcomes.items():
        identity = about | {
            "stream": system.view.stream.name,
            "representation": system.view.representation_name,
            "fusion": system.fusion,
        }
        columns, further = evaluators.evaluate(outcome.prediction, identity)
        row = identity | {"classifier": classifier.spec} | columns | {"held_out": held_out}
        tuned = {key: getattr(outcome.tuned, key) for key in ("penalty", "ema_weight")}
        tables["results"].append(row | {"chance": outcome.chance} | tuned)
        for name, rows in further.items():
            tables.setdefault(name, []).extend(rows)
    accuracies = [outcome.accuracy for outcome in outcomes.values()]
    return tables | {"comparisons": list(paired(tables["results"], accuracies))}


def paired(rows: Sequence[Row], accuracies: Sequence[Rate]) -> Iterator[Row]:
    """Every pair of rows that share their test utterances, the better one first."""
    ranked = sorted(zip(rows, accuracies, strict=True), key=lambda pair: -pair[1].percent)
    pairs = list(itertools.combinations(ranked, 2))
    names = ("stream", "representation", "fusion")
    for (row, rate), (other_row, other) in pairs:
        if gap := percent(Rate(rate.achieved - other.achieved, rate.possible)):
            low, high = gap.interval(len(pairs))
            yield {
                **{key: row[key] for key in ("speaker", "factor", *names)},
                **{f"other_{key}": other_row[key] for key in names},
                "difference": gap.value,
                "ci_low": low,
                "ci_high": high,
                "p_value": gap.p_value(len(pairs)),
                "significant": low > 0,
                "comparisons": len(pairs),
            }
