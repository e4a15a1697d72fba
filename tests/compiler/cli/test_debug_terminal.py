"""`dgz debug` in a real pseudo-terminal."""

import os
import sys
import time
from pathlib import Path

import pexpect
import pyte
import pytest

pytest.importorskip("termios")

UP, CONTROL_C, CONTROL_D = "\x1b[A", "\x03", "\x04"
GAME = """\
(library version)
#lantern
(global variable (count 0))
(style class @bar)
(program entry point)
    (bold) Welcome. (roman)
    *(repeat forever)
    (stoppable) { (status bar @bar) { (count $N) Count $N } (line) > (get input $Words) (obey $Words) (line) }
    (fail)
(obey [count]) (count $N) ($N plus 1 into $M) (now) (count $M) Counted $M.
(obey [pause]) (breakpoint) Resumed.
(obey [spin]) Spinning. (line) *(repeat forever) (fail)
(obey [break]) (put 7)
(obey [key]) Press. (line) (get key $Key) Got $Key.
(obey [long]) (exhaust) { *($N is one of [1 2 3 4 5 6 7 8 9 10 11 12 13 14 15]) Row $N. (par) }
(put $Amount) (now) ($Amount has parent #lantern)
"""


class Sitting:
    def __init__(self):
        self.screen = pyte.Screen(100, 24)
        self._stream = pyte.Stream(self.screen)
        environment = {
            name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "COLUMNS", "LINES")
        }
        self.child = pexpect.spawn(
            sys.executable,
            ["-m", "dgz", "debug", "a.dg"],
            env=environment | {"TERM": "xterm-256color", "PYTHONUTF8": "1"},
            dimensions=(24, 100),
            encoding="utf-8",
        )
        self.child.delaybeforesend = None

    @property
    def text(self):
        """Less the terminal's own echo of Ctrl-C, which may reach the screen before or after dgz's answer."""
        return "\n".join(row.replace("^C", "").rstrip() for row in self.screen.display).rstrip()

    def until(self, wanted, keys=""):
        """Types, and waits for the screen to have a text."""
        self.child.send(keys)
        deadline = time.monotonic() + 60
        while wanted not in self.text:
            assert time.monotonic() < deadline, self.text
            try:
                self._stream.feed(self.child.read_nonblocking(1 << 16, 1))
            except pexpect.TIMEOUT:
                continue


@pytest.fixture
def sitting():
    Path("a.dg").write_text(GAME)
    sitting = Sitting()
    try:
        sitting.until("Welcome.\n>\nCount 0")
        yield sitting
        sitting.child.send(CONTROL_C + CONTROL_D)
        sitting.child.expect(pexpect.EOF, timeout=60)
        assert sitting.child.wait() == 0
    finally:
        sitting.child.close(force=True)


def test_an_edit_is_live_as_soon_as_it_is_saved_and_a_mistake_loses_nothing(sitting):
    sitting.until("Counted 1.\n>\nCount 1", "count\r")
    sitting.until("> cou\nCount 1", "cou")
    Path("a.dg").write_text(GAME + "(broken\n")
    sitting.until("recompile>\nCount 1\na.dg:17: error: this `(` is never closed")
    Path("a.dg").write_text(GAME.replace("Counted", "Tally") + "(obey [x]) (missing)\n")
    sitting.until("> cou\nCount 1\na.dg:17: warning: (missing) has no rules")
    sitting.until("> count\nTally 2.\n>\nCount 2\na.dg:17: warning: (missing) has no rules", "nt\r")


def test_a_breakpoint_and_ctrl_c_suspend_the_program(sitting):
    sitting.until("line 11: Query made to (breakpoint)", "pause\r")
    sitting.until("suspended>\nCount 0")
    sitting.until("suspended> (now) (count 41)\nsuspended>\nCount 0", "(now) (count 41)\r")
    sitting.until("Resumed.\n>\nCount 41", "\r")
    sitting.until("Spinning.", "spin\r")
    sitting.until("Spinning.\nProgram execution suspended.", CONTROL_C)
    sitting.until("in (obey [spin])  a.dg:12", "@backtrace\r")
    sitting.until("suspended> (stop)\n>\nCount 41", "(stop)\r")


def test_an_error_stops_at_a_prompt_and_can_be_mended_there(sitting):
    sitting.until("in (put 7)  a.dg:16\n       $Amount = 7\n  in (obey [break])  a.dg:13", "break\r")
    sitting.until("suspended>\nCount 0")
    Path("a.dg").write_text(GAME.replace("(now) ($Amount has parent #lantern)", "Put $Amount."))
    sitting.until("running program.\nsuspended>\nCount 0")
    sitting.until("> break\nPut 7.\n>\nCount 0", "@again\r")


def test_styles_history_completion_keys_and_paging(sitting):
    row = sitting.text.split("\n").index("Welcome.")
    assert sitting.screen.buffer[row][0].bold and not sitting.screen.buffer[row + 1][0].bold
    assert sitting.screen.buffer[row + 2][0].reverse
    sitting.until("> (object #lantern\n", "(object #lan\t")
    sitting.until("Query succeeded: (object #lantern)\n>\nCount 0", ")\r")
    sitting.until("\n> (object #lantern)\nCount 0", UP)
    sitting.until("Press.", CONTROL_C + "key\r")
    sitting.until("Got @\\u.\n>\nCount 0", UP)
    sitting.until("Counted 2.\n>\nCount 2", "\x1b[200~count\ncount\x1b[201~\r")
    sitting.until("[more]", "long\r")
    assert "Row 15." not in sitting.text
    sitting.until("Row 15.\n\n>\nCount 2", " ")
