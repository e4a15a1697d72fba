"""Plays in a pseudo-terminal, and reads its screen."""

import os
import time

import pexpect
import pyte


class Terminal:
    """Fails as soon as the interpreter pages."""

    def __init__(self, command, width, height):
        self.screen = pyte.Screen(width, height)
        self._stream = pyte.Stream(self.screen)
        environment = os.environ | {"TERM": "linux", "PYTHONUTF8": "1"}
        self._child = pexpect.spawn(
            command[0], command[1:], env=environment, dimensions=(height, width), encoding="utf-8"
        )
        self._child.delaybeforesend = None
        self.until(self._at_prompt)

    @property
    def rows(self):
        return [row.rstrip() for row in self.screen.display]

    @property
    def text(self):
        return " ".join(" ".join(self.rows).split())

    def type(self, *lines):
        for line in lines:
            self._child.send(line)
            self.until(lambda line=line: self._before_cursor().endswith(line[-1]))
            self.press_enter()
        return self

    def provoke(self, line, question):
        """Types a line to which the interpreter itself puts a question."""
        self._child.send(f"{line}\r")
        self.until(lambda: self._before_cursor().endswith(question))
        return self

    def press_enter(self):
        before = self.rows
        self._child.send("\r")
        self.until(lambda: self.rows != before and self._at_prompt())

    def until(self, condition):
        deadline = time.monotonic() + 60
        while True:
            try:
                self._stream.feed(self._child.read_nonblocking(65536, 0.01))
            except pexpect.TIMEOUT:
                rows = "\n".join(self.rows)
                assert "MORE" not in rows and time.monotonic() < deadline, rows
                if condition():
                    return

    def close(self):
        self._child.close(force=True)

    def _before_cursor(self):
        row = self.screen.buffer[self.screen.cursor.y]
        return "".join(row[column].data for column in range(self.screen.cursor.x))

    def _at_prompt(self):
        return self._before_cursor().endswith("> ") and not self.screen.cursor.hidden
