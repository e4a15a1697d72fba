"""Guesses how often each instruction runs. Its heat is the price, in bytes, of running one more instruction there."""

from __future__ import annotations

from typing import Final

from dgz.zcode.image import Image
from dgz.zcode.instructions import Code, Instr, callee
from dgz.zcode.shrink.calls import CallGraph
from dgz.zcode.shrink.frequency import frequencies

# At the entry of a routine that is called once.
PRICE: Final = 0.6
# Guesses that are multiplied along chains of calls are wild, so only this power of the product counts.
DAMPING: Final = 0.22
MOST_CALLS: Final = 1e9


class Heat:
    def __init__(self, image: Image, graph: CallGraph) -> None:
        self._calls: dict[str, float] = {}
        self._last: dict[str, tuple[Code, list[float]]] = {}
        for name in reversed(graph.callees_first):
            code = image.routines[name].code
            passes = frequencies(code)
            self._last[name] = code, passes
            entries = max(1, self._calls.get(name, 1))
            for instr, share in zip(code, passes, strict=True):
                other = callee(instr) if type(instr) is Instr else None
                if other is not None and other not in self._last:  # A recursive call is not counted.
                    self._calls[other] = min(MOST_CALLS, self._calls.get(other, 0) + entries * share)

    def of(self, name: str, code: Code) -> list[float]:
        """For each position. A routine that is newer than the guess counts as hot."""
        known, passes = self._last.get(name, (None, []))
        price = PRICE * (self._calls.get(name, 1) if known else MOST_CALLS) ** DAMPING
        return [price * share for share in (passes if code is known else frequencies(code))]
