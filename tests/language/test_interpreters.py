"""Our story files on other interpreters: Frotz, piped and in a terminal, and ZVM."""

import os
import re
import subprocess
import tempfile
import time
from functools import cache
from pathlib import Path

import pexpect
import pyte
import pytest

from tests.language.building import built, story_with
from tests.tools import need

COMMANDS = {"dfrotz": ["-m", "-q"], "zvm": []}
# Each line of input, and what must be printed after it.
VOYAGE = [
    ("undo", "Nothing to undo."),
    ("sail north", "Sailed to [north+]."),
    ("sail café", "Sailed to [café+]."),
    ("undo", "Undone: [[north+]]"),
    ("save\ngame.qzl", "Saved: [[north+]] Sum: 598"),
    ("sail east", "Sailed to [east+]."),
    ("restore\ngame.qzl", "Restored: [[north+]] Sum: 598"),
    ("restart", "Café “Żaba” opens. Gale!"),
    ("log", "Log: []"),
    ("quit", "Farewell."),
]
NOBODY = 65534


@cache
def first_build():
    return built(Path(__file__).with_name("voyage.dg"), "-H 3000")


@cache
def story_bytes(format):
    return story_with(first_build(), format=format)


def story_in(folder, format):
    story = folder / f"voyage.{format}"
    story.write_bytes(story_bytes(format))
    return story


def check_play(interpreter, story, turns):
    done = subprocess.run(
        [need(interpreter), *COMMANDS[interpreter], story.name],
        input="".join(f"{line}\n" for line, _ in turns),
        cwd=story.parent,
        env=os.environ | {"LC_ALL": "C.UTF-8"},
        capture_output=True,
        encoding="utf-8",
        timeout=60,
    )
    assert done.returncode == 0, done.stderr
    assert re.search(".*".join(re.escape(reply) for _, reply in turns), done.stdout, re.DOTALL), done.stdout


@pytest.mark.parametrize("interpreter", COMMANDS)
@pytest.mark.parametrize("format", ["z5", "z8", "zblorb"])
def test_undo_save_restore_and_restart(interpreter, format, tmp_path):
    check_play(interpreter, story_in(tmp_path, format), VOYAGE)


@pytest.mark.parametrize(("saver", "restorer"), [("dfrotz", "zvm"), ("zvm", "dfrotz")])
def test_a_game_saved_deep_in_recursion_goes_on_in_the_other_interpreter(saver, restorer, tmp_path):
    story = story_in(tmp_path, "z8")
    check_play(saver, story, [VOYAGE[1], VOYAGE[4], VOYAGE[-1]])
    (saved,) = tmp_path.glob("game.qzl*")
    saved.rename(tmp_path / ("game.qzl.glksave" if restorer == "zvm" else "game.qzl"))
    check_play(restorer, story, [VOYAGE[6], VOYAGE[-1]])


def leave_root():
    """The terminal version of Frotz is for ordinary users only."""
    if os.geteuid() == 0:
        os.setgroups([])
        os.setgid(NOBODY)
        os.setuid(NOBODY)


class Terminal:
    def __init__(self, story, width):
        self.screen = pyte.Screen(width, 12)
        self._stream = pyte.ByteStream(self.screen)
        environment = {"TERM": "linux", "LC_ALL": "C.UTF-8", "HOME": str(story.parent)}
        self.child = pexpect.spawn(
            need("frotz"),
            [story.name],
            cwd=story.parent,
            env=environment,
            dimensions=(12, width),
            preexec_fn=leave_root,
        )

    def wait_for(self, condition):
        deadline = time.monotonic() + 30
        while not condition(self.screen.display):
            assert time.monotonic() < deadline, self.screen.display
            self._stream.feed(self.child.read_nonblocking(4096, timeout=30))

    def cell_at(self, text):
        row = next(row for row, line in enumerate(self.screen.display) if text in line)
        return self.screen.buffer[row][self.screen.display[row].index(text)]


@pytest.mark.parametrize("width", [60, 100])
def test_status_bar_styles_and_colours_on_frotz_in_a_terminal(width):
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        story = story_in(Path(folder), "z8")
        story.chmod(0o644)
        terminal = Terminal(story, width)
        with terminal.child:
            terminal.wait_for(lambda rows: any(row.startswith(">") for row in rows))
            terminal.child.send("sail north\r")
            terminal.wait_for(lambda rows: rows[0] == f"{'Day 1':{width - 12}}[==        ]")
    assert all(terminal.screen.buffer[0][column].reverse for column in range(width))
    title, plain, alarm = map(terminal.cell_at, ["Voyage", "Café", "Gale!"])
    assert (title.bold, plain.bold, plain.reverse) == (True, False, False)
    assert (alarm.fg, alarm.bg) == ("red", "blue")
    assert (plain.fg, plain.bg) != ("red", "blue")
