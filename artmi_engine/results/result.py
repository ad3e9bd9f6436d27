"""What an analysis returns: tidy rows, and where they came from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from artmi_engine.arrays import Row
from artmi_engine.errors import UsageError, unknown_name
from artmi_engine.results.home import without_home
from artmi_engine.results.output import parse_output_path
from artmi_engine.results.saving import FORMAT_VERSION, as_json, save_folder, tables_in
from artmi_engine.results.textgrid import Segmentation

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class Result:
    """Tidy tables, each a list of dicts, and all that it takes to repeat them.

    >>> result = artmi.pipeline(artmi.synthetic_corpus(speakers=1, utterances=12), stream="TT")
    >>> [(row["stream"], row["bits"] > 0.5) for row in result.rows]
    [('TT', True)]
    """

    analysis: str
    rows: list[Row]
    provenance: dict[str, Any] = field(repr=False)

    tables: dict[str, list[Row]] = field(default_factory=dict, repr=False)
    """Further tidy tables, by name."""

    segments: Sequence[Segmentation] = field(default=(), repr=False)
    """The segments that were found in each utterance; they are saved as TextGrids."""

    sketches: dict[str, Any] = field(default_factory=dict, repr=False)
    """For each speaker, the sensors' positions and the excerpt that the report draws."""

    study: dict[str, Any] = field(default_factory=dict, repr=False)
    """The study that gives this result, as a study file holds it."""

    parts: dict[str, Result] = field(default_factory=dict, repr=False)
    """In a study of several analyses, the result of each. `rows` then joins theirs."""

    models: dict[str, dict[str, Any]] = field(default_factory=dict, repr=False, compare=False)
    """For each speaker, what the analysis fitted and kept. It is not saved."""

    presenter: Callable[[Result], Any] | None = field(default=None, repr=False, compare=False)

    input_paths: Sequence[Path] = field(default=(), repr=False, compare=False)
    """The files that its options name, which `save` never removes. They are not saved."""

    @property
    def notices(self) -> list[str]:
        """What was left out or looked wrong, in words for the user."""
        return self.provenance["notices"]

    @property
    def every_table(self) -> dict[str, list[Row]]:
        """The rows as `results`, the further tables, and a study's tables as `PART.TABLE`."""
        return tables_in(self._document())

    def about(self, speaker: str) -> dict[str, list[Row]]:
        """One speaker's part of every table."""
        tables = self.every_table.items()
        return {name: [r for r in rows if r.get("speaker") == speaker] for name, rows in tables}

    def shareable(self) -> Result:
        """A copy with `~` for the user's home folder: what is saved or shown."""
        held = {name: getattr(self, name) for name in ("rows", "provenance", "tables", "study")}
        parts = {name: part.shareable() for name, part in self.parts.items()}
        return replace(self, parts=parts, **without_home(held))

    def presented(self) -> Any:
        """Its analysis's `Presenter`, which has its tables, figures and prose."""
        if self.presenter is None:
            raise UsageError("no analysis made this result, so it has no report; pass report=False")
        return self.presenter(self)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return self.shareable()._document()

    def _document(self) -> dict[str, Any]:
        parts = {name: part._document() for name, part in self.parts.items()}
        further = {"parts": parts, "study": self.study, "sketches": self.sketches}
        return {
            "format": FORMAT_VERSION,
            "analysis": self.analysis,
            "results": self.rows,
            **self.tables,
            "provenance": self.provenance,
            **{key: value for key, value in further.items() if value},
        }

    def to_json(self) -> str:
        return as_json(self.to_dict())

    def to_pandas(self, table: str = "results") -> pandas.DataFrame:
        """One of `every_table`. pandas must be installed."""
        if table not in (tables := self.every_table):
            raise unknown_name("table", table, tables)
        try:
            import pandas
        except ImportError as error:
            raise UsageError("a DataFrame takes pandas; run `pip install pandas`") from error
        return pandas.DataFrame(tables[table])

    def save(
        self, folder: str | PathLike[str], *, overwrite: bool = False, report: bool = True
    ) -> list[Path]:
        """Write JSON, a CSV per table and the report with its figures: all, or none.

        `overwrite` replaces only an unchanged result. Returns what was written in `folder`.
        """
        directory, shared = parse_output_path(folder), self.shareable()
        segments = {name: part.segments for name, part in {"": self, **self.parts}.items()}
        files = shared.presented().files() if report else {}
        return save_folder(
            directory,
            shared._document(),
            segments,
            files,
            overwrite=overwrite,
            inputs=self.input_paths,
        )

    def _repr_html_(self) -> str | None:
        return self.presenter and self.shareable().presented().notebook()
