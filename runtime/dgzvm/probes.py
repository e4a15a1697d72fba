"""Instruments for dgz's own tools. They are not part of the stable API, and cost nothing unless used.

Set them up, then pass them to one machine as `probes`. Callbacks run in the middle of an instruction: they may read
through this object or raise, but must not drive the machine.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from dgzvm.core.memory import Memory
from dgzvm.core.randomness import Generator
from dgzvm.cpu.decoder import Instruction
from dgzvm.cpu.frames import FRAME_WORDS, Frame


class Call(NamedTuple):
    """A routine in progress. `pc` is the instruction it is at: for a caller, the call itself."""

    pc: int
    return_address: int
    locals: tuple[int, ...]
    stack: tuple[int, ...]


class Watch:
    """The lowest and highest word that instructions have stored in a global variable; None before the first."""

    def __init__(self, on_write: Callable[[int, int], None] | None) -> None:
        self.lowest: int | None = None
        self.highest: int | None = None
        self._on_write = on_write

    def written(self, value: int, pc: int) -> None:
        if self.lowest is None or value < self.lowest:
            self.lowest = value
        if self.highest is None or value > self.highest:
            self.highest = value
        if self._on_write:
            self._on_write(value, pc)


class Probes:
    memory: Memory  # set by the machine: read it with `word(address)` and `byte(address)`
    frames: Callable[[], list[Frame]]  # set by the machine
    addresses: Callable[[], Iterator[int]]  # likewise: for a callback, where each routine is, innermost first

    def __init__(
        self, *, count_executions: bool = False, frame_words: int = FRAME_WORDS, generator: Generator | None = None
    ) -> None:
        self.generator = generator  # of random numbers, in the place of the machine's own
        self.frame_words = frame_words  # what the stack's peak and limit count for a frame: at most the default
        self.count_executions = count_executions
        self.executions: defaultdict[int, int] = defaultdict(int)  # by instruction address
        # Sees each instruction with the values of its operands, just before it runs. No code is translated then.
        self.on_step: Callable[[Instruction, list[int]], None] | None = None
        self.watches: dict[int, Watch] = {}
        self.breakpoints: dict[int, Callable[[list[Call]], None]] = {}

    def watch(self, variable: int, on_write: Callable[[int, int], None] | None = None) -> Watch:
        """Watches a global by its variable number, 16 to 255. `on_write(value, pc)` runs after each write."""
        watch = self.watches[variable] = Watch(on_write)
        return watch

    def break_at(self, address: int, on_reach: Callable[[list[Call]], None]) -> None:
        """Gives `on_reach` the call stack just before the instruction at an address runs.

        From version 5 on, a routine's first instruction is one byte after the routine's own address.
        """
        self.breakpoints[address] = on_reach

    def reached(self, address: int) -> None:
        if self.count_executions:
            self.executions[address] += 1
        if address in self.breakpoints:
            self.breakpoints[address](self.call_stack())

    def call_stack(self) -> list[Call]:
        """The routines in progress, outermost first."""
        return [Call(frame.pc, frame.return_pc, tuple(frame.locals), tuple(frame.stack)) for frame in self.frames()]
