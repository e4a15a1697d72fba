"""Makes everything in an image that uses one name use another."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeVar

from dgz.zcode.image import Image
from dgz.zcode.instructions import Instr, Symbol

_Value = TypeVar("_Value")


def rename(image: Image, names: Mapping[str, str]) -> None:
    if not names:
        return

    def renamed(value: _Value) -> _Value | Symbol:
        return Symbol(names[value.name], value.offset) if isinstance(value, Symbol) and value.name in names else value

    for routine in image.routines.values():
        code = routine.code = routine.code.copy()
        for position, instr in enumerate(code):
            if type(instr) is Instr:
                for arg in instr.args:
                    if type(arg) is Symbol and arg.name in names:
                        code[position] = instr.with_operands(tuple(map(renamed, instr.args)), instr.store)
    for table in image.tables.values():
        if not isinstance(table.data, bytes):
            table.data = list(map(renamed, table.data))
    image.constants = {name: renamed(value) for name, value in image.constants.items()}
    image.globals = {name: renamed(value) for name, value in image.globals.items()}
    image.main = names.get(image.main, image.main)
