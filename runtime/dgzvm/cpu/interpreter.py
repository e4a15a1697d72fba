"""Runs one frame an instruction at a time. It can run anything, so translated code falls back on it."""

from collections.abc import Callable
from typing import Protocol

from dgzvm.core.memory import Memory, signed
from dgzvm.core.operations import Operation
from dgzvm.cpu.decoder import NOWHERE, STACK, Decoder, Instruction, jump_target
from dgzvm.cpu.frames import FRAME_MASK, UNWIND, Frame, Meter
from dgzvm.cpu.opcodes import CALL, FRAME, JUMP, OPERATION, RETURN, VARIABLE
from dgzvm.errors import Fault
from dgzvm.formats.opcodes import FIRST_GLOBAL
from dgzvm.formats.story import Story
from dgzvm.probes import Probes

# Takes a depth and the arguments, and returns a result (see frames.py).
RoutineFunction = Callable[..., int]


class Request(Exception):
    """An instruction that the machine must carry out, with every frame in hand."""

    def __init__(self, instruction: Instruction, operands: list[int]) -> None:
        self.instruction = instruction
        self.operands = operands


class Linker(Protocol):
    def routine(self, packed: int, argument_count: int) -> RoutineFunction: ...

    def run_loop(self, frame: Frame) -> int | None:
        """Offers a frame that has jumped backwards. Returns its result, or None if it goes on at `frame.pc`."""


class Interpreter:
    def __init__(
        self,
        story: Story,
        memory: Memory,
        operations: dict[str, Operation],
        meter: Meter,
        probes: Probes,
        seen: dict[int, Instruction],
        linker: Linker,
    ) -> None:
        self._static_base = story.static_base
        self._variable_zero = story.globals - 2 * FIRST_GLOBAL
        self._memory = memory
        self._decoder = Decoder(story, memory)
        self._operations = operations
        self._meter = meter
        self._probes = probes
        self._seen = seen
        self._linker = linker

    def run(self, frame: Frame, entering: bool = False) -> int:
        """Runs a frame until it returns, and gives its result."""
        seen, meter, operations, read = self._seen, self._meter, self._operations, self.read
        if entering:
            meter.enter(frame.depth, len(frame.locals) or 1)
        probed = self._probes.count_executions or self._probes.breakpoints
        on_step = self._probes.on_step
        pc = frame.pc
        while True:
            frame.pc = pc
            meter.count += 1
            if meter.count > meter.alarm:
                meter.check_limit()
            if probed:
                self._probes.reached(pc)
            instruction = seen.get(pc) or self._decode(pc)
            _, name, kind, operands, store, branch_when, target, _, pc = instruction
            values = []
            for operand in operands:
                values.append(operand if operand >= 0 else read(frame, ~operand))
            if on_step:
                on_step(instruction, values)

            if kind == OPERATION:
                result = operations[name](*values)
            elif kind == CALL:
                frame.return_pc, frame.store = pc, store
                routine = self._linker.routine(values[0], len(values) - 1)
                result = routine(frame.callee_depth(), *values[1:])
                if result < 0:
                    return result + UNWIND
            elif kind == VARIABLE:
                result = self._change_variable(frame, name, *values)
            elif kind == RETURN:
                return values[0]
            elif kind == JUMP:
                result, branch_when, target = True, True, jump_target(pc, signed(values[0]))
            elif name == "throw":
                return throw(frame.depth, *values)
            elif kind == FRAME:
                result = frame.depth & FRAME_MASK if name == "catch" else values[0] <= frame.argument_count
            else:
                raise Request(instruction, values)

            if store is not None:
                self.write(frame, store, result)
            if branch_when is not None and branch_when == bool(result):
                if target in (0, 1):
                    return target
                if target == NOWHERE:
                    raise Fault("jump to before the start of the story")
                backwards, pc = target < pc, target
                if backwards:
                    frame.pc = pc
                    if (result := self._linker.run_loop(frame)) is not None:
                        return int(result)
                    pc = frame.pc

    def _decode(self, address: int) -> Instruction:
        instruction = self._decoder.instruction(address)
        if address >= self._static_base:  # Code in dynamic memory may change at any time.
            self._seen[address] = instruction
        return instruction

    def read(self, frame: Frame, variable: int) -> int:
        if variable >= FIRST_GLOBAL:
            return self._memory.word(self._variable_zero + 2 * variable)
        try:
            return frame.locals[variable - 1] if variable else frame.stack.pop()
        except IndexError:
            raise _no_variable(variable) from None

    def write(self, frame: Frame, variable: int, value: int) -> None:
        if variable >= FIRST_GLOBAL:
            self._memory.set_word(self._variable_zero + 2 * variable, value)
            if variable in self._probes.watches:
                self._probes.watches[variable].written(value, frame.pc)
        elif variable == STACK:
            frame.stack.append(value)
            self._meter.grow(frame.depth, len(frame.locals) + len(frame.stack))
        elif variable <= len(frame.locals):
            frame.locals[variable - 1] = value
        else:
            raise _no_variable(variable)

    def _change_variable(self, frame: Frame, name: str, variable: int, operand: int = 0) -> int:
        """These instructions use the top of the stack in place, which a pop and then a push amounts to."""
        if variable > 0xFF:
            raise _no_variable(variable)
        value = self.read(frame, STACK) if name == "pull" else operand
        old = self.read(frame, variable)
        if name == "load":
            if variable == STACK:
                frame.stack.append(old)
            return old
        if name not in ("store", "pull"):
            value = old + (1 if name in ("inc", "inc_chk") else -1) & 0xFFFF
        self.write(frame, variable, value)
        if name == "inc_chk":
            return signed(value) > signed(operand)
        return name == "dec_chk" and signed(value) < signed(operand)


def throw(depth: int, value: int, frame_number: int) -> int:
    if frame_number > depth & FRAME_MASK:
        raise Fault("throw to a frame that has already returned")
    return value - ((depth & FRAME_MASK) - frame_number) * UNWIND


def _no_variable(variable: int) -> Fault:
    return Fault(f"the routine has no variable {variable}" if variable else "stack underflow")
