"""Linear play, for pipes and screen readers: unwrapped text, with no styles and no cursor movement."""

import io
import re
import sys
from collections.abc import Callable

from dgzvm.core.engine import Engine
from dgzvm.formats.zscii import printable
from dgzvm.player.console import Console
from dgzvm.player.lines import Lines

MAX_HELD_PIECES = 1000


class LinearConsole(Console):
    def __init__(self, *, at_terminal: bool, reads_status: bool, stop: Callable[[], bool] | None) -> None:
        super().__init__(self._write)
        self._at_terminal = at_terminal
        self._reads_status = reads_status
        self._lines = Lines(stop)
        self._held: list[str] = []
        self._at_line_start = True  # of what has been sent
        self._already_echoed = False
        self._status_read: list[str] = []

    def host(self, engine: Engine, play: Callable[[], None]) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
            sys.stdout.reconfigure(encoding="utf-8")
        try:
            play()
            self._read_status()
        finally:
            self._flush()
            if self._at_terminal:
                self._start_line()
                self._flush()

    def attend(self, engine: Engine) -> None:
        self._read_status()
        engine.enter_line(self._read_line())

    def ask(self, question: str) -> str:
        self._start_line()
        self._write(question)
        answer = self._read_line()
        self.echo(printable(answer) + "\n")
        return answer

    def tell(self, message: str) -> None:
        self._start_line()
        self._write(message + "\n")

    def echo(self, line: str) -> None:
        if not self._already_echoed:
            self._write(line)
        self._already_echoed = False

    def _read_line(self) -> str:
        self._flush()
        line = self._lines.read()
        if self._at_terminal:
            self._already_echoed = self._at_line_start = True
        return line

    def _write(self, text: str) -> None:
        self._held.append(text)
        if len(self._held) > MAX_HELD_PIECES:
            self._flush()
        elif self._at_terminal and "\n" in text:
            self._held = [self._flush_whole_lines()]

    def _flush(self) -> None:
        if text := "".join(self._held):
            self._held.clear()
            self._at_line_start = text.endswith("\n")
            sys.stdout.write(text)
            sys.stdout.flush()

    def _flush_whole_lines(self) -> str:
        """Takes back and returns the unfinished line, which may turn out to be the prompt."""
        lines, line_break, rest = "".join(self._held).rpartition("\n")
        self._held = [lines + line_break]
        self._flush()
        return rest

    def _start_line(self) -> None:
        self._flush()
        if not self._at_line_start:
            self._write("\n")

    def _read_status(self) -> None:
        """Puts the rows of the upper window that have changed before the prompt, each in brackets."""
        if not self._reads_status:
            return
        rows = [re.sub(" {3,}", "  ", row.strip()) for row in self.upper_text()]
        news = [f"[{row}]\n" for row in rows if row and row not in self._status_read]
        self._status_read = rows
        if news:
            prompt = self._flush_whole_lines()
            self._start_line()
            self._held += [*news, prompt]
