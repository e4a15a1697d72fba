import pytest

from dgz.cli.main import main
from dgz.workbench.project.bundled import build_arguments
from tests.project.own_stories import Costs, compiled, costs, dgz_test_arguments

# A little above what `make bench ARGS=stories` prints. Lower them after a gain.
BUDGETS = {
    "knaves2": Costs(story_bytes=67_000, dynamic_bytes=32_768, instructions=900_000, worst_turn=400_000),
    "knaves2-pocket": Costs(story_bytes=44_000, dynamic_bytes=9_216, instructions=900_000, worst_turn=400_000),
    "lying": Costs(story_bytes=90_000, dynamic_bytes=58_000, instructions=1_165_000, worst_turn=680_000),
}


@pytest.mark.parametrize("name", build_arguments())
def test_the_transcripts(name):
    assert main(dgz_test_arguments(name)) == 0, "if the story is right, `make transcripts` records it"


@pytest.mark.parametrize("name", build_arguments())
def test_the_costs_stay_within_budget(name):
    spent = costs(name, compiled(name))._asdict()
    assert {what: cost for what, cost in spent.items() if cost > getattr(BUDGETS[name], what)} == {}
