"""The `artmi` command."""

import ast
import importlib
import io
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer

from artmi_engine.cli.signals import is_caused_by_interrupt
from artmi_engine.errors import ArtmiError, UsageError

HERE = Path(__file__).parent
COMMANDS = ("demo", "run", "info", "export", "cache", "plugins")


def command_line(requested_names: Collection[str]) -> typer.Typer:
    """Load only `requested_names`, since that imports NumPy. Other commands show their help."""
    settings = {"help_option_names": ["-h", "--help"]}
    style: Any = "rich" if requested_names else None  # Importing rich doubles the overview time.
    app = typer.Typer(add_completion=False, context_settings=settings, rich_markup_mode=style)
    app.callback(invoke_without_command=True)(artmi)
    sources = {name: HERE / f"{name}.py" for name in COMMANDS}
    sources |= {p.parent.name: p for p in sorted(HERE.parent.glob("analyses/*/__init__.py"))}
    commands: dict[str, Callable[..., None]] = {
        name: getattr(importlib.import_module(f"{__package__}.{name}"), name)
        for name in COMMANDS
        if name in requested_names
    }
    if set(requested_names) - set(COMMANDS) or (not requested_names and _plugins_add_analyses()):
        from artmi_engine.cli.analyse import analysis_commands

        commands = analysis_commands(requested_names) | commands
    for name in dict.fromkeys(["demo", *sorted(sources.keys() - COMMANDS), *commands, *COMMANDS]):
        if name in commands:
            app.command(name, short_help=commands[name].__doc__)(commands[name])
        elif not commands.keys() & requested_names:
            app.command(name, short_help=_summary(sources[name], name))(lambda: None)
    return app


def _summary(source: Path, name: str) -> str:
    """The first paragraph of the docstring of the function or class with a command's name."""
    for node in ast.parse(source.read_bytes()).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name.casefold() == name:
            return (ast.get_docstring(node) or "").partition("\n\n")[0]
    return ""


def _plugins_add_analyses() -> bool:
    from importlib.metadata import entry_points
    from importlib.util import find_spec

    for entry in entry_points(group="artmi"):
        with suppress(Exception):  # The commands name a broken plugin.
            spec = find_spec(entry.module) if entry.dist and entry.dist.name != "artmi" else None
            if spec and b"register_analyses" in Path(spec.origin or "").read_bytes():
                return True
    return False


def artmi(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """How much each articulator says about the phone. Start with `artmi demo`."""
    if version:
        from importlib import metadata

        print(f"artmi {metadata.version('artmi')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def run_command(arguments: list[str], on_loaded: Callable[[], None]) -> NoReturn:
    """Run the command that `arguments` name, and exit with its status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # IPA on a console without it
    try:
        app = command_line([word for word in arguments if not word.startswith("-")][:1])
        command = typer.main.get_command(app)
        on_loaded()
        status = command.main(arguments, "artmi", standalone_mode=False)
        sys.stdout.flush()
    except typer.TyperException as error:
        _fail(f"{error.format_message().rstrip('.')} (see --help)", error.exit_code)
    except ArtmiError as error:
        if is_caused_by_interrupt(error):
            raise
        _fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except BrokenPipeError:
        status = 1  # The reader of the output has had enough, as `head` does.
    except OSError as error:
        _fail(f"{error.filename or 'the output'}: {error.strerror or error}; check the disk", 1)
    except MemoryError:
        _fail("out of memory; analyse fewer streams or a part of the corpus at a time", 1)
    sys.exit(status or 0)


def _fail(message: str, status: int) -> NoReturn:
    from artmi_engine.report.blocks import printable

    print(f"error: {printable(message)}", file=sys.stderr)
    sys.exit(status)
