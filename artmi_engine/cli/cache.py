"""`artmi cache`"""

from typing import Annotated

from artmi_engine.cli.options import flag
from artmi_engine.errors import counted
from artmi_engine.frames.cache import cache_folder, cache_limit, cached_files, clear_cache
from artmi_engine.report.blocks import printable


def cache(clear: Annotated[bool, flag("--clear", "Remove them.")] = False) -> None:
    """Show where expensive features are kept, and how much room they take."""
    if clear:
        print(f"Removed {clear_cache() / 1e9:.2f} GB.")
    files = cached_files()
    print(
        f"{printable(cache_folder())}: {counted(len(files), 'file')}, "
        f"{sum(files.values()) / 1e9:.2f} GB of at most {cache_limit() / 1e9:g}"
    )
