"""Shows a program's events as its compiled story does under `dgz run`."""

from __future__ import annotations

from typing import Any, Final

from dgz.diagnostics import Span
from dgz.evaluate import events
from dgz.evaluate.z8.page import MAIN, NEW_LINE
from dgz.evaluate.z8.story import ZHost
from dgz.options import Options
from dgz.workbench.debugger.output.device import Colour, Ink
from dgz.workbench.debugger.output.host import DebugHost
from dgz.workbench.debugger.output.typesetter import Typesetter
from dgzvm.io.files import Files
from dgzvm.io.screen import Cell, Screen

_NOWHERE: Final = Span("", 0, 0, 0)
_SHADES: Final = {
    "black": "#000000",
    "red": "#ef0000",
    "green": "#00d600",
    "yellow": "#efef00",
    "blue": "#006bb5",
    "magenta": "#ff00ff",
    "cyan": "#00efef",
    "white": "#ffffff",
}


class _TypesetScreen(Screen):
    def __init__(self, out: Typesetter) -> None:
        super().__init__(self._typeset)
        self._out = out
        if out.device.is_terminal:
            self.width, self.has_colour = out.width, out.device.has_styles

    def _typeset(self, text: str) -> None:
        if self._out.device.has_styles:
            emphasis, foreground, background = self.windows.style
            self._out.paint(Ink(emphasis, _colour(foreground), _colour(background)))
        self._out.verbatim(text)


def _colour(name: str | None) -> Colour:
    if name is None:
        return None
    red, green, blue = bytes.fromhex(_SHADES.get(name, name)[1:])
    return red, green, blue


class LikeZ8(DebugHost, ZHost):
    def __init__(self, options: Options, out: Typesetter, files: Files | None, seed: int) -> None:
        ZHost.__init__(self, options, _TypesetScreen(out), files or Files(), seed)

    @property
    def is_in_main_text(self) -> bool:
        return self.page.pen.window == MAIN

    def render(self, event: events.Event) -> None:
        self.page.show(event)

    def holds(self, name: str) -> bool:
        return not (self.eavesdropper and name == "transcript on") and super().holds(name)

    def warn(self, text: str) -> None:
        if self.out.device.is_terminal:  # a piped transcript is the story's alone
            super().warn(text)

    def write_save(self, data: bytes) -> bool:
        return not self.eavesdropper and super().write_save(data)

    def read_save(self) -> bytes | None:
        return None if self.eavesdropper else super().read_save()

    def screen_state(self) -> Any:
        return ZHost.state(self)

    def load_screen_state(self, state: Any) -> None:
        ZHost.load_state(self, state)

    @property
    def random_state(self) -> int:
        return self.generator.state

    def set_random_state(self, state: int) -> None:
        self.generator.state = state

    def status_rows(self) -> list[list[Cell]]:
        return self.screen.upper_rows()

    def prompt_again(self) -> None:
        self.page.pen.spacing = NEW_LINE
        self.out.line()
        self.render(events.Text(">", True, True, _NOWHERE))
        self.render(events.Command("get input $", (), _NOWHERE))

    def took_input(self, text: str, *, is_key: bool) -> None:
        self.screen.input_received()
        if not is_key and self.page.transcript and self.is_in_main_text:
            self.page.transcript(text + "\n")
