"""Estimates with their intervals, for several series side by side."""

from collections.abc import Mapping

from matplotlib.axes import Axes

from artmi_engine.arrays import Row
from artmi_engine.report.figures.canvas import COLOURS, MARKERS, canvas, label, name_columns

MIN_CATEGORY_INCHES, SERIES_INCHES = 0.62, 0.1


def draw_grouped_intervals(rows: Mapping[tuple[str, str], Row], key: str, measure: str) -> Axes:
    """Return a plot of each row's `key` and interval. `rows` is keyed by (category, series)."""
    categories, series = (list(dict.fromkeys(names)) for names in zip(*rows, strict=True))
    category_inches = max(MIN_CATEGORY_INCHES, SERIES_INCHES * (len(series) + 1))
    axes, handles = canvas(max(category_inches * len(categories), 1.6), 2.2), {}
    spacing = min(0.2, 0.8 / len(series))
    for (category, name), row in rows.items():
        index = series.index(name)
        x = categories.index(category) + spacing * (index - (len(series) - 1) / 2)
        colour, marker = COLOURS[index % len(COLOURS)], MARKERS[index % len(MARKERS)]
        if row["ci_low"] is not None:
            axes.plot([x, x], [row["ci_low"], row["ci_high"]], color=colour, linewidth=1)
        (handles[name],) = axes.plot(x, row[key], marker, color=colour, markersize=4, clip_on=False)
    name_columns(axes, list(map(label, categories)), category_inches)
    axes.legend(
        handles.values(), list(map(label, handles)), loc="upper left", bbox_to_anchor=(1, 1)
    )
    axes.set(ylabel=measure, xlim=(-0.5, len(categories) - 0.5), ylim=(0, None))
    axes.locator_params(axis="y", nbins=5)
    axes.grid(axis="y")
    axes.tick_params(axis="x", length=0)
    return axes
