"""The calls in progress: those on the Z-machine's stack, and those that have been moved to the heap."""

from collections import Counter
from dataclasses import dataclass
from typing import Final

from dgz.workbench.debugmap import DebugMap
from dgz.workbench.target import Target
from dgzvm.probes import Call, Probes

_BASE_OF_DRIVE: Final = 1  # the local of `drive` in control.zasm that says where its saved frames begin


@dataclass(slots=True)
class _Saved:
    address: int  # of the call that it waits for
    words: int = 0


class CallChain:
    def __init__(self, target: Target, debug_map: DebugMap, probes: Probes) -> None:
        self._debug_map = debug_map
        self._floor = self._bottom = target.heap_bottom
        self._saved: list[_Saved] = []  # outermost first
        self._unwinding: list[Call] = []  # the stack as it was before its frames began to move
        self._settled = 0  # how many frames had been saved by then
        if "defer" in target.symbols and "save_frame" in target.symbols:
            probes.break_at(target.entry("defer"), self._deferring)
            probes.break_at(target.entry("save_frame"), self._saving)
            probes.watch(target.variable("heap_floor"), self._floor_moved)

    def addresses(self, calls: list[Call]) -> list[int]:
        """Where each call has got to, outermost first."""
        saved = self._saved
        if self.is_saving(calls):
            calls, saved = self._unwinding, saved[: self._settled]
        chain: list[int] = []
        level, waiting = self._bottom + sum(frame.words for frame in saved), list(saved)
        for call in reversed(calls):
            if self._debug_map.routine_at(call.pc) == "drive":
                while waiting and level > call.locals[_BASE_OF_DRIVE]:
                    level -= waiting[-1].words
                    chain.append(waiting.pop().address)
            chain.append(call.pc)
        return chain[::-1]

    def is_saving(self, calls: list[Call]) -> bool:
        return any(self._debug_map.routine_at(call.pc) == "save_word" for call in calls)

    def words_by_caller(self) -> Counter[int]:
        words: Counter[int] = Counter()
        for frame in self._saved:
            words[frame.address] += frame.words
        return words

    def _deferring(self, calls: list[Call]) -> None:
        self._unwinding, self._settled = calls, len(self._saved)

    def _saving(self, calls: list[Call]) -> None:
        self._saved.insert(self._settled, _Saved(self._unwinding[len(calls) - 2].pc))

    def _floor_moved(self, floor: int, address: int) -> None:
        freed, self._floor = self._floor - floor, floor
        if freed < 0 and len(self._saved) > self._settled:
            self._saved[self._settled].words -= freed
        while freed > 0 and self._saved:
            self._saved[-1].words -= 1
            freed -= 1
            if self._saved[-1].words <= 0:
                self._saved.pop()
