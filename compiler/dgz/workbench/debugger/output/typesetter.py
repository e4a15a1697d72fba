"""Spacing, wrapping and boxes, which give the same characters as dgdebug's."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Final, Literal

from dgz.diagnostics import Span
from dgz.program.looks import BOLD, FIXED_PITCH
from dgz.syntax.words import NO_SPACE_AFTER, NO_SPACE_BEFORE
from dgz.workbench.debugger.output.device import DEBUGGER_TEXT, USUAL_WIDTH, Device, Ink
from dgz.workbench.debugger.settings import Settings

# What lies between the last text and the next. A request for spacing counts only if it outranks this.
AUTOMATIC, TIGHT, HARD_SPACE, FORCED_SPACE, SPACED, NEW_LINE = range(6)  # and one more for each blank line
_NO_BLANK_LINES: Final = NEW_LINE + 999

# A "greeting" is a message that only a terminal gets, and a "prompt" is the debugger's own.
BoxKind = Literal["div", "span", "hidden", "unwrapped", "message", "greeting", "prompt"]
_UP_TO_HYPHEN: Final = re.compile(r"[^-]*-|[^-]+")
_CONTROL: Final = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]")


@dataclass(slots=True)
class Box:
    kind: BoxKind = "div"
    ink: Ink = field(default_factory=Ink)
    is_visible: bool = True
    wraps: bool = True
    capitalises: bool = False  # the next character


@dataclass(slots=True)
class Position:
    spacing: int = NEW_LINE
    column: int = 0
    owed_spaces: int = 0  # they are dropped at the end of a line
    held: str = ""  # what follows the last place where the line could be broken
    ink: Ink = field(default_factory=Ink)  # of that text


class Typesetter:
    def __init__(self, device: Device, settings: Settings) -> None:
        self.device = device
        self.at = Position()
        self.width, self.height = USUAL_WIDTH, 0
        self._settings = settings
        self._wraps = settings.width >= 0
        self._fresh_line = _NO_BLANK_LINES if settings.imitates_dfrotz else NEW_LINE
        self.reset()

    def reset(self) -> None:
        self.box = Box(wraps=self._wraps)
        self._outer: list[Box] = []
        self.at.spacing, self.at.held = self._fresh_line, ""
        self.measure()

    def measure(self) -> None:
        width, height = self.device.size()
        self.width = (self._settings.width or width) if self._wraps else USUAL_WIDTH
        self.height = self.device.height_limit or height

    def state(self) -> tuple[Position, list[Box]]:
        return replace(self.at), [replace(box) for box in (*self._outer, self.box)]

    def load_state(self, state: tuple[Position, list[Box]]) -> None:
        self.at = replace(state[0])
        *self._outer, self.box = [replace(box) for box in state[1]]

    # Text

    def word(self, text: str, *, opaque: bool = False) -> None:
        """The line is not broken at spaces in it. An opaque word takes spaces even if it looks like punctuation."""
        at = self.at
        if not self.box.is_visible or not text:
            return
        if at.spacing != AUTOMATIC or opaque or not (text[0] in NO_SPACE_BEFORE or text[0] == " "):
            self._settle_space()
        self._put(text)
        at.spacing = TIGHT if not opaque and (text[-1] in NO_SPACE_AFTER or text[-1] == " ") else AUTOMATIC

    def words(self, text: str) -> None:
        for index, word in enumerate(text.split(" ")):
            if index:
                self.request(FORCED_SPACE)
            self.word(word)

    def spaces(self, count: int) -> None:
        if self.box.is_visible:
            self._put(" " * count)
            self.at.spacing = SPACED

    def verbatim(self, text: str) -> None:
        """For text whose spaces and line breaks are settled already."""
        at = self.at
        for number, line in enumerate(text.split("\n")):
            if number:
                self._break_line()
            for index, word in enumerate(line.split(" ") if self.box.wraps else [line]):
                if index:
                    self._release()
                    at.owed_spaces += 1
                self._put(word)
        if text:
            at.spacing = NEW_LINE if text.endswith("\n") else SPACED

    def progress_bar(self, done: int, total: int) -> None:
        self.measure()
        inside = max(self.width - 3, 0)
        filled = done * inside // total if done < total else inside
        with self.inside("div"):
            self.emphasise(FIXED_PITCH)
            self.word(f"[{'=' * filled}{' ' * (inside - filled)}]")

    # Spacing

    def request(self, spacing: int) -> None:
        if self.box.is_visible and spacing > self.at.spacing:
            self.at.spacing = spacing

    def blank_lines(self, count: int) -> None:
        """Ends the line, and makes sure of so many blank ones."""
        if not self.box.is_visible:
            return
        if self.at.spacing < NEW_LINE:
            self._break_line()
            self.at.spacing = NEW_LINE
        while self.at.spacing < NEW_LINE + (min(count, self.height) if self.height > 0 else count):
            self._break_line()
            self.at.spacing += 1

    def line(self) -> None:
        self.blank_lines(0)

    def flush(self) -> None:
        """Sends all that is held back, with any space that is owed."""
        if not self.box.is_visible:
            return
        if self.at.spacing in (AUTOMATIC, HARD_SPACE, FORCED_SPACE):
            self._settle_space()
            self.at.spacing = SPACED
        self._release()

    def clear(self) -> None:
        if self.box.is_visible:
            self.flush()
            self.device.clear()
            self._begin_line()
            self.device.tag_line()

    def after_input(self, *, ended_line: bool) -> None:
        self.measure()
        if ended_line:
            self._begin_line()
            if not self.device.is_terminal:
                self.device.tag_line()
        self.device.set_emphasis(0)
        self.device.set_emphasis(self.at.ink.emphasis)

    def _begin_line(self) -> None:
        self.at.spacing, self.at.column, self.at.owed_spaces = self._fresh_line, 0, 0

    # Boxes and styles

    def open(self, kind: BoxKind) -> None:
        self._outer.append(self.box)
        box = self.box = Box(kind, is_visible=self.box.is_visible, wraps=self._wraps)
        if kind != "span":
            self.line()
        if kind in ("hidden", "unwrapped"):
            box.wraps = False
        if kind in ("hidden", "message", "prompt", "greeting"):
            box.is_visible = self.device.is_terminal if kind == "greeting" else kind != "hidden"
        if kind in ("message", "greeting"):
            box.ink = Ink(DEBUGGER_TEXT)
        self._take_ink()

    def close(self) -> None:
        if self.box.kind != "span":
            self.line()
        if self._outer:
            self.box = self._outer.pop()
            self._take_ink()

    @contextmanager
    def inside(self, kind: BoxKind) -> Iterator[None]:
        self.open(kind)
        yield
        self.close()

    def leave_boxes(self) -> None:
        self.flush()
        self.box, self._outer = Box(wraps=self._wraps), []

    def paint(self, ink: Ink) -> None:
        if self.box.is_visible:
            self.box.ink = ink._replace(emphasis=ink.emphasis | self.box.ink.emphasis & DEBUGGER_TEXT)
            self._take_ink()

    def emphasise(self, emphasis: int) -> None:
        """Adds to the emphasis, or with 0 ends it."""
        ink = self.box.ink
        self.paint(ink._replace(emphasis=emphasis and ink.emphasis | emphasis))

    def _take_ink(self) -> None:
        if self.at.held:
            self._release()
        self.at.ink = self.box.ink

    # The debugger's own text

    def emphasised(self, text: str, emphasis: int = BOLD) -> None:
        self.emphasise(emphasis)
        self.words(text)
        self.emphasise(0)

    def message(self, *lines: str, heading: str = "") -> None:
        with self.inside("message"):
            self.emphasised(heading)
            for line in lines:
                self.line()
                self.words(line)

    def report(self, severity: Literal["Error", "Warning", "Note"], text: str, span: Span | None = None) -> None:
        with self.inside("message"):
            self.emphasised(f"{severity}:")
            if span:
                self.request(FORCED_SPACE)
                self.word(span.path)
                self.words(f", line {span.line}:")
            self.words(text)

    # Lines

    def _settle_space(self) -> None:
        at = self.at
        if at.spacing == HARD_SPACE:
            at.held += " "
        elif at.spacing in (AUTOMATIC, FORCED_SPACE):
            self._release()
            if at.column:
                at.owed_spaces += 1

    def _put(self, text: str) -> None:
        at = self.at
        if not text.isprintable():
            text = _CONTROL.sub("?", text)
        if text and self.box.capitalises:
            capital = text[0].upper()
            text = (capital if len(capital) == 1 else text[0]) + text[1:]
            self.box.capitalises = False
        for piece in _UP_TO_HYPHEN.findall(text) if "-" in text else (text,):
            while len(piece) > (room := max(self.width - len(at.held), 0)):
                at.held, piece = at.held + piece[:room], piece[room:]
                self._release()
            at.held += piece
            if piece.endswith("-"):
                self._release()

    def _release(self) -> None:
        """Sends the text that is held, on a new line if it does not fit."""
        at, device = self.at, self.device
        if at.held and at.column + at.owed_spaces + len(at.held) > self.width and self.box.wraps:
            device.new_line()
            at.column = at.owed_spaces = 0
        if device.has_styles:
            if not at.ink.emphasis:
                device.set_emphasis(0)
            device.write(" " * at.owed_spaces)
            device.set_emphasis(at.ink.emphasis)
            device.set_colours(at.ink.foreground, at.ink.background)
            device.write(at.held)
        else:
            device.write(" " * at.owed_spaces + at.held)
        at.column += at.owed_spaces + len(at.held)
        at.owed_spaces, at.held = 0, ""

    def _break_line(self) -> None:
        self._release()
        self.device.new_line()
        self.at.column = 0
