"""Calls to the support routines for input and output, and small routines made to order around them."""

from __future__ import annotations

from typing import Final

from dgz.zcode.image import Image
from dgz.zcode.instructions import RETURN_TRUE, Code, Global, Instr, Operand, Place, Routine, Symbol

COLLECTING: Final = Global("collecting")
SPACING: Final = Global("spacing")
CAPITAL_PENDING: Final = Global("uppercase")
RETURN_IF_COLLECTING: Final = Instr("jz", (COLLECTING,), target=RETURN_TRUE, when=False)


def call(routine: str, *args: Operand, store: Place | None = None) -> Instr:
    return Instr("call", (Symbol(routine), *args), store)


def define(image: Image, name: str, body: Code, parameters: int = 0) -> str:
    """Adds a routine that runs `body` and returns true, unless there is one of that name. It needs no allocation."""
    if name not in image.routines:
        image.routines[name] = Routine(name, [*body, Instr("rtrue")], locals=parameters)
    return name
