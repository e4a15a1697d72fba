"""The game by its links alone, as the web page has them."""

import functools

import pytest

from tests.stories.building import built_with
from tests.stories.knaves2.player import POCKET_ARGUMENTS, Player
from tests.stories.knaves2.reading import name_of, read_puzzle
from tests.stories.knaves2.solving import solutions


@functools.cache
def page():
    return Player(built_with([*POCKET_ARGUMENTS, "-t", "web"]).story.data)


@pytest.fixture
def player():
    return page().restart()


def click(player, text):
    """Follows the latest link with that text."""
    return player.type(next(command for shown, command in reversed(player.machine.links) if shown == text))


def test_a_case_is_solved_by_clicks_alone(player):
    puzzle = read_puzzle(click(player, "YES"))
    [knaves] = solutions(puzzle)
    click(player, "Alice")
    assert "You pencil in Alice as guilty." in click(player, "guilty")
    assert "You rub out" in click(player, "Drop")
    for person in range(1, puzzle.people + 1):
        click(player, name_of(person))
        shown = click(player, "Accuse" if person in knaves else "Clear")
    assert "Case closed! You solved it with no help." in shown
    assert read_puzzle(click(player, "hard")).people == 10


def test_every_link_is_a_command(player):
    commands = set()
    for line in ["help", "new 27 13 27 seed 1", "about 27", "hint", "suppose bob is guilty", "hnit"]:
        player.type(line)
        commands |= {command for _, command in player.machine.links}
    assert {"person 27", "zen", "keep", "new 12 5 14"} <= commands
    for command in sorted(commands):
        player.restart().new("27 13 27 seed 1")
        answer = player.type(command)
        assert not any(complaint in answer for complaint in ["no command", "on its own", "Nobody", "not a kind"])


def test_a_new_puzzle_ends_the_old_links(player):
    player.new("12 5 14")
    player.new("easy 4")
    assert {"Dave", "Emma"} & {text for text, _ in player.machine.links} == {"Dave"}
