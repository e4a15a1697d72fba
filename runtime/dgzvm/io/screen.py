"""The screen model (section 8 of the Standard): a grid above, and a stream of text below."""

from collections.abc import Callable
from typing import NamedTuple

from dgzvm.core.memory import signed

REVERSE, BOLD, ITALIC, FIXED = 1, 2, 4, 8
NORMAL_FONT, FIXED_FONT = 1, 4
COLOUR_NAMES = dict(enumerate(["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"], 2))
ENDLESS = 255  # the height of a screen that never pages


class Style(NamedTuple):
    """A colour is one of COLOUR_NAMES, "#rrggbb", or None for the player's default."""

    emphasis: int = 0
    foreground: str | None = None
    background: str | None = None


Cell = tuple[str, Style]
BLANK = " ", Style()


class Link(NamedTuple):
    text: str
    command: str  # what a click on it types


class OpenArea(NamedTuple):
    kind: int
    text: str = ""  # so far, for a link or the status bar
    target: str = ""


class Windows:
    """Everything about the screen that a story can set."""

    def __init__(self) -> None:
        self.style = Style()
        self.font = NORMAL_FONT
        self.upper_selected = False
        self.split = 0
        # There may be more rows than `split`: stories draw a box and shrink the window, expecting the box to stay.
        self.rows: list[list[Cell]] = []
        self.row = self.column = 0
        self.status: tuple[str, str] | None = None  # the two ends of the status line, up to version 3
        # Only a story built for the web has these. A link comes with the kind of status area that it is in, if any.
        self.areas: tuple[OpenArea, ...] = ()
        self.links: tuple[tuple[Link, int | None], ...] = ()

    def copy(self) -> "Windows":
        twin = Windows()
        vars(twin).update(vars(self), rows=[row.copy() for row in self.rows])
        return twin


class Screen:
    """A screen whose main window is plain text, handed to `write_main`. A richer one overrides the hooks."""

    width = 80
    height = ENDLESS
    has_colour = False
    has_timer = False

    def __init__(self, write_main: Callable[[str], object]) -> None:
        self.write_main = write_main
        self.windows = Windows()

    def erase_main(self) -> None:
        """A hook: a transcript keeps what was erased."""

    def bleep(self) -> None:
        """A hook: a transcript is silent."""

    def main_cursor(self) -> tuple[int, int]:
        """A hook: the row and column in the main window, counted from 1."""
        return 1, 1

    def echo(self, line: str) -> None:
        """Shows a line that the player has entered."""
        self.write_main(line)

    def write(self, text: str) -> None:
        windows = self.windows
        if not windows.upper_selected:
            self.write_main(text)
            return
        for index, line in enumerate(text.split("\n")):
            if index:
                windows.row, windows.column = windows.row + 1, 0
            if line and windows.row < len(windows.rows) and (start := windows.column) < self.width:
                row = windows.rows[windows.row]
                cells = [(character, windows.style) for character in line[: self.width - start].replace("\t", " ")]
                row += [BLANK] * (start - len(row))
                windows.column += len(cells)
                row[start : windows.column] = cells

    def upper_rows(self) -> list[list[Cell]]:
        """The status line and the upper window as they stand."""
        if self.windows.status is None:
            return self.windows.rows
        left, right = self.windows.status
        room = max(self.width - len(right) - 3, 0)
        line = f" {left[:room]:{room}} {right} "
        return [[(character, Style(REVERSE)) for character in line], *self.windows.rows]

    def upper_text(self) -> list[str]:
        return ["".join(character for character, _ in row).rstrip() for row in self.upper_rows()]

    def input_received(self) -> None:
        del self.windows.rows[self.windows.split :]

    def _blank_row(self) -> list[Cell]:
        return [(" ", Style(background=self.windows.style.background))] * self.width

    def split_window(self, lines: int) -> None:
        windows = self.windows
        windows.split = min(max(signed(lines), 0), self.height)
        windows.rows += [[] for _ in range(windows.split - len(windows.rows))]
        if windows.row >= windows.split:
            windows.row = windows.column = 0

    def set_window(self, window: int) -> None:
        self.windows.upper_selected = window != 0
        if window:
            self.windows.row = self.windows.column = 0

    def erase_window(self, operand: int) -> None:
        windows, window = self.windows, signed(operand)
        if window == -1:
            windows.split, windows.upper_selected = 0, False
        if window in (-2, -1, 1):
            windows.rows = [self._blank_row() for _ in range(windows.split)]
            windows.row = windows.column = 0
        if window in (-2, -1, 0):
            del windows.rows[windows.split :]
            self.erase_main()

    def erase_line(self, operand: int) -> None:
        windows = self.windows
        if operand == 1 and windows.upper_selected and windows.row < len(windows.rows):
            row = windows.rows[windows.row]
            row[windows.column :] = self._blank_row()[min(windows.column, len(row)) :]

    def set_cursor(self, line: int, column: int) -> None:
        windows = self.windows
        if windows.upper_selected and signed(line) > 0:
            if line > windows.split:  # Illegal, but common, and meant to show.
                self.split_window(line)
            windows.row, windows.column = line - 1, max(signed(column), 1) - 1

    def cursor(self) -> tuple[int, int]:
        windows = self.windows
        return (windows.row + 1, windows.column + 1) if windows.upper_selected else self.main_cursor()

    def set_text_style(self, emphasis: int) -> None:
        style = self.windows.style
        self.windows.style = Style(emphasis and style.emphasis | emphasis & 15, style.foreground, style.background)

    def set_colour(self, foreground: int, background: int) -> None:
        self._paint(_named_colour, foreground, background)

    def set_true_colour(self, foreground: int, background: int) -> None:
        self._paint(_true_colour, foreground, background)

    def _paint(self, colour: Callable[[int, str | None], str | None], foreground: int, background: int) -> None:
        old = self.windows.style
        self.windows.style = Style(old.emphasis, colour(foreground, old.foreground), colour(background, old.background))

    def set_font(self, font: int) -> int:
        previous = self.windows.font
        if font in (NORMAL_FONT, FIXED_FONT):
            self.windows.font = font
        elif font:
            return 0
        return previous


def _named_colour(number: int, current: str | None) -> str | None:
    return None if number == 1 else COLOUR_NAMES.get(number, current)


def _true_colour(bits: int, current: str | None) -> str | None:
    if bits & 0x8000:
        return None if signed(bits) == -1 else current
    return "#" + "".join(f"{(bits >> shift & 31) * 255 // 31:02x}" for shift in (0, 5, 10))
