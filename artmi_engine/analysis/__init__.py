"""What an analysis is: its options, its work for a speaker, and how it is shown."""

import itertools
from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar, Self

from artmi_engine.arrays import Tables
from artmi_engine.corpus.loading import Search
from artmi_engine.corpus.toml import as_toml
from artmi_engine.data.utterance import Corpus, Entry, Utterance
from artmi_engine.errors import PluginError
from artmi_engine.frames.options import FrameOptions
from artmi_engine.frames.speaker import Speaker
from artmi_engine.frames.views import Request
from artmi_engine.methods.options import RUNNING, option
from artmi_engine.methods.protocols import Method
from artmi_engine.methods.registry import Engine
from artmi_engine.parallel import Workers
from artmi_engine.report.presenter import Presenter
from artmi_engine.results.result import Result
from artmi_engine.results.saving import Saving
from artmi_engine.stats.scoring import MOST_SEED

Work = Callable[[Speaker], Tables | Iterable[Tables]]
Revisit = Callable[[Sequence[str], Work], Tables]
"""Does further work for some speakers, and joins its tables. It adds nothing to the provenance."""

ENGINES_KEYS = {"corpus", "engine", "progress", "json", "help", "run", "title", "format"}


class Analysis(Method, FrameOptions):
    """A question to put to a corpus. Declare its options with `option`, and write `analyse`.

    It then has a command, a Python function, study keys, provenance, saving and a report. The
    first line of its docstring is the command's help.

    >>> class Count(artmi.Analysis):
    ...     name = "count"
    ...
    ...     def analyse(self, speaker):
    ...         return {"results": [{"speaker": speaker.name, "n": len(speaker.table().time)}]}
    >>> len(artmi.analyse(Count, artmi.synthetic_corpus(speakers=2, utterances=4)).rows)
    2
    """

    kind = "analysis"
    presenter: ClassVar[type[Presenter]] = Presenter

    needs_labels: ClassVar[bool] = True
    """If so, a speaker without any is left out and named."""

    compares_positions: ClassVar[bool] = False
    """If so, speakers whose coordinates disagree in scale or direction stop the analysis."""

    seed: int = option(
        0, "The same seed gives the same numbers.", panel=RUNNING, ge=0, le=MOST_SEED
    )

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        taken = {
            *ENGINES_KEYS,
            *Search.option_names(),
            *Workers.option_names(),
            *Saving.option_names(),
        }
        if clashing := taken.intersection(cls.option_names()):
            raise PluginError(f"every analysis has the option {min(clashing)}; rename yours")

    @classmethod
    def variants(cls) -> dict[str, dict[str, str]]:
        """Its name with each choice of positional options, as in `sweep lag`, and those options."""
        words = {key: each.choices for key, each in cls.declared().items() if each.is_word}
        return {
            " ".join([cls.name, *chosen]): dict(zip(words, chosen, strict=True))
            for chosen in itertools.product(*words.values())
        }

    @property
    def pooled(self) -> bool:
        """True to get all speakers as one `Speaker`, whose frame table tells them apart."""
        return False

    def prepare(self, engine: Engine) -> Self:
        """Check how the options fit together, before any file is read, and make what they name.

        It may set private attributes, and return a copy with other options.
        """
        return self

    def requests(self, engine: Engine) -> list[Request]:
        """The streams and representations to read. The first gives `speaker.views()`."""
        return [Request(engine, self.stream, self.rep)]

    def admit(self, corpus: Corpus, speakers: Sequence[str]) -> None:
        """Refuse a corpus that does not suit the options, before its files are read."""

    def inspect(self, entry: Entry, utterance: Utterance) -> Any:
        """Look at an utterance as it was read, samples and all, to find it in `speaker.seen`."""

    @abstractmethod
    def analyse(self, speaker: Speaker) -> Tables | Iterable[Tables]:
        """Return or yield tables by name; `results` is the main one. Those of a name are joined.

        It may run in another process, so it reports only through them and `speaker`.
        `TooLittleData` leaves this speaker out, and names them.
        """

    def combine(self, result: Result, revisit: Revisit) -> Result:
        """Add what takes all speakers' tables."""
        return result

    def recorded(self) -> dict[str, Any]:
        """The options for the provenance, as plain data."""
        fields = type(self).model_fields.items()
        options = {held.alias or name: _plain(getattr(self, name)) for name, held in fields}
        return options | {"ignore_design": self.ignored, "pooled": self.pooled}


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_plain, value))
    return value.spec if isinstance(value, Method) else None if value is None else as_toml(value)
