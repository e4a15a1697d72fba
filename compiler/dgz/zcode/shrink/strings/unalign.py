"""Moves strings into addressable memory, where they need no alignment and can fill the gaps between routines."""

from __future__ import annotations

from dgz.zcode.image import Image, Table
from dgz.zcode.instructions import Instr, Symbol
from dgz.zcode.text.encoder import TextEncoder


def unalign_strings(image: Image, names: list[str], room: int) -> None:
    """`names` are strings that nothing uses but `print_paddr`. The abbreviations must be final."""
    encode = TextEncoder(image.charset, image.abbreviations, image.spelt_out).encode
    moved = set()
    for name in sorted(names, key=lambda name: len(image.strings[name])):
        encoded = encode(image.strings[name])
        room -= len(encoded)
        if room < 0:
            break
        del image.strings[name]
        image.tables[name] = Table(name, encoded, purpose="text")
        moved.add(Symbol(name))
    for routine in image.routines.values():
        routine.code = [
            Instr("print_addr", instr.args, origin=instr.origin, heat=instr.heat)
            if type(instr) is Instr and instr.op == "print_paddr" and instr.args[0] in moved
            else instr
            for instr in routine.code
        ]
