"""Composes the upper window, the page and the line being typed into the rows of the terminal."""

from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from prompt_toolkit.formatted_text import StyleAndTextTuples

from dgzvm.io.screen import BLANK, BOLD, ITALIC, REVERSE, Cell, Screen, Style
from dgzvm.player.page import Page, width_of, wrap

MORE = [(character, Style(REVERSE)) for character in "[MORE]"]


class Typing(NamedTuple):
    text: str
    cursor: int


class Picture(NamedTuple):
    rows: list[list[Cell]]
    cursor: tuple[int, int] | None  # row and cell
    scrolled: int = 0  # how far back it is


def upper_rows(screen: Screen) -> list[list[Cell]]:
    """The rows to show above the main window."""
    windows = screen.windows
    rows = [list(row) for row in screen.upper_rows()]
    kept = windows.split if windows.status is None else windows.split + 1
    # What is left of a larger window shows until the next input, but must not crowd out the text.
    del rows[max(kept, screen.height * 2 // 3) :]
    while len(rows) > kept and all(character == " " for character, _ in rows[-1]):
        rows.pop()
    return rows[: screen.height]


def main_height(screen: Screen) -> int:
    return screen.height - len(upper_rows(screen))


def compose(screen: Screen, page: Page, typing: Typing | None, scrolled: int) -> Picture:
    windows, upper = screen.windows, upper_rows(screen)
    typed = [(character, windows.style) for character in typing.text] if typing else []
    cursor = None
    if typing and windows.upper_selected:
        row = windows.row if windows.status is None else windows.row + 1
        if row < len(upper):
            upper[row] += [BLANK] * (windows.column + 1 - len(upper[row]))
            upper[row][windows.column : windows.column + len(typed)] = typed
            cursor = row, windows.column + typing.cursor
        typing, typed = None, []
    elif typing:
        del upper[screen.height - 1 :]

    room, last = screen.height - len(upper), page.paragraphs[-1].cells
    # The cursor needs a cell of its own, which must not hang beyond the edge.
    cursor_cell = [("\N{NO-BREAK SPACE}", Style())] if typing else []
    current = wrap(last + typed + cursor_cell, screen.width)
    rows = page.finished_rows(screen.width, room + scrolled) + current
    scrolled = max(min(scrolled, len(rows) - room), 0)
    first = max(len(rows) - room - scrolled, 0)
    if typing:
        at = len(last) + typing.cursor
        index = max(index for index, row in enumerate(current) if row.start <= at)
        if 0 <= (place := len(rows) - len(current) + index - first) < room:
            cursor = len(upper) + place, at - current[index].start
        current[-1].cells.pop()
    return Picture(upper + [row.cells for row in rows[first : first + room]], cursor, scrolled)


def compose_more(screen: Screen, page: Page) -> Picture:
    upper = upper_rows(screen)[: screen.height - 1]
    unread = page.unread_rows(screen.width)[: screen.height - len(upper) - 1]
    return Picture([*upper, *(row.cells for row in unread), MORE], None)


def padded(row: list[Cell], width: int, background: str | None, *, is_bar: bool = False) -> list[Cell]:
    """A bar that was drawn for a narrower terminal is stretched, until the story draws it again."""
    stretched = is_bar and row and all(style.emphasis & REVERSE for _, style in row)
    return row + [(" ", row[-1][1] if stretched else Style(background=background))] * (width - width_of(row))


def fragments(row: list[Cell], colour: bool) -> StyleAndTextTuples:
    runs = groupby(row, key=lambda cell: cell[1])
    return [(_style_name(style, colour), "".join(character for character, _ in cells)) for style, cells in runs]


@lru_cache(maxsize=256)
def _style_name(style: Style, colour: bool) -> str:
    names = [name for bit, name in ((REVERSE, "reverse"), (BOLD, "bold"), (ITALIC, "italic")) if style.emphasis & bit]
    for ground, value in (("fg", style.foreground), ("bg", style.background)):
        if value and colour:
            names.append(f"{ground}:{value}" if value.startswith("#") else f"{ground}:ansi{value}")
    return " ".join(names)
