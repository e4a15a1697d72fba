"""`dgz demo --web`: knaves2 is solved by clicks alone."""

import pytest

from tests.stories.knaves2.reading import PUZZLE, name_of, read_puzzle
from tests.stories.knaves2.solving import deduce
from tests.web.browsing import SCREENS
from tests.web.serving import serving

SEEDED = "Math.random = () => 0.25"


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with serving(["demo", "--web"], tmp_path_factory.mktemp("demo")) as address:
        yield address


@pytest.mark.parametrize("screen", SCREENS)
def test_a_case_is_solved_by_clicks_alone(visit, demo, screen):
    reader = visit(demo, screen, SEEDED)
    reader.click("easy")
    reader.inspect(f"knaves-{screen}")
    puzzle = read_puzzle(PUZZLE.search(reader.transcript())[0])
    verdicts = deduce(puzzle, "easy")
    assert len(verdicts) == puzzle.people
    for person, is_guilty in verdicts.items():
        if "Type NEW for another" not in reader.story.inner_text():
            reader.click(name_of(person))
            reader.click("Accuse" if is_guilty else "Clear")
    reader.sees("with no help")
    reader.inspect(f"knaves-solved-{screen}")
