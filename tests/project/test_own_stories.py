from collections import Counter

import pytest

from dgz.cli.main import main
from dgz.counts import Counts
from dgz.workbench.project.bundled import build_arguments, counts_file
from dgzvm import Machine
from tests.project.counts import fresh_counts
from tests.project.own_stories import Costs, compiled, costs, dgz_test_arguments
from tests.stories.building import built_with

# A little above what `make bench ARGS=stories` prints. Lower them after a gain.
BUDGETS = {
    "knaves2": Costs(story_bytes=67_000, dynamic_bytes=32_768, instructions=780_000, worst_turn=330_000),
    "knaves2-pocket": Costs(story_bytes=44_000, dynamic_bytes=9_216, instructions=820_000, worst_turn=340_000),
    "lying": Costs(story_bytes=93_000, dynamic_bytes=58_000, instructions=1_010_000, worst_turn=590_000),
}


@pytest.mark.parametrize("name", build_arguments())
def test_the_transcripts(name):
    assert main(dgz_test_arguments(name)) == 0, "if the story is right, `make transcripts` records it"


@pytest.mark.parametrize("name", build_arguments())
def test_the_costs_stay_within_budget(name):
    spent = costs(name, compiled(name))._asdict()
    assert {what: cost for what, cost in spent.items() if cost > getattr(BUDGETS[name], what)} == {}


def test_the_smallest_file_is_smaller_and_says_the_same():
    arguments = build_arguments()["knaves2-pocket"]
    usual, smallest = built_with(arguments).file, built_with(["-Os", *arguments]).file
    assert len(smallest) < 0.95 * len(usual)
    script = "new medium 8 seed 1\nhint\nexplain\nlinks\n"
    assert Machine(smallest, seed=1).play(script) == Machine(usual, seed=1).play(script)


def runs_by_block(counts):
    return Counter(
        {
            (routine, number): block.runs
            for routine, blocks in counts.blocks.items()
            for number, block in enumerate(blocks)
        }
    )


@pytest.mark.parametrize("name", build_arguments())
def test_the_stored_counts_still_describe_the_story(name):
    """A small change to the compiler or the story is let pass, since stale counts cost only speed."""
    stored = Counts.from_json(counts_file(name).read_text(encoding="utf-8"))
    fresh = fresh_counts(name)
    for old, new in [(Counter(stored.events), Counter(fresh.events)), (runs_by_block(stored), runs_by_block(fresh))]:
        assert (old & new).total() >= 0.9 * (old | new).total() > 0, "`make counts` renews them"
