"""Where the text goes: a pipe, unless a subclass knows better."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Final, NamedTuple

from dgz.program.looks import BOLD, FIXED_PITCH, ITALIC, REVERSE
from dgz.workbench.debugger.settings import Settings

# Kinds of emphasis, besides those of `looks`.
DEBUGGER_TEXT: Final = 16
REPLAYED_INPUT: Final = 32

USUAL_WIDTH: Final = 79
TAG: Final = "  "  # begins each line of output, with --tag-lines
# Tools such as dgt's skein parse these codes, so they are dgdebug's: italic is underlined, and 50 is fixed pitch.
EMPHASIS_CODES: Final = {BOLD: 1, ITALIC: 4, REVERSE: 7, DEBUGGER_TEXT: 36, FIXED_PITCH: 50}

Colour = tuple[int, int, int] | None  # None is the terminal's own


class Ink(NamedTuple):
    emphasis: int = 0
    foreground: Colour = None
    background: Colour = None


class Device:
    is_terminal = False
    shows_status_bar = False
    emphasis_codes = EMPHASIS_CODES

    def __init__(self, write: Callable[[str], object], settings: Settings) -> None:
        self.write = write
        self.height_limit = settings.height
        self.has_styles = settings.formatting == "ansi"
        self._tag = TAG if settings.tags_lines else ""
        self._ink = Ink()

    @contextmanager
    def silenced(self) -> Iterator[None]:
        write, ink = self.write, self._ink
        self.write = lambda text: None
        try:
            yield
        finally:
            self.write, self._ink = write, ink

    def size(self) -> tuple[int, int]:
        """Columns and rows. No rows means that the height is unknown."""
        return _variable("COLUMNS") or USUAL_WIDTH, _variable("LINES")

    def new_line(self) -> None:
        _, foreground, background = self._ink
        self.set_colours(foreground, None)  # or scrolling would paint the whole of the next line
        self.write("\n" + self._tag)
        self.set_colours(foreground, background)

    def tag_line(self) -> None:
        """For a line that was begun by something else, such as the echo of an input."""
        self.write(self._tag)

    def took_line(self) -> None:
        """The user has entered a line at a terminal, which has echoed it."""

    def took_key(self) -> None:
        """The user has pressed a key."""

    def took_interrupt(self) -> None:
        """The user has pressed Ctrl-C, which a terminal may have echoed."""

    def clear(self) -> None:
        """A transcript keeps its text."""

    def set_emphasis(self, emphasis: int) -> None:
        if self.has_styles and emphasis != self._ink.emphasis:
            codes = [code for bit, code in self.emphasis_codes.items() if emphasis & bit]
            self.write("".join([f"\x1b[{code}m" for code in (0, *codes)]))
            self._ink = Ink(emphasis)

    def set_colours(self, foreground: Colour, background: Colour) -> None:
        if not self.has_styles:
            return
        if foreground != self._ink.foreground:
            self.write(self.colour_code(foreground, 30))
        if background != self._ink.background:
            self.write(self.colour_code(background, 40))
        self._ink = Ink(self._ink.emphasis, foreground, background)

    def colour_code(self, colour: Colour, base: int) -> str:
        return f"\x1b[{base + 9}m" if colour is None else f"\x1b[{base + 8};2;{colour[0]};{colour[1]};{colour[2]}m"


def _variable(name: str) -> int:
    text = os.environ.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 5 else 0
