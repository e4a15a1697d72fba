from random import Random

from hypothesis import Phase, given, settings, strategies

from tests.fuzz.builds import BUILDS, REFERENCE, Outcome, disagreement, outcomes
from tests.fuzz.programs import generate, programs, story_source
from tests.fuzz.strains import strain
from tests.fuzz.tree import Program, shrink


# Hypothesis would take minutes to shrink a batch: `make fuzz` has a shrinker that knows Dialog.
@settings(max_examples=10, phases=[Phase.generate])
@given(strategies.lists(programs(), min_size=8, max_size=8), strategies.integers().map(strain))
def test_the_builds_of_generated_programs_print_the_same(batch, thresholds):
    for results in outcomes(batch, list(BUILDS), thresholds):
        assert not disagreement(results), story_source(batch)


def test_generated_programs_mostly_compile_finish_and_print():
    results = [each[REFERENCE] for each in outcomes([generate(Random(seed)) for seed in range(20)], [REFERENCE])]
    assert sum(outcome.ending == "finished" and len(outcome.text.split()) > 1 for outcome in results) >= 12


def test_a_story_runs_the_program_that_is_asked_for():
    batch = [Program(("(run %) first",)), Program(("(run %) second",))]
    assert [each["optimised"] for each in outcomes(batch, ["optimised"])] == [Outcome("first"), Outcome("second")]


def test_a_build_that_is_cut_short_must_agree_as_far_as_it_got():
    whole = Outcome("1 2 3")
    assert not disagreement({REFERENCE: whole, "optimised": Outcome("1 2", "out of room")})
    assert disagreement({REFERENCE: whole, "optimised": Outcome("1 3", "out of room")})
    assert disagreement({REFERENCE: whole, "optimised": Outcome("1 2")})
    assert disagreement({REFERENCE: whole, "optimised": Outcome("1 2", "out of time")})
    assert disagreement({REFERENCE: whole, "collect always": Outcome("1 2", "out of room")})
    assert disagreement({REFERENCE: whole, "optimised": Outcome("1 2 3", "crashed")}) == ("optimised",)


def test_the_shrinker_keeps_only_what_matters():
    program = next(each for seed in range(100) if " plus " in str(each := generate(Random(seed))))
    small = str(shrink(program, lambda candidate: " plus " in str(candidate)))
    assert small.count("\n") == small.count(" plus ") == 1
