"""Keeps much-used large constants in spare globals, since a variable is an operand of one byte."""

from __future__ import annotations

from collections import Counter
from typing import Final

from dgz.zcode.code import STACK, Global, Instr, Operand, Symbol
from dgz.zcode.image import Datum, Image
from dgz.zcode.opcodes import OPCODES

GLOBAL_BYTES: Final = 2
_TWO_OPERANDS: Final = frozenset({"call", *(name for name, opcode in OPCODES.items() if opcode.form == "2OP")})


def best_constants(image: Image, count: int) -> list[Datum]:
    """Constants must have been folded."""
    savings: Counter[Datum] = Counter()
    for routine in image.routines.values():
        for instr in routine.code:
            if type(instr) is Instr:
                large = [arg for arg in instr.args if type(arg) is Symbol or (type(arg) is int and arg > 255)]
                if large:
                    # Without a large operand, these also do without the byte of operand types.
                    saving = 2 if len(large) == 1 and has_long_form(instr) else 1
                    for constant in large:
                        savings[constant] += saving
    return [constant for constant, saving in savings.most_common(count) if saving > GLOBAL_BYTES]


def has_long_form(instr: Instr) -> bool:
    return instr.store is not STACK if instr.op == "move" else len(instr.args) == 2 and instr.op in _TWO_OPERANDS


def promote(image: Image, constants: list[Datum]) -> None:
    homes: dict[Operand, Operand] = {}
    for constant in constants:
        name = "=" + _spelled(constant)
        image.globals[name] = constant
        homes[constant] = Global(name)
    unaffected = homes.keys().isdisjoint
    for routine in image.routines.values():
        routine.code = [
            instr.with_operands(tuple([homes.get(arg, arg) for arg in instr.args]), instr.store)
            if type(instr) is Instr and not unaffected(instr.args)
            else instr
            for instr in routine.code
        ]


def _spelled(constant: Datum) -> str:
    if isinstance(constant, int):
        return hex(constant)
    return f"{constant.name}{constant.offset:+}" if constant.offset else constant.name
