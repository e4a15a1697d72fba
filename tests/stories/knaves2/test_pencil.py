"""Pencil marks and hidden statements, against the independent solver."""

import random
import re
from itertools import product

import pytest

from tests.stories.knaves2.reading import NAME, STATEMENT, name_of, person_called, read_statement
from tests.stories.knaves2.solving import forced_by

REQUESTS = ["easy 7", "medium 6", "hard 8", "8 3 10", "6 3 7"]
WORDS = {True: "guilty", False: "innocent"}


def statements_in(text):
    return [read_statement(found) for found in re.findall(STATEMENT, re.sub(r" \[\w+\??\]", "", text))]


def marks_in(text):
    return {person_called(name): mark for name, mark in re.findall(rf"({NAME}) \[(\w+\??)\]", text)}


def expected_review(puzzle, marks):
    if any(forced_by(statement, marks) is None for statement in puzzle.statements):
        return "Your marks do not fit this:"
    if any(marks.get(person) is False for person in puzzle.evidence):
        return "There is conclusive evidence"
    guilty = sum(marks.values())
    if puzzle.knaves is not None and not guilty <= puzzle.knaves <= guilty + puzzle.people - len(marks):
        return f"The number of knaves should be {puzzle.knaves}."
    return "Nothing is contradicted yet."


def is_settled(statement, marks):
    others = statement.people - marks.keys()
    worlds = (marks | dict(zip(others, row, strict=True)) for row in product([False, True], repeat=len(others)))
    return statement.speaker in marks and all(map(statement.fits, worlds))


def some_marks(choices, puzzle, answer):
    """Everyone in a random order, with a verdict that is mostly the right one."""
    people = choices.sample(range(1, puzzle.people + 1), puzzle.people)
    return [(person, (person in answer) == (choices.random() < 0.75)) for person in people]


@pytest.mark.parametrize("request_", REQUESTS)
def test_pencil_marks_show_a_contradiction_just_when_there_is_one(player, request_):
    choices, reviews = random.Random(request_), set()
    for seed in range(4):
        puzzle = player.new(f"{request_} seed {seed}")
        answer = player.answer()
        for _ in range(3):
            marks = {}
            for person, guilty in some_marks(choices, puzzle, answer):
                shown = player.type(f"{'' if marks else 'suppose'} {name_of(person)} is {WORDS[guilty]}")
                marks[person] = guilty
                reviews.add(review := expected_review(puzzle, marks))
                assert shown.startswith(f"You pencil in {name_of(person)} as {WORDS[guilty]}. {review}")
                assert all(forced_by(statement, marks) is None for statement in statements_in(shown))
            player.type("drop")
    assert reviews >= {"Your marks do not fit this:", "Nothing is contradicted yet."}


@pytest.mark.parametrize("request_", REQUESTS)
def test_hide_leaves_out_just_what_is_settled(player, request_):
    puzzle, marks = player.new(f"{request_} seed 1"), {}
    assert statements_in(player.type("hide")) == puzzle.statements
    for person, guilty in some_marks(random.Random(request_), puzzle, player.answer())[:-1]:
        player.type(f"{name_of(person)} is {WORDS[guilty]}")
        marks[person] = guilty
        shown = player.type("look")
        assert statements_in(shown) == [one for one in puzzle.statements if not is_settled(one, marks)]
    assert f"Settled statements hidden: {len(puzzle.statements) - len(statements_in(shown))}." in shown
    assert statements_in(player.type("show")) == puzzle.statements


def test_drop_brings_back_the_marks_from_before(case):
    case.type("accuse alice bob")
    case.type("suppose bob is innocent")
    case.type("clear claire, unmark alice")
    assert marks_in(case.type("look")) == {2: "innocent?", 3: "innocent?"}
    assert "Supposing" in case.machine.status
    assert case.type("drop") == "You rub out the pencil marks.\n"
    assert marks_in(case.type("look")) == {1: "guilty", 2: "guilty"}
    case.type("undo")
    assert marks_in(case.type("look")) == {2: "innocent?", 3: "innocent?"}


def test_keep_turns_pencil_to_ink_and_only_then_closes_the_case(case):
    case.type("suppose bob is guilty")
    assert "Case closed" not in case.type("accuse a d i l and clear the rest")
    assert "Case closed! You solved it with no help." in case.type("keep")
    assert set(marks_in(case.type("look")).values()) == {"guilty", "innocent"}


@pytest.mark.parametrize("line", ["assume bob is lying", "what if bob is guilty?", "let's suppose that bob is a knave"])
def test_other_ways_to_suppose(case, line):
    assert case.type(line).startswith("You pencil in Bob as guilty.")


@pytest.mark.parametrize("line", ["suppose", "suppose bob", "suppose moriarty is guilty", "keep", "drop"])
def test_a_supposition_starts_only_with_a_name_and_a_verdict(case, line):
    case.type(line)
    assert case.type("accuse bob") == "You accuse Bob.\n"


@pytest.mark.parametrize("command", ["check", "hint"])
def test_help_waits_for_the_pencil_to_be_put_down(case, command):
    case.type("suppose bob is guilty")
    assert case.type(command) == "First KEEP or DROP your pencil marks.\n"


def test_a_new_puzzle_ends_the_supposition(case):
    case.type("suppose bob is guilty")
    case.new("easy 4")
    assert case.type("clear bob") == "You clear Bob.\n"


@pytest.mark.parametrize("ending, hint", [("drop", "The evidence shows"), ("keep", "Look at")])
def test_a_dropped_supposition_does_not_send_a_hint_back_to_its_first_step(player, ending, hint):
    player.new("easy 4 seed 1")
    for command in ["hint", "suppose bob is guilty", ending]:
        player.type(command)
    assert player.type("hint").startswith(hint)
