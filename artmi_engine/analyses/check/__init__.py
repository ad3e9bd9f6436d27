"""What a corpus holds, and what is wrong with it."""

import json
from collections import ChainMap, Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Self

from artmi_engine import Analysis, Engine, Result, Revisit, Speaker, Tables
from artmi_engine.analyses.check.presenter import SEVERITIES, CheckPresenter, kind_of
from artmi_engine.analyses.check.rehearsal import MISFIT, rehearse
from artmi_engine.analyses.check.speakers import compare_utterances, survey_labels, unnamed_sensors
from artmi_engine.analyses.check.utterances import WHOLE, Facts, Finding, broken, examine, files_of
from artmi_engine.data.utterance import Entry, Utterance
from artmi_engine.frames.options import FrameOptions
from artmi_engine.stats.scoring import Estimation

LEAST_TO_BE_USUAL = 3
NAME_SENSORS = '# Name each sensor: TT, TBL, TD, JAW, UL, LL or your own; "reference"; or "-".'


class Check(Analysis):
    """Summarise a corpus, and name what is wrong with it. Errors give exit status 1.

    There is a row for each problem, with its `file`, `severity` and `kind`. It rehearses
    `pipeline`, and goes on past broken files. `tables` holds a `summary` of each speaker, the
    `label_counts`, and under `exclude` the utterances that are broken or whose labels do not fit.
    If an `artmi.toml` is needed, the provenance has its `starter`.

    >>> result = artmi.check(artmi.synthetic_corpus(speakers=1, utterances=12))
    >>> [row for row in result.rows if row["severity"] == "error"]
    []
    """

    name = "check"
    presenter = CheckPresenter
    needs_labels = False
    omitted = FrameOptions.model_fields.keys() - {
        "tier",
        "where",
        "exclude",
        "phone_set",
        "recording_order",
    }

    skip_bad: bool = True

    _estimation: Estimation

    def prepare(self, engine: Engine) -> Self:
        self._estimation = Estimation(engine, None, None, self.seed)
        return self

    def inspect(self, entry: Entry, utterance: Utterance) -> tuple[Facts, list[Finding]]:
        return examine(utterance, {f.reader.role: f.relative for f in reversed(files_of(entry))})

    def analyse(self, speaker: Speaker) -> Tables:
        name, usable = speaker.name, speaker.usable
        facts: list[Facts] = [each for each, _ in speaker.seen]
        findings = [finding for _, own in speaker.seen for finding in own]
        asked: dict[str, str] = {}
        for entry, error in usable.unread:
            findings += broken(entry, error, asked)
        if not facts and len(findings) > 1 and asked and len({f.problem for f in findings}) == 1:
            # One missing setting is one error, however many files need it.
            problem = f"{findings[0].file} and all other tracks: {findings[0].problem}"
            findings = [Finding.of_speaker(name, "error", problem)]
        rehearsed = rehearse(speaker, self._estimation, {e.name: e.file("labels") for e in facts})
        for file, _, problem in (fault.partition(": ") for fault in usable.faults):
            rehearsed.append(Finding(file, "error", problem))
        # A track on another scale would also seem to jump.
        refused = {finding.file for finding in rehearsed if finding.severity == "error"}
        findings += compare_utterances(name, [e for e in facts if e.file("track") not in refused])
        labels, of_labels = survey_labels(name, facts, self.tier, self.pause, asked)
        speaker.notices, speaker.statements = [], []  # The findings say as much.

        def rates(role: str) -> str:
            return ", ".join(
                dict.fromkeys(f"{e.rates[role]:.5g}" for e in facts if role in e.rates)
            )

        summary = {
            "speaker": name,
            "utterances": len({e.name for e in facts} | {e.name for e, _ in usable.unread}),
            "hours": sum(each.seconds for each in facts) / 3600,
            "sensors": ", ".join(dict.fromkeys(s for each in facts for s in each.movements)),
            "track_hz": rates("track"),
            "audio_hz": rates("audio"),
            "labels": len(labels),
            "segments": labels.total(),
        }
        findings += [*of_labels, *rehearsed]
        owners = {file: each.name for each in facts for file in each.files.values()}
        owners |= {f.relative: entry.name for entry, _ in usable.unread for f in files_of(entry)}
        unusable = (f for f in findings if f.severity == "error" or f.kind == MISFIT)
        problems = {owners[f.file]: f.problem for f in unusable if f.file in owners}
        return {
            "results": [finding._asdict() for finding in findings],
            "exclude": [
                {"speaker": name, "utterance": u, "problem": p} for u, p in problems.items()
            ],
            "summary": [summary],
            "label_counts": [
                {"speaker": name, "label": label, "segments": n}
                for label, n in labels.most_common()
            ],
            "asked": [asked],
            "unnamed": [unnamed_sensors(facts)],
        }

    def combine(self, result: Result, revisit: Revisit) -> Result:
        tables, corpus = result.tables, result.provenance["corpus"]
        utterances = sum(row["utterances"] for row in tables["summary"])
        findings = list(_usual_as_notes([Finding(**row) for row in result.rows], utterances))
        findings += [Finding(f, "error", why) for f, why in corpus.get("refused_files", {}).items()]
        required_settings = corpus.get("required_settings", {})
        findings += [Finding(WHOLE, "error", problem) for problem in required_settings]
        for file, why in corpus.get("unread_files", {}).items():
            findings.append(Finding(file, "warning", f"not read: it is {why}"))
        warnings = result.provenance.get("speaker_warnings", ())
        findings += [
            Finding(WHOLE, "warning" if notice in warnings else "note", notice)
            for notice in result.notices
            if not notice.startswith("not read")
        ]
        findings.sort(key=lambda finding: list(SEVERITIES).index(finding.severity))
        asked, unnamed = (ChainMap(*tables.pop(name)) for name in ("asked", "unnamed"))
        lines = [f'{json.dumps(name)} = "?"  # {place}' for name, place in unnamed.items()]
        starters = [
            *required_settings.values(),
            *asked.values(),
            *["\n".join([NAME_SENSORS, "[sensors]", *lines])] * bool(lines),
        ]
        # Plain keys must come before any table in TOML.
        starter = "\n\n".join(sorted(starters, key=lambda text: "[sensors]" in text)) or None
        result.provenance.update(starter=starter, notices=[])
        rows = [f._asdict() | {"kind": f.kind or kind_of(f.problem)} for f in findings]
        return replace(result, rows=rows, sketches={})


def _usual_as_notes(findings: Sequence[Finding], utterances: int) -> Iterator[Finding]:
    """A warning that holds for most utterances singles out no file."""
    distinct = [f._replace(kind=f.kind or kind_of(f.problem)) for f in dict.fromkeys(findings)]
    files = Counter(kind for kind, _ in {(finding.kind, finding.file) for finding in distinct})
    for finding in distinct:
        usual = files[finding.kind] >= LEAST_TO_BE_USUAL and files[finding.kind] > utterances / 2
        yield (
            finding._replace(severity="note")
            if usual and finding.severity == "warning"
            else finding
        )
