"""Finds the code in a story file, where nothing marks it off from text and data."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Final

from dgzvm.core.memory import Memory, signed
from dgzvm.cpu.decoder import Decoder, Instruction, jump_target
from dgzvm.cpu.opcodes import CALL, VARIABLE
from dgzvm.errors import Fault
from dgzvm.formats.opcodes import ENDS_FLOW, FIRST_GLOBAL, RETURNS
from dgzvm.formats.story import Story

LONGEST_GAP: Final = 12  # padding, and perhaps an instruction that nothing reaches


def destination(instruction: Instruction) -> int | None:
    """The address to which an instruction jumps or branches."""
    if instruction.name == "jump" and instruction.operands[0] >= 0:
        return jump_target(instruction.next, signed(instruction.operands[0]))
    return instruction.target if instruction.target > 1 else None


class CodeMap:
    """Follows control from the start and from the `known` routines, then tries what is left over for more.

    A global that no instruction writes counts as its first value, since compilers keep routines in such globals.
    """

    def __init__(self, story: Story, known: Iterable[int] = ()) -> None:
        self.story = story
        self._decoder = Decoder(story, Memory(story))
        self._written: set[int] = set()
        known = list(known)
        self._survey(known)
        if self._called_through & self._written:
            self._survey(known)

    def constant(self, operand: int) -> int | None:
        if operand >= 0:
            return operand
        if ~operand < FIRST_GLOBAL or ~operand in self._written:
            return None
        return self.story.word(self.story.globals + 2 * (~operand - FIRST_GLOBAL))

    def callee(self, instruction: Instruction) -> int | None:
        packed = self.constant(instruction.operands[0]) if instruction.kind == CALL else None
        return packed * self.story.packing + self.story.routine_offset if packed else None

    def _survey(self, known: list[int]) -> None:
        story = self.story
        self.instructions: dict[int, Instruction] = {}
        self.routines: dict[int, int] = {}  # how many locals each has
        self.faults: dict[int, str] = {}  # where control reaches something that is no instruction
        self._covered = bytearray(len(story.data))
        self._called_through: set[int] = set()
        self._returning: set[int] = set()
        self._waiting: dict[int, list[tuple[int, int]]] = defaultdict(list)
        self._seen: set[tuple[int, int]] = set()
        self._follow([(0, story.start), *(entry for routine in known for entry in self._enter(routine))])
        if known:
            return
        found = [story.start, *self.routines]
        first, last = min(found), max(found)
        for address in range(first + -first % story.packing, story.length, story.packing):
            # Compilers put most strings after the code, so only what adjoins the code is tried there.
            if self._follows(address, or_string=address < last) and self._looks_like_routine(address):
                self._follow(list(self._enter(address)))

    def _enter(self, routine: int) -> Iterator[tuple[int, int]]:
        if routine not in self.routines and (header := self._header(routine)):
            self.routines[routine], start = header
            self._cover(routine, start)
            yield routine, start

    def _header(self, routine: int) -> tuple[int, int] | None:
        try:
            start, values = self._decoder.routine((routine - self.story.routine_offset) // self.story.packing)
        except Fault:
            return None
        return len(values), start

    def _cover(self, start: int, end: int) -> None:
        self._covered[start:end] = b"\1" * len(self._covered[start:end])

    def _follow(self, pending: list[tuple[int, int]]) -> None:
        """Each step is a routine and an address. What follows a call is code only once the callee is seen to return."""
        while pending:
            routine, address = step = pending.pop()
            if step in self._seen:
                continue
            self._seen.add(step)
            try:
                instruction = self.instructions.get(address) or self._record(address)
            except Fault as fault:
                self.faults[address] = fault.cause
                continue
            if instruction.name in RETURNS or instruction.name == "catch" or instruction.target in (0, 1):
                self._returning.add(routine)
                pending += self._waiting.pop(routine, ())
            if (target := destination(instruction)) is not None:
                pending.append((routine, target))
            callee = self.callee(instruction)
            if callee is not None:
                pending += self._enter(callee)
            if callee in self.routines and callee not in self._returning:
                self._waiting[callee].append((routine, instruction.next))
            elif instruction.name not in ENDS_FLOW:
                pending.append((routine, instruction.next))

    def _record(self, address: int) -> Instruction:
        instruction = self.instructions[address] = self._decoder.instruction(address)
        self._cover(address, instruction.next)
        if instruction.store is not None:
            self._written.add(instruction.store)
        if instruction.kind == VARIABLE and instruction.name != "load":
            self._written.add(instruction.operands[0])
        if instruction.kind == CALL and ~instruction.operands[0] >= FIRST_GLOBAL:
            self._called_through.add(~instruction.operands[0])
        return instruction

    def _follows(self, address: int, or_string: bool) -> bool:
        """Whether the address is free, and just after code, or else after what may be the end of a string."""
        near = slice(max(0, address - LONGEST_GAP), address)
        after_string = or_string and max(self.story.data[near][::2], default=0) > 127
        return not self._covered[address] and (1 in self._covered[near] or after_string)

    def _looks_like_routine(self, routine: int) -> bool:
        """Text seldom decodes, along every path, as instructions that use only the locals that the header gives."""
        header = self._header(routine)
        if header is None:
            return False
        count, start = header
        pending, seen = [start], set()
        while pending:
            address = pending.pop()
            if address in seen or (address in self.instructions and address != start):
                continue
            seen.add(address)
            try:
                instruction = self._decoder.instruction(address)
            except Fault:
                return False
            variables = [*(~operand for operand in instruction.operands), instruction.store or 0]
            if 1 in self._covered[address : instruction.next] or any(count < v < FIRST_GLOBAL for v in variables):
                return False
            if (target := destination(instruction)) is not None:
                pending.append(target)
            callee = self.callee(instruction)
            if callee is not None and self._header(callee) is None:
                return False
            if instruction.name not in ENDS_FLOW and (callee not in self.routines or callee in self._returning):
                pending.append(instruction.next)
        return True
