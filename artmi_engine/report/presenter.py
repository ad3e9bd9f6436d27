"""How a result is shown: in a terminal, in a notebook, and as one page with its figures."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from artmi_engine.errors import counted
from artmi_engine.parallel.progress import tracked
from artmi_engine.report.blocks import GAP, Block, Plot, plain, printable, remarks, table
from artmi_engine.report.prose import on_frames, on_software, speakers_of, what_was_used
from artmi_engine.results.output import unused_name
from artmi_engine.results.result import Result
from artmi_engine.results.saving import FIGURES, PAGE_FILE

LONGEST_WORD_BYTES, MOST_ROWS = 70, 60
# More would not be legible in a figure.
MOST_LABELS = 100
MAX_BULLETS = 5

Sketch = Mapping[str, Any] | None


class Drawn(NamedTuple):
    part: str
    speaker: str
    name: str
    """A file's name, without its extension."""

    caption: str
    svg: bytes
    pdf: bytes


class Presenter:
    """Shows any result as its plain tables. An analysis overrides what it can say better.

    It has only the result to go by, which may have been saved long ago.
    """

    usual_folder: str | None = None
    """Where the command saves segments if there is no `--out`."""

    def __init__(self, result: Result) -> None:
        self.result, self.options = result, result.provenance.get("options", {})
        self.speakers = speakers_of(result)

    @property
    def title(self) -> str:
        return self.result.analysis.capitalize()

    @property
    def failed(self) -> bool:
        """Whether the command exits with 1."""
        return False

    def blocks(self, *, in_full: bool = False) -> Iterator[Block]:
        """What the command prints; `in_full`, with the tables that the page folds away."""
        for name, rows in self.result.every_table.items():
            if name == "results" or in_full:
                columns = list(dict.fromkeys(key for row in rows for key in row))
                shown = rows if in_full else rows[:MOST_ROWS]
                cells = ([_cell(row.get(column)) for column in columns] for row in shown)
                yield table(columns, cells, caption=name.capitalize(), folded=name != "results")
                if more := len(rows) - len(shown):
                    yield plain(f"and {counted(more, 'more row')}; see --json or --out", "dim")

    def lead(self) -> Iterator[Block]:
        """What is shown first, about all speakers."""
        yield from ()

    def lead_figures(self) -> Iterator[Plot]:
        yield from ()

    def shown(self) -> list[Block]:
        return [*self.lead(), *self.blocks()]

    def verdict(self) -> str:
        """A paragraph in plain words about the whole."""
        return ""

    def summarise(self) -> Iterator[str]:
        """Yield the answer as short bullets, of which the report opens with the first five.

        By default they are the sentences of `verdict`, and then of a few speakers' `findings`.
        """
        yield from _split_sentences(self.verdict())
        if len(self.speakers) > MAX_BULLETS:
            return
        bullets = [
            [self.attribute(speaker, text) for text in _split_sentences(*self.findings(speaker))]
            for speaker in self.speakers
        ]
        yield from filter(None, itertools.chain(*itertools.zip_longest(*bullets)))

    def attribute(self, speaker: str, sentence: str) -> str:
        """Return `sentence` after the name of its `speaker`, if there are several."""
        return f"{speaker}: {sentence}" if len(self.speakers) > 1 else sentence

    def findings(self, speaker: str) -> Iterator[str]:
        """Paragraphs in plain words about a speaker."""
        yield from ()

    def figures(self, speaker: str, sketch: Sketch) -> Iterator[Plot]:
        """A speaker's figures. `sketch` tells where their sensors lie."""
        yield from ()

    def steps(self) -> Iterator[str]:
        """Sentences for a paper's methods, to follow those on the frames."""
        yield from ()

    def methods(self) -> str:
        return " ".join([*on_frames(self.result), *self.steps(), on_software(self.result)])

    def frames_used(self, speaker: str) -> list[Block]:
        record = self.result.provenance["speakers"][speaker]
        return [*remarks(*what_was_used(record, self.options)), GAP]

    def notebook(self) -> str:
        return _rendered("notebook.html", blocks=self.shown(), notices=self.result.notices)

    def files(self) -> dict[str, bytes]:
        """The page, which needs nothing else, and each figure as SVG and PDF."""
        figures = self.drawn()
        files = {PAGE_FILE: self.page(figures).encode(errors="backslashreplace")}
        for each in figures:
            files |= {
                f"{FIGURES}/{each.name}.svg": each.svg,
                f"{FIGURES}/{each.name}.pdf": each.pdf,
            }
        return files

    @property
    def parts(self) -> dict[str, Presenter]:
        return {name: part.presented() for name, part in self.result.parts.items()} or {"": self}

    def drawn(self) -> list[Drawn]:
        from artmi_engine.report.figures.canvas import exported, styled
        from artmi_engine.report.figures.tracks import excerpt

        drawn, taken, shown = [], set[str](), set[str]()
        with styled():
            for name, part in self.parts.items():
                for speaker in tracked(["", *part.speakers], f"Drawing {name or 'figures'}"):
                    sketch = self.result.sketches.get(speaker)
                    own = part.figures(speaker, sketch) if speaker else part.lead_figures()
                    once = excerpt(None if speaker in shown else sketch)
                    for plot in itertools.chain(own, once):
                        stem = unused_name(_stem(name, speaker, plot.name), taken)
                        drawn.append(Drawn(name, speaker, stem, plot.caption, *exported(plot.axes)))
                    shown.add(speaker)
        return drawn

    def page(self, figures: Sequence[Drawn]) -> str:
        provenance = self.result.provenance
        return _rendered(
            "report.html",
            title=self.result.study.get("title") or self.title,
            parts=self.parts,
            bullets=list(itertools.islice(self.summarise(), MAX_BULLETS)),
            main_figure=figures[0] if figures else None,
            figures=figures[1:],
            synthetic=provenance["corpus"].get("synthetic"),
            left_out=provenance.get("left_out", {}),
            notices=self.result.notices,
            versions=provenance["versions"],
        )


class PartsPresenter(Presenter):
    """A study of several analyses."""

    def blocks(self, *, in_full: bool = False) -> Iterator[Block]:
        for name, part in self.parts.items():
            yield from (plain(f"== {name} ==", "bold"), GAP, *part.lead())
            yield from (*part.blocks(in_full=in_full), GAP)

    def summarise(self) -> Iterator[str]:
        bullets = [
            [f"{name}: {text}" for text in part.summarise()] for name, part in self.parts.items()
        ]
        return filter(None, itertools.chain(*itertools.zip_longest(*bullets)))


def _split_sentences(*paragraphs: str) -> list[str]:
    return [
        text
        for paragraph in paragraphs
        for text in re.split(r"(?<=\.) (?=[A-Z])", paragraph)
        if text
    ]


def _cell(value: object) -> object:
    return f"{value:.4g}" if isinstance(value, float) else value


def _stem(*texts: str) -> str:
    """File systems limit a name's bytes."""
    words = (re.sub(r"[^\w+]+", "-", text).strip("-+").encode() for text in texts)
    return "-".join(word[:LONGEST_WORD_BYTES].decode(errors="ignore") for word in words if word)


def _inline(svg: bytes) -> str:
    """Without its prologue, and the names of groups, which would repeat from figure to figure."""
    text = svg.decode()
    text = re.sub(r"(?s)<metadata>.*?</metadata>", "", text[text.index("<svg") :])
    return re.sub(r'<g id="[^"]*"', "<g", text)


def _width(svg: bytes) -> int:
    """In CSS pixels."""
    return round(float(re.findall(rb'width="([\d.]+)pt"', svg)[0]) * 4 / 3)


def _rendered(template: str, **values: Any) -> str:
    import jinja2
    from markupsafe import Markup

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("artmi_engine.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: value if isinstance(value, Markup) else printable(value),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(inline=lambda svg: Markup(_inline(svg)), width=_width)
    return environment.get_template(template).render(values)
