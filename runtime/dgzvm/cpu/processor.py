"""Joins the interpreter and translated code, and keeps the call stack.

While a story runs, its calls are Python calls. Whenever the machine needs the frames (for input, a save or a fault)
an exception ends them all, and they are rebuilt from its traceback. They then resume one at a time, innermost first.
"""

import sys
from collections.abc import Iterator
from functools import partial
from types import FrameType, FunctionType, TracebackType
from typing import Any

from dgzvm.cpu.decoder import Decoder, decode_branch
from dgzvm.cpu.expressions import operation_name
from dgzvm.cpu.frames import UNWIND, Frame, Meter, Spill
from dgzvm.cpu.interpreter import Interpreter, Request, RoutineFunction, throw
from dgzvm.cpu.library import shared_library
from dgzvm.cpu.region import Entry
from dgzvm.cpu.tables import lookup_tables
from dgzvm.cpu.translator import Instruments, Site, Translation
from dgzvm.errors import Fault
from dgzvm.memory import Memory
from dgzvm.operations import Operation
from dgzvm.probes import Probes
from dgzvm.story import Story

# A Python frame and the line it is on.
Activation = tuple[FrameType, int]


class Processor:
    def __init__(
        self, story: Story, memory: Memory, operations: dict[str, Operation], meter: Meter, probes: Probes
    ) -> None:
        self.frames: list[Frame] = []  # those that are not running, outermost first
        self._story = story
        self._memory = memory
        self._meter = meter
        self._probes = probes
        self._decoder = Decoder(story, memory)
        self._library = shared_library(story, Instruments(probes.count_executions, frozenset(probes.watches)))
        self._interpreter = Interpreter(story, memory, operations, meter, probes, self._library.seen, self)
        self._routines: dict[int, list[RoutineFunction | None]] = {}  # by argument count, then packed address
        self._loops: dict[Entry, tuple[Translation, FunctionType]] = {}
        self._names: dict[str, Any] = {
            **{operation_name(name): operation for name, operation in operations.items()},
            "W": memory.words,
            "SAFE": meter.safe_depths,
            "meter": meter,
            "link": self.routine,
            "throw": throw,
            "executions": probes.executions,
            "watches": probes.watches,
        }
        probes.memory, probes.frames = memory, self._all_frames

    def run(self, floor: int = 0) -> Request | int:
        """Runs until an instruction needs the machine, or until only `floor` frames are left, giving the result."""
        while True:
            try:
                result = self._resume(self.frames.pop())
                del self.frames[max(len(self.frames) + result // UNWIND, 0) :]
                if len(self.frames) <= floor:
                    if not floor or result < 0 and len(self.frames) < floor:
                        raise Fault("return from the outermost routine")
                    return result % UNWIND
                caller = self.frames[-1]
                if caller.store is not None:
                    self._interpreter.write(caller, caller.store, result % UNWIND)
                caller.pc = caller.return_pc
            except Request as request:
                self._recover(request.__traceback__)
                self._meter.check_limit()
                return request.with_traceback(None)
            except Spill as spill:
                self._recover(spill.__traceback__)
            except Fault as fault:
                self._recover(fault.__traceback__)
                raise fault.with_traceback(None) from None
            except (TypeError, IndexError) as trap:
                if not self._retry(trap.__traceback__):
                    raise

    def _resume(self, frame: Frame) -> int:
        self._meter.start_nesting(frame.depth)
        result = self._interpreter.run(frame)
        if not self.frames:
            self.frames.append(frame)
            raise Fault("return from the main routine")
        return result

    def push_call(self, packed: int) -> None:
        """Starts a routine on top of the frames, as an interrupt does."""
        start, initial_locals = self._decoder.routine(packed)
        self.frames.append(Frame(start, self.frames[-1].callee_depth(), 0, list(initial_locals), []))

    def finish(self, results_at: int, value: int, *, branches: bool = False) -> None:
        """Completes the innermost frame's request with a result, by the store or branch bytes at an address."""
        frame = self.frames[-1]
        if not branches:
            self._interpreter.write(frame, self._memory.byte(results_at), value)
            frame.pc = results_at + 1
            return
        branch_when, target, frame.pc = decode_branch(self._memory.byte, results_at)
        if branch_when == bool(value):
            if target in (0, 1):
                self._return(self.frames.pop(), target)
            else:
                frame.pc = target

    # Linking

    def routine(self, packed: int, argument_count: int) -> RoutineFunction:
        table = self._routine_table(argument_count)
        function = table[packed]
        if function is None:
            function = table[packed] = self._cold_routine(packed, argument_count) if packed else _no_routine
        return function

    def _routine_table(self, argument_count: int) -> list[RoutineFunction | None]:
        if argument_count not in self._routines:
            self._routines[argument_count] = [None] * 0x10000
        return self._routines[argument_count]

    def _cold_routine(self, packed: int, argument_count: int) -> RoutineFunction:
        address = packed * self._story.packing + self._story.routine_offset
        on_call = self._probes.breakpoints.get(address)
        is_static = address >= self._story.static_base
        entry: Entry | None = None

        def interpret(depth: int, *arguments: int) -> int:
            nonlocal entry
            if entry is None or not is_static:
                start, initial = self._decoder.routine(packed)
                entry = Entry(start, argument_count, len(initial), 0, initial)
            if is_static and not on_call and (translation := self._library.visit(entry)):
                function = self._routines[argument_count][packed] = self._install(translation, packed)
                return int(function(depth, *arguments))
            locals_ = [*arguments[: entry.local_count], *(entry.initial_locals or ())[argument_count:]]
            frame = Frame(entry.address, depth, argument_count, locals_, [])
            return self._enter(frame, on_call)

        return interpret
