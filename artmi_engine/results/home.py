"""The user's home folder as `~`, so that a result does not name them to whoever gets it."""

import os
import re
from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

# At the start of a path, which may be a method's option. A `~` on its own can be a label.
_TILDE = re.compile(r"(?<![^=])~(?=[/\\])")
# These are matched against the corpus's own texts. `exclude` and `test_list` expand a path anyway.
LITERAL_OPTIONS = {
    *("where", "by", "reference_level", "factor", "pause", "tier", "stream", "given", "title"),
    *("speaker", "speaker_pattern", "trained_on", "exclude", "test_list"),
}


def without_home[Held](held: Held) -> Held:
    """A copy of a text, or of lists and dicts that hold some."""
    if not (home := _home()).name or not home.is_absolute():
        return held
    spellings = {str(home), os.path.realpath(home)}
    either = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    # It may be reached by `../..`, and must be neither the end nor the start of another name.
    found = re.compile(rf"(?<![\w.~/\\-])(?:\.\.(?:/\.\.)*)?(?:{either})(?![\w@+~-]|\.\w)")
    return _each_text(held, cache(partial(found.sub, "~")))


def with_home[Held](held: Held) -> Held:
    home = str(_home())
    return _each_text(held, lambda text: _TILDE.sub(lambda _: home, text))


def expand_study_paths(table: Mapping[str, Any]) -> dict[str, Any]:
    """Return a study's `table` with `~` expanded, except in the options that are no paths."""
    expanded = dict(table)
    for key, value in table.items():
        if str(key).casefold() == "analyses" and isinstance(value, dict):
            expanded[key] = {
                name: expand_study_paths(part) if isinstance(part, dict) else part
                for name, part in value.items()
            }
        elif str(key).casefold().replace("-", "_") not in LITERAL_OPTIONS:
            expanded[key] = with_home(value)
    return expanded


def _home() -> Path:
    return Path(os.path.expanduser("~"))  # noqa: PTH111  `Path.home` fails without one.


def _each_text(held: Any, change: Callable[[str], str]) -> Any:
    if isinstance(held, str):
        return change(held)
    if isinstance(held, dict):
        return {_each_text(key, change): _each_text(each, change) for key, each in held.items()}
    if isinstance(held, list | tuple):
        return [_each_text(each, change) for each in held]
    return held
