"""Blocks in a terminal. They go to rich as `Text`, which it reads no markup into."""

import sys
from collections.abc import Iterable

import rich.table
from rich import box
from rich.console import Console
from rich.text import Text

from artmi_engine.report.blocks import Block, Line, Table

# A log or a pipe has no width of its own, and a folded row is hard to search.
PIPE_WIDTH = 160


def show(blocks: Iterable[Block]) -> None:
    console = Console(highlight=False, width=None if sys.stdout.isatty() else PIPE_WIDTH)
    for block in blocks:
        if isinstance(block, Line):
            console.print(Text(block.text, block.style))
            continue
        if block.caption:
            console.print(Text(block.caption, "bold"))
        console.print(_drawn(block))


def _drawn(table: Table) -> rich.table.Table:
    drawn = rich.table.Table(
        box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True
    )
    for heading, numeric in zip(table.headings, table.numeric, strict=True):
        drawn.add_column(
            Text(heading), justify="right" if numeric else "left", overflow="fold", no_wrap=numeric
        )
    for row in table.rows:
        drawn.add_row(*map(Text, row))
    return drawn
