"""Declared options as the options of a command."""

import functools
import inspect
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from artmi_engine.errors import UsageError
from artmi_engine.methods.options import RUNNING, Declared, Options

Command = Callable[..., None]


def parse_path(text: str) -> Path:
    """Refuse an empty path, as from an unset variable, which `Path` takes for the directory `.`."""
    if not text:
        raise typer.BadParameter("the path is empty; name one, or . for the working directory")
    return Path(text)


Folder = Annotated[
    Path, typer.Argument(metavar="[CORPUS]", parser=parse_path, help="The folder of recordings.")
]
Json = Annotated[
    bool, typer.Option("--json", help="Print one JSON object.", rich_help_panel=RUNNING)
]
METAVARS = {int: "N", float: "X", Path: "FILE"}


def flag(
    name: str,
    meaning: str,
    metavar: str | None = None,
    panel: str | None = None,
    parser: Callable[[str], Any] | None = None,
) -> Any:
    return typer.Option(
        name,
        help=meaning,
        metavar=metavar,
        rich_help_panel=panel,
        show_default=False,
        parser=parser,
    )


def only(options: type[Options], *names: str) -> dict[str, Declared]:
    return {name: options.declared()[name] for name in names}


def taking(*groups: Mapping[str, Declared]) -> Callable[[Command], Command]:
    """Add options to a command, whose `**given` gets those that the user gave."""
    declared = {name: each for group in groups for name, each in group.items()}

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def call(**values: Any) -> None:
            given = {
                k: _value(e, v) for k, e in declared.items() if (v := values.pop(k)) is not None
            }
            command(**values, **given)

        *own, _ = inspect.signature(command).parameters.values()
        added = list(map(_parameter, declared.values()))
        flat = [
            *(each for each in added if each.default is each.empty),
            *(each.replace(kind=each.KEYWORD_ONLY) for each in own),
            *(each for each in added if each.default is not each.empty),
        ]
        call.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
        call.__annotations__ = {each.name: each.annotation for each in flat}
        return call

    return decorate


def _parameter(each: Declared) -> inspect.Parameter:
    usage, named = each.usage, partial(inspect.Parameter, each.name, inspect.Parameter.KEYWORD_ONLY)
    if usage.positional:
        return named(
            annotation=Annotated[
                each.item, typer.Argument(metavar=usage.metavar, help=each.meaning)
            ]
        )
    kind: Any = list[str] if each.many else each.item if each.item in (bool, *METAVARS) else str
    name = "/".join(f"--{word.replace('_', '-')}" for word in (each.name, usage.opposite) if word)
    metavar = None if kind is bool else usage.metavar or METAVARS.get(each.item, "NAME")
    option = flag(name, each.help, metavar, usage.panel, parse_path if kind is Path else None)
    return named(default=None, annotation=Annotated[kind | None, option])


def _value(each: Declared, value: Any) -> Any:
    numbers = each.item in (int, float)
    if not (each.many and (numbers or each.usage.commas)):
        return value
    try:
        return [each.item(item) for item in ",".join(value).split(",")]
    except ValueError as error:
        raise UsageError(f"--{each.name} takes numbers with commas between ({error})") from error
