"""`dgz debug` on plain streams, for makefiles, tools such as a skein, and screen readers."""

from __future__ import annotations

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Final

from dgz.cli.debugging.garbage import Collector, few_collections
from dgz.workbench.debugger.output.device import Device
from dgz.workbench.debugger.session import Session
from dgz.workbench.debugger.settings import Settings
from dgzvm.formats.zscii import printable

if TYPE_CHECKING:
    from dgz.cli.debugging.piped_input import PipedInput

CONTROL_C, CONTROL_D = "\x03", "\x04"
_SAME_KEYS: Final = {"\n": "\r", "\x7f": "\b"}


def reads_from_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


class Streams:
    """Gives a session its input until there is no more, or it wants no more."""

    def __init__(self, settings: Settings, device: Device) -> None:
        self.device = device
        self._settings = settings

    def attend(self, session: Session, script: list[str]) -> None:
        with _interrupting(session), few_collections():
            session.start(script)
            self.collector = Collector(session)
            while session.waiting:
                if session.waiting == "key":
                    self._give_key(session)
                else:
                    self.give_line(session)

    def give_line(self, session: Session) -> None:
        if session.waiting == "filename" and reads_from_terminal():
            self.device.write("filename> ")
        line = self.read_line(meanwhile=self.collector.collect_if_due)
        if line is None:
            session.end()
        else:
            session.send(line)

    def _give_key(self, session: Session) -> None:
        is_by_line = self._settings.like_z8 and not reads_from_terminal()  # as `dgz run` takes it
        key = self.read_line() if is_by_line else self.read_key()
        if key is None or key == CONTROL_D:
            session.end()
        elif key == CONTROL_C:
            session.suspend()
        elif is_by_line:
            session.press(key[:1] or "\r", was_echoed=True)
        else:
            session.press(_SAME_KEYS.get(key, key))

    def read_line(self, meanwhile: Callable[[], None] = lambda: None) -> str | None:
        """It is echoed, unless the terminal has done that."""
        self._tag(">")
        meanwhile()
        line = self._input.line()
        if not (reads_from_terminal() and self.device.is_terminal):
            if line is not None or not self._settings.like_z8:
                self.device.write(printable(line or "") + "\n")
        elif line is None:
            self.device.write("\n")
        else:
            self.device.took_line()
        return printable(line) if line and self._settings.like_z8 else line

    def read_key(self) -> str | None:
        self._tag(")")
        if not reads_from_terminal():
            return self._input.key()
        from dgz.cli.debugging.keys import read_key

        return read_key()

    def _tag(self, tag: str) -> None:
        if self._settings.tags_lines:
            self.device.write(f"\n{tag} ")
        sys.stdout.flush()

    @cached_property
    def _input(self) -> PipedInput:
        from dgz.cli.debugging.piped_input import PipedInput  # a unit test never reads, and need not wait for this

        return PipedInput()


@contextmanager
def _interrupting(session: Session) -> Iterator[None]:
    """At a terminal, Ctrl-C suspends the program. Elsewhere it ends the process, as a makefile expects."""
    if not reads_from_terminal():
        yield
        return
    usual = signal.signal(signal.SIGINT, lambda number, frame: session.interrupt())
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
