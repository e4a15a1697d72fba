"""The board in place, in a pseudo-terminal, and the board as text where there is no screen."""

import random
import re
import subprocess
import sys
from contextlib import closing

import pytest

from tests.stories.lying import boards
from tests.stories.lying.boards import ARTICLE
from tests.stories.lying.player import story
from tests.stories.lying.terminal import Terminal
from tests.tools import need

SIZES = [(80, 24), (40, 25)]
FIRST_ROW_OF_THE_PICTURE = " 1 | .   1 | .   2   .   2   . | 2   .   2 |"


@pytest.fixture(scope="module")
def story_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("lying") / "lying.z8"
    path.write_bytes(story())
    return str(path)


def on_dgz(story_file, width, height):
    return closing(Terminal([sys.executable, "-m", "dgz", "run", story_file], width, height))


def on_jzip(story_file, width, height):
    return closing(Terminal([need("jzip"), story_file], width, height))


def sketched(terminal):
    """Reads the cells of a sketch: its character, its mark, and whether there are walls below and to its right."""
    heading, *rows = terminal.screen.display[1:]
    places = {int(found[0]): found.end() - 1 for found in re.finditer(r"\d+", heading)}
    cells = {}
    for line, row in enumerate(rows, 2):
        if not terminal.screen.buffer[line][0].reverse:
            break
        number = int(row[: min(places.values()) - 1].strip("| ")) or 10
        for column, at in places.items():
            cells[number, column] = (row[at], row[at + 1].strip("_ "), row[at - 1] == "_", row[at + 2 : at + 3] == "|")
    return cells


def assert_shows(terminal, board, shaded=()):
    """Returns the cells in view."""
    cells = sketched(terminal)
    assert cells, terminal.rows
    for (row, column), (character, _, floor, wall) in cells.items():
        region = board.regions[row, column]
        assert character == ("#" if (row, column) in shaded else str(board.clues.get((row, column), ".")))
        assert floor == (board.regions.get((row + 1, column)) != region)
        assert column == board.columns or wall == (board.regions[row, column + 1] != region)
    return set(cells)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("on", [on_dgz, on_jzip])
def test_the_opening_board_stays_whole_and_nothing_pages(story_file, on, size):
    with on(story_file, *size) as terminal:
        assert "Shade some of the empty cells" in terminal.text
        assert assert_shows(terminal, ARTICLE) == set(ARTICLE.regions)
        terminal.type("shade 1 1 10 9", "liar 4 1", "honest 4 3", "check", "rules", "about", "look", "xyzzy")
        assert_shows(terminal, ARTICLE, {(1, 1), (10, 9)})
        assert [sketched(terminal)[cell][1] for cell in [(4, 1), (4, 3), (1, 2)]] == ["*", "=", ""]
        assert "shade 3 5 shade row 3" in terminal.type("help").text
        terminal.type("rows", "solve")
        assert_shows(terminal, ARTICLE, boards.shading(boards.ARTICLE_ROWS))
        terminal.type("undo", "new easy 3 3 seed 1", "undo", "reset")
        assert assert_shows(terminal, ARTICLE) == set(ARTICLE.regions)


@pytest.mark.parametrize("size", SIZES)
def test_hints_come_in_parts_that_fit_and_miss_nothing(story_file, player, size):
    command = "new hard 10 10 seed 1"
    player.type(command)
    paused = 0
    with on_jzip(story_file, *size) as terminal:
        terminal.type(command)
        while "Solved!" not in terminal.text:
            seen = terminal.type("hint").text
            while terminal.text.endswith("Press Enter for the rest. >"):
                paused += 1
                terminal.press_enter()
                seen += terminal.text
            for line in player.type("hint").splitlines():
                if not re.match(r"[ \d]\d |   [ +|]", line):
                    assert line.replace(" ", "") in seen.replace(" ", "")
    assert paused


def test_a_command_in_the_middle_of_a_hint_is_obeyed(story_file):
    with on_dgz(story_file, 40, 25) as terminal:
        assert "Press Enter for the rest." in terminal.type("hint").text
        assert_shows(terminal.type("shade 1 1"), ARTICLE, {(1, 1)})
        assert sketched(terminal)[1, 10][1] == ""


@pytest.mark.parametrize(("size", "in_view"), [((80, 24), 12 * 19), ((40, 25), 11 * 9)])
def test_the_view_of_the_largest_board_follows_the_moves(story_file, size, in_view):
    cells = boards.cells(30, 45)
    chance = random.Random(1)
    regions = {(row, column): row // 4 * 20 + column // 3 for row, column in cells}
    clues = {(row, column): chance.randrange(4) for row, column in cells if row % 2 == 0 and column % 3 == 0}
    clues |= {(row, 1): 1 for row in range(2, 30, 2)}
    board = boards.formats.Board(30, 45, regions, clues)
    with on_jzip(story_file, *size) as terminal:
        words = boards.text(board).split()
        terminal.type("enter", *(" ".join(words[at : at + 6]) for at in range(0, len(words), 6)))
        assert "The screen shows part of it" in terminal.text
        for command, cell in [("look", (1, 1)), ("shade 29 44", (29, 44)), ("look r15c20", (15, 20))]:
            shown = assert_shows(terminal.type(command), board, {(29, 44)})
            assert cell in shown and len(shown) == in_view


def test_a_tall_screen_has_the_picture_and_plain_prints_it_with_the_text(story_file):
    with on_dgz(story_file, 80, 50) as terminal:
        assert terminal.rows[3] == FIRST_ROW_OF_THE_PICTURE
        terminal.type("plain")
        assert terminal.rows.index(FIRST_ROW_OF_THE_PICTURE) > terminal.rows.index("> plain")
        assert terminal.type("screen").rows[3] == FIRST_ROW_OF_THE_PICTURE


def test_the_mode_for_screen_readers_prints_the_board(story_file):
    with closing(Terminal([sys.executable, "-m", "dgz", "run", "--plain", story_file], 80, 40)) as terminal:
        assert FIRST_ROW_OF_THE_PICTURE.replace(" . ", "###", 1) in terminal.type("shade 1 1").rows


@pytest.mark.parametrize("interpreter", [["dfrotz", "-m"], ["zvm"], ["fizmo-console"]], ids=lambda command: command[0])
def test_piped_play_prints_the_board(story_file, interpreter):
    command = [need(interpreter[0]), *interpreter[1:], story_file]
    played = subprocess.run(command, input="look\nquit\n", capture_output=True, text=True, timeout=60)
    assert played.stdout.count(FIRST_ROW_OF_THE_PICTURE.strip()) == 2
