"""One speaker as an analysis gets them: frames to choose, and a place for what it did."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from artmi_engine.arrays import Integers, Mask, Row, numbered
from artmi_engine.data.phonology.factors import PHONE, Factors, Mapped
from artmi_engine.data.tier import NO_INTERVAL, OVERLAPPING
from artmi_engine.errors import (
    DataError,
    MissingStream,
    TooLittleData,
    UsageError,
    Withheld,
    counted,
    first_few,
)
from artmi_engine.frames.angles import describe_unused_angles
from artmi_engine.frames.conditions import Condition
from artmi_engine.frames.design import holdout, messages
from artmi_engine.frames.design.grouping import Holdout
from artmi_engine.frames.extraction import AT_EDGE, MISSING
from artmi_engine.frames.fault import Fault
from artmi_engine.frames.features import Features
from artmi_engine.frames.label_warnings import describe_unexplained_labels
from artmi_engine.frames.recordings import Need, Recordings, Speech
from artmi_engine.frames.step_table import tabulate_steps
from artmi_engine.frames.streams import Source, Stream, joined
from artmi_engine.frames.table import FrameTable, column_names
from artmi_engine.frames.tokens import Tokens, Values
from artmi_engine.frames.validation.messages import describe_faults, group_faults
from artmi_engine.frames.views import Request, View
from artmi_engine.methods.protocols import Method


class Speaker:
    """`speech` is shared with other analyses. The rest is this one's, and goes into its result:
    `notices` for the user, plain data in `record`, the `methods` used, and fitted `models`."""

    def __init__(self, name: str, recordings: Recordings, need: Need, request: Request) -> None:
        self.name, self.options, self.request = name, need.options, request
        self._recordings, self._need = recordings, need
        self.jobs = recordings.jobs
        self.usable = recordings.usable(need)
        self.seen: list[Any] = []
        """What the analysis's `inspect` gave for each utterance that could be read."""
        self.skipped = [*(str(error) for _, error in self.usable.unread), *self.usable.faults]
        self.notices: list[str] = []
        if self.skipped:
            count = counted(len(self.skipped), "utterance")
            self.notices.append(f"skipped {count}: {first_few(self.skipped, 1)}")
        self.faults: list[Fault] = []
        self.statements: list[str] = []
        """What was found of the design and done about it, as sentences."""
        self.record: dict[str, Any] = {}
        self.methods: list[Method] = []
        self.models: dict[str, Any] = {}
        self.segments: list[Any] = []
        self.stream_names: dict[str, str] = {}
        """For each sensor or channel that was analysed, its name in the results."""
        self._uses_levelling = False
        self.accepts_clock_errors = False
        """True for an analysis that measures the offset between signals itself."""
        self.is_alone = True
        self.conditions = list(map(Condition.parse, self.options.where))
        self.label_warnings: list[str] = []
        self.lacking: dict[str, str] = {}
        """Values in `--where` that this speaker lacks. That is an error if all others do too."""

    @cached_property
    def speech(self) -> Speech:
        speech, correction = self._recordings.speech(self._need), self.usable.correction
        if correction:
            self.statements.append(messages.HEAD_CORRECTED)
        self.statements += messages.describe_prompts(speech.design.prompts)
        self.label_warnings = describe_unexplained_labels(speech, self.options)
        self.notices += [*self.label_warnings, *speech.notices]
        spikes = (spike for take in speech.timeline.takes for spike in take.spikes)
        self.faults += [*self.usable.copies, *spikes, *speech.validation.faults]
        self.notices += map(
            describe_faults, group_faults(f for f in self.faults if f.action != "withheld")
        )
        self.methods += filter(None, [correction, *self.options.preprocess])
        tracks = [take.utterance.ema for take in speech.timeline.takes]
        design_record = speech.design.to_record() | ({"head_corrected": True} if correction else {})
        self.record |= {
            "tier": ", ".join(dict.fromkeys(tier.name or "" for tier in speech.tiers if tier)),
            "track_hz": sorted({round(track.rate, 1) for track in tracks if track}),
            "audio_hz": sorted({t.audio_rate for t in speech.timeline.takes if t.audio_rate}),
            "axes": speech.layout.axes,
            "axes_reason": speech.layout.axes_reason,
            "references": [s.name for s in speech.layout.sensors.values() if s.is_reference],
            "design": design_record | {"statements": self.statements},
        }
        return speech

    @cached_property
    def tokens(self) -> Tokens:
        """For a key such as `next.manner`, its value for each number in a frame table's `token`."""
        return Tokens(self.speech.timeline, self.speech.pauses, Factors([], self.options.phone_set))

    @cached_property
    def chosen(self) -> Mask:
        """For each token, whether it meets `--where`."""
        holds, self.lacking = self.tokens.matching(self.conditions)
        if self.lacking and self.is_alone:
            raise UsageError(next(iter(self.lacking.values())))
        self.notices += [f"no token has {condition}" for condition in self.lacking]
        for condition in self.conditions:
            self._record_class_members(condition.key, np.flatnonzero(holds))
        return holds

    @cached_property
    def excluded_pauses(self) -> list[str]:
        """The pause labels to leave out: all but those that `--where` asks for."""
        if self.options.with_pauses:
            return []
        if selected := self.tokens.find_selected_pauses(self.conditions):
            self.record["selected_pauses"] = selected
        return [label for label in self.speech.pauses if label not in selected]

    def views(self, request: Request | None = None) -> list[View]:
        """Each stream that was asked for, under each representation that suits it."""
        request = request or self.request
        given = None if request.given is None else self._named([request.given])[0]
        streams = self._named(request.names) or self._usual(request, given)
        views = [view for stream in streams for view in request.views(stream, given)]
        used = {term.key: term for view in views for term in view.terms}.values()
        for view in views:
            for term in view.terms:
                self.stream_names.setdefault(term.source.name, term.source.name)
            if len(view.stream.sources) == 1:
                self.stream_names[view.stream.sources[0].name] = view.stream.name
        for method in request.named:
            if all(term.method != method for term in used):
                fault = (
                    f"the representation {method.name!r} suits only {' and '.join(method.suits)}"
                )
                if (request.names or request.usual == "singles") and not self.options.skip_missing:
                    raise UsageError(f"{fault}; add such a stream with --stream, or drop it")
                self.notices.append(f"{fault}, and there is none")
        spans = {(t.source.modality, t.method.spec): ms for t in used if (ms := t.method.sees_ms)}
        if len({modality for modality, _ in spans}) > 1 and len(set(spans.values())) > 1:
            listed = ", ".join(f"{spec} {ms:g} ms" for (_, spec), ms in spans.items())
            self.notices.append(
                f"movement and sound see different spans of time ({listed}); the longer is favoured"
            )
        return views

    def controls(self) -> list[View]:
        """The reference sensors, beside the default streams."""
        request = self.request
        controls = [] if request.names or request.given else self.speech.streams.controls()
        return [view for control in controls for view in request.views(control)]

    def is_phonetic(self, target: str | None) -> bool:
        """Return whether the key `target` is the phone or a class of phones."""
        return bool(target and self.speech.labels_are_phones and self.tokens.is_phonetic(target))

    def get_features(self, target: str | None) -> Features:
        """Return the features from which to predict the key `target`; with None, to measure.

        They are levelled against steps and drift only for the phone and its classes. For any other
        key, what levelling removes could be the answer.
        """
        speech = self.speech
        if not (self.is_phonetic(target) and speech.levelling):
            return speech.measured_features
        self._uses_levelling = True
        self._add_statement(speech.levelling.statement)
        return speech.levelled_features

    def find_obstacle(self, sources: Collection[Source], *, labelled: bool = True) -> str | None:
        """Return why a figure from `sources` would be wrong, with the remedy; else None.

        Without `labelled`, the clock of the labels does not matter.
        """
        validation, names = self.speech.validation, {source.name for source in sources}
        for modality, error in validation.clock_errors.items():
            if labelled and any(source.modality == modality for source in sources):
                if not self.accepts_clock_errors:
                    return error
                self.notices.append(error)
        # A channel that is no sensor may derive from any of them.
        is_derived = any(source.modality == "ema" and not source.axes for source in sources)
        for faults in group_faults(f for f in validation.faults if f.action == "withheld"):
            if is_derived or faults[0].sensor in names:
                return describe_faults(faults)
        return None

    def require_valid(self, sources: Collection[Source], *, labelled: bool = True) -> None:
        """Raise `Withheld` if `find_obstacle` finds one."""
        if obstacle := self.find_obstacle(sources, labelled=labelled):
            raise Withheld(obstacle)

    def tabulate_steps(self) -> list[Row]:
        """Return the table `position_steps`; it is empty if the analysis used no signals."""
        if "design" not in self.record:
            return []
        design, is_levelled = self.speech.design, self._uses_levelling
        return tabulate_steps(design, self.stream_names, is_levelled=is_levelled)

    def select(
        self,
        views: Sequence[View],
        unknown: Collection[str] = (),
        *,
        labelled: bool = True,
        target: str | None = PHONE,
        allow_invalid: bool = False,
    ) -> Integers:
        """Return the rows that all `views` share. The first selection goes into the record.

        `target` chooses the features, as in `get_features`. With `allow_invalid`, the caller must
        ask `find_obstacle` about each view.
        """
        if not allow_invalid:
            self.require_valid([t.source for view in views for t in view.terms], labelled=labelled)
        speech, timeline, features = self.speech, self.speech.timeline, self.get_features(target)
        self.methods += [term.method for view in views for term in view.terms]
        features.compute([term for view in views for term in view.terms])
        # A control must not cost the others any frames.
        terms = {t.key: t for view in views if not view.stream.is_control for t in view.terms}
        status, faults = features.status(terms.values()), {}
        if labelled:
            faults = {
                "unlabelled": timeline.label == NO_INTERVAL,
                "with overlapping labels": timeline.label == OVERLAPPING,
                "in pauses": timeline.labelled(self.excluded_pauses),
                "not selected": ~timeline.of_frames(self.chosen),
                "in the carrier": speech.design.prompts.carrier_mask,
                "with unknown symbols": timeline.labelled(unknown),
            }
        elif self.options.where:
            faults = {"not selected": ~timeline.of_frames(self.chosen)}
        faults |= {
            "with missing samples": status == MISSING,
            "at a recording's edge": status == AT_EDGE,
        }
        kept, left_out = np.ones(len(status), bool), {}
        for reason, affected in faults.items():
            if count := int(np.count_nonzero(affected & kept)):
                left_out[reason] = count
            kept &= ~affected
        if not len(rows := np.flatnonzero(kept)):
            reasons = ", ".join(f"{count:,} {reason}" for reason, count in left_out.items())
            raise TooLittleData(
                f"no frame is left ({reasons or 'the recordings are shorter than one'}); "
                f"check that {'--where, ' * bool(self.options.where)}the labels' times and the "
                "streams fit the recordings"
            )
        if "frames" not in self.record:
            self._note(views, rows, left_out, labelled=labelled)
        return rows

    def classes(self, factors: Factors) -> Mapped:
        """Each label's class under each factor."""
        mapped = factors.map(self.speech.timeline.label_counts(), self.speech.pauses)
        self.record["phone_set"] = mapped.table
        return mapped

    def select_classed(
        self, views: Sequence[View], factors: Factors, *, allow_invalid: bool = False
    ) -> tuple[dict[str, Values], Integers]:
        """Each token's class under each factor or key, and the shared rows that the table knows."""
        self.tokens.require_unambiguous(factors.requested_names)
        values, mapped = (
            {name: self.tokens[name] for name in factors.names if name not in factors.offered},
            self.classes(factors),
        )
        if mapped.unknown:
            self.notices.append(f"left out symbols with no class: {mapped.unknown_text}")
        self.record["unknown_symbols"] = mapped.unknown
        for name in set(factors.names) - values.keys():
            of_label = {label: own[name] for label, own in mapped.classes.items()}
            values[name] = np.array(
                [of_label.get(label, "") for label in self.tokens[PHONE]], object
            )
        # A frame that is usable after levelling is usable without it too.
        target = next(filter(self.is_phonetic, factors.names), None)
        rows = self.select(views, mapped.unknown, target=target, allow_invalid=allow_invalid)
        self.record["phone_set"] = mapped.table or min(self.tokens.tables, default=None)
        tokens = np.unique(self.speech.timeline.interval[rows])
        for name in factors.names:
            self.notices += self.tokens.describe_unclassified(name, values[name], tokens)
            self._record_class_members(name, tokens)
        return {name: values[name] for name in factors.names}, rows

    def hold_out(
        self, rows: Integers, labels: Integers | None = None, target: str = PHONE
    ) -> Holdout:
        """Return the groups in which to predict `labels`, the rows' values of the key `target`.

        By default those are the rows' own labels. Raises `Withheld` if the design allows no figure.
        """
        design, is_phonetic = self.speech.design, self.is_phonetic(target)
        labels = self.speech.timeline.label[rows] if labels is None else labels
        chosen = holdout.choose_holdout(design, rows, labels, is_phonetic=is_phonetic)
        if is_phonetic:
            holdout.require_phones_unconfounded(design)
        if target != PHONE or not is_phonetic:
            key = "label" if target == PHONE else target
            holdout.require_key_unconfounded(
                design, rows, labels, chosen.groups, key, is_phonetic=is_phonetic
            )
        if chosen.kind == "run":
            self._add_statement(messages.RUNS_HELD_OUT)
        if (reason := chosen.reason) and target != PHONE and reason not in self.statements:
            reason = f"For {target}: {reason[0].lower()}{reason[1:]}"
        self._add_statement(reason)
        return chosen

    def table(
        self,
        views: Sequence[View] | None = None,
        rows: Integers | None = None,
        *,
        target: str | None = PHONE,
    ) -> FrameTable:
        """Return the features of `views` side by side; by default all, on the rows they share.

        `target` is the key to be predicted. With `target=None` the features are as measured.
        """
        views = self.views() if views is None else views
        rows = self.select(views, target=target) if rows is None else rows
        timeline, prompts = self.speech.timeline, self.speech.design.prompts
        features = self.get_features(target)
        terms = list({term.key: term for view in views for term in view.terms}.values())
        try:
            if target is None or target == PHONE:
                _, groups, _, strata, _ = self.hold_out(rows)
            else:
                labels = numbered(self.tokens[target])[timeline.interval[rows]]
                _, groups, _, strata, _ = self.hold_out(rows, labels, target)
        except (TooLittleData, Withheld) as error:
            groups, strata = prompts.get_phrase_ids(rows), prompts.get_strata(rows)
            if isinstance(error, Withheld):
                self.notices.append(f"these frames allow no estimate: {error}")
        utterances, own = [take.utterance for take in timeline.takes], timeline.utterance[rows]
        return FrameTable(
            self.name,
            np.array([utterance.speaker for utterance in utterances])[own],
            np.array([utterance.name for utterance in utterances])[own],
            timeline.interval[rows],
            timeline.time[rows],
            np.array([*timeline.label_names, "", ""])[timeline.label[rows]],
            features(terms, rows),
            column_names(terms, list(map(features.width, terms))),
            groups,
            strata,
            [],
        )

    def _record_class_members(self, key: str, tokens: Integers) -> None:
        if members := self.tokens.list_class_members(key, tokens):
            self.record.setdefault("class_members", {})[key] = members

    def _add_statement(self, statement: str | None) -> None:
        if statement and statement not in self.statements:
            self.statements.append(statement)

    def _named(self, names: Sequence[str]) -> list[Stream]:
        streams, lacking, lenient = [], {}, self.options.skip_missing
        for name in names:
            try:
                streams.append(self.speech.streams.resolve(name, if_recorded=lenient))
            except MissingStream as error:
                if not lenient:
                    raise
                lacking[name] = str(error).partition(";")[0]
        if names and not streams:
            raise TooLittleData(", ".join(dict.fromkeys(lacking.values())))
        self.notices += [f"left out the stream {name}: {why}" for name, why in lacking.items()]
        return streams

    def _usual(self, request: Request, given: Stream | None) -> list[Stream]:
        if not (streams := self.speech.streams.defaults()):
            channels = first_few(self.speech.layout.channels)
            cause = next(iter(self.speech.notices), f"none among the channels {channels}")
            raise DataError(
                f"no articulator and no audio ({cause}); name position channels like tt_x and tt_y"
            )
        if request.usual == "singles":
            streams = [s for s in streams if len(s.sources) == 1 and s.modalities == ["ema"]]
            if not streams:
                raise MissingStream(
                    "there is no single sensor; name a stream, as in --stream audio"
                )
        elif request.usual == "modalities":
            held = dict.fromkeys(stream.modalities[0] for stream in streams)
            streams = [self.speech.streams.resolve(modality) for modality in held]
            streams += [joined(streams)] if len(streams) > 1 else []
        if given and not (
            streams := [s for s in streams if not set(s.sources) <= set(given.sources)]
        ):
            raise UsageError(f"--given {request.given} leaves no stream that could add anything")
        return streams

    def _note(
        self, views: Sequence[View], rows: Integers, left_out: dict[str, int], *, labelled: bool
    ) -> None:
        timeline, axes = self.speech.timeline, min(2, len(self.speech.layout.axes))
        used = set(np.unique(timeline.utterance[rows]).tolist())
        unused = defaultdict(list)
        for index, (take, tier) in enumerate(zip(timeline.takes, self.speech.tiers, strict=True)):
            if index not in used:
                lacks = "no chosen frame" if self.options.where else "no usable frame"
                reason = lacks if tier or not labelled else "no labels"
                unused[reason].append(take.title)
        for reason, titles in unused.items():
            count = counted(len(titles), "utterance")
            self.notices.append(f"left out {count} with {reason}: {first_few(titles, 3)}")
        self.notices += describe_unused_angles(timeline.takes, views)
        self.record |= {
            "utterances": len(used),
            "frames": len(rows),
            "pauses": self.speech.pauses,
            "frames_left_out": left_out,
            "utterances_left_out": dict(unused),
            "streams": {
                view.stream.name: {
                    "description": view.stream.description,
                    "sensors": [
                        s.name for s in view.stream.sources if s.axes and len(s.axes) >= axes
                    ],
                    "channels": [c for source in view.stream.sources for c in source.channels()],
                }
                for view in [*views, *(view.given for view in views if view.given)]
            },
        }
