import pytest

from tests.stories.lib.asking import machine


@pytest.fixture(scope="session", autouse=True)
def driver():
    """Builds it up front, so that a failed build is not tried again for every example."""
    machine()
