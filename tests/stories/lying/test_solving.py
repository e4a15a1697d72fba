import random

import pytest
from hypothesis import given, settings

from tests.stories.lying import boards
from tests.stories.lying.boards import ARTICLE, ARTICLE_ROWS, formats, ilp


def test_the_opening_board_is_the_articles_with_credit(player):
    assert "Random IT Utensils" in player.machine.transcript
    assert player.board() == ARTICLE


def test_the_articles_board_is_proved_unique_within_a_million_instructions_of_starting(player):
    assert player.solve() == 1
    assert player.machine.counters.instructions <= 1_000_000
    assert player.rows() == ARTICLE_ROWS


def test_the_picture_has_walls_shading_and_liars(player):
    picture = """\
     1   2   3   4   5   6   7   8   9  10
   +-------+-------------------+-----------+
 1 |###  1 | .  *2* ###  2  ###| 2   .  *2*|
   |       +---+---------------+           |
 2 | 2   . | 1 | .   .   .  *2*|###  2   . |
"""
    assert picture in player.type("solve")


@settings(max_examples=150)
@given(board=boards.small_boards(6))
def test_story_and_integer_program_agree(shared_player, board):
    player = shared_player.restart().enter(board)
    found = ilp.solve(board, "cuts")
    assert player.solve() == len(found)
    if found:
        assert boards.is_solution(board, boards.shading(player.rows()))
    if len(found) == 1:
        assert player.rows() == ilp.rows(board, found[0])


@pytest.mark.parametrize("seed", range(12))
def test_they_agree_on_mutations_of_the_articles_board(player, seed):
    board = boards.mutated(ARTICLE, random.Random(seed))
    assert player.enter(board).solve() == len(ilp.solve(board, "cuts"))


def test_a_second_solution_is_located(player):
    player.enter(formats.read("1 3  1 1 1  . 0 ."))
    assert "more than one solution. Another differs at r1c" in player.type("solve")


def test_the_largest_board_fits(player):
    """Shading every other cell of every other row leaves the rest connected, and every one of those has a clue."""
    cells = boards.cells(30, 45)
    shaded = frozenset((row, column) for row, column in cells if row % 2 == column % 2 == 0)
    blank = formats.Board(30, 45, {(row, column): (row - 1) // 3 * 15 + (column + 2) // 3 for row, column in cells}, {})
    clues = {cell: boards.shaded_sides(blank, cell, shaded) for cell in cells if cell not in shaded}
    board = formats.Board(30, 45, blank.regions, clues)
    for first, *_ in board.clues_by_region().values():
        clues[first] = 4
    assert player.enter(board).solve() == 1
    assert boards.shading(player.rows()) == shaded
    assert ilp.solve(board) == [shaded]
