"""Estimates the size of an instruction before anything has an address."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Final

from dgz.zcode.instructions import STACK, Instr, Label, Operand, Symbol
from dgz.zcode.opcodes import OPCODES
from dgz.zcode.text.charset import Charset
from dgz.zcode.text.encoder import TextEncoder

BYTES_PER_ZCHAR: Final = 0.56  # after abbreviation
JUMP_BYTES: Final = 3
_FORMS: Final = {name: opcode.form for name, opcode in OPCODES.items()}
_TYPE_BYTES: Final = {"0OP": 0, "1OP": 0, "2OP": 0, "VAR": 1, "EXT": 2}


def form_of(instr: Instr) -> str:
    if instr.op == "move":
        return "VAR" if instr.store is STACK else "2OP"
    form = _FORMS.get(instr.op, "2OP")
    if form != "2OP" or len(instr.args) == 2:
        return form
    return "1OP" if len(instr.args) == 1 else "VAR"  # as for a call, or a je with more operands


def large_operands(instr: Instr) -> list[int | Symbol]:
    """Constants must have been folded."""
    return [arg for arg in instr.args if type(arg) is Symbol or (type(arg) is int and arg > 255)]


class SizeEstimator:
    """`promoted` has the large constants that will be read from globals."""

    def __init__(self, charset: Charset, promoted: Iterable[object]) -> None:
        self._spell = TextEncoder(charset).spell
        self._promoted = frozenset(promoted)
        self._sizes: dict[Hashable, int] = {}

    def is_wide(self, operand: Operand) -> bool:
        return (type(operand) is Symbol or (type(operand) is int and operand > 255)) and operand not in self._promoted

    def size(self, instr: Instr) -> int:
        """With a branch as one byte."""
        key = (instr.op, instr.args, instr.store, instr.text)
        size = self._sizes.get(key)
        if size is None:
            size = self._sizes[key] = self._size(instr)
        return size

    def sizes(self, code: Iterable[Instr | Label]) -> list[int]:
        """For each position."""
        known = self._sizes.get
        return [(known((i.op, i.args, i.store, i.text)) or self.size(i)) if type(i) is Instr else 0 for i in code]

    def _size(self, instr: Instr) -> int:
        if instr.text:
            return 1 + max(2, round(len(self._spell(instr.text)) * BYTES_PER_ZCHAR))
        if instr.op in ("jump", "unreachable"):
            return JUMP_BYTES if instr.op == "jump" else 0
        size = 1 + len(instr.args)
        if instr.store is not None:
            size += 1
        if instr.target is not None:
            size += 1
        if instr.args:
            form = form_of(instr)
            wide = sum(map(self.is_wide, instr.args))
            size += wide + _TYPE_BYTES[form]
            if form == "2OP" and wide > 0:
                size += 1  # It needs the variable form, with a byte of operand types.
            if len(instr.args) > 4:
                size += 1  # a second byte of operand types
        return size
