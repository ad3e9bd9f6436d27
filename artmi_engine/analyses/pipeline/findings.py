"""The findings of `pipeline`. Each claim of a difference rests on a test in the saved tables."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from artmi_engine.arrays import Row
from artmi_engine.errors import first_few
from artmi_engine.report.contrasts import LEVEL, title
from artmi_engine.report.phrases import figure, listed, p_value
from artmi_engine.report.sections import Section, is_clear
from artmi_engine.results.result import Result

MAX_LISTED_STREAMS = 4


def describe_section(section: Section) -> Iterator[str]:
    """Yield sentences about one speaker and factor, the most important first."""
    rows = [row for row in section.rows if row["bits"] is not None and not row.get("control")]
    first, verb = section.rows[0], _get_verb(section)
    if not rows:
        yield f"There is no figure about the {section.target}; the notes say why."
        return
    sensors = [row for row in rows if section.sensor(row)]
    if not any(map(is_clear, rows)):
        yield f"No stream {verb} an amount about the {section.target} that is clear of chance."
    elif sensors and is_clear(sensors[0]) and (rivals := _find_rivals(section, sensors)):
        yield _describe_best_sensor(section, sensors[0], rivals)
        rows = [row for row in rows if row not in sensors]
    if clear_rows := list(filter(is_clear, rows))[:MAX_LISTED_STREAMS]:
        amounts = (f"{_name(section, row)} {verb} {_format_bits(row)}" for row in clear_rows)
        yield f"About the {section.target}, {listed(amounts)}."
    entropy = f"The entropy of the {section.target} is {first['entropy']:.2f} bits"
    given = next((row["given_bits"] for row in section.rows if row.get("given_bits")), None)
    alone = f", of which {first['given']} alone gives {given:.2f}" if given else ""
    yield f"{entropy}{section.entropy_scope}{alone}."
    if withheld := [section.title(row) for row in section.rows if row["bits"] is None]:
        yield f"For {listed(withheld)} there is no figure; the notes say why."
    if labels_by_sensor := group_critical_labels(section):
        parts = "; ".join(f"{name} for {first_few(x, 5)}" for name, x in labels_by_sensor.items())
        yield f"One sensor says significantly more than any other: {parts}."
    if controls := [r["bits"] for r in section.rows if r.get("control") and r["bits"] is not None]:
        yield f"As a control, the reference sensors give at most {max(controls):.2f} bits."


def describe_means(result: Result) -> Iterator[str]:
    """Yield for each factor the means over speakers, and whether they rank the sensors alike."""
    means = result.tables.get("across_speakers", [])
    for factor in dict.fromkeys(row["factor"] for row in means):
        rows = [row for row in means if row["factor"] == factor]
        amounts = first_few((f"{title(row, rows)} {_format_bits(row)}" for row in rows), 3)
        yield f"The means over speakers about the {factor} are {amounts}."
        yield from describe_sensor_orders(result, factor)


def describe_sensor_orders(result: Result, factor: str | None = None) -> Iterator[str]:
    rows = result.tables.get("sensor_order", [])
    for row in (row for row in rows if factor in (None, row["factor"])):
        scope = f" for {row['factor']} ({row['representation']})" if len(rows) > 1 else ""
        p_text = p_value(row["p_value"])
        test = (
            f"Kendall's W {row['concordance']:.2f}, p {p_text if '<' in p_text else f'= {p_text}'}"
        )
        claim = "rank the sensors alike"
        if row["p_value"] >= LEVEL:
            claim = "do not agree significantly on the order of the sensors"
        yield (
            f"The speakers {claim}{scope} ({test}); {row['first']} has the highest estimate in "
            f"{row['first_in']} of {row['speakers']}."
        )


def sort_critical_rows(section: Section) -> list[Row]:
    rows = section.tables.get("critical", [])
    return sorted(rows, key=lambda row: (row["manner"] or "", row["place"] or "", row["label"]))


def is_decisive(row: Row) -> bool:
    """Return whether a label's critical sensor is significantly above zero and the others."""
    return bool(row["clear"] and not row["as_good"])


def group_critical_labels(section: Section) -> dict[str, list[str]]:
    """Return for each sensor the labels for which it is decisively critical."""
    labels = defaultdict(list)
    for row in filter(is_decisive, sort_critical_rows(section)):
        labels[section.title(row)].append(row["label"])
    return dict(sorted(labels.items()))


def _find_rivals(section: Section, sensors: Sequence[Row]) -> list[Row]:
    """Return the other sensors that have the first one's representation."""
    best = sensors[0]
    return [
        row
        for row in sensors
        if row["representation"] == best["representation"]
        and row.get("given_representation") == best.get("given_representation")
        and section.sensor(row) != section.sensor(best)
    ]


def _describe_best_sensor(section: Section, best: Row, rivals: Sequence[Row]) -> str:
    is_significant = {
        section.title(test, "other_"): test["significant"]
        for test in section.tables.get("comparisons", [])
        if section.title(test) == section.title(best)
    }
    names, subject = [section.title(row) for row in rivals], _name(section, best)
    amount = f"about the {section.target}: {_format_bits(best)}"
    if all(is_significant.get(name) for name in names):
        verb = _get_verb(section)
        return f"{subject} {verb} the most {amount}, significantly above every other sensor."
    ties = [name for name in names if is_significant.get(name) is False]
    caveat = "no difference was tested"
    if ties:
        others = "any other" if len(ties) == len(names) > 1 else listed(ties)
        caveat = f"it does not differ significantly from {others}"
    return f"Of the sensors, {subject} has the highest estimate {amount}; {caveat}."


def _get_verb(section: Section) -> str:
    return "adds" if "given" in section.rows[0] else "gives"


def _format_bits(row: Row) -> str:
    return figure(row, "bits", ".2f", " bits")


def _name(section: Section, row: Row) -> str:
    name, meaning = section.title(row), section.record["streams"][row["stream"]]["description"]
    if not meaning or meaning == "derived":
        return name
    return f"{name[:-1]}; {meaning})" if name != row["stream"] else f"{name} ({meaning})"
