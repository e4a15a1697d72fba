"""Plays a program on the screen and files of `dgzvm`."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any, Final

from dgz.evaluate.events import Event
from dgz.evaluate.host import Host
from dgz.evaluate.machine import MOST_ALIVE, Machine
from dgz.evaluate.pauses import Pause
from dgz.evaluate.words import Lexicon
from dgz.evaluate.z8.page import MAIN, NEW_LINE, STATUS, Page, Pen
from dgz.evaluate.z8.words import ZLexicon
from dgz.options import Options
from dgz.program.model import Program
from dgzvm.core.randomness import Generator
from dgzvm.core.saving import UNDO_LEVELS
from dgzvm.formats.zscii import printable
from dgzvm.io.files import FileKind, Files
from dgzvm.io.screen import Screen

_SUPPORTED: Final = frozenset(f"interpreter supports {what}" for what in ("undo", "quit", "status bar", "styling"))


class ZHost(Host):
    undo_levels = UNDO_LEVELS
    silenced = frozenset()

    def __init__(self, options: Options, screen: Screen, files: Files, seed: int | None) -> None:
        date = options.release_date or time.strftime("%Y-%m-%d")
        super().__init__(replace(options, serial=options.serial or date[2:].replace("-", "")))
        self.screen = screen
        self.page = Page(screen, self.options)
        self.generator = Generator(seed)
        self._files = files
        self._log: Callable[[str], None] | None = None

    def show(self, event: Event) -> None:
        self.page.show(event)

    def holds(self, name: str) -> bool:
        page = self.page
        if name == "transcript on":
            page.end_line()
            page.pen.spacing = NEW_LINE
            page.transcript = self._log = self._log or self._files.start_log(FileKind.TRANSCRIPT)
        if name.startswith("transcript"):
            return page.transcript is not None
        return self.screen.has_colour if name == "interpreter supports color" else name in _SUPPORTED

    def measure(self, name: str) -> int | None:
        return self.page.measure(name)

    def allows_body_style(self, open_areas: set[str]) -> bool:
        return self.page.pen.window != MAIN or open_areas.isdisjoint({"span", "link"})

    def lexicon_for(self, program: Program) -> Lexicon:
        lexicon = ZLexicon(program, self.options)
        self.page.charset = lexicon.charset
        return lexicon

    def draw(self, count: int) -> int:
        return self.generator.random(count) - 1

    def write_save(self, data: bytes) -> bool:
        return self._files.write(FileKind.SAVE, data)

    def read_save(self) -> bytes | None:
        return self._files.read(FileKind.SAVE)

    def complain(self, message: str) -> None:
        self._files.complain(message)

    def state(self) -> Any:
        return asdict(self.page.pen)

    def load_state(self, state: Any) -> None:
        self.page.pen = Pen(**asdict(Pen(**state)))


class Story:
    """A machine with a `ZHost`, which takes input in lines as the interpreter does from a pipe."""

    def __init__(
        self,
        program: Program,
        options: Options,
        screen: Screen,
        files: Files | None = None,
        *,
        seed: int | None = None,
        most_alive: int = MOST_ALIVE,
    ) -> None:
        self.host = ZHost(options, screen, files or Files(), seed)
        self.machine = Machine(program, self.host, most_alive=most_alive)

    def run(self, limit: int | None = None) -> Pause:
        """Runs on, through run-time errors and breakpoints. `limit` counts steps from the start of the story."""
        while True:
            pause = self.machine.run(None if limit is None else limit - self.machine.steps)
            if pause.reason not in ("error", "breakpoint"):
                return pause

    def enter_line(self, line: str) -> None:
        """Echoes the line and answers with it. A program that wants a key gets its first character, or Return."""
        line, page = printable(line), self.host.page
        self.host.screen.echo(line + "\n")
        self.host.screen.input_received()
        if self.machine.run().reason == "key":
            self.machine.press(line[:1] or "\r")
            return
        if page.transcript and page.pen.window != STATUS:
            page.transcript(line + "\n")
        self.machine.enter_line(line)


class OutOfSteps(Exception):
    pass


def transcript(
    program: Program,
    options: Options,
    script: str = "",
    *,
    seed: int | None = None,
    files: Files | None = None,
    limit: int | None = None,
    most_alive: int = MOST_ALIVE,
) -> str:
    """What `dgzvm.Machine.play` gives for the compiled story. Past `limit` steps it raises `OutOfSteps`."""
    pieces: list[str] = []
    story = Story(program, options, Screen(pieces.append), files, seed=seed, most_alive=most_alive)
    pause = story.run(limit)
    for line in re.findall(r"(?!\Z)([^\r\n]*)(?:\r\n?|\n|\Z)", script):
        if pause.reason not in ("line", "key"):
            break
        story.enter_line(line)
        pause = story.run(limit)
    if pause.reason == "out of steps":
        raise OutOfSteps(f"{pause.place.span}: the program is still running after {limit} steps")
    return "".join(pieces)
