"""Colour, tables and progress, for commands whose output may or may not go to a terminal.

rich takes about a fifth as long to import as a story takes to start, so each function imports what it needs.
"""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Final, Literal, TextIO

_UNLIMITED_WIDTH: Final = 1 << 20


def wants_colour(stream: TextIO) -> bool:
    if not stream.isatty():
        return False
    from rich.console import Console

    console = Console(file=stream)
    return console.color_system is not None and not console.no_color and not console.legacy_windows


def paint(text: str, colour: Literal["red", "green", "cyan"], stream: TextIO) -> str:
    if not wants_colour(stream):
        return text
    from rich.style import Style

    return Style(color=colour).render(text)


def printable(text: str) -> str:
    """Keeps text from a file from acting on the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda control: f"\\x{ord(control[0]):02x}", text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def columns(rows: Sequence[Sequence[str | int]], align: str) -> str:
    """Lays out a table. `align` has a "<" or ">" for each column."""
    from rich.console import Console
    from rich.table import Table

    table = Table.grid(padding=(0, 2))
    for side in align:
        table.add_column(justify="left" if side == "<" else "right", no_wrap=True)
    for row in rows:
        table.add_row(*(f"{cell:,}" if isinstance(cell, int) else printable(cell) for cell in row))
    console = Console(width=_UNLIMITED_WIDTH, color_system=None, markup=False, emoji=False, highlight=False)
    with console.capture() as capture:
        console.print(table)
    return "\n".join(line.rstrip() for line in capture.get().splitlines())


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Gives a function that shows one line of status on a terminal, and does nothing elsewhere. "" clears the line."""
    if not sys.stderr.isatty():
        yield lambda status: None
        return
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    line = Live(console=Console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False)

    def show(status: str) -> None:
        if status:
            line.start()
            line.update(Text(printable(status), no_wrap=True, overflow="ellipsis"), refresh=True)
        else:
            line.stop()

    try:
        yield show
    finally:
        line.stop()
