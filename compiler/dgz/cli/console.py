"""Colour, tables and progress, for commands whose output may or may not go to a terminal."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal, TextIO


def wants_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" or not stream.isatty():
        return False
    # The old Windows console prints escape sequences; the terminals that obey them announce themselves.
    return os.name != "nt" or any(name in os.environ for name in ("WT_SESSION", "TERM", "TERM_PROGRAM"))


def paint(text: str, colour: Literal["red", "green", "cyan"], stream: TextIO) -> str:
    code = {"red": 31, "green": 32, "cyan": 36}[colour]
    return f"\x1b[{code}m{text}\x1b[0m" if wants_colour(stream) else text


def printable(text: str) -> str:
    """Keeps text from a file from acting on the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda control: f"\\x{ord(control[0]):02x}", text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def columns(rows: Sequence[Sequence[str | int]], align: str) -> str:
    """Lays out a table. `align` has a "<" or ">" for each column."""
    cells = [[f"{cell:,}" if isinstance(cell, int) else printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join(f"{cell:{side}{width}}" for cell, side, width in zip(row, align, widths, strict=True)).rstrip()
        for row in cells
    )


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Gives a function that rewrites one line of status on a terminal, and does nothing elsewhere."""

    def show(status: str) -> None:
        if sys.stderr.isatty():
            width = shutil.get_terminal_size().columns - 1
            print(f"\r{printable(status):{width}.{width}}\r", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        show("")
