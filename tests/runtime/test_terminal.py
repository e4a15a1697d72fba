"""Full-screen play, in a real pseudo-terminal."""

import os
import random
import signal
import sys
import time

import pexpect
import pyte
import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.document import Document
from prompt_toolkit.input import DummyInput
from prompt_toolkit.output import DummyOutput

from dgzvm.core.engine import Engine
from dgzvm.formats.story import load_story
from dgzvm.io.screen import Style
from dgzvm.player.folder import SaveFolder
from dgzvm.player.fullscreen import FullScreenConsole
from dgzvm.player.page import wrap
from dgzvm.player.terminal import Answer
from tests.runtime.assembler import assemble

termios = pytest.importorskip("termios")

LEAVE_FULL_SCREEN = "\x1b[?1049l"
UP, LEFT, F1, PAGE_UP = "\x1b[A", "\x1b[D", "\x1bOP", "\x1b[5~"
# A command's first letter chooses what happens; the rest are said back.
STORY = assemble(
    """
    print "The quick brown fox jumps over the lazy dog and runs away.^"
    set_text_style 2 ; print "bold " ; set_text_style 0 ; set_text_style 4 ; print "italic " ; set_text_style 0
    set_colour 3 6 ; print "red" ; set_colour 1 1 ; print_unicode 27 ; print "[2J" ; print_unicode 0x416 ; new_line
    again: ; split_window 1 ; set_window 1 ; set_text_style 1 ; print "Width " ; loadb 0 33 -> sp ; show sp
    set_text_style 0 ; set_window 0 ; print ">" ; storeb text 1 0
    reading: ; read text 0 -> l1 ; je l1 133 ?function ; loadb text 2 -> l1
    je l1 108 ?long ; je l1 107 ?keys ; je l1 116 ?timed ; je l1 101 ?endless ; je l1 113 ?end ; je l1 102 ?fault
    je l1 115 ?saving ; je l1 99 ?clear
    say: ; print "You said " ; loadb text 1 -> l2 ; add text 2 -> sp ; print_table sp l2 ; new_line ; jump again
    function: ; print "!" ; storeb text 1 1 ; storeb text 2 33 ; jump reading
    long: ; print "line " ; show l3 ; new_line ; inc_chk &l3 19 ?~long ; jump again
    keys: ; read_char 1 -> l1 ; show l1 ; je l1 13 ?~keys ; new_line ; jump again
    timed: ; storeb text 1 0 ; read text 0 1 clock -> l1 ; print " late^" ; jump say
    saving: ; save -> sp ; show sp ; jump again
    clear: ; erase_window -1 ; jump again
    endless: ; print "Thinking" ; spin: ; jump spin
    fault: ; print "Dividing.^" ; div 1 0 -> sp
    end: ; print_ret "Goodbye."
    routine clock 0 ; inc_chk &g0 3 ?rtrue ; rfalse
    """,
    data={"terminators": bytes([133, 0])},
    header={0x2E: "terminators"},
)


class Play:
    def __init__(self, folder, *arguments, **environment):
        (folder / "tale.z5").write_bytes(STORY)
        inherited = {name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "COLORTERM")}
        self.screen = pyte.Screen(40, 10)
        self.stream = pyte.Stream(self.screen)
        self.raw = ""
        self.child = pexpect.spawn(
            sys.executable,
            ["-m", "dgz", "run", "tale.z5", *arguments],
            cwd=folder,
            env=inherited | {"TERM": "xterm-256color", "PYTHONUTF8": "1"} | environment,
            dimensions=(10, 40),
            encoding="utf-8",
            timeout=30,
        )
        self.child.delaybeforesend = None
        self.until(lambda: ">" in self.rows)

    @property
    def rows(self):
        return [row.rstrip() for row in self.screen.display]

    def until(self, condition):
        deadline = time.monotonic() + 20
        while not condition():
            assert time.monotonic() < deadline, "\n".join(self.rows)
            try:
                text = self.child.read_nonblocking(65536, 0.05)
            except pexpect.TIMEOUT:
                continue
            self.raw += text
            self.stream.feed(text)

    def type(self, keys, *rows):
        """Waits until the rows are the last on the screen."""
        self.child.send(keys)
        self.until(lambda: "\n".join(["", *self.rows]).rstrip().endswith("\n".join(["", *rows])))

    def ending(self):
        """The exit status and what came after the full screen, once the terminal is seen to be as it was."""
        self.child.expect(pexpect.EOF)
        flags = termios.tcgetattr(self.child.child_fd)[3]
        assert flags & termios.ECHO and flags & termios.ICANON
        self.child.close()
        _, left, after = (self.raw + self.child.before).rpartition(LEAVE_FULL_SCREEN)
        assert left
        assert "Traceback" not in after
        return self.child.exitstatus, after


@pytest.fixture
def play(tmp_path):
    plays = []
    yield lambda *arguments, **environment: plays.append(Play(tmp_path, *arguments, **environment)) or plays[-1]
    for each in plays:
        each.child.close(force=True)


def test_status_bar_styles_wrapping_and_resizing(play):
    game = play()
    assert game.rows[:5] == [
        "Width 40",
        "The quick brown fox jumps over the lazy",
        "dog and runs away.",
        "bold italic red?[2JЖ",
        ">",
    ]
    bar, styled = game.screen.buffer[0], game.screen.buffer[3]
    assert bar[0].reverse and not styled[0].reverse
    assert [(styled[x].bold, styled[x].italics) for x in (0, 5, 12)] == [(True, False), (False, True), (False, False)]
    assert [(styled[x].fg, styled[x].bg) for x in (12, 15)] == [("red", "blue"), ("default", "default")]
    game.until(lambda: (game.screen.cursor.y, game.screen.cursor.x) == (4, 1))

    game.screen.resize(12, 25)
    game.child.setwinsize(12, 25)
    game.until(lambda: game.rows[1:4] == ["The quick brown fox jumps", "over the lazy dog and", "runs away."])
    game.type("hi\r", "You said hi", ">")
    assert game.rows[0] == "Width 25"
    game.type("clear\r", "Width 25", ">")


def test_editing_history_typing_ahead_and_pasting(play):
    game = play()
    game.type(f"hllo{LEFT * 3}e", ">hello")
    game.type("\x05 xx\x7f\r", ">hello x", "You said hello x", ">")
    game.type(UP, ">hello x")
    game.type("\x15a\rb\rd", "You said a", ">b", "You said b", ">d")
    game.type("\x1b[200~1\r\nd2\n\x1b[201~", "You said d1", ">d2", "You said d2", ">")
    game.type(F1, ">!")
    game.type("\x7fa\r", ">a", "You said a", ">")


def test_paging_and_scrolling_back(play):
    game = play()
    game.type("long\r", ">long", *(f"line {n}" for n in range(7)), "[MORE]")
    assert game.rows[0] == "Width 40"
    game.type(" ", *(f"line {n}" for n in range(7, 15)), "[MORE]")
    game.type(" ", "line 19", ">")
    game.type(PAGE_UP, "line 15")
    game.type("a", "line 19", ">a")


def test_keys_timers_saving_and_the_end(play, tmp_path):
    game = play()
    game.type(f"keys\r{UP}{LEFT}{F1}é\x7f", "129 131 133 170 8")
    game.type("\x1b", "129 131 133 170 8 27")
    game.type("\rtimed\rab", "ab late", "You said ab", ">")
    game.type("save\r", "Save as [tale.qzl]:")
    game.type("mine\r", "1 >")
    assert (tmp_path / "mine.qzl").exists()
    game.child.send("quit\r")
    status, after = game.ending()
    assert status == 0
    assert "Goodbye." in after


@pytest.mark.parametrize(
    ("keys", "status", "words"), [("\x03", 130, []), ("\x04", 0, []), ("f\r", 1, ["Dividing.", "division by zero"])]
)
def test_the_terminal_is_restored(play, keys, status, words):
    game = play()
    game.child.send(keys)
    ended, after = game.ending()
    assert ended == status
    assert all(word in after for word in words)


@pytest.mark.parametrize(("sent", "status"), [(None, 130), ("SIGTERM", 143), ("SIGHUP", 129)])
def test_an_endless_loop_can_be_interrupted(play, sent, status):
    game = play()
    game.type("endless\r", "Thinking")
    if sent:
        game.child.kill(signal.Signals[sent])
    else:
        game.child.send("\x03")
    assert game.ending()[0] == status


def test_no_color_keeps_the_other_styles(play):
    styled = play(NO_COLOR="1").screen.buffer[3]
    assert (styled[0].bold, styled[12].data, styled[12].fg, styled[12].bg) == (True, "r", "default", "default")


def test_plain_is_linear_text(play):
    game = play("--plain")
    game.type("hi\r", "[Width 80]", ">hi", "You said hi", ">")
    assert "\x1b" not in game.raw


def random_screen_story(chance):
    def statement():
        a, b = (chance.choice([-2, -1, 0, 1, 1, 2, 5, 30, 300]) for _ in range(2))
        return chance.choice(
            [
                *(f"{name} {a}" for name in ("split_window", "erase_window", "erase_line", "set_text_style")),
                *(f"{name} {a} {b}" for name in ("set_cursor", "set_colour", "set_true_colour")),
                f"set_window {a % 2}",
                f'print "{chance.choice(["ab ", "x", "^"]) * abs(a)}"',
                f"print_unicode {chance.choice([0x4E2D, 0x301, 9])}",
                "get_cursor scratch",
                "read text 0 -> l1",
                "read_char 1 -> l1",
                "save -> l1",
            ]
        )

    return assemble("\n".join(statement() for _ in range(30)))


def test_any_use_of_the_windows_can_be_drawn_at_any_size(tmp_path):
    chance = random.Random(1)

    def draw_and_answer(wish):
        terminal.wish, terminal.scrolled = wish, chance.choice([0, 0, 7])
        terminal.buffer.document = Document(chance.choice(["", "go", "far " * 30]))
        width, height = chance.choice([1, 2, 9, 80]), chance.choice([1, 2, 3, 24])
        content = console._draw(width, height)
        rows = [content.get_line(row) for row in range(content.line_count)]
        assert len(rows) == height
        assert 0 <= content.cursor_position.x < width and 0 <= content.cursor_position.y < height
        return Answer("", 13)

    for _ in range(60):
        with create_app_session(DummyInput(), DummyOutput()):
            console = FullScreenConsole(None)
        terminal = console._terminal
        terminal.wait = draw_and_answer
        engine = Engine(load_story(random_screen_story(chance)), console, SaveFolder(tmp_path, "tale", console))
        engine.start()
        while engine.prompt:
            console.attend(engine)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("", [""]),
        ("abcde fgh", ["abcde ", "fgh"]),
        ("ab cdefghijk", ["ab ", "cdefg", "hijk"]),
        ("ab-cde", ["ab-", "cde"]),
        ("  a -12", ["  a ", "-12"]),
        ("中文中文", ["中文", "中文"]),
    ],
)
def test_wrapping(text, rows):
    wrapped = wrap([(character, Style()) for character in text], 5)
    assert ["".join(character for character, _ in row.cells) for row in wrapped] == rows
