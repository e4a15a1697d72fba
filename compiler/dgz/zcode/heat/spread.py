"""Gives heat to the instructions and routines that passes have added since heat was first given."""

from __future__ import annotations

from collections import defaultdict
from typing import Final

from dgz.zcode.heat.blocks import basic_blocks
from dgz.zcode.image import Image
from dgz.zcode.instructions import Code, Heat, Instr, callee

NEVER: Final = Heat(0, 0)


def added(one: Heat, other: Heat) -> Heat:
    """The heat of code that takes the place of both."""
    return Heat(one.runs + other.runs, one.share + other.share - one.share * other.share)


def spread_heat(image: Image) -> None:
    """A new routine is as hot as its calls together, and a new instruction as its block, or else the one before."""
    of_calls: dict[str | None, Heat] = defaultdict(lambda: NEVER)
    new = []
    for routine in image.routines.values():
        heats = [instr.heat for instr in routine.code if type(instr) is Instr]
        if not any(heats):
            new.append(routine)
            continue
        if None in heats:
            routine.code = _filled_in(routine.code, next(filter(None, heats)))
        _add_calls(routine.code, of_calls)
    # A pass adds its routines at the end, and they may be called by those of an earlier pass.
    for routine in new:
        routine.code = _filled_in(routine.code, of_calls[routine.name])
        _add_calls(routine.code, of_calls)


def _filled_in(code: Code, heat: Heat) -> Code:
    result = code.copy()
    for block in basic_blocks(code):
        instrs = [instr for instr in code[block.start : block.stop] if type(instr) is Instr]
        heat = next((instr.heat for instr in instrs if instr.heat), heat)
        result[block.start : block.stop] = [instr if instr.heat else instr.with_heat(heat) for instr in instrs]
    return result


def _add_calls(code: Code, of_calls: dict[str | None, Heat]) -> None:
    for instr in code:
        if type(instr) is Instr and instr.op == "call" and instr.heat:
            name = callee(instr)
            of_calls[name] = added(of_calls[name], instr.heat)
