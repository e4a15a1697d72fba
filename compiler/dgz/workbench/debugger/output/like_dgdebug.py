"""Shows a program's events as dgdebug does."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any, Final

from dgz.evaluate import events
from dgz.evaluate.values import Value, Word, elements
from dgz.evaluate.words import Lexicon
from dgz.language.builtins import EMBED_NUMBER
from dgz.options import Options
from dgz.program.looks import BOLD, FIXED_PITCH, INHERITED_COLOUR, INVISIBLE, ITALIC, REVERSE, look_of
from dgz.program.model import Area, Program
from dgz.version import VERSION
from dgz.workbench.debugger.output.device import Colour, Ink
from dgz.workbench.debugger.output.host import DebugHost
from dgz.workbench.debugger.output.spelling import spell
from dgz.workbench.debugger.output.typesetter import FORCED_SPACE, HARD_SPACE, TIGHT
from dgz.workbench.debugger.settings import Settings

if TYPE_CHECKING:
    from dgz.workbench.debugger.output.status_bar import StatusBar
    from dgzvm.io.screen import Cell

NAME: Final = f"Dialog debugger dgz version {VERSION}"
_EMPHASIS: Final = {"roman": 0, "bold": BOLD, "italic": ITALIC, "reverse": REVERSE, "fixed pitch": FIXED_PITCH}
_REQUESTS: Final = {"no space": TIGHT, "nbsp": HARD_SPACE, "space": FORCED_SPACE}
_LINKS: Final = ("link", "resource link")
_NO_SAVES: Final = "Saving and restoring from within the debugged program is not supported."
# Black, red, green, yellow, blue, magenta, cyan and white, in the shades that tools expect from dgdebug.
_SHADES: Final = ("262626", "df2050", "18aa49", "b5a926", "6361ea", "bf1cbf", "21baba", "f2f2f2")


class LikeDgdebug(DebugHost):
    def __init__(self, options: Options, settings: Settings, seed: int, status_bar: StatusBar | None) -> None:
        super().__init__(options, seed)
        self._settings = settings
        self._status_bar = status_bar
        self._inks = [Ink()]  # of the body, and of each div and span that is open
        self._open_links = 0
        self._is_in_status_bar = False
        self._look_of = cache(look_of)

    def lexicon_for(self, program: Program) -> Lexicon:
        self._resources = program.resources
        return super().lexicon_for(program)

    def holds(self, name: str) -> bool:
        match name.removeprefix("interpreter supports "):
            case "links":
                return self._settings.shows_links
            case "styling" | "color":
                return self.out.device.is_terminal
            case "transcript active":
                return self._settings.is_transcripting
            case "undo" | "quit" | "inline status bar":
                return True
        return False

    def measure(self, name: str) -> int | None:
        size = self.out.width if name == "current div width $" else self.out.height
        return size if size > 0 else None

    @property
    def is_in_main_text(self) -> bool:
        return self.out.box.is_visible

    def render(self, event: events.Event) -> None:
        out = self.out
        match event:
            case events.Text():
                out.words(event.text)
                if not event.space_after:
                    out.request(TIGHT)
            case events.Command():
                self._command(event.name, event.args)
            case events.Print():
                self._value(event.value)
            case events.Open():
                self._is_in_status_bar |= event.area.kind == "status bar"
                self._open(event.area, event.argument)
            case events.Close():
                self._close(event.area)
            case events.BodyStyle():
                look = self._look_of(event.style)
                ink = self._inks[-1] = Ink(look.added, _colour(look.foreground, None), _colour(look.background, None))
                self._paint(ink._replace(emphasis=ink.emphasis and ink.emphasis | out.box.ink.emphasis))
            case events.Reset():
                self.leave_areas()
                out.reset()
        if self._is_in_status_bar:
            if self._status_bar:
                self._status_bar.show(event, out.width)
            if type(event) is events.Reset or (type(event) is events.Close and event.area.kind == "status bar"):
                self._is_in_status_bar = False

    def leave_areas(self) -> None:
        self.out.leave_boxes()
        self._inks, self._open_links = [Ink()], 0

    def _value(self, value: Value) -> None:
        is_word = type(value) is Word and not (value.is_character and value.stem in self.options.word_separators)
        self.out.word(spell(value, at_sign=False, plus=False), opaque=is_word)

    def _command(self, name: str, args: tuple[Value, ...]) -> None:
        out = self.out
        match name, args:
            case "line", _:
                out.line()
            case "par", _:
                out.blank_lines(1)
            case _ if name in _REQUESTS:
                out.request(_REQUESTS[name])
            case _ if name in _EMPHASIS:
                out.emphasise(_EMPHASIS[name])
            case "unstyle", _:
                self._paint(out.box.ink._replace(emphasis=self._inks[-1].emphasis))
            case "uppercase", _:
                out.box.capitalises |= out.box.is_visible
            case "space $", (int(count),):
                out.spaces(count)
            case "progress bar $ of $", (int(done), int(total)):
                out.progress_bar(done, total)
            case "clear" | "clear all" | "clear status bar", _:
                if name != "clear status bar":
                    out.clear()
                if name != "clear" and self._status_bar:
                    self._status_bar.clear()
            case "serial number", _:
                out.word("DEBUG")
            case "compiler version", _:
                out.words(NAME)
            case "display memory statistics", _:
                out.line()
                out.words("Memory statistics are unavailable while debugging. The code must be compiled.")
                out.line()
            case "save $", _:
                out.report("Error", _NO_SAVES)
                out.report("Note", "You may wish to undo, and then use @save instead. See @help.")
            case "restore", _:
                out.report("Error", _NO_SAVES)
                out.report("Note", "You may wish to use @restore instead. See @help.")
            case _, (int(number),) if name == EMBED_NUMBER:
                for word in ("[", self._resources[number].alt_text, "]"):
                    out.word(word)

    # Areas

    def _open(self, area: Area, destination: Value | None) -> None:
        out, look = self.out, self._look_of(area.style)
        if area.kind in _LINKS:
            self._open_links += 1
            if self._open_links == 1 and self._settings.shows_links:
                self._begin_link(area, destination)
        elif area.kind in ("log", "status bar"):
            out.open("message" if area.kind == "log" else "hidden")
        elif area.kind == "inline status bar":
            out.blank_lines(look.margin_top)
            out.open("div")
        else:
            if area.kind == "span":
                out.flush()
            else:
                out.blank_lines(look.margin_top)
            out.open("span" if area.kind == "span" else "div")
            emphasis, foreground, background = self._inks[-1]
            emphasis = emphasis & ~look.removed | look.added
            self._inks.append(Ink(emphasis, _colour(look.foreground, foreground), _colour(look.background, background)))
            self._paint(self._inks[-1])

    def _close(self, area: Area) -> None:
        if area.kind in _LINKS:
            self._open_links -= 1
            if not self._open_links and self._settings.shows_links:
                self.out.word(">")
            return
        self.out.close()
        if area.kind in ("div", "inline status bar"):
            self.out.blank_lines(self._look_of(area.style).margin_bottom)
        if area.kind in ("div", "span") and len(self._inks) > 1:
            self._inks.pop()
        if area.kind != "log":
            self._paint(self._inks[-1])

    def _begin_link(self, area: Area, destination: Value | None) -> None:
        box = self.out.box
        capitalises, box.capitalises = box.capitalises, False
        if destination is None:
            self.out.word("<")
        else:
            if area.kind == "resource link" and type(destination) is int:
                target = self._resources[destination].location
            else:
                words = [each for each in elements(destination)[0] if isinstance(each, Word | int)]
                target = " ".join([spell(each, at_sign=False, plus=False) for each in words])
            for text in ("<[", target, "] "):
                self.out.words(text)
        box.capitalises = capitalises

    def _paint(self, ink: Ink) -> None:
        if ink.emphasis & INVISIBLE:
            self.out.box.is_visible = False
        self.out.paint(ink)

    # For the debugger

    def screen_state(self) -> Any:
        return tuple(self._inks[1:])

    def load_screen_state(self, state: Any) -> None:
        """The body style is not undone."""
        for _ in self._inks[1:]:
            self.out.close()
        for _ in state:
            self.out.open("div")
        self._inks[1:] = state
        self.out.emphasise(0)
        if state:
            self._paint(state[-1])

    @property
    def random_state(self) -> int:
        return self.seed

    def set_random_state(self, state: int) -> None:
        self.seed = state

    def status_rows(self) -> list[list[Cell]]:
        return self._status_bar.rows() if self._status_bar else []

    def prompt_again(self) -> None:
        self.out.word(">")

    def took_input(self, text: str, *, is_key: bool) -> None:
        pass


def _colour(code: int, inherited: Colour) -> Colour:
    """Only the eight named colours are shown."""
    if code == INHERITED_COLOUR:
        return inherited
    if code >= -1:
        return None
    red, green, blue = bytes.fromhex(_SHADES[-2 - code])
    return red, green, blue
