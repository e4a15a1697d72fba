import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.stories.lying import boards
from tests.stories.lying.boards import ARTICLE, ARTICLE_ROWS, ilp


def shaded(player):
    return boards.shading(player.rows())


def shade_all(player, cells):
    return [player.type(f"shade {row} {column}") for row, column in sorted(cells)]


def test_shade_clear_and_undo(player):
    player.type("shade 1 1", "shade r3c3 r3c5", "clear 1, 1")
    assert shaded(player) == {(3, 3), (3, 5)}
    player.type("check", "undo")
    assert shaded(player) == {(1, 1), (3, 3), (3, 5)}
    player.type("undo")
    assert shaded(player) == {(1, 1)}
    player.type("solve", "undo", "reset", "undo")
    assert shaded(player) == {(1, 1)}
    assert "There is nothing to undo." in player.type("undo", "undo")


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        ("shade 1 1 1 2", "Numbered cells always stay unshaded, and r1c2 has a number."),
        ("shade 1 1 11 1", "There is no cell in row 11, column 1: the board is 10 by 10."),
        ("shade 0 1", "There is no cell in row 0, column 1"),
        ("shade 1", "Name each cell by its row and column"),
        ("shade", "Name each cell by its row and column"),
        ("shade rc", "Name each cell by its row and column"),
        ("liar 1 1", "Only a number can lie or be honest, and r1c1 has none."),
        ("solve it", 'Type "solve" on its own.'),
        ("xyzzy", 'There is no command "xyzzy".'),
        ("new 11 3", "A new board has from 1 to 10 rows"),
        ("new 4 4 seed 99999", "a seed from 0 to 16383"),
    ],
)
def test_a_wrong_command_is_explained_and_changes_nothing(player, command, answer):
    assert answer in player.type(command)
    assert (shaded(player), player.board()) == (set(), ARTICLE)


@pytest.mark.parametrize(
    ("moves", "answer"),
    [
        (["shade 7 1 7 2"], "Shaded cells must not share an edge, but r7c1 and r7c2 do."),
        (["shade 9 1 10 2"], "Unshaded cells must stay connected, but the shading cuts off r10c1."),
        (["shade 8 2 9 3 10 2 7 1"], "the shading cuts off r8c1, r9c1, r9c2 and r10c1."),
        (
            ["shade 1 1 2 2", "liar 4 1"],
            "Only one number in a region may lie, but the 1 at r1c2 has 2 shaded neighbours and the 2 at r4c1 is",
        ),
        (["shade 1 3", "open 2 2 2 4 3 3", "honest 2 3 4 3"], "every number is true or marked honest: r2c3 and r4c3."),
        (["shade 1 1 2 2", "honest 1 2"], "the 1 at r1c2 is marked honest and has 2 shaded neighbours."),
        (["shade 1 1"], "No rule is broken so far"),
    ],
)
def test_check_names_the_rule_and_the_cells(player, moves, answer):
    player.type(*moves)
    assert answer in player.type("check")


def test_the_last_move_wins(player):
    answers = shade_all(player, boards.shading(ARTICLE_ROWS))
    assert ["Solved!" in answer for answer in answers].index(True) == len(answers) - 1
    assert "Solved!" in player.type("check")


@settings(max_examples=40)
@given(board=boards.small_boards(4), data=st.data())
def test_check_accepts_only_solutions_and_faults_no_part_of_one(shared_player, board, data):
    found = ilp.solve(board, "cuts")
    solution = found[0] if found else frozenset()
    blanks = [cell for cell in board.regions if cell not in board.clues]
    marks = solution ^ data.draw(st.sets(st.sampled_from(blanks), max_size=2)) if blanks else solution
    player = shared_player.restart().enter(board)
    shade_all(player, marks)
    answer = player.type("check")
    assert ("Solved!" in answer) == boards.is_solution(board, marks)
    if found and marks <= solution:
        assert "Solved!" in answer or "No rule is broken" in answer
    elif not boards.is_sound_shading(board, marks):
        assert "must not share an edge" in answer or "must stay connected" in answer


def follow_hints(player, board):
    """Every hint must explain itself and make progress."""
    for _ in range(2 * len(board.regions)):
        answer = player.type("hint")
        if "Solved!" in answer or "already solved" in answer or "may have to choose" in answer:
            return answer
        assert re.search(r"(is|are) (shaded|open|lying|honest): \w|So .* is \w+\.|deeper search", answer), answer
    pytest.fail("the hints go on for ever")


def test_the_first_hints_for_the_articles_board(player):
    assert player.type("hint").startswith("""\
Suppose the 2 at r1c10 were honest. Then:
  - r2c10 is shaded: the honest 2 at r1c10 needs every neighbour it has left.
  - r1c9 is open: shading there would cut the unshaded cells in two.
  - But the 2 at r1c10 must be lying: it can have at most 1 shaded neighbour.
So the 2 at r1c10 is lying.
""")
    assert "r1c8, r2c9 and r3c8 are honest: the 2 at r1c10 is the one liar in that region." in player.type("hint")


@settings(max_examples=25)
@given(board=boards.small_boards(4))
def test_hints_shade_only_what_every_solution_shades(shared_player, board):
    player = shared_player.restart().enter(board)
    found = ilp.solve(board, "cuts")
    if not found:
        assert "no solution" in player.type("hint")
        return
    last = follow_hints(player, board)
    assert all(shaded(player) <= solution for solution in found)
    assert len(found) == 2 or "may have to choose" not in last


def test_hints_solve_a_new_board(player):
    player.type("new 6 6 seed 2")
    board = player.board()
    assert "Solved!" in follow_hints(player, board)
    assert [shaded(player)] == ilp.solve(board, "cuts")


def test_a_hint_clears_a_wrong_mark(player):
    player.type("shade 1 1 2 2")
    assert "r2c2 is not shaded in the solution" in player.type("hint")
    assert shaded(player) == {(1, 1)}
