"""Lays out events on the screen of a Z-machine, as a compiled story does."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Final

from dgz.evaluate import events
from dgz.evaluate.values import MOST_PAIRS, NIL, Object, Pair, RunTimeError, Value, Word
from dgz.evaluate.z8.words import KEYS
from dgz.language.runtime_errors import ErrorCode
from dgz.options import Options
from dgz.program.looks import (
    BOLD,
    DEFAULT_COLOUR,
    FIXED_PITCH,
    INHERITED_COLOUR,
    INVISIBLE,
    ITALIC,
    REVERSE,
    Look,
    look_of,
)
from dgz.program.model import Area
from dgz.version import VERSION
from dgz.zcode.text.charset import Charset, is_showable
from dgzvm.io.screen import Screen, Windows

# What lies between the last text and the next. A request for spacing counts only if it outranks this.
AUTOMATIC, TIGHT, HARD_SPACE, FORCED_SPACE, SPACED, NEW_LINE, PARAGRAPH = range(7)  # and one more for each blank line
MAIN, STATUS, NOWHERE = range(3)  # where text goes; the Z-machine does not show an inline status bar

_EMPHASIS: Final = {"bold": BOLD, "italic": ITALIC, "reverse": REVERSE, "fixed pitch": FIXED_PITCH}
_REQUESTS: Final = {"no space": TIGHT, "nbsp": HARD_SPACE, "space": FORCED_SPACE}
_ERASED: Final = {"clear": 0, "clear all": 0xFFFF, "clear status bar": 1}
_KEEP_TRUE_COLOUR: Final = 0xFFFE


@dataclass
class Pen:
    """The state of the output. A story keeps it in its own memory, so undo takes it back."""

    spacing: int = NEW_LINE
    uppercase: bool = False
    unshown_uppercase: bool = False  # a request that text in an inline status bar must not use up
    window: int = MAIN
    styles: list[list[int]] = field(default_factory=lambda: [[0, DEFAULT_COLOUR, DEFAULT_COLOUR]])  # of the open areas
    boxes: list[list[int]] = field(default_factory=list)  # in the status bar: left column, width, and room left
    status_row: int = 0
    status_height: int = 0


class Page:
    def __init__(self, screen: Screen, options: Options) -> None:
        self.pen = Pen()
        self.charset = Charset()
        self.transcript: Callable[[str], None] | None = None  # while one is being made
        self._screen = screen
        self._options = options
        self._is_hidden = False
        self._look_of = cache(look_of)
        screen.erase_main()

    def show(self, event: events.Event) -> None:
        match event:
            case events.Text():
                self._text(event.text, event.space_before)
                if not event.space_after:
                    self.pen.spacing = TIGHT
            case events.Command():
                self._command(event.name, event.args)
            case events.Print():
                self._value(event.value, listed=False)
            case events.Open():
                self._open(event.area, event.argument)
            case events.Close():
                self._close(event.area)
            case events.BodyStyle() if self.pen.styles[-1][0] != INVISIBLE:
                look = self._look_of(event.style)
                colours = [DEFAULT_COLOUR if c == INHERITED_COLOUR else c for c in (look.foreground, look.background)]
                self.pen.styles[-1] = [look.added & ~INVISIBLE, *colours]
                self._apply_style()
            case events.Reset():
                if event.refused:
                    self._start_hiding(event.refused)  # a story does this before it looks at where it is
                if not event.was_collecting:
                    self.end_line()
                self.pen, self._is_hidden = Pen(), False
                self._screen.set_window(0)
                self._apply_style()
            case events.End():
                self.end_line()

    def measure(self, name: str) -> int | None:
        pen = self.pen
        if name == "current div width $":
            return (pen.boxes[-1][1] if pen.window != MAIN and pen.boxes else self._screen.width) or None
        return (self._height if pen.window == MAIN else pen.status_height) or None

    @property
    def _height(self) -> int:
        return min(self._screen.height, 255)

    def _command(self, name: str, args: tuple[Value, ...]) -> None:
        pen = self.pen
        if name in _REQUESTS:
            pen.spacing = max(pen.spacing, _REQUESTS[name])
        elif name in _EMPHASIS:
            if pen.window == MAIN:
                self._settle_space()
                self._screen.set_text_style(_EMPHASIS[name])
        elif name in _ERASED:
            self._screen.erase_window(_ERASED[name])
            if name != "clear status bar":
                pen.spacing = NEW_LINE
                self._apply_style()
        match name:
            case "line" | "trace line":
                self.end_line()
            case "par":
                self._leave_blank_lines(1)
            case "space $":
                pen.spacing = TIGHT
                self._write(" " * args[0] if type(args[0]) is int else "")
            case "uppercase":
                pen.uppercase = pen.unshown_uppercase = True
            case "roman":
                self._screen.set_text_style(0)
            case "unstyle":
                self._apply_style()
            case "get key $":
                self._settle_space()
            case "get input $":
                self._settle_space()
                pen.spacing = NEW_LINE
            case "save $" | "save undo $" | "restore":
                self.end_line()
                pen.spacing = NEW_LINE
            case "restart":
                self.pen, self._is_hidden = Pen(), False
                self._screen.windows = Windows()
                self._screen.erase_main()
            case "transcript off":
                self.transcript = None
            case "progress bar $ of $":
                self._progress_bar(*args)
            case "serial number":
                self._text(self._options.serial or "")
            case "compiler version":
                self._text(f"Dialog compiler dgz version {VERSION}")
            case "display memory statistics":
                self.end_line()
                self._text("Only a compiled story has statistics of its memory.")
                self.end_line()
            case "trace value $":
                if type(args[0]) is Word:
                    self._settle_space()
                    self._write("@")
                self._value(args[0], listed=True)

    # Text and spacing

    def _write(self, text: str) -> None:
        if self.pen.window == NOWHERE:
            return
        if not self._is_hidden:
            self._screen.write(text)
        if self.transcript and self.pen.window == MAIN:
            self.transcript(text)

    def _settle_space(self) -> None:
        """Prints the space that is owed, so that it comes before a change of style or the player's input."""
        if self.pen.spacing in (AUTOMATIC, HARD_SPACE, FORCED_SPACE):
            self._write("\N{NO-BREAK SPACE}" if self.pen.spacing == HARD_SPACE else " ")
            self.pen.spacing = SPACED

    def _text(self, text: str, space_before: bool = True) -> None:
        pen = self.pen
        if space_before or pen.spacing != AUTOMATIC:
            self._settle_space()
        pen.spacing = AUTOMATIC
        if not text.isascii():
            text = "".join([each if is_showable(each) else "?" for each in text])
        self._write(self._capitalised(text) if pen.uppercase else text)

    def _capitalised(self, text: str) -> str:
        """(uppercase) passes over what is neither a letter nor in ZSCII, such as a curly quote."""
        for index, small in enumerate(text):
            capital = small.upper()
            if small.isalpha() or small in self.charset.codes:
                self.pen.uppercase = False
                has_capital = capital.lower() == small and is_showable(capital)
                return text[:index] + (capital if has_capital else small) + text[index + 1 :]
        return text

    def end_line(self) -> None:
        pen = self.pen
        if pen.spacing >= NEW_LINE:
            return
        pen.spacing = NEW_LINE
        if pen.window != STATUS:
            self._write("\n")
            return
        pen.status_row += 1
        if pen.status_row <= pen.status_height:
            self._move_to_row(pen.status_row)

    def _leave_blank_lines(self, count: int) -> None:
        pen = self.pen
        self.end_line()
        missing = NEW_LINE + count - pen.spacing
        if missing > 0 and pen.window != NOWHERE:
            pen.spacing += missing
            if pen.window == MAIN:
                self._write("\n" * missing)
            else:
                self._move_to_row(min(pen.status_row + missing, pen.status_height))

    def _move_to_row(self, row: int) -> None:
        self.pen.status_row = row
        self._screen.set_cursor(row, self.pen.boxes[-1][0])

    # Values

    def _value(self, value: Value, listed: bool) -> None:
        """The stack has values to print, and the rests of the lists that are open."""
        pending: list[tuple[Value, bool]] = [(value, False)]
        for _ in range(4 * MOST_PAIRS):
            if not pending:
                return
            value, is_rest = pending.pop()
            if type(value) is Pair:
                if not is_rest:
                    self._text("[")
                    self.pen.spacing, listed = TIGHT, True
                pending += (value.tail, True), (value.head, False)
            elif not is_rest:
                self._atom(value, listed)
            else:
                if value is not NIL:
                    self._write(" | ")
                    self.pen.spacing = TIGHT
                    self._atom(value, listed)
                self._write("]")
        raise RunTimeError(ErrorCode.HEAP_FULL)  # its parts are shared, and it would take for ever

    def _atom(self, value: Value, listed: bool) -> None:
        if type(value) is Word:
            self._word(value, listed)
        elif type(value) is Object:
            self._text("#" if self._options.strip else "#" + self.charset.approximate(value.name))
        else:
            self._text(str(value) if type(value) is int else "[]" if value is NIL else "$")

    def _word(self, word: Word, listed: bool) -> None:
        """In a list, punctuation is set apart like any word, and a plus sign follows the essential part."""
        if not word.is_character:
            self._text(word.stem)
            if listed and (word.ending or not word.is_known):
                self._write("+")
            self._write("".join(["\\?" if each in KEYS else each for each in word.ending]))
        elif word.stem in KEYS:
            self._text("\\?")
        else:
            self._text(word.stem, space_before=listed or word.stem not in ".,;)")
            if word.stem == "(" and not listed:
                self.pen.spacing = TIGHT

    # Styles

    def _apply_style(self) -> None:
        """Ends what (bold) and its like have begun."""
        emphasis, foreground, background = self.pen.styles[-1]
        screen = self._screen
        screen.set_text_style(0)
        screen.set_text_style(emphasis & ~INVISIBLE)
        screen.set_colour(max(-foreground, 0), max(-background, 0))
        screen.set_true_colour(*[_KEEP_TRUE_COLOUR if colour < 0 else colour for colour in (foreground, background)])

    def _enter_style(self, look: Look, implied: int = 0) -> None:
        emphasis, foreground, background = self.pen.styles[-1]
        is_invisible = INVISIBLE in (emphasis, look.added)
        self.pen.styles.append(
            [
                INVISIBLE if is_invisible else emphasis & ~look.removed | look.added | implied,
                foreground if look.foreground == INHERITED_COLOUR else look.foreground,
                background if look.background == INHERITED_COLOUR else look.background,
            ]
        )
        self._apply_style()

    def _leave_style(self) -> None:
        if self.pen.styles.pop()[0] == INVISIBLE:
            self._stop_hiding()
        self._apply_style()

    def _start_hiding(self, area: Area) -> None:
        is_invisible = area.kind != "inline status bar" and self._look_of(area.style).added == INVISIBLE
        if is_invisible and self.pen.styles[-1][0] != INVISIBLE:
            self._settle_space()
            self._is_hidden = True

    def _stop_hiding(self) -> None:
        if self.pen.styles[-1][0] != INVISIBLE:
            self._settle_space()
            self._is_hidden = False

    # Areas

    def _open(self, area: Area, height: Value | None) -> None:
        pen = self.pen
        if area.kind == "link":
            return
        if area.kind == "inline status bar":
            self.end_line()
            pen.window, pen.unshown_uppercase = NOWHERE, pen.uppercase
            return
        look = self._look_of(area.style)
        self._start_hiding(area)
        if area.kind == "status bar":
            self._open_status_bar(look, height if type(height) is int else look.height)
            return
        if area.kind == "span":
            self._settle_space()
        elif look.floats and pen.window == STATUS:
            self._open_float(look)
        else:
            self._leave_blank_lines(look.margin_top)
        self._enter_style(look)

    def _close(self, area: Area) -> None:
        pen, look = self.pen, self._look_of(area.style)
        if area.kind in ("status bar", "inline status bar"):
            self._screen.set_window(0)
            pen.window, pen.spacing = MAIN, PARAGRAPH
        match area.kind:
            case "inline status bar":
                pen.uppercase = pen.unshown_uppercase
            case "status bar" | "span":
                self._leave_style()
            case "div" if not look.floats:
                self._leave_style()
                self._leave_blank_lines(look.margin_bottom)
            case "div" if pen.window != STATUS:
                self._leave_blank_lines(look.margin_bottom)
                self._leave_style()
            case "div":
                self._leave_style()
                pen.boxes.pop()
                self._move_to_row(1)
                pen.spacing = NEW_LINE

    def _open_status_bar(self, look: Look, height: int) -> None:
        """A negative height is a percentage."""
        pen, screen = self.pen, self._screen
        screen.erase_window(1)
        self.end_line()
        pen.window, pen.boxes = STATUS, [[1, screen.width, screen.width]]
        pen.status_height = min(max(height if height > 0 else -height * self._height // 100, 1), self._height)
        screen.split_window(pen.status_height)
        screen.set_window(1)
        self._enter_style(look, 0 if look.removed & REVERSE else REVERSE)
        for row in range(pen.status_height, 0, -1):
            self._move_to_row(row)
            self._write(" " * screen.width)
        self._move_to_row(1)
        pen.spacing = PARAGRAPH

    def _open_float(self, look: Look) -> None:
        pen = self.pen
        left, outer_width, room = pen.boxes[-1]
        width = min(look.width if look.width >= 0 else -look.width * outer_width // 100, room)
        is_on_right = look.floats == "right"
        pen.boxes[-1] = [left if is_on_right else left + width, outer_width, room - width]
        pen.boxes.append([left + room - width if is_on_right else left, width, width])
        self._move_to_row(look.margin_top + 1)
        pen.spacing = NEW_LINE

    def _progress_bar(self, done: Value, total: Value) -> None:
        pen = self.pen
        self.end_line()
        if type(done) is not int or type(total) is not int:
            return
        inside = pen.boxes[-1][2] - 2 if pen.window == STATUS else self._screen.width - 3
        if pen.window == MAIN:
            self._screen.set_text_style(0)
            self._screen.set_text_style(FIXED_PITCH)
        while done >= 128:  # a story must keep the product below within 15 bits
            done, total = done // 2, total // 2
        if inside >= 0:
            filled = done * inside // total if done < total else inside
            self._write(f"[{'=' * filled:{inside or ''}}]")
            pen.spacing = AUTOMATIC
            self.end_line()
        if pen.window == MAIN:
            self._apply_style()
