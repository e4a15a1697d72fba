"""However deep a program goes, it stays within its call stack, and then fails only with a full heap."""

import re
from collections import Counter
from importlib.resources import files

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dgz.codegen.abi.library import support_library
from dgz.codegen.passes.stack_bound import DRIVER_WORDS, budget_for_rules, frame_overhead, plan_recursion_groups
from dgz.options import STACK_SIZES
from dgz.zcode.image import Image
from dgz.zcode.instructions import Instr, Symbol
from dgz.zcode.shrink.compress.passages import FRAME_WORDS, MOST_DIRECTIVE_WORDS
from dgz.zcode.zasm import Library
from dgzvm import Machine
from dgzvm.probes import Probes
from tests.compiler.codegen.playing import REPORT_ERRORS, each, output
from tests.conformance.building import built_from_text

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


@pytest.mark.parametrize("flags", ["", "-O0", "-Os", "--stack 320", "-Os --stack 320"])
def test_calls_that_never_return_do_while_the_stack_unwinds(tmp_path, flags):
    rule = "(p{n} $A) ($A > 999) big (p{m} $A)\n(p{n} $A) ($A plus 1 into $B) (p{m} $B)\n(p{n} $) (quit)"
    text = f"(program entry point) (random from 1 to 1 into $A) (p0 $A)\n{each(rule, range(100))}\n(p100 $A) $A (quit)"
    assert output(tmp_path, text, flags) == "101"


@pytest.mark.parametrize("predicates", [2, 30])
def test_tail_calls_among_several_predicates_take_no_room(tmp_path, predicates):
    rule = "(p{n} $N) (if) ($N minus 1 into $M) (then) (now) (latest [$N]) (latest [$]) (p{m} $M) (else) done (endif)"
    text = f"""(global variable (latest $))
(program entry point) (p0 3000)
{each(rule, range(predicates))}
(p{predicates} $N) (p0 $N)
"""
    assert output(tmp_path, text, "-H 100") == "done"


def peak_of(story, frame_words):
    machine = Machine(story, strict=True, limit=30_000_000, probes=Probes(frame_words=frame_words))
    return machine.play().strip(), machine.counters.peak_stack_words


@pytest.mark.parametrize("layers", [1, 14])
@pytest.mark.parametrize(
    ("flag", "words", "frame_words"),
    [
        ("", 512, 3),
        ("--stack 320", 320, 3),
        ("--stack 768", 768, 3),
        ("--stack 1024", 1024, 4),
        ("-Os", 512, 3),
        ("-Os --stack 320", 320, 3),
    ],
)
def test_nested_recursions_use_the_stack_but_stay_within_it(tmp_path, layers, flag, words, frame_words):
    """Many layers pool the stack. An error in the deepest call must leave all of it free for the second descent."""
    rule = """(p{n} $N $How $Sum)
    (if) ($N minus 1 into $M) (then) (p{n} $M $How $Less) (else) (p{m} 199 $How $Less) (endif) ($Less plus 1 into $Sum)
    (if) ($Sum = 0) (then) (p{m} $N $How $) (endif)"""
    text = f"""(global variable (kept $))
(program entry point) (p0 199 @error $)
(error 4 entry point) (p0 199 [[[[1]]] 2] $Sum) $Sum
{each(rule, range(layers))}
(p{layers} $ @error 0) (now) (kept $)
(p{layers} $ $How 0) ($How = [[[[$X]]] $]) (now) (kept [$How $X])
"""
    story = built_from_text(tmp_path, text + REPORT_ERRORS, f"-H 16000 {flag}").file
    shown, peak = peak_of(story, frame_words)
    assert shown == str(200 * layers)
    assert budget_for_rules(words) // 3 < peak <= words


@pytest.mark.parametrize("stack", [512, 1024])
def test_the_reserve_holds_the_longest_chain_of_support_routines(stack):
    """Two of them recurse, to a fixed depth. A call through a variable goes to a routine that was an argument."""
    text = "".join(
        path.read_text("utf-8") for path in files("dgz.codegen.lib").iterdir() if path.name.endswith(".zasm")
    )
    image, frame = Image(8, "main"), frame_overhead(stack)
    support_library(re.findall(r"^if (\w+)$", text, re.M)).supply(image, re.findall(r"^routine (\w+)", text, re.M))

    def routines_in(operands):
        return [each.name for each in operands if isinstance(each, Symbol) and each.name in image.routines]

    def words(name, chain=(), passed=()):
        chain, below = (*chain, name), [0]
        for instr in image.routines[name].code:
            if isinstance(instr, Instr) and instr.op == "call":
                for callee in routines_in(instr.args[:1]) if isinstance(instr.args[0], Symbol) else passed:
                    if chain.count(callee) < {"unify": 3, "would_unify": 2}.get(callee, 1):
                        below.append(words(callee, chain, routines_in(instr.args[1:])))
        return frame + image.routines[name].locals + max(below)

    entry = 3 * frame + image.routines["main"].locals + image.routines["evaluate"].locals
    shared_code, made_to_order = 3 * (frame + 14), frame + 7
    longest = made_to_order + max(map(words, image.routines))
    assert entry + shared_code + longest <= stack - budget_for_rules(stack)

    decoder = Library({"decoder": (files("dgz.zcode.shrink.compress") / "decoder.zasm").read_text("utf-8")})
    chain = ["end_far_passage", "print_passage", "print_all_but_first"]
    directive = frame + 2 + MOST_DIRECTIVE_WORDS * frame // FRAME_WORDS
    assert sum(frame + decoder.routine(name).locals for name in chain) + directive <= longest


@st.composite
def call_graphs(draw):
    names = [f"r{number}" for number in range(draw(st.integers(1, 80)))]
    graph = {name: Counter(names[index + 1 : index + 2]) for index, name in enumerate(names)}
    for caller, callee in draw(st.lists(st.tuples(st.sampled_from(names), st.sampled_from(names)), max_size=25)):
        graph[caller][callee] += 1
    return graph, {name: draw(st.integers(4, 19)) for name in names}


@given(call_graphs(), st.sampled_from([STACK_SIZES[0], 512, 1024]))
def test_no_path_of_calls_outgrows_the_budget(drawn, stack):
    graph, words = drawn
    budget = budget_for_rules(stack)
    group_of = {member: group for group in plan_recursion_groups(graph, words, budget) for member in group.members}
    deepest = {}

    def depth(name, counted, charged):
        """`counted` calls of the routine's group are open, and `charged` is the total of a pooled stack."""
        state = name, counted, charged
        if state not in deepest:
            deepest[state] = budget + 1  # what a cycle without a counted call comes to
            deepest[state] = words[name] + max([0, *(more for each in graph[name] for more in below(*state, each))])
        return deepest[state]

    def below(name, counted, charged, callee):
        group = group_of.get(name)
        if group is None or group is not group_of.get(callee):
            yield depth(callee, 0, charged)
        elif (name, callee) not in group.counted:
            yield depth(callee, counted, charged)
        elif group.charges:
            charge = group.charges[name, callee]
            if charged + charge.words <= charge.ceiling:
                yield depth(callee, 1, charged + charge.words)
            if not counted:
                for _, deferred in group.counted:
                    yield DRIVER_WORDS + depth(deferred, 1, charged + charge.words + DRIVER_WORDS)
        elif counted < group.limit:
            yield depth(callee, counted + 1, 0) + DRIVER_WORDS * (counted == 0)

    assert depth("r0", 0, 0) <= budget


def test_calls_that_share_a_gate_are_bounded_and_resumed(tmp_path):
    """Each layer recurses from six places, so in a pooled stack they go through one gate."""
    ways = each("($Way = {n}) (p@ $M $Less) ($Less plus {n} into $Sum)", range(6), separator=" (or) ")
    rule = f"""(p@ 0 $Sum) (just) (pNEXT 60 $Sum)
(p@ $N $Sum) ($N minus 1 into $M) ($N modulo 6 into $Way) {{ {ways} }}"""
    layers = "\n".join(rule.replace("@", str(layer)).replace("NEXT", str(layer + 1)) for layer in range(10))
    built = built_from_text(tmp_path, f"(program entry point) (p0 60 $Sum) $Sum\n{layers}\n(p10 $ 0)\n", "-H 16000")
    assert any(name.startswith("gate from") for name in built.generated.image.routines)
    machine = Machine(built.file, strict=True, limit=30_000_000, stack_limit=512 * 4 // 3)
    assert machine.play().strip() == str(10 * sum(number % 6 for number in range(1, 61)))
