"""`new easy`, `new medium` and `new hard`."""

import pytest

from tests.stories.knaves2.reading import CLAUSE_FORMS, LIST_FORMS
from tests.stories.knaves2.solving import GRADES, check_graded

SIZES = {"easy": [2, 2, 3, 4, 5, 9, 16, 27], "medium": [3, 3, 4, 5, 6, 7, 11, 27], "hard": [4, 4, 5, 6, 8, 13, 27]}


@pytest.mark.parametrize("grade", GRADES)
def test_puzzles_have_one_solution_and_need_their_grade(player, grade):
    forms = set()
    for seed, people in enumerate(SIZES[grade]):
        puzzle = player.new(f"{grade} {people} seed {seed}")
        assert player.cost <= 5_000_000
        answer = player.answer()
        assert answer
        check_graded(puzzle, answer, grade, people)
        forms |= {statement.form for statement in puzzle.statements}
    assert forms == {*CLAUSE_FORMS, *LIST_FORMS}


@pytest.mark.parametrize(
    "command, recipe",
    [
        ("new", "easy 6"),
        ("new easy", "easy 6"),
        ("new medium", "medium 8"),
        ("new hard", "hard 10"),
        ("new 5 easy", "easy 5"),
        ("new 27", "easy 27"),
        ("new hard puzzle with 5 people", "hard 5"),
        ("Easy 5", "easy 5"),
    ],
)
def test_what_a_request_leaves_out_has_a_default(player, command, recipe):
    assert f"type: new {recipe} seed 7\n" in player.type(f"{command} seed 7")


def test_a_size_alone_keeps_the_grade(player):
    player.new("medium 4")
    assert player.new("5").command.startswith("new medium 5 seed ")


def test_new_alone_gives_more_of_the_same(player):
    first = player.new("medium 4")
    second = player.new("")
    assert second.command.startswith("new medium 4 seed ")
    assert second.command != first.command
