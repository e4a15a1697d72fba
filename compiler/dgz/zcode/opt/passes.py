"""The order of the passes over one routine."""

from __future__ import annotations

from dgz.zcode.instructions import Code, Instr, Routine
from dgz.zcode.liveness import number_temps
from dgz.zcode.opt.dead_code import remove_dead_code
from dgz.zcode.opt.jumps import straighten
from dgz.zcode.opt.layout import order_blocks, rotate_loops
from dgz.zcode.opt.peephole import combine, drop_initial_zeros, return_truth
from dgz.zcode.opt.propagate import propagate


def optimise(routine: Routine, quick: bool = False, truth_only: bool = False) -> None:
    """Improves a routine before allocation. An instruction with a note is removed only if it cannot be reached.

    `quick` only tidies the jumps. `truth_only` lets the routine return any other value than 0 in place of another.
    """
    code = straighten(routine.code)
    if not quick:
        number_temps(code, routine.params)
        code = straighten(remove_dead_code(propagate(code)))
        if truth_only:
            code = return_truth(code)
    routine.code = code


def polish(code: Code, params: int) -> Code:
    """The passes that gain from allocation, which removes most moves."""
    code = straighten(code)
    if _has_jumps(code):
        code = straighten(order_blocks(code))
    code = combine(code)
    rotated = rotate_loops(code)
    if rotated is not code:
        code = combine(straighten(order_blocks(straighten(rotated))))
    return drop_initial_zeros(code, params)


def _has_jumps(code: Code) -> bool:
    return any(type(instr) is Instr and instr.op == "jump" for instr in code)
