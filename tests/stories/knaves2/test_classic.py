"""`new PEOPLE KNAVES STATEMENTS`."""

import random

import pytest

from tests.stories.knaves2.solving import check_classic


def play_and_check(player, people, knaves, statements, seed):
    puzzle = player.new(f"{people} {knaves} {statements} seed {seed}")
    check_classic(puzzle, player.answer(), people, knaves, statements)


@pytest.mark.parametrize("people", range(20, 28))
def test_the_sizes_of_the_post_are_sound_under_25_seeds(player, people):
    choices = random.Random(people)
    for seed in range(25):
        knaves = people // 2 if seed % 5 == 0 else choices.randint(0, people)
        play_and_check(player, people, knaves, people + choices.randint(0, 10), 100 * people + seed)


@pytest.mark.parametrize("people", [2, 3, 4])
def test_every_small_request_is_sound(player, people):
    for knaves in range(people + 1):
        for statements in range(people, people * (people - 1) + 1):
            play_and_check(player, people, knaves, statements, seed=knaves + 10 * statements)


@pytest.mark.parametrize(
    "people, knaves, statements", [(10, 4, 10), (5, 2, 15), (12, 0, 12), (12, 12, 20), (12, 6, 132), (100, 33, 150)]
)
def test_awkward_requests_are_sound(player, people, knaves, statements):
    play_and_check(player, people, knaves, statements, seed=3)


def test_the_format_is_that_of_the_post(player):
    assert player.type("new 4 2 5 seed 1") == (
        "4 people have been accused of a crime! 2 of them are actually guilty. "
        "The innocent will tell the truth, the guilty will lie.\n"
        "\n"
        "Alice says: “Bob is innocent!”\n"
        "Alice says: “Dave is guilty!”\n"
        "Bob says: “Alice is innocent!”\n"
        "Claire says: “Bob is guilty!”\n"
        "Dave says: “Claire is innocent!”\n"
        "\n"
        "You also have conclusive evidence that Alice is guilty.\n"
        "\n"
        "To play this puzzle again, type: new 4 2 5 seed 1\n"
    )
    assert player.type("solution") == "Knaves: Alice Bob\n"


@pytest.mark.parametrize(
    "request_, complaint",
    [
        ("1 0 1", "The number of people must be from 2 to 500, not 1."),
        ("501 3 600", "The number of people must be from 2 to 500, not 501."),
        ("99999 3 600", "The number of people must be from 2 to 500, not 99999."),
        ("-4 1 5", "The number of people must be from 2 to 500, not -4."),
        ("5 6 5", "With 5 people, the number of knaves must be from 0 to 5, not 6."),
        ("5 two 5", "With 5 people, the number of knaves must be from 0 to 5, not two."),
        ("5 2 4", "With 5 people, the number of statements must be from 5 to 20, not 4."),
        ("12 5 133", "With 12 people, the number of statements must be from 12 to 132, not 133."),
        ("2 1 3", "With 2 people, the number of statements must be 2, not 3."),
        ("32 1 993", "With 32 people, the number of statements must be from 32 to 992, not 993."),
        ("33 1 1001", "With 33 people, the number of statements must be from 33 to 1000, not 1001."),
        ("500 1 16383", "With 500 people, the number of statements must be from 500 to 1000, not 16383."),
        ("5 2 5 seed", "The seed comes last, and must be a number from 0 to 16383."),
        ("5 2 5 seed 16384", "The seed comes last, and must be a number from 0 to 16383."),
        ("hard 28", "For hard puzzles, the number of people must be from 4 to 27, not 28."),
        ("medium 2", "For medium puzzles, the number of people must be from 3 to 27, not 2."),
        ("easy lots", "For easy puzzles, the number of people must be from 2 to 27, not lots."),
    ],
)
def test_a_bad_request_is_refused_at_once_and_keeps_the_puzzle(player, request_, complaint):
    player.new("6 2 7 seed 1")
    before = player.type("look")
    assert player.type(f"new {request_}") == complaint + "\n"
    assert player.cost < 5000
    assert player.type("look") == before


@pytest.mark.parametrize("request_", ["5 2", "5 2 5 5", "tricky", "hard 5 5"])
def test_a_request_of_no_known_shape_gets_the_shapes(player, request_):
    answer = player.type(f"new {request_}")
    assert answer.startswith("That is not a kind of puzzle.")
    assert "NEW 12 5 14" in answer
    assert "NEW HARD" in answer
