"""Lets short-lived temporaries share names, so that the sets of variables in a very long routine stay small."""

from __future__ import annotations

from typing import Final

from dgz.tuning import Tuning
from dgz.zcode.instructions import Code, Instr, Label, Temp

LONGEST_LIFE: Final = 200


def recycle_temps(code: Code, tuning: Tuning) -> Code:
    """A temporary that may be read before it is written keeps its name."""
    if len(code) < tuning.shortest_recycled:
        return code
    ends = _short_lives(code)
    names: dict[object, Temp] = {}
    free: list[Temp] = []
    result: Code = []
    for position, instr in enumerate(code):
        if type(instr) is Instr:
            operands = dict.fromkeys((*instr.args, instr.store))
            if instr.store in ends and instr.store not in names:
                names[instr.store] = free.pop() if free else Temp()
            if not names.keys().isdisjoint(operands):
                args = tuple([names.get(arg, arg) for arg in instr.args])
                instr = instr.with_operands(args, names.get(instr.store, instr.store))
                free += [names.pop(each) for each in operands if ends.get(each) == position]
        result.append(instr)
    return result


def _short_lives(code: Code) -> dict[object, int]:
    """The last use of each temporary whose uses control can reach only by way of the first, which writes it."""
    first: dict[Temp, int] = {}
    last: dict[Temp, int] = {}
    sources: dict[object, tuple[int, int]] = {}  # the first and last branch to each label
    for position, instr in enumerate(code):
        if type(instr) is Instr:
            for operand in (*instr.args, instr.store):
                if type(operand) is Temp:
                    first.setdefault(operand, -LONGEST_LIFE if operand in instr.args else position)
                    last[operand] = position
            if instr.target is not None:
                sources[instr.target] = (sources.get(instr.target, (position,))[0], position)
    ends: dict[object, int] = {}
    for temp, start in first.items():
        end = last[temp]
        if end - start < LONGEST_LIFE:
            entries = (sources[item] for item in code[start:end] if type(item) is Label and item in sources)
            if all(start <= earliest and latest <= end for earliest, latest in entries):
                ends[temp] = end
    return ends
