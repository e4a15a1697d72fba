"""Gives equal operands one spelling, so that the passes over the whole image can compare and measure them."""

from __future__ import annotations

from functools import cache
from typing import Final

from dgz.zcode.image import Image
from dgz.zcode.instructions import Global, Instr, Operand, Symbol, Variable

_PLAIN: Final = frozenset({int, Symbol, Global, Variable})


def fold_constants(image: Image) -> None:
    """Afterwards a number is unsigned, a symbol stands for an address, and no instruction has a note.

    Equal operands also become one object. The later passes wait mostly for memory, and so run much faster.
    """
    shared: dict[Operand, Operand] = {}

    def folded(operand: Operand) -> Operand:
        while type(operand) is Symbol and operand.name in image.constants:
            value = image.constants[operand.name]
            offset = operand.offset
            operand = value + offset if isinstance(value, int) else Symbol(value.name, value.offset + offset)
        return operand & 0xFFFF if isinstance(operand, int) else shared.setdefault(operand, operand)

    @cache
    def all_folded(args: tuple[Operand, ...]) -> tuple[Operand, ...]:
        return tuple(map(folded, args))

    for routine in image.routines.values():
        code = routine.code = routine.code.copy()
        for position, instr in enumerate(code):
            if type(instr) is Instr:
                op, args = instr.op, all_folded(instr.args)
                if op in ("add", "sub") and type(args[1]) is int and args[1] > 0xFF00:
                    op, args = "sub" if op == "add" else "add", (args[0], 0x10000 - args[1])
                if args != instr.args or instr.note is not None:
                    code[position] = Instr(
                        op, args, instr.store, instr.target, instr.when, instr.text, None, instr.origin, instr.heat
                    )
                elif _PLAIN.issuperset(map(type, instr.args)):  # the passes tell a member of an enum from its number
                    instr.args = args
