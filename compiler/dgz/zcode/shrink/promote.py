"""Keeps much-used large constants in spare globals, since a variable is an operand of one byte."""

from __future__ import annotations

from collections import defaultdict
from functools import cache
from typing import Final

from dgz.zcode.image import Datum, Image
from dgz.zcode.instructions import Global, Instr, Operand, Symbol
from dgz.zcode.shrink.estimate import form_of, large_operands
from dgz.zcode.shrink.prices import Prices

GLOBAL_BYTES: Final = 2
# In instructions, on a 6502: reading the byte of operand types, and reading a variable rather than a large constant.
TYPE_BYTE_TIME: Final = 0.18
VARIABLE_TIME: Final = 0.02


def best_constants(image: Image, count: int, prices: Prices | None = None) -> list[Datum]:
    """Constants must have been folded. Time is weighed too, if the prices come from counts."""
    savings: dict[Datum, float] = defaultdict(float)
    counted = prices if prices and prices.are_counted else None
    for routine in image.routines.values():
        for instr in routine.code:
            if type(instr) is Instr:
                for arg in instr.args:
                    if type(arg) is Symbol or (type(arg) is int and arg > 255):
                        savings[arg] += _saving(instr, counted.at(instr) if counted else 0)
    best = sorted(savings, key=savings.__getitem__, reverse=True)[:count]
    return [constant for constant in best if savings[constant] > GLOBAL_BYTES]


def _saving(instr: Instr, price: float) -> float:
    """For each of its large operands. Without any, a 2OP also does without the byte of operand types."""
    if len(instr.args) <= 2 and form_of(instr) == "2OP" and len(large_operands(instr)) == 1:
        return 2 + price * (TYPE_BYTE_TIME - VARIABLE_TIME)
    return 1 - price * VARIABLE_TIME


def promote(image: Image, constants: list[Datum]) -> None:
    homes: dict[Operand, Operand] = {}
    for constant in constants:
        name = "=" + _spelled(constant)
        image.globals[name] = constant
        homes[constant] = Global(name)

    @cache
    def promoted(args: tuple[Operand, ...]) -> tuple[Operand, ...]:
        return tuple(map(homes.get, args, args))

    unaffected = homes.keys().isdisjoint
    for routine in image.routines.values():
        routine.code = [
            instr.with_operands(promoted(instr.args), instr.store)
            if type(instr) is Instr and not unaffected(instr.args)
            else instr
            for instr in routine.code
        ]


def _spelled(constant: Datum) -> str:
    if isinstance(constant, int):
        return hex(constant)
    return f"{constant.name}{constant.offset:+}" if constant.offset else constant.name
