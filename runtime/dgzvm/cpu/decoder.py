"""Decodes instructions (section 4 of the Standard) into one regular form."""

from collections.abc import Callable
from typing import NamedTuple

from dgzvm.core.memory import Memory, signed
from dgzvm.cpu.opcodes import EXT, ONE, VAR, ZERO, opcodes
from dgzvm.errors import Fault
from dgzvm.formats.opcodes import (
    EXTENDED_PREFIX,
    FIRST_GLOBAL,
    LARGE_CONSTANT,
    OMITTED,
    SMALL_CONSTANT,
    VARIABLE_OPERAND,
)
from dgzvm.formats.story import Story

STACK = 0  # the variable
POP = ~STACK  # the operand
NOWHERE = -1  # an address that faults only if a branch to it is taken

# The operands that some instructions imply, so that they need no handling of their own.
IMPLIED = {"rtrue": 1, "rfalse": 0, "ret_popped": POP, "pop": POP}
_OPERAND_TYPES = [tuple(byte >> shift & 3 for shift in (6, 4, 2, 0)) for byte in range(256)]

ByteReader = Callable[[int], int]


class Instruction(NamedTuple):
    address: int
    name: str
    kind: int
    operands: tuple[int, ...]  # a constant, or the complement of a variable's number
    store: int | None
    branch_when: bool | None
    target: int  # of the branch; 0 and 1 mean returning that value
    results_at: int  # where the store and branch bytes lie, which a save records
    next: int


class Routine(NamedTuple):
    start: int
    initial_locals: tuple[int, ...]


def jump_target(after: int, offset: int) -> int:
    target = after + offset - 2
    return target if target > 1 else NOWHERE


def decode_branch(byte: ByteReader, at: int) -> tuple[bool, int, int]:
    """Returns the truth value that branches, the target, and the address after the branch bytes."""
    first = byte(at)
    offset = first & 0x3F
    at += 1
    if not first & 0x40:
        offset = signed((offset << 8 | byte(at)) << 2) >> 2
        at += 1
    return first >= 0x80, offset if offset in (0, 1) else jump_target(at, offset), at


class Decoder:
    def __init__(self, story: Story, memory: Memory) -> None:
        self._story = story
        self._memory = memory
        self._opcodes = opcodes(story.version)

    def routine(self, packed: int) -> Routine:
        story, memory = self._story, self._memory
        address = packed * story.packing + story.routine_offset
        if address >= len(story.data) or (count := memory.byte(address)) >= FIRST_GLOBAL:
            raise Fault(f"call to {address:#x}, where there is no routine")
        if story.version >= 5:
            return Routine(address + 1, (0,) * count)
        return Routine(address + 1 + 2 * count, tuple(memory.word(address + 1 + 2 * index) for index in range(count)))

    def instruction(self, address: int) -> Instruction:
        story = self._story
        if not 0 <= address < len(story.data):
            raise Fault("execution left the story")
        try:
            return self._decode(self._memory.byte if address < story.static_base else story.data.__getitem__, address)
        except IndexError:
            raise Fault("an instruction runs past the end of the story") from None

    def _decode(self, byte: ByteReader, address: int) -> Instruction:
        number, types, at = self._form(byte, address)
        if number not in self._opcodes:
            raise Fault(f"illegal opcode {byte(address):#04x}")
        name, kind, fewest, most, stores, branches = self._opcodes[number]
        operands = []
        for operand_type in types:
            if operand_type == OMITTED:
                break
            value = byte(at)
            at += 1
            if operand_type == LARGE_CONSTANT:
                value = value << 8 | byte(at)
                at += 1
            operands.append(~value if operand_type == VARIABLE_OPERAND else value)

        results_at, store, branch_when, target = at, None, None, NOWHERE
        if stores:
            store = byte(at)
            at += 1
        if branches:
            branch_when, target, at = decode_branch(byte, at)

        if name in IMPLIED:
            operands = [IMPLIED[name]]
        elif name == "push":
            store = STACK
        elif name in ("print", "print_ret"):
            operands = [at]
            while not byte(at) & 0x80:
                at += 2
            at += 2
            if name == "print_ret":
                branch_when, target = False, 1  # Printing gives no result, so this always returns true.
        if not fewest <= len(operands) <= most:
            if POP in operands[most:]:
                raise Fault(f"too many operands for {name}")
            operands = operands[:most] + [0] * (fewest - len(operands))
        return Instruction(address, name, kind, tuple(operands), store, branch_when, target, results_at, at)

    def _form(self, byte: ByteReader, address: int) -> tuple[int, tuple[int, ...], int]:
        """Returns the opcode's number, the types of the operands, and their address."""
        first = byte(address)
        if first < ONE:
            # The long form has one bit for each operand, which is set for a variable.
            left = VARIABLE_OPERAND if first & 0x40 else SMALL_CONSTANT
            right = VARIABLE_OPERAND if first & 0x20 else SMALL_CONSTANT
            return first & 31, (left, right), address + 1
        if first < ZERO:
            return ONE + (first & 15), (first >> 4 & 3,), address + 1
        if first == EXTENDED_PREFIX and self._story.version >= 5:
            return EXT + byte(address + 1), _OPERAND_TYPES[byte(address + 2)], address + 3
        if first < 0xC0:
            return first, (), address + 1
        types = _OPERAND_TYPES[byte(address + 1)]
        if first in (VAR + 12, VAR + 26):
            return first, types + _OPERAND_TYPES[byte(address + 2)], address + 3
        return first if first >= VAR else first & 31, types, address + 2
