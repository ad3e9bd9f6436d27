"""The one family of errors that artmi raises, and the phrases its messages share."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from numpy import ndarray


class ArtmiError(Exception):
    """Base of every error that artmi raises on purpose. The message is one line."""


class DataError(ArtmiError):
    """A file or an array cannot be used as it is."""


class NeedsSettings(DataError):
    """A file does not say what it takes to read it. `starter` asks for that, as TOML.

    `samples` and `names` are what could be read, for `artmi info` to show.
    """

    def __init__(
        self,
        message: str,
        starter: str = "",
        samples: ndarray | None = None,
        names: Sequence[str] = (),
    ) -> None:
        super().__init__(message)
        self.starter, self.samples, self.names = starter, samples, names


class MissingStream(DataError):
    """A speaker's recordings lack a sensor or the audio that was asked for."""


class UnknownPhones(DataError):
    """The labels belong to no phone set that artmi has, or to several that disagree."""


class TooLittleData(DataError):
    """The data is sound, but there is not enough of it for an estimate."""


class Withheld(DataError):
    """A figure would mislead, so there is none. An analysis gives null, and the cause."""


class ImpossibleEstimate(Withheld):
    """The estimator gave more bits than the labels hold, so it does not suit this data."""


class UsageError(ArtmiError):
    """The call is wrong: an unknown name, or an option out of range."""


class PluginError(ArtmiError):
    """A method failed, or broke the contract of its hook."""


class WorkerError(ArtmiError):
    """Another process, or a cluster, could not do its part."""


@contextmanager
def concerning(subject: object) -> Iterator[None]:
    """Put the file or speaker in front of errors raised by code that does not know it."""
    try:
        yield
    except ArtmiError as error:
        error.args = (f"{subject}: {error}",)
        raise
    except OSError as error:
        raise DataError(f"{subject}: {error.strerror}; check the path and its rights") from error


def first_few(items: Iterable[object], limit: int = 5) -> str:
    """List some items, and count the rest."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def unknown_name(what: str, name: str, known: Iterable[str]) -> UsageError:
    """The error for a name that does not exist, with the nearest ones that do."""
    spellings = {choice.casefold(): choice for choice in known}
    if not spellings:
        return UsageError(f"unknown {what} {name!r}; there are none")
    nearest = [repr(spellings[n]) for n in difflib.get_close_matches(name.casefold(), spellings)]
    hint = f"did you mean {' or '.join(nearest)}? C" if nearest else "c"
    choices = first_few(spellings.values(), 20)
    return UsageError(f"unknown {what} {name!r}; {hint}hoose from {choices}")
