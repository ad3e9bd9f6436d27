"""The files that a run reads because an option names them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any


def find_input_paths(options: Mapping[str, Any]) -> list[Path]:
    """Return the existing files among `options`, which are as `Options.written` gives them."""
    values = (
        v for value in options.values() for v in (value if isinstance(value, list) else [value])
    )
    paths = [value for value in values if isinstance(value, Path)]
    paths += [Path(options["phone_set"])] if options.get("phone_set") else []
    return [path for path in paths if path.is_file()]
