"""Translated code must do just what the interpreter does, down to the counts and the address of a fault."""

import random
from unittest.mock import patch

import pytest

from dgzvm import LimitReached, Machine
from dgzvm.cpu.jit import translator
from dgzvm.probes import Probes
from tests.runtime.assembler import assemble, build
from tests.runtime.tiers import agreed, run, tiers

EDGES = [0, 1, 2, 3, 15, 16, 47, 255, 256, 32767, -32768, -1, -2]
STORING = ["add", "sub", "mul", "or", "and", "log_shift", "art_shift", "loadw", "loadb"]
BRANCHING = ["je", "jl", "jg", "test"]


def random_routine(chance, number, callees):
    """Every backward branch burns fuel, so the program ends. The stack is uneven where paths meet."""
    local_count = chance.randrange(5)
    variables = [f"l{index + 1}" for index in range(local_count)] + ["g0", "g1", "g2", "sp"]
    length = chance.randrange(3, 25)
    lines = [f"routine r{number} {local_count}", *["push 1"] * 6]
    for at in range(length):
        a, b, c = (chance.choice([str(chance.choice(EDGES)), chance.choice(variables)]) for _ in range(3))
        result, item, callee = chance.choice(variables), chance.randrange(5), chance.choice(callees)
        ahead = f"at{number}_{chance.randint(at + 1, length)}"
        branch = "?" + chance.choice(["", "~"]) + chance.choice([ahead] * 9 + ["rtrue", "rfalse"])
        statements = [
            *[f"{chance.choice(STORING)} {a} {b} -> {result}"] * 4,
            *[f"{chance.choice(BRANCHING)} {a} {b} {branch}"] * 4,
            *[f"inc_chk &g9 150 ?~at{number}_{chance.randint(0, at)}"] * 2,
            *[f"push {a}", f"show {a}", f"call_vs {callee} {a} {b} -> {result}"] * 2,
            f"or {b} 1 -> sp ; {chance.choice(['div', 'mod'])} {a} sp -> {result}",
            f"{chance.choice(['inc_chk', 'dec_chk'])} &{result} {a} {branch}",
            f"{chance.choice(['inc', 'dec', 'pull'])} &{result}",
            f"store &{result} {a}",
            f"load &{chance.choice(variables)} -> {result}",
            f"and {a} 17 -> sp ; and sp {chance.choice([16, 17])} -> g3 ; store g3 {b}",
            f"je {a} {b} {c} {branch}",
            f"and {a} 31 -> sp ; add sp scratch -> sp ; {chance.choice(['storew', 'storeb'])} sp 1 {b}",
            f"and {a} 63 -> sp ; {chance.choice(['set_attr', 'clear_attr'])} {item} sp",
            f"test_attr {item} {chance.randrange(48)} {branch}",
            f"and {a} 3 -> sp ; get_sibling sp -> {result} {branch}",
            f"insert_obj {chance.randint(2, 4)} 1",
            f"store &g4 {callee} ; call_2n g4 {a}",
            f"check_arg_count {a} {branch}",
            f"jump {ahead}",
            f"catch -> sp ; sub sp {chance.randrange(2)} -> g5 ; jz g5 ?rfalse ; jz {a} ?~{ahead} ; throw {b} g5",
            f"save_undo -> {result}",
            f"inc_chk &g9 150 ?{ahead} ; read_char 1 -> {result}",
        ]
        lines += [f"at{number}_{at}:", chance.choice(statements)]
    return [*lines, f"at{number}_{length}:", f"ret {chance.choice(variables)}"]


def random_story(seed):
    chance = random.Random(seed)
    lines = ["again: ; call_vs r0 l1 -> sp ; show sp ; inc_chk &l1 5 ?~again ; rtrue"]
    for number in range(4):
        lines += random_routine(chance, number, ["0", *(f"r{later}" for later in range(number + 1, 4))])
    return assemble("\n".join(lines), odd_globals=seed % 2)


@pytest.mark.parametrize("first", range(0, 120, 30))
def test_random_programs(first):
    faults = [agreed(random_story(seed), "a\n" * 200)[1] for seed in range(first, first + 30)]
    assert faults.count(None) > 15


def test_a_tangle_of_loops_deeper_than_python_can_nest():
    heads = "\n".join(f"head{n}: ; inc &l1" for n in range(40))
    tails = "\n".join(f"inc &l2 ; je l2 {1 + 100 * n} ?head{n}" for n in reversed(range(40)))
    source = f"again: ; {heads}\n{tails}\ninc_chk &l3 100 ?~again ; show l3"
    assert run(source) == "101"


def test_a_long_chain_of_branches():
    chain = "\n".join(f"je l1 {n} ?~past{n} ; add g0 {n} -> g0 ; rtrue ; past{n}:" for n in range(300))
    loop = "again: ; call_2n a l1 ; add l1 23 -> l1 ; jl l1 300 ?again ; show g0 ; rtrue"
    assert run(f"{loop} ; routine a 1\n{chain}") == "2093"


def test_code_in_dynamic_memory_may_rewrite_itself():
    source = """
        again: ; call_1s a -> sp ; add l2 sp -> l2 ; inc &l1 ; storeb patched 1 l1 ; jl l1 100 ?again ; show l2 ; rtrue
        routine a 0 ; patched: ; ret 0
    """
    assert run(source, dynamic_code=True) == str(sum(range(100)))


DOWN = """
    rtrue ; routine down 1 ; jz l1 ?bottom ; sub l1 1 -> sp ; call_2s down sp -> sp ; add sp 1 -> sp ; ret_popped
    bottom:"""


def test_recursion_far_deeper_than_python_allows():
    assert run(f"call_2s down 5000 -> sp ; show sp ; {DOWN} ; rfalse") == "5000"


def test_throw_across_frames_that_input_has_interrupted():
    source = f"call_1s a -> sp ; show sp ; rtrue ; routine a 0 ; catch -> g0 ; call_2n down 900 ; {DOWN}"
    assert run(f"{source} ; read_char 1 -> sp ; throw sp g0", script="A") == "A\n65"


def test_undo_returns_into_the_middle_of_calls():
    source = f"push 7 ; call_2s down 50 -> l1 ; show l1 sp ; je l1 52 ?rtrue ; restore_undo -> sp ; {DOWN}"
    assert run(f"{source} ; save_undo -> sp ; ret_popped") == "51 7 52 7"


def test_counts_are_exact():
    source = "again: ; call_2s a l1 -> sp ; pull &l2 ; inc_chk &l1 99 ?~again ; read_char 1 -> l1 ; rtrue\n"
    counters = agreed(assemble(source + "routine a 2 ; push l1 ; push l1 ; rtrue"), "a")[2]
    assert counters[:4] == (1 + 100 * 6 + 3, 1 + 100 * 6 + 1, 1, (4 + 15) + (4 + 2) + 2)


@pytest.mark.parametrize(
    "source",
    [
        "again: ; jump again",
        "again: ; save_undo -> l1 ; jump again",
        "restart",
        "call_2n a 100 ; routine a 1 ; dec_chk &l1 0 ?rtrue ; call_2n a l1 ; call_2n a l1",
    ],
)
def test_the_limit_stops_what_would_never_end(source):
    for _ in tiers():
        machine = Machine(assemble(source), limit=2000)
        with pytest.raises(LimitReached, match="limit of 2000 instructions"):
            machine.start()
        assert 2000 < machine.counters.instructions < 2500


def test_no_text_of_the_story_becomes_source():
    sources = []

    def spy(source, *rest):
        sources.append(source)
        return compile(source, *rest)

    with patch.object(translator, "compile", spy, create=True):
        assert run('again: ; print "\');import os#" ; inc_chk &l1 2 ?~again') == "');import os#" * 3
    assert sources
    assert not any(set("'\"#") & set(source) for source in sources)


PROBED = """
    again: ; push 77 ; calling: ; call_2s a l1 -> g1 ; back: ; pull &l2 ; inc_chk &l1 39 ?~again ; rtrue
    routine a 1 ; add l1 5 -> g0 ; add scratch l1 -> sp ; straddling: ; loadw sp 0 -> g2
    jl l1 39 ?rtrue ; last: ; rtrue
"""


def test_probes_count_each_address_and_watch_globals():
    story, symbols = build(PROBED)
    for _ in tiers():
        probes = Probes(count_executions=True)
        watch = probes.watch(16)
        machine = Machine(story, probes=probes)
        machine.start()
        assert (watch.lowest, watch.highest) == (5, 44)
        assert [probes.executions[symbols[name]] for name in ("calling", "straddling", "last")] == [40, 40, 1]
        assert sum(probes.executions.values()) == machine.counters.instructions


def test_a_break_sees_frames_and_memory():
    story, symbols = build(PROBED)
    for _ in tiers():
        probes, seen = Probes(), []
        probes.break_at(symbols["last"], lambda calls, p=probes, s=seen: s.append((calls, p.memory.word(64))))
        Machine(story, probes=probes).start()
        [((_, caller, callee), first_global)] = seen
        assert caller == (symbols["calling"], symbols["back"], (39, 77, *[0] * 13), (77,))
        assert (callee.pc, callee.locals, first_global) == (symbols["last"], (39,), 44)
