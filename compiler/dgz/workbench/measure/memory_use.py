"""Plays a story once, to measure its use of memory, or to see whether it would fit in less."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from dgz.codegen.passes.stack_bound import frame_overhead
from dgz.language.runtime_errors import HEAP_OF_ERROR
from dgz.workbench.scripts import play_script
from dgz.workbench.target import Target
from dgzvm import Machine
from dgzvm.probes import Call, Probes


class Run(NamedTuple):
    seed: int
    turn: int  # the last one begun
    instructions: int
    peaks: dict[str, int]  # in words: "stack", and each heap by its name in Options if it was measured
    full_heap: str | None
    fault: str | None
    other_errors: list[tuple[int, int]]  # run-time errors that more memory would not cure: code and turn

    @property
    def fits(self) -> bool:
        return not self.full_heap and not self.fault


class Stack(NamedTuple):
    """An interpreter's call stack, in words."""

    size: int
    frame: int  # what a frame takes besides its locals
    most_used: int

    @classmethod
    def of_size(cls, words: int) -> "Stack":
        """As `--stack` counts it."""
        return cls(words, frame_overhead(words), words)


class _HeapFull(Exception):
    pass


class Trial(NamedTuple):
    """One story and one script, to be played under any seed. Of a bare story file only the stack can be measured."""

    target: Target | bytes
    script: Sequence[str]
    turn_limit: int
    stack: Stack

    def measure(self, seed: int) -> Run:
        probes = Probes(frame_words=self.stack.frame)
        peaks = _watch_heaps(self.target, probes) if isinstance(self.target, Target) else {}
        return self._play(seed, probes, peaks, 0, 0)

    def attempt(self, seed: int, less_heap: int = 0, less_aux: int = 0) -> Run:
        """Starts the two heaps partly full, which is much quicker than compiling the story with smaller ones."""
        return self._play(seed, Probes(frame_words=self.stack.frame), {}, less_heap, less_aux)

    def _play(self, seed: int, probes: Probes, peaks: dict[str, int], less_heap: int, less_aux: int) -> Run:
        turn = 0
        other_errors: list[tuple[int, int]] = []

        def evaluation_begins(target: Target, calls: list[Call]) -> None:
            if (error := calls[-1].locals[0]) in HEAP_OF_ERROR:
                raise _HeapFull(HEAP_OF_ERROR[error])
            if error:
                other_errors.append((error, turn))
            probes.memory.set_word(target.globals["heap_floor"], target.heap_bottom + less_heap)
            probes.memory.set_word(target.globals["aux"], less_aux)

        def stack_is_full() -> bool:
            return machine.counters.peak_stack_words > self.stack.most_used

        def before_turn(line: int) -> None:
            # Play goes on past a full stack, to find how much would do, but the turn that filled it is the one named.
            nonlocal turn
            if not stack_is_full():
                turn = line

        if isinstance(self.target, Target):
            probes.break_at(self.target.entry("evaluate"), partial(evaluation_begins, self.target))
        machine = Machine(
            self.target.zcode if isinstance(self.target, Target) else self.target, seed=seed, probes=probes
        )
        try:
            full_heap, fault = None, play_script(machine, self.script, self.turn_limit, before_turn).fault
        except _HeapFull as full:
            full_heap, fault = str(full), None
        if stack_is_full():
            full_heap, fault = None, f"the call stack of {self.stack.size:,} words is full"
        counters = machine.counters
        peaks = {**peaks, "stack": counters.peak_stack_words}
        return Run(
            seed, turn, counters.instructions, peaks, full_heap=full_heap, fault=fault, other_errors=other_errors[:1]
        )


def _watch_heaps(target: Target, probes: Probes) -> dict[str, int]:
    """The result is kept up to date as the story runs. Two of the heaps fill from both ends."""
    peaks = {"heap": 0, "aux": 0, "long_term": 0}
    heap, floor, aux, trail = (target.globals[name] for name in ("heap", "heap_floor", "aux", "trail"))
    heap_size, aux_size = target.heap_top - target.heap_bottom, target.symbols["AUX_SIZE"]

    def heap_moved(value: int, address: int) -> None:
        used = heap_size - probes.memory.word(heap) + probes.memory.word(floor)
        if used > peaks["heap"]:
            peaks["heap"] = used

    def aux_moved(borrowed: int) -> None:
        used = aux_size - probes.memory.word(trail) + probes.memory.word(aux) + borrowed
        if used > peaks["aux"]:
            peaks["aux"] = used

    def long_term_moved(value: int, address: int) -> None:
        peaks["long_term"] = max(peaks["long_term"], value)

    for name in ("heap", "heap_floor"):
        probes.watch(target.variable(name), heap_moved)
    for name in ("aux", "trail"):
        probes.watch(target.variable(name), lambda value, address: aux_moved(0))
    if "borrow_aux" in target.symbols:
        probes.break_at(target.entry("borrow_aux"), lambda calls: aux_moved(calls[-1].locals[0]))
    if "long_term_used" in target.globals:
        probes.watch(target.variable("long_term_used"), long_term_moved)
    return peaks
