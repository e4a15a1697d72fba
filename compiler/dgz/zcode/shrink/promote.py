"""Keeps much-used large constants in spare globals, since a variable is an operand of one byte."""

from __future__ import annotations

from collections import Counter
from typing import Final

from dgz.zcode.image import Datum, Image
from dgz.zcode.instructions import Global, Instr, Operand
from dgz.zcode.shrink.estimate import form_of, large_operands

GLOBAL_BYTES: Final = 2


def best_constants(image: Image, count: int) -> list[Datum]:
    """Constants must have been folded."""
    savings: Counter[Datum] = Counter()
    for routine in image.routines.values():
        for instr in routine.code:
            if type(instr) is Instr and instr.args and (large := large_operands(instr)):
                # Without a large operand, a 2OP also does without the byte of operand types.
                saving = 2 if len(large) == 1 and form_of(instr) == "2OP" else 1
                for constant in large:
                    savings[constant] += saving
    return [constant for constant, saving in savings.most_common(count) if saving > GLOBAL_BYTES]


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
