"""The order of the passes over one routine."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from dgz.tuning import DEFAULT_TUNING, Tuning
from dgz.zcode.instructions import Code, Instr, Routine
from dgz.zcode.liveness import number_temps
from dgz.zcode.opt.dead_code import remove_dead_code
from dgz.zcode.opt.jumps import straighten
from dgz.zcode.opt.layout import order_blocks, rotate_loops
from dgz.zcode.opt.peephole import combine, drop_initial_zeros, return_truth
from dgz.zcode.opt.propagate import propagate
from dgz.zcode.verify import verify_routine


def optimise(
    routine: Routine,
    quick: bool = False,
    truth_only: bool = False,
    verify: bool = False,
    tuning: Tuning = DEFAULT_TUNING,
) -> None:
    """Improves a routine before allocation. An instruction with a note is removed only if it cannot be reached.

    `quick` only tidies the jumps. `truth_only` lets the routine return any other value than 0 in place of another.
    """
    if verify:
        verify_routine(routine, "emission", allocated=False)
    run = partial(_run_pass, routine, verify=verify, allocated=False)
    run(straighten)
    if quick:
        return
    number_temps(routine.code, routine.params)
    run(propagate)
    run(remove_dead_code, tuning)
    run(straighten)
    if truth_only:
        run(return_truth)


def optimise_allocated(routine: Routine, verify: bool, tuning: Tuning) -> None:
    """The passes that gain from allocation, which removes most moves."""
    run = partial(_run_pass, routine, verify=verify, allocated=True)
    run(straighten)
    if _has_jumps(routine.code):
        run(order_blocks)
        run(straighten)
    run(combine)
    unrotated = routine.code
    if tuning.weighs_speed:
        run(rotate_loops)
    if routine.code is not unrotated:
        run(straighten)
        run(order_blocks)
        run(straighten)
        run(combine)
    routine.code = drop_initial_zeros(routine.code, len(routine.params))
    if verify:
        verify_routine(routine, "drop_initial_zeros", allocated=True)


def _run_pass(routine: Routine, rewrite: Callable[..., Code], *settings: object, verify: bool, allocated: bool) -> None:
    before = routine.code
    routine.code = rewrite(before, *settings)
    if verify and routine.code != before:
        verify_routine(routine, rewrite.__name__, allocated=allocated)


def _has_jumps(code: Code) -> bool:
    return any(type(instr) is Instr and instr.op == "jump" for instr in code)
