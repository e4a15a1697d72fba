"""Passes values that are read once, and soon, on the stack, so that they need no local."""

from __future__ import annotations

from typing import Final

from dgz.zcode.instructions import STACK, Code, Instr, Temp
from dgz.zcode.opcodes import BY_REFERENCE, ENDS_FLOW

MOST_WAITING: Final = 8


def use_stack(code: Code, live_after: list[int]) -> Code:
    """Returns code of the same length. No value stays on the stack across a label, a branch or a call."""
    result = code.copy()
    waiting: list[tuple[Temp, int]] = []  # results that nothing has read yet, with their positions, oldest first
    for position, instr in enumerate(code):
        if type(instr) is not Instr:
            waiting.clear()
            continue
        store = instr.store
        if STACK in instr.args or store is STACK or instr.op == "yield":
            waiting.clear()
        elif waiting:
            _take_operands(result, position, instr, waiting, live_after[position])
            if instr.target is not None or instr.op == "call" or instr.op in ENDS_FLOW:
                waiting.clear()
        if type(store) is Temp and instr.target is None and (instr.op != "move" or type(instr.args[0]) is not Temp):
            waiting.append((store, position))
    return result


def _take_operands(code: Code, position: int, instr: Instr, waiting: list[tuple[Temp, int]], live: int) -> None:
    """Operands are popped from first to last. A result that lies above one that is taken stays in its temporary."""
    args = instr.args
    taken = list(args)
    for index, arg in enumerate(args):
        if type(arg) is not Temp:
            continue
        depth = len(waiting) - 1
        while depth >= 0 and waiting[depth][0] is not arg:
            depth -= 1
        if depth < 0:
            continue
        dies = arg is instr.store or not live & arg.bit
        is_by_reference = index == 0 and instr.op in BY_REFERENCE
        if dies and args.count(arg) == 1 and instr.op != "move" and not is_by_reference:
            source = waiting[depth][1]
            producer = code[source]
            assert type(producer) is Instr
            code[source] = producer.with_operands(producer.args, STACK)
            taken[index] = STACK
            del waiting[depth:]
        else:
            del waiting[depth]
    if STACK in taken:
        code[position] = instr.with_operands(tuple(taken), instr.store)
    if len(waiting) > MOST_WAITING:
        del waiting[0]
    if instr.store is not None:
        waiting[:] = [entry for entry in waiting if entry[0] is not instr.store]
