import re

import pytest

from tests.stories.lying import boards
from tests.stories.lying.boards import ilp
from tests.stories.lying.grading import rounds_of_suppositions

GRADES = ["easy", "medium", "hard"]


@pytest.mark.parametrize("grade", GRADES)
@pytest.mark.parametrize("request_", ["5 5 seed 0", "5 5 seed 16383", "5 6 seed 2", "6 5 seed 3", "seed 4"])
def test_an_independent_solver_confirms_the_grade(player, grade, request_):
    player.type(f"new {grade} {request_}")
    board = player.board()
    assert GRADES[min(rounds_of_suppositions(board), 2)] == grade
    assert len(ilp.solve(board, "cuts")) == 1


@pytest.mark.parametrize("grade", GRADES)
def test_only_the_hints_for_an_easy_board_never_suppose(player, grade):
    player.type(f"new {grade} 5 5 seed 9")
    hints = player.type(*["hint"] * 50)
    assert "Solved!" in hints
    assert "deeper search" not in hints
    assert ("Suppose" in hints) == (grade != "easy")


def test_a_graded_board_tells_how_to_make_it_again(player):
    (command,) = re.findall(r'"(new medium 7 7 seed \d+)"', player.type("new medium"))
    board = player.board()
    player.restart().type(command)
    assert player.board() == board


@pytest.mark.parametrize("command", ["new hard 4 8", "new hard 8 11 seed 3"])
def test_a_grade_has_its_sizes(player, command):
    assert "A new hard board has from 5 to 10 rows and from 5 to 10 columns." in player.type(command)
    assert player.board() == boards.ARTICLE
