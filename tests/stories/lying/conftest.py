import pytest

from tests.stories.lying.player import Player


@pytest.fixture(scope="session")
def shared_player():
    return Player()


@pytest.fixture
def player(shared_player):
    return shared_player.restart()
