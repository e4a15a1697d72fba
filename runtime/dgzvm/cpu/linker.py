"""Gives each routine and loop its Python function: the interpreter while it is cold, and then its translation."""

from types import FunctionType
from typing import Any

from dgzvm.core.memory import Memory
from dgzvm.core.operations import Operation
from dgzvm.cpu.decoder import Decoder
from dgzvm.cpu.frames import Frame, Meter
from dgzvm.cpu.interpreter import Interpreter, RoutineFunction, throw
from dgzvm.cpu.jit.expressions import operation_name
from dgzvm.cpu.jit.region import Entry
from dgzvm.cpu.jit.tables import shared_tables
from dgzvm.cpu.jit.translator import Instruments, Translation
from dgzvm.cpu.library import shared_library
from dgzvm.formats.story import Story
from dgzvm.probes import Probes


class Linker:
    def __init__(
        self, story: Story, memory: Memory, operations: dict[str, Operation], meter: Meter, probes: Probes
    ) -> None:
        instruments = Instruments(probes.count_executions, frozenset(probes.watches), frozenset(probes.breakpoints))
        self.library = shared_library(story, instruments)
        self.interpreter = Interpreter(story, memory, operations, meter, probes, self.library.seen, self)
        self._story = story
        self._strict = memory.strict
        self._translates = probes.on_step is None
        self._meter = meter
        self._decoder = Decoder(story, memory)
        self._routines: dict[int, list[RoutineFunction | None]] = {}  # by argument count, then packed address
        self._packed: dict[Entry, int] = {}  # of the routines whose translations are in those tables
        self._loops: dict[tuple[int, int, int, int], FunctionType] = {}  # by the first four fields of their entries
        # The globals of translated code.
        self._names: dict[str, Any] = {
            **{operation_name(name): operation for name, operation in operations.items()},
            "W": memory.words,
            "SAFE": meter.safe_depths,
            "meter": meter,
            "link": self.routine,
            "throw": throw,
            "leave_routine": self._leave_routine,
            "leave_loop": self._leave_loop,
            "executions": probes.executions,
            "watches": probes.watches,
        }

    def release(self) -> None:
        """Frees the large tables at once: they lie on reference cycles, which Python is slow to collect."""
        self._routines.clear()
        self._names.clear()

    def routine(self, packed: int, argument_count: int) -> RoutineFunction:
        table = self._routine_table(argument_count)
        function = table[packed]
        if function is None:
            function = table[packed] = self._cold_routine(packed, argument_count) if packed else _no_routine
        return function

    def run_loop(self, frame: Frame) -> int | None:
        if not self._translates:
            return None
        shape = frame.pc, frame.argument_count, len(frame.locals), len(frame.stack)
        function = self._loops.get(shape)
        if function is None:
            translation = self.library.visit(Entry(*shape, None))
            if translation is None:
                return None
            function = self._loops[shape] = self._bind(translation)
        result: int | None = function(frame, frame.depth, *frame.locals, *frame.stack)
        return result

    def note_trap(self, translation: Translation, address: int) -> None:
        if self.library.note_trap(translation, address):
            self._unlink(translation.entry)

    def _routine_table(self, argument_count: int) -> list[RoutineFunction | None]:
        if argument_count not in self._routines:
            self._routines[argument_count] = self._names[f"ROUTINES{argument_count}"] = [None] * 0x10000
        return self._routines[argument_count]

    def _cold_routine(self, packed: int, argument_count: int) -> RoutineFunction:
        is_static = packed * self._story.packing + self._story.routine_offset >= self._story.static_base
        entry: Entry | None = None

        def interpret(depth: int, *arguments: int) -> int:
            nonlocal entry
            if entry is None or not is_static:
                start, initial = self._decoder.routine(packed)
                entry = Entry(start, argument_count, len(initial), 0, initial)
            if is_static and self._translates and (translation := self.library.visit(entry)):
                self._packed[entry] = packed
                function = self._routines[argument_count][packed] = self._bind(translation)
                return int(function(depth, *arguments))
            locals_ = [*arguments[: entry.local_count], *(entry.initial_locals or ())[argument_count:]]
            return self.interpreter.run(Frame(entry.address, depth, argument_count, locals_, []), entering=True)

        return interpret

    def _bind(self, translation: Translation) -> FunctionType:
        tables = shared_tables(self._story, self._strict)
        for name in translation.code.co_names:
            if name not in self._names and name in tables:
                self._names[name] = tables[name]
        for packed, argument_count in translation.callees:
            self.routine(packed or 0, argument_count)
        return FunctionType(translation.code, self._names)

    def _unlink(self, entry: Entry) -> None:
        if entry.initial_locals is None:
            self._loops.pop(entry[:4], None)
        elif packed := self._packed.pop(entry, None):
            self._routines[entry.argument_count][packed] = self._cold_routine(packed, entry.argument_count)

    def _note_exit(self, serial: int, address: int) -> Entry:
        translation = self.library.translations[serial]
        if self.library.note_exit(translation, address):
            self._unlink(translation.entry)
        return translation.entry

    def _leave_routine(self, serial: int, depth: int, address: int, locals_: list[int], stack: list[int]) -> int:
        entry = self._note_exit(serial, address)
        return self.interpreter.run(Frame(address, depth, entry.argument_count, locals_, stack))

    def _leave_loop(self, serial: int, frame: Frame, address: int, locals_: list[int], stack: list[int]) -> None:
        self._note_exit(serial, address)
        frame.pc, frame.locals, frame.stack = address, locals_, stack


def _no_routine(depth: int, *arguments: int) -> int:
    return 0
