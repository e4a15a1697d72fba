"""Optimisation and allocation keep behaviour, and make the code that one would write by hand."""

import pytest

from dgz.zcode.errors import CodeError
from dgz.zcode.instructions import Instr, Routine, Temp
from dgz.zcode.opt.passes import optimise
from dgz.zcode.regalloc.allocate import allocate
from tests.compiler.zcode.programs import compiled, keep_temps_in_memory, random_image
from tests.compiler.zcode.stories import listing, play, with_temps


@pytest.mark.parametrize("seed", range(60))
def test_random_programs_print_the_same(seed):
    expected = play(keep_temps_in_memory(random_image(seed)))
    assert play(compiled(random_image(seed), quick=seed % 6 == 0)) == expected


def improved(source, **options):
    routine = with_temps(source)
    optimise(routine, **options)
    allocate(routine)
    return listing(routine)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("move 3 -> x / add x 4 -> y / ret y", "ret 7"),
        ("move a -> x / move x -> y / ret y", "ret L1"),
        ("add a b -> x / mul x 2 -> y / ret y", "add L1 L2 -> sp / mul sp 2 -> sp / ret sp"),
        ("loadw a 0 -> x / ret b", "ret L2"),
        ("loadw a 0 -> x / loadw a 0 -> y / sub x y -> x / ret x", "loadw L1 0 -> L1 / sub L1 L1 -> sp / ret sp"),
        ("jl a 0 ?rfalse / jl a -5 ?rtrue / ret b", "jl L1 0 ?rfalse / ret L2"),
        ("je a 1 ?rtrue / je a 2 ?rtrue / je a 3 ?rtrue / ret b", "je L1 1 2 3 ?rtrue / ret L2"),
        ("jz a ?no / jump yes / no: rfalse / yes: ret b", "jz L1 ?rfalse / ret L2"),
        ('print "a" / print "b" / new_line / rtrue', 'print_ret "ab"'),
        ("next: print_num a / inc a / jg a b ?~next / rtrue", "A: / print_num L1 / inc_chk L1 L2 ?~A / rtrue"),
        (
            "next: jz a ?rtrue / loadw a 1 -> a / print_num a / jump next",
            "jz L1 ?rtrue / A: / loadw L1 1 -> L1 / print_num L1 / jz L1 ?~A / rtrue",
        ),
    ],
)
def test_improvement(source, expected):
    assert improved(source) == expected


def test_a_call_may_change_any_global():
    assert improved("move 1 -> @g / call f / ret @g") == "move 1 -> @g / call f / ret @g"


def test_a_tested_value_is_returned_when_only_truth_matters():
    assert improved("loadw a 0 -> x / jz x ?rfalse / rtrue", truth_only=True) == "loadw L1 0 -> sp / ret sp"


def test_too_many_live_values_need_a_spiller():
    temps = [Temp() for _ in range(16)]
    code = [*(Instr("random", (9,), temp) for temp in temps), *(Instr("print_num", (temp,)) for temp in temps * 2)]
    with pytest.raises(CodeError, match="needs more than 15 locals"):
        allocate(Routine("crowded", [*code, Instr("rtrue")]))
