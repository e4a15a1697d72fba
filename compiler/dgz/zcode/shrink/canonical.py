"""Gives equal operands one spelling, so that the passes over the whole image can compare and measure them."""

from __future__ import annotations

from functools import cache

from dgz.zcode.image import Image
from dgz.zcode.instructions import Instr, Operand, Symbol


def fold_constants(image: Image) -> None:
    """Afterwards a number is unsigned, a symbol stands for an address, and no instruction has a note."""

    @cache
    def folded(operand: Operand) -> Operand:
        while type(operand) is Symbol and operand.name in image.constants:
            value = image.constants[operand.name]
            offset = operand.offset
            operand = value + offset if isinstance(value, int) else Symbol(value.name, value.offset + offset)
        return operand & 0xFFFF if isinstance(operand, int) else operand

    for routine in image.routines.values():
        code = routine.code = routine.code.copy()
        for position, instr in enumerate(code):
            if type(instr) is Instr:
                op, args = instr.op, tuple(map(folded, instr.args))
                if op in ("add", "sub") and type(args[1]) is int and args[1] > 0xFF00:
                    op, args = "sub" if op == "add" else "add", (args[0], 0x10000 - args[1])
                if args != instr.args or instr.note is not None:
                    code[position] = Instr(
                        op, args, instr.store, instr.target, instr.when, instr.text, None, instr.origin, instr.heat
                    )
