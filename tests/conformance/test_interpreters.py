"""Our story files on other interpreters: Frotz, piped and in a terminal, ZVM, Bocfel, fizmo and jzip."""

import os
import re
import tempfile
import time
from dataclasses import replace
from functools import cache
from itertools import pairwise, product
from pathlib import Path
from random import Random

import pexpect
import pyte
import pytest

from dgz.diagnostics import Report
from dgz.pipeline import rebuild
from tests.conformance.building import MODES, built, built_from_text, story_with
from tests.interpreters import ASCII_ONLY, INTERPRETERS, SAVE_SUFFIXES, play_on
from tests.tools import need

# Each line of input, and what must be printed after it.
SAIL = "sail north", "Sailed to [north+]."
SAVE = "save\ngame.qzl", "Saved: [[north+]] Sum: 598"
RESTORE = "restore\ngame.qzl", "Restored: [[north+]] Sum: 598"
SINK = "sink", "Rescued from error 4."
QUIT = "quit", "Farewell."
VOYAGE = [
    ("undo", "Nothing to undo."),
    SAIL,
    ("sail west", "Sailed to [west+]."),
    ("undo", "Undone: [[north+]]"),
    SINK,
    SAVE,
    ("sail east", "Sailed to [east+]."),
    RESTORE,
    SINK,
    ("restart", "opens. Gale!"),
    ("log", "Log: []"),
    QUIT,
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
    lines = "\n".join(line for line, _ in turns).split("\n")
    shown = play_on(interpreter, story, lines)
    assert re.search(".*".join(re.escape(reply) for _, reply in turns), shown, re.DOTALL), shown
    assert "Rising" not in shown
    return shown


@pytest.mark.parametrize(
    ("interpreter", "format"),
    [*product(INTERPRETERS, ["z5", "z8"]), *product(["frotz", "zvm", "bocfel", "fizmo"], ["zblorb"])],
)
def test_recursion_errors_undo_save_restore_and_restart(interpreter, format, tmp_path):
    check_play(interpreter, story_in(tmp_path, format), VOYAGE)


@pytest.mark.parametrize("interpreter", sorted(INTERPRETERS.keys() - ASCII_ONLY))
def test_letters_beyond_ascii(interpreter, tmp_path):
    story = story_in(tmp_path, "z8")
    if interpreter == "jzip":
        assert '"?aba" opens.' in check_play(interpreter, story, [QUIT])
    else:
        assert "Café “Żaba” opens." in check_play(interpreter, story, [("sail café", "Sailed to [café+]."), QUIT])


@pytest.mark.parametrize("saver, restorer", list(pairwise(["frotz", "zvm", "jzip", "fizmo", "bocfel", "frotz"])))
def test_a_game_saved_deep_in_recursion_goes_on_and_recovers_elsewhere(saver, restorer, tmp_path):
    story = story_in(tmp_path, "z8")
    check_play(saver, story, [SAIL, SAVE, QUIT])
    (saved,) = tmp_path.glob("game.qzl*")
    saved.rename(tmp_path / f"game.qzl{SAVE_SUFFIXES.get(restorer, '')}")
    check_play(restorer, story, [RESTORE, SINK, QUIT])


@pytest.mark.parametrize("interpreter", INTERPRETERS)
def test_an_error_after_undoing_to_a_deeper_call(interpreter, tmp_path):
    turns = [("dive", "Dived."), ("undo", "Surfaced."), SINK, SAIL, ("undo", "Undone: []"), SINK, QUIT]
    check_play(interpreter, story_in(tmp_path, "z8"), turns)


@pytest.mark.parametrize("interpreter", INTERPRETERS)
def test_the_smallest_story(interpreter, tmp_path):
    story = tmp_path / "tiny.z8"
    story.write_bytes(built_from_text(tmp_path, "(program entry point) Hello, world.", "-H 23 -A 1 -L 1").file)
    assert "Hello, world." in play_on(interpreter, story, [])


@cache
def wordy_story():
    """Built by default, and so that it has near and far text and tables of cases."""
    random = Random(1)
    words = ["the", "a", "keeper", "Lighthouse", "gate,", "behind.", "it's", "(uppercase)", "(no space)", "(line)"]
    rules = [f"(tell {number}) {' '.join(random.choices(words, k=random.choice([3, 40])))}" for number in range(60)]
    # Some of these lines just fit on jzip's screen.
    rules.append("(tell 60) " + " (line) ".join("gate " * 38 + "x" * length for length in range(1, 15)))
    numbers = " ".join(map(str, range(320)))
    entry = f"(program entry point) (exhaust) {{ *($N is one of [{numbers}]) (tell $N) (line) }}"
    with tempfile.TemporaryDirectory() as folder:
        ordinary = built_from_text(Path(folder), "\n".join([entry, *rules]))
    small = rebuild(ordinary, replace(ordinary.options, **MODES["Os"]), Report())
    assert "case tables" in small.story.sizes and "end_far_passage" in small.story.routines
    return ordinary.file, small.file


@pytest.mark.parametrize("interpreter", INTERPRETERS)
def test_compressed_text_and_case_tables_show_the_same(interpreter, tmp_path):
    story, shown = tmp_path / "wordy.z8", []
    for data in wordy_story():
        story.write_bytes(data)
        shown.append(play_on(interpreter, story, []))
    assert shown[0].count("Lighthouse") > 50
    assert shown[1] == shown[0]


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
