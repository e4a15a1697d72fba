import pytest

from tests.stories.knaves2.player import Player, game


@pytest.fixture(scope="session")
def shared_player():
    return Player(game().file)


@pytest.fixture
def player(shared_player):
    return shared_player.restart()


@pytest.fixture
def case(player):
    """The knaves are Alice, Bob, Dave, Isabelle and Liam."""
    player.new("12 5 14 seed 77")
    return player
