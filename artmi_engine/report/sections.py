"""The frame around any table of information: whose it is, and what went into it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from artmi_engine.arrays import Row
from artmi_engine.corpus.labels import is_phone_tier
from artmi_engine.errors import counted
from artmi_engine.report.blocks import GAP, Block, Plot, plain, remarks
from artmi_engine.report.contrasts import ContrastReport
from artmi_engine.report.phrases import listed, ranged
from artmi_engine.report.presenter import Presenter, Sketch
from artmi_engine.report.prose import used, view_title
from artmi_engine.results.result import Result

UNITS = {"run": "runs of repetitions", "block": "blocks of long recordings"}
# A counting estimate is called real only if it is this many times its floor.
CLEAR_OF_FLOOR = 1.5
MOST_SPEAKERS_SHOWN = 6


@dataclass(frozen=True)
class Section:
    """What a result holds about one speaker and one factor."""

    rows: list[Row]
    tables: dict[str, list[Row]]
    record: dict[str, Any]

    @property
    def target(self) -> str:
        """What the information is about."""
        factor = self.rows[0]["factor"]
        return "label" if factor == "phone" and not is_phone_tier(self.record["tier"]) else factor

    @property
    def entropy_scope(self) -> str:
        """What the entropy is conditional on, as the end of a sentence."""
        return ", given its position" if "carriers" in self.record.get("design", {}) else ""

    def title(self, row: Row, prefix: str = "") -> str:
        return view_title(row, self.rows, prefix)

    def sensor(self, row: Row) -> str | None:
        """The sensor that a row is about, if its stream is one whole sensor."""
        return None if row.get("control") else whole_sensor(self.record["streams"][row["stream"]])

    @property
    def tabulated(self) -> list[str]:
        """The figures that get a table each."""
        return ["bits", *["floor"] * any(row["floor"] is not None for row in self.rows)]

    @property
    def doubt(self) -> str:
        """What its curves show beside the bits."""
        floored = self.rows[0]["floor"] is not None
        return "Dotted lines are floors" if floored else "Bands are 95% intervals"


def whole_sensor(stream: Mapping[str, Any]) -> str | None:
    """The sensor, if a stream in a speaker's record is one whole sensor."""
    sensors = stream["sensors"]
    own = len(sensors) == 1 and all(c[:-2] == sensors[0] for c in stream["channels"])
    return sensors[0] if own else None


class SectionPresenter(Presenter):
    """Shows information for each speaker and factor in turn."""

    unit = "frame"
    """What a row's `frames` counts."""

    @cached_property
    def contrasts(self) -> ContrastReport:
        return ContrastReport(self.result)

    def body(self, section: Section, *, in_full: bool) -> Iterator[Block]:
        yield from ()

    def told(self, section: Section) -> Iterator[str]:
        yield from ()

    def plots(self, section: Section, sketch: Sketch) -> Iterator[Plot]:
        yield from ()

    def closing(self) -> list[str]:
        return []

    def sections(self, speaker: str) -> Iterator[Section]:
        own = self.result.about(speaker)
        for factor in self.options["factor"]:
            tables = {
                name: [r for r in rows if r.get("factor") == factor] for name, rows in own.items()
            }
            if rows := tables.pop("results"):
                yield Section(rows, tables, self.result.provenance["speakers"][speaker])

    def blocks(self, *, in_full: bool = False) -> Iterator[Block]:
        if in_full or self.options.get("compare"):
            yield from self.contrasts.iter_tables(leading=False)
        if len(self.speakers) > MOST_SPEAKERS_SHOWN and not in_full and any(self.lead()):
            yield plain("Each speaker's own tables come with --out, --json or --speaker NAME.")
            return
        for speaker in self.speakers:
            for section in self.sections(speaker):
                yield from _heading(section, self.unit)
                for part in self.body(section, in_full=in_full):
                    yield from (part, GAP)
            yield from self.frames_used(speaker)
        notes = self.result.provenance["method_notes"]
        yield from remarks(*self.closing(), *_method_remarks(self.result), *notes)

    def findings(self, speaker: str) -> Iterator[str]:
        return (" ".join([*self.told(s), *_on_floor(s)]) for s in self.sections(speaker))

    def figures(self, speaker: str, sketch: Sketch) -> Iterator[Plot]:
        for section in self.sections(speaker):
            if any(row["bits"] is not None for row in section.rows):
                yield from self.plots(section, sketch)

    def steps(self) -> Iterator[str]:
        yield from _steps(self.result, self.unit)
        yield from self.contrasts.iter_method_steps()

    def lead(self) -> Iterator[Block]:
        return self.contrasts.iter_tables(leading=True)

    def lead_figures(self) -> Iterator[Plot]:
        return self.contrasts.iter_figures()

    def verdict(self) -> str:
        return " ".join(self.contrasts.iter_findings())


def _heading(section: Section, sampled: str) -> Iterator[Block]:
    row, tier = section.rows[0], section.record["tier"]
    yield plain(
        f"Speaker {row['speaker']}: {section.target} entropy {row['entropy']:.2f} bits"
        f"{section.entropy_scope}",
        "bold",
    )
    yield plain(
        f"{counted(row['labels'], 'label')} from tier {tier}, "
        f"{counted(row['frames'], sampled)}, {counted(row['utterances'], 'utterance')}"
        + (f"; {unit}s held out" if (unit := row.get("held_out")) else "")
    )
    given = {
        r["given_representation"]: r["given_bits"] for r in section.rows if r.get("given_bits")
    }
    if "given" in row:
        alone = " and ".join(f"{bits:.2f} bits as {name}" for name, bits in given.items())
        yield plain(f"What each stream adds to {row['given']}, which says {alone or 'nothing'}")
    yield GAP


def _method_remarks(result: Result) -> Iterator[str]:
    chosen = [method for method in result.provenance["methods"] if method["kind"] == "quantizer"]
    name = result.rows[0]["estimator"] + "".join(f" with {method['name']}" for method in chosen)
    if any(row["floor"] is not None for row in result.rows):
        yield f"Estimator {name} scores its own frames; the floor is its score on shifted labels."
    elif any(row["bits"] is not None for row in result.rows):
        yield f"Estimator {name}: scored on speech that it was not fitted on."
    if "given" in result.rows[0]:
        yield "What a stream adds is a difference of two estimates, so it is no lower bound."


def is_clear(row: Row) -> bool:
    if row["bits"] is None or row["bits"] < 0.005:
        return False
    if row["floor"] is not None:
        return row["bits"] > CLEAR_OF_FLOOR * row["floor"]
    return row["ci_low"] is None or row["ci_low"] > 0


def _on_floor(section: Section) -> Iterator[str]:
    if floors := [row["floor"] for row in section.rows if row["floor"] is not None]:
        yield (
            f"This estimator also finds {ranged(floors, '.2f')} bits after the labels are shifted "
            "out of place, so read its figures beside those floors; no difference was tested."
        )


def _steps(result: Result, sampled: str) -> Iterator[str]:
    options = result.provenance["options"]
    if quantizers := used(result, "quantizer"):
        yield f"Frames were quantized by {listed(quantizers)}."
    estimator = listed(used(result, "estimator"))
    yield f"Mutual information, in bits per {sampled}, was estimated from {estimator}."
    if any(row["ci_low"] is not None for row in result.rows):
        kinds = dict.fromkeys(row.get("held_out", "utterance") for row in result.rows)
        units = " or ".join(UNITS.get(kind, f"{kind}s") for kind in kinds if kind)
        yield (
            "This approximates a lower bound (Barber and Agakov, 2003). Intervals (95%) come from "
            f"a jackknife over held-out {units}, widened for shared training data."
        )
    if any(row["floor"] is not None for row in result.rows):
        yield (
            "This estimator scores the frames that it was fitted on, so we also report its floor: "
            "its value after the labels are shifted across utterances."
        )
    if amounts := [row["matched_frames"] for row in result.rows if row.get("matched_frames")]:
        yield f"Speakers were compared on {ranged(amounts)} frames each."
    if options["given"]:
        yield (
            f"What a stream adds to {options['given']} is the estimate for both minus that for "
            f"{options['given']} alone, which is no bound."
        )
