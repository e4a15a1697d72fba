"""However deep a program goes, it stays within Frotz's call stack, and then fails only with a full heap."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dgz.codegen.depth import BUDGET, DRIVER_WORDS, plan_regions
from tests.codegen.playing import each, output

both_levels = pytest.mark.parametrize("level", ["", "-O0"])


@both_levels
def test_recursion_that_is_no_tail_call(tmp_path, level):
    text = """(program entry point) (depth 1000 $D) $D
(depth 0 0)
(depth $N $D) ($N minus 1 into $M) (depth $M $Less) ($Less plus 2 into $D)
"""
    assert output(tmp_path, text, f"-H 8000 {level}") == "2000"


@both_levels
def test_recursion_without_end_fills_the_heap(tmp_path, level):
    assert output(tmp_path, "(program entry point) (dive 1)\n(dive $N) (dive $N) $N\n", level) == "Error 1"


@both_levels
def test_deep_frames_are_resumed_for_further_solutions(tmp_path, level):
    text = """(program entry point) (accumulate 1) *(above 250 $N) ($N modulo 50 into 0) (into $Sum) $Sum
(above $ 0)
(above $Limit $N) ($Limit minus 1 into $Less) *(above $Less $M) ($M plus 1 into $N)
"""
    assert output(tmp_path, text, f"-H 8000 {level}") == "6"


@both_levels
def test_stop_and_failure_pass_through_saved_frames(tmp_path, level):
    text = """(program entry point) (stoppable) (dive 500 stop) (if) (dive 500 fail) (then) yes (else) no (endif)
(dive 0 stop) (stop)
(dive $N $How) ($N minus 1 into $M) (dive $M $How) never
"""
    assert output(tmp_path, text, f"-H 8000 {level}") == "no"


@both_levels
def test_chain_of_calls_that_is_too_long_without_recursion(tmp_path, level):
    rule = (
        "(p{n} $A $B) ($A plus 1 into $C) (p{m} $C $D) (if) ($A > 999) (then) (p{m} $A $) (endif) ($D plus 1 into $B)"
    )
    text = f"(program entry point) (p0 0 $X) $X\n{each(rule, range(300))}\n(p300 $A $A)\n"
    assert output(tmp_path, text, f"-H 4000 {level}") == "600"


@pytest.mark.parametrize("predicates", [2, 30])
def test_tail_calls_among_several_predicates_take_no_room(tmp_path, predicates):
    rule = "(p{n} $N) (if) ($N minus 1 into $M) (then) (now) (latest [$N]) (latest [$]) (p{m} $M) (else) done (endif)"
    text = f"""(global variable (latest $))
(program entry point) (p0 3000)
{each(rule, range(predicates))}
(p{predicates} $N) (p0 $N)
"""
    assert output(tmp_path, text, "-H 100") == "done"


@st.composite
def call_graphs(draw):
    names = [f"r{number}" for number in range(draw(st.integers(1, 80)))]
    graph = {name: Counter(names[index + 1 : index + 2]) for index, name in enumerate(names)}
    for caller, callee in draw(st.lists(st.tuples(st.sampled_from(names), st.sampled_from(names)), max_size=25)):
        graph[caller][callee] += 1
    return graph, {name: draw(st.integers(4, 19)) for name in names}


@given(call_graphs())
def test_no_path_of_calls_outgrows_the_budget(drawn):
    graph, words = drawn
    regions = plan_regions(graph, words)
    region_of = {member: region for region in regions for member in region.members}
    deepest = {}

    def depth(name, counted):
        if (name, counted) not in deepest:
            deepest[name, counted] = BUDGET + 1  # what a cycle without a counted call comes to
            region, below = region_of.get(name), [0]
            for callee in graph[name]:
                if region is None or region is not region_of.get(callee):
                    below.append(depth(callee, 0))
                elif (name, callee) not in region.counted:
                    below.append(depth(callee, counted))
                elif counted < region.limit:
                    below.append(depth(callee, counted + 1) + DRIVER_WORDS * (counted == 0))
            deepest[name, counted] = words[name] + max(below)
        return deepest[name, counted]

    assert depth("r0", 0) <= BUDGET
