"""Checks that hold a method to its hook's contract. `artmi plugins check` runs the same.

def test_contract():
    assert_conforms(MyMethod())
"""

import importlib
from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple

from artmi_engine import Analysis, PluginError, Utterance
from artmi_engine.methods.protocols import Method, plural
from artmi_engine.testing.trial import Breach, NotTried, Trial
from artmi_engine.thread_limits import limit_native_threads

__all__ = ["Verdict", "assert_conforms", "check_method"]

Examples = Sequence[str | PathLike[str] | Utterance]


class Verdict(NamedTuple):
    check: str
    outcome: Literal["passed", "failed", "not tried"]
    why: str = ""


def checks_in(name: str) -> list[Callable[[Trial[Any]], None]]:
    """A module's own public functions are its checks, each named for what it shows."""
    module = importlib.import_module(f"{__name__}.{name}")
    own = (f for f in vars(module).values() if getattr(f, "__module__", "") == module.__name__)
    return [check for check in own if not check.__name__.startswith("_")]


def check_method(method: Method | type[Method], examples: Examples = ()) -> list[Verdict]:
    """Try a method on synthetic input. A class is tried with its default options.

    `examples` are files for a reader, or utterances for a preprocessor that needs its own.
    """
    if isinstance(method, type):
        words = next(iter(method.variants().values())) if issubclass(method, Analysis) else {}
        unset = {name: own for name, own in method.declared().items() if name not in words}
        if files := [name for name, own in unset.items() if own.usage.positional]:
            return [Verdict("has defaults", "not tried", f"it takes a {' and a '.join(files)}")]
        if required := [name for name, own in unset.items() if own.field.is_required()]:
            return [Verdict("has defaults", "failed", f"give {', '.join(required)} a default")]
        method = method(**words)
    trial = Trial(
        method,
        [Path(example) for example in examples if not isinstance(example, Utterance)],
        [example for example in examples if isinstance(example, Utterance)],
    )
    verdicts = []
    for check in [*checks_in("every"), *checks_in(plural(method.kind))]:
        name = check.__name__.replace("_", " ")
        try:
            with limit_native_threads():
                check(trial)
        except NotTried as reason:
            verdicts.append(Verdict(name, "not tried", str(reason)))
        except Exception as error:
            known = isinstance(error, Breach | PluginError)
            verdicts.append(Verdict(name, "failed", str(error) if known else repr(error)))
        else:
            verdicts.append(Verdict(name, "passed"))
    return verdicts


def assert_conforms(method: Method | type[Method], examples: Examples = ()) -> None:
    """Raise `AssertionError` unless every check was tried, and passed."""
    if faults := [v for v in check_method(method, examples) if v.outcome != "passed"]:
        listed = "".join(f"\n  {v.check}: {v.outcome}: {v.why}" for v in faults)
        raise AssertionError(f"the {method.kind} {method.name!r} does not conform:{listed}")
