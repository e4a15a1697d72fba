"""Encodes one instruction, up to its branch offset, in its shortest form (Standard 1.1, section 4)."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache
from typing import Final

from dgz.zcode.errors import CodeError
from dgz.zcode.instructions import STACK, Global, Instr, Operand, Place, Symbol, Variable
from dgz.zcode.opcodes import BY_REFERENCE, OPCODES
from dgz.zcode.text.encoder import TextEncoder
from dgzvm.formats.opcodes import (
    EXTENDED_PREFIX,
    LARGE_CONSTANT,
    OMITTED,
    SMALL_CONSTANT,
    VARIABLE_OPERAND,
    WIDE_CALLS,
)

# By the number of operands, the routine included. An "s" follows if the result is stored, and an "n" if not.
_CALLS: Final = {1: "call_1", 2: "call_2", 3: "call_v", 4: "call_v"}
# The high bits of the first byte. Those of a 2OP are for its variable form.
_FORM_BITS: Final = {"1OP": 0x80, "0OP": 0xB0, "2OP": 0xC0, "VAR": 0xE0}
_SHORT_RETURNS: Final[dict[Operand, str]] = {0: "rfalse", 1: "rtrue", STACK: "ret_popped"}
_OPPOSITES: Final = {"add": "sub", "sub": "add"}


class Encoder:
    """Equal instructions share one buffer, so each is encoded once, and patched once when addresses are known.

    `value_of` gives None for a symbol that depends on where the code goes; it then takes two bytes.
    """

    def __init__(
        self, value_of: Callable[[Symbol], int | None], global_numbers: Mapping[str, int], text: TextEncoder
    ) -> None:
        self._value_of = cache(value_of)
        self._global_numbers = global_numbers
        self._text = text
        self._buffers: dict[object, bytearray] = {}
        self._patches: list[tuple[bytearray, int, Symbol]] = []

    def encode(self, instr: Instr) -> bytearray:
        key = (instr.op, instr.args, instr.store, instr.text)
        buffer = self._buffers.get(key)
        if buffer is None:
            buffer = self._buffers[key] = self._encode(instr)
        return buffer

    def patch(self, value_of: Callable[[Symbol], int]) -> None:
        for buffer, at, symbol in self._patches:
            buffer[at : at + 2] = value_of(symbol).to_bytes(2)

    def _encode(self, instr: Instr) -> bytearray:
        op, args, store = _select(instr.op, list(map(self._resolve, instr.args)), instr.store)
        if op == "unreachable":
            return bytearray()
        opcode = OPCODES.get(op)
        if opcode is None or not opcode.fewest <= len(args) <= opcode.most or opcode.stores != (store is not None):
            raise CodeError(f"cannot encode {op} with {len(args)} operands and {'a' if store else 'no'} result")
        if opcode.branches != (instr.target is not None):
            raise CodeError(f"{op} {'needs a' if opcode.branches else 'takes no'} target")
        if op in BY_REFERENCE:
            args[0] = self._variable(args[0])
        kinds = tuple(map(_operand_type, args))
        buffer = bytearray(_opcode_bytes(op, kinds))
        for arg, kind in zip(args, kinds, strict=True):
            if isinstance(arg, Symbol):
                self._patches.append((buffer, len(buffer), arg))
                buffer += b"\0\0"
            elif isinstance(arg, int):
                buffer += arg.to_bytes(2 if kind == LARGE_CONSTANT else 1)
            else:
                buffer.append(self._variable(arg))
        if store is not None:
            buffer.append(self._variable(store))
        if op in ("print", "print_ret"):
            buffer += self._text.encode(instr.text)
        return buffer

    def _resolve(self, arg: Operand) -> Operand:
        if type(arg) is Symbol:
            value = self._value_of(arg)
            return arg if value is None else value
        return arg & 0xFFFF if isinstance(arg, int) else arg

    def _variable(self, place: Operand) -> int:
        if isinstance(place, Variable):
            return place.number
        if isinstance(place, Global):
            return self._global_numbers[place.name]
        raise CodeError(f"expected a local, a global or the stack, not {place!r}")


def _select(op: str, args: list[Operand], store: Place | None) -> tuple[str, list[Operand], Place | None]:
    """Replaces pseudo-instructions by opcodes, and an opcode by a shorter one that does the same."""
    if op == "call":
        suffix = "n" if store is None else "s"
        name = _CALLS[len(args)] + suffix if len(args) in _CALLS else f"call_v{suffix}2"
        return name, args, store
    if op == "move" and store is not None:
        if args[0] == store:
            return "unreachable", [], None
        return ("push", args, None) if store is STACK else ("store", [store, *args], None)
    if op == "ret" and args[0] in _SHORT_RETURNS:
        return _SHORT_RETURNS[args[0]], [], None
    if op == "je" and len(args) == 2 and 0 in args:
        tested = args[1] if args[0] == 0 else args[0]
        return "jz", [tested], None
    if op in _OPPOSITES and len(args) == 2:
        if isinstance(args[1], int) and args[1] > 0xFF00:  # from -255 to -1, so its negation takes one byte
            op, args = _OPPOSITES[op], [args[0], 0x10000 - args[1]]
        if args[1] == 1 and args[0] == store and store is not STACK:
            return ("inc" if op == "add" else "dec"), args[:1], None
    return op, args, store


def _operand_type(arg: Operand) -> int:
    if isinstance(arg, int):
        return SMALL_CONSTANT if arg < 256 else LARGE_CONSTANT
    return LARGE_CONSTANT if isinstance(arg, Symbol) else VARIABLE_OPERAND


@cache
def _opcode_bytes(op: str, kinds: tuple[int, ...]) -> bytes:
    """The opcode and the types of its operands."""
    opcode = OPCODES[op]
    number = opcode.number
    if opcode.form == "0OP":
        return bytes([_FORM_BITS["0OP"] | number])
    if opcode.form == "1OP":
        return bytes([_FORM_BITS["1OP"] | kinds[0] << 4 | number])
    if opcode.form == "2OP" and len(kinds) == 2 and LARGE_CONSTANT not in kinds:
        # The long form has one bit for each operand, which is set for a variable.
        left = 0x40 if kinds[0] == VARIABLE_OPERAND else 0
        right = 0x20 if kinds[1] == VARIABLE_OPERAND else 0
        return bytes([left | right | number])
    type_bytes = 2 if opcode.name in WIDE_CALLS else 1
    types = 0
    for kind in kinds + (OMITTED,) * (4 * type_bytes - len(kinds)):
        types = types << 2 | kind
    first = [EXTENDED_PREFIX, number] if opcode.form == "EXT" else [_FORM_BITS[opcode.form] | number]
    return bytes(first) + types.to_bytes(type_bytes)
