"""The result of `check` in tables and words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from artmi_engine import Presenter, Row
from artmi_engine.errors import counted, first_few
from artmi_engine.report.blocks import GAP, Block, plain, table
from artmi_engine.report.phrases import listed, number

MOST_SPEAKERS, MOST_LABELS, MOST_KINDS = 12, 50, 30
SEVERITIES = {"error": "red", "warning": "yellow", "note": ""}
# Quoted text, file names, numbers, and lists of channels or spellings.
_PARTICULARS = re.compile(
    r"(?<!\w)'[^']*'|“[^”]*”|\S+\.[A-Za-z]\w+|-?\d[\d.,]*(e[+-]\d+)?|(?<=among ).*|\S+ → .*"
)


def kind_of(problem: str) -> str:
    """Its wording without particulars or remedy, which problems of one kind share."""
    return _PARTICULARS.sub("…", problem.partition("; ")[0])


class CheckPresenter(Presenter):
    title = "What the corpus holds"

    @property
    def failed(self) -> bool:
        return any(row["severity"] == "error" for row in self.result.rows)

    @property
    def totals(self) -> list[str]:
        totals = Counter(row["severity"] for row in self.result.rows)
        return [counted(totals[name], name) for name in SEVERITIES]

    def verdict(self) -> str:
        verdict = "Analyses would stop on the errors." if self.failed else "Nothing is broken."
        return f"The check gave {listed(self.totals)}. {verdict}"

    def methods(self) -> str:
        return (
            f"The recordings were checked with artmi {self.result.provenance['versions']['artmi']}."
        )

    def blocks(self, *, in_full: bool = False) -> Iterator[Block]:
        result = self.result
        speakers = result.tables["summary"]
        yield table(
            [
                "Speaker",
                "Sensors",
                "Track Hz",
                "Audio Hz",
                "Utterances",
                "Hours",
                "Labels",
                "Segments",
            ],
            (
                [
                    *(
                        row[key]
                        for key in ("speaker", "sensors", "track_hz", "audio_hz", "utterances")
                    ),
                    number(row["hours"], ".3f"),
                    row["labels"],
                    f"{row['segments']:,}",
                ]
                for row in speakers[:MOST_SPEAKERS]
            ),
            text_columns=4,
        )
        if others := speakers[MOST_SPEAKERS:]:
            yield plain(f"and {counted(len(others), 'more speaker')}")
        yield GAP
        counts = Counter[str]()
        for row in result.tables.get("label_counts", []):
            counts[row["label"]] += row["segments"]
        if counts:
            named = first_few((f"{label} {n:,}" for label, n in counts.most_common()), MOST_LABELS)
            yield plain(f"Labels: {named}")
            yield GAP
        kinds = defaultdict(list)
        for row in result.rows:
            kinds[row["severity"], row.get("kind") or kind_of(row["problem"])].append(row)
        for (severity, _), rows in list(kinds.items())[: None if in_full else MOST_KINDS]:
            yield plain(f"{severity}: {_line(rows)}", SEVERITIES[severity])
        rest = (
            " --json and --out list them all."
            if not in_full and len(result.rows) > min(len(kinds), MOST_KINDS)
            else ""
        )
        yield plain(f"{', '.join(self.totals)}.{rest}", "bold")
        if not in_full and (unusable := result.tables.get("exclude")):
            count = counted(len(unusable), "utterance")
            yield plain(f"To leave out {count}: check --out DIR, then --exclude DIR/exclude.csv.")
        if starter := result.provenance["starter"]:
            yield GAP
            yield plain(
                "Save this as artmi.toml in the corpus, and replace each question mark:", "bold"
            )
            yield GAP
            yield from map(plain, starter.split("\n"))


def _line(rows: Sequence[Row]) -> str:
    """The first in full, and where the others are."""
    first, *others = dict.fromkeys(row["file"] for row in rows)
    line = ("" if first == "." else f"{first}: ") + str(rows[0]["problem"])
    where = f", also in {first_few(others, 2)}" if others else ""
    return f"{line} ({len(rows):,} like this{where})" if rows[1:] else line
