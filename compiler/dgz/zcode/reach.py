"""Finds what the parts of an image refer to."""

from __future__ import annotations

from collections.abc import Iterable

from dgz.zcode.errors import CodeError
from dgz.zcode.image import LINKER_SYMBOLS, Image
from dgz.zcode.instructions import Global, Instr, Routine, Symbol


def _names(operands: Iterable[object]) -> list[str]:
    return [
        operand.name if type(operand) is Symbol else "@" + operand.name
        for operand in operands
        if type(operand) is Symbol or type(operand) is Global
    ]


def routine_references(routine: Routine) -> list[str]:
    names = []
    for instr in routine.code:
        if type(instr) is Instr:
            for arg in instr.args:
                if type(arg) is Symbol:
                    names.append(arg.name)
                elif type(arg) is Global:
                    names.append("@" + arg.name)
            if type(instr.store) is Global:
                names.append("@" + instr.store.name)
    return names + routine.hosts


def references(image: Image, name: str) -> list[str] | None:
    """The names that a definition uses, or None if there is no such definition. A global is called "@name"."""
    if name in image.routines:
        return routine_references(image.routines[name])
    if name in image.tables:
        data = image.tables[name].data
        return [] if isinstance(data, bytes) else _names(data)
    if name in image.constants:
        return _names([image.constants[name]])
    if name.startswith("@"):
        return _names([image.globals.get(name[1:])])
    return [] if name in image.strings or name in LINKER_SYMBOLS else None


def roots(image: Image) -> list[str]:
    pinned = [name for name, table in image.tables.items() if table.memory in ("last dynamic", "first static")]
    return [image.main, *pinned]


def reachable(image: Image) -> list[str]:
    """Every name that the story needs, in an order that depends on the image alone."""
    order = roots(image)
    users = dict.fromkeys(order, "the story")
    for name in order:
        used = references(image, name)
        if used is None:
            raise CodeError(f"{users[name]} uses {name}, which is not defined")
        for other in used:
            if other not in users:
                users[other] = name
                order.append(other)
    return order
