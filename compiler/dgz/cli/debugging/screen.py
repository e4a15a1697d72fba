"""A terminal as the debugger's device: its size, its styles, and [more]."""

import os
import shutil
import sys
from collections.abc import Callable
from typing import Final

from dgz.cli.console import wants_colour
from dgz.cli.debugging.streams import CONTROL_C, CONTROL_D, reads_from_terminal
from dgz.program.looks import BOLD, ITALIC, REVERSE
from dgz.workbench.debugger.output.device import DEBUGGER_TEXT, REPLAYED_INPUT, TAG, Device
from dgz.workbench.debugger.settings import Settings

_MORE: Final = "[more]"


class LeftAtMore(Exception):
    """Ctrl-D at [more]."""


class Screen(Device):
    is_terminal = True

    def __init__(self, settings: Settings, *, is_plain: bool) -> None:
        super().__init__(self._write, settings)
        self.shows_status_bar = not is_plain
        if settings.formatting == "default":
            self.has_styles = wants_colour(sys.stdout)
            self.emphasis_codes = {BOLD: 1, ITALIC: 3, REVERSE: 7, DEBUGGER_TEXT: 36, REPLAYED_INPUT: 1}
        self.unfinished_line = ""  # with its escape codes
        self.is_replaying: Callable[[], bool] = lambda: False
        self.interrupt: Callable[[], None] = lambda: None
        self._margin = 1 + len(TAG) * settings.tags_lines
        self._can_pause = reads_from_terminal()
        self._can_erase = os.environ.get("TERM") != "dumb"
        self._unread_lines = 0

    def _write(self, text: str) -> None:
        sys.stdout.write(text)
        self.unfinished_line = (self.unfinished_line + text).rpartition("\n")[2]

    def size(self) -> tuple[int, int]:
        columns, rows = shutil.get_terminal_size((80, 0))
        return max(columns - self._margin, 1), rows

    def new_line(self) -> None:
        super().new_line()
        self._unread_lines += 1
        if 0 < (self.height_limit or self.size()[1]) - 1 <= self._unread_lines:
            self._wait_until_read()

    def clear(self) -> None:
        if self._unread_lines and self.height_limit >= 0:
            self.write("\n" if self.unfinished_line.strip() else "")
            self._wait_until_read()
        if self._can_erase:
            sys.stdout.write("\x1b[H\x1b[2J")
            self.unfinished_line = ""

    def took_line(self) -> None:
        self.unfinished_line = ""
        self.took_key()
        self.tag_line()

    def took_key(self) -> None:
        self._unread_lines = 0

    def took_interrupt(self) -> None:
        self._unread_lines = 0
        if self._can_erase:
            sys.stdout.write(f"\r\x1b[K{self.unfinished_line}")

    def _wait_until_read(self) -> None:
        self._unread_lines = 0
        if not self._can_pause or self.is_replaying():
            return
        from dgz.cli.debugging.keys import read_key

        self.set_emphasis(0)
        print(_MORE, end="", flush=True)
        key = read_key()
        print(f"\r{' ' * (len(_MORE) + self._margin)}\r{self.unfinished_line}", end="")
        if key in (None, CONTROL_D):
            raise LeftAtMore
        if key == CONTROL_C:
            self.interrupt()
