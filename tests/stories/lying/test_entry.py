"""Reading boards. The story and the script take the same forms and make the same complaints."""

import random

import pytest
from hypothesis import given, settings

from tests.stories.lying import boards
from tests.stories.lying.boards import ARTICLE, ARTICLE_ADDRESS, formats

SMALL = "3 3\n1 1 2\n1 1 2\n3 3 3\n\n. 1 .\n0 . 1\n. 2 .\n"
SITE = "https://puzz.link/p?"

MALFORMED = {
    "short region row": (
        SMALL.replace("1 1 2\n3", "1 1\n3"),
        "ow 2 of the regions is too short: it has 2 entries, not 3",
    ),
    "short clue row": (SMALL.replace("0 . 1", "0 ."), "ow 2 of the clues is too short: it has 2 entries, not 3"),
    "short last row": (SMALL.replace(". 2 .", "2"), "ow 3 of the clues is too short: it has 1 entry, not 3"),
    "long row": (SMALL.replace("0 . 1", "0 . 1 1"), "ow 2 of the clues is too long: it has 4 entries, not 3"),
    "missing row": (SMALL.removesuffix(". 2 .\n"), "ends before row 3, column 1 of the clues"),
    "clue above 4": (SMALL.replace("0 . 1", "0 . 5"), "row 2, column 3 needs a clue from 0 to 4 or a dot"),
    "word for a clue": (SMALL.replace("0 . 1", "0 x 1"), "row 2, column 2 needs a clue from 0 to 4 or a dot"),
    "word for a region": (SMALL.replace("3 3 3", "3 b 3"), "row 3, column 2 needs a region number"),
    "no clue": (SMALL.replace("0 . 1", "0 . ."), "the region that starts at row 1, column 3 has no clue"),
    "two pieces": (
        SMALL.replace("3 3 3", "2 3 3"),
        "region 2 is in two pieces: row 1, column 3 is not joined to row 3, column 1",
    ),
    "left over": ("1 2 1 1 . 1 7", "is left over after row 1 of the clues"),
    "long side": ("46 2\n1 1", "46 by 2, is past the limit of 45 a side and 1350 cells"),
    "many cells": ("31 45\n1 1", "31 by 45, is past the limit of 45 a side and 1350 cells"),
    "huge": ("16000 16000", "16000 by 16000, is past the limit"),
    "past Dialog's numbers": ("20000 3", " 45"),
    "no rows": ("0 3", "the size comes first, as two numbers from 1 to 45"),
    "half a size": ("3", "ends before its size is given"),
    "other puzzle": (SITE + "nurikabe/2/2/1i", "should go on with usoone/COLUMNS/ROWS/"),
    "large address": (SITE + "usoone/50/40/000", "40 by 50, is past the limit"),
    "short walls": (SITE + "usoone/3/3/0", "the address ends too soon, at row 3, column 2"),
    "short clues": (SITE + "usoone/2/2/001g", "the address ends too soon, at row 2, column 1"),
    "long address": (SITE + "usoone/2/2/001i2", "is left over after row 2 of the clues"),
    "bad digit": (SITE + "usoone/2/2/001fh", "means nothing in an address, where it stands for row 1, column 2"),
    "hidden clue": (SITE + "usoone/2/2/001.h", "the clue at row 1, column 2 is a question mark"),
    "address with no clue": (SITE + "usoone/2/1/g1g", "the region that starts at row 1, column 2 has no clue"),
}


def outline(board):
    """A board, whatever its regions are called."""
    return boards.address(board)


@pytest.mark.parametrize("name", MALFORMED)
def test_the_story_names_the_fault_and_keeps_board_and_marks(player, name):
    text, complaint = MALFORMED[name]
    before = player.type("shade 1 1", "look")
    answer = player.type("enter", text, "look")
    assert complaint in answer
    assert "The current board is kept." in answer
    assert answer.endswith(before[before.rindex("     1   2   3") :])
    assert "no command" not in answer
    assert player.solve() == 1
    assert player.rows() == boards.ARTICLE_ROWS


@pytest.mark.parametrize("name", MALFORMED)
def test_the_script_names_the_fault(name):
    text, complaint = MALFORMED[name]
    with pytest.raises(formats.BoardError) as caught:
        formats.read(text)
    assert complaint in str(caught.value)


@settings(max_examples=25)
@given(board=boards.small_boards(6))
def test_entries_may_be_spread_over_lines_in_any_way(shared_player, board):
    entries, lines = boards.text(board).split(), []
    lengths = random.Random(len(entries))
    while entries:
        length = lengths.choice([0, 1, 2, 3, 7, 48, board.columns, board.columns])
        lines.append(" ".join(entries[:length]))
        del entries[:length]
    player = shared_player.restart()
    assert "refused" not in player.type("enter", *lines)
    assert outline(player.board()) == outline(board)
    assert formats.read("\n".join(lines)) == board


@settings(max_examples=25)
@given(board=boards.small_boards(7))
def test_an_address_gives_the_same_board(shared_player, board):
    player = shared_player.restart()
    player.type("enter " + boards.address(board))
    assert outline(player.board()) == outline(formats.read(boards.address(board))) == outline(board)


@pytest.mark.parametrize(
    "lines",
    [
        ["enter " + ARTICLE_ADDRESS],
        ["enter", ARTICLE_ADDRESS],
        [ARTICLE_ADDRESS],
        ["enter " + ARTICLE_ADDRESS + "/"],
        ["enter " + ARTICLE_ADDRESS.replace("usoone/", "usoone/v:/")],
        ["enter " + ARTICLE_ADDRESS.replace("usoone/", "usoone_edit/")],
        ["enter " + ARTICLE_ADDRESS.replace("https://puzz.link/p", "http://pzv.jp/p.html")],
        ["enter " + ARTICLE_ADDRESS.removeprefix("https://")],
    ],
)
def test_forms_of_address(player, lines):
    player.type("enter", SMALL, *lines)
    assert player.board() == formats.read(lines[-1].removeprefix("enter ")) == ARTICLE


def test_a_line_with_more_entries_than_the_runtime_takes_is_pointed_out(player):
    answer = player.type("enter", "9 9", "1 " * 82 + ". " * 80, "look")
    assert "keep each to 48 entries" in answer
    assert player.board() == ARTICLE


def test_an_entry_can_be_undone(player):
    player.type("shade 1 1", "enter", SMALL, "undo")
    assert player.board() == ARTICLE
    assert boards.shading(player.rows()) == {(1, 1)}
