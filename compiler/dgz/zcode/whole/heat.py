"""Guesses how often each instruction runs. Its heat is the price, in bytes, of running one more instruction there."""

from __future__ import annotations

from typing import Final

from dgz.zcode.code import Code, Instr, Label
from dgz.zcode.image import Image
from dgz.zcode.opcodes import ENDS_FLOW
from dgz.zcode.whole.calls import CallGraph, callee

CHANCE_OF_EQUAL: Final = 0.3
ROUNDS_OF_A_LOOP: Final = 4
MOST_ROUNDS: Final = 16
# At the entry of a routine that is called once.
PRICE: Final = 0.7
# Guesses that are multiplied along chains of calls are wild, so only this power of the product counts.
DAMPING: Final = 0.3
MOST_CALLS: Final = 1e9


class Heat:
    def __init__(self, image: Image, graph: CallGraph) -> None:
        self._calls: dict[str, float] = {}
        self._last: dict[str, tuple[Code, list[float]]] = {}
        for name in reversed(graph.callees_first):
            code = image.routines[name].code
            passes = _passes(code)
            self._last[name] = code, passes
            entries = max(1, self._calls.get(name, 1))
            for instr, share in zip(code, passes, strict=True):
                if type(instr) is Instr and instr.op == "call" and (other := callee(instr)) not in self._last and other:
                    self._calls[other] = min(MOST_CALLS, self._calls.get(other, 0) + entries * share)

    def of(self, name: str, code: Code) -> list[float]:
        """For each position. A routine that is newer than the guess counts as hot."""
        known, passes = self._last.get(name, (None, []))
        price = PRICE * (self._calls.get(name, 1) if known else MOST_CALLS) ** DAMPING
        return [price * share for share in (passes if code is known else _passes(code))]


def _passes(code: Code) -> list[float]:
    """How often each position is passed in one call."""
    seen: set[Label | None] = set()
    loops = set()
    for instr in code:
        if isinstance(instr, Label):
            seen.add(instr)
        elif instr.target in seen:
            loops.add(instr.target)
    arriving: dict[Label, float] = {}
    passes = []
    here = 1.0
    for instr in code:
        if isinstance(instr, Label):
            here += arriving.get(instr, 0)
            if instr in loops:
                here = min(MOST_ROUNDS, here * ROUNDS_OF_A_LOOP)
            passes.append(here)
            continue
        passes.append(here)
        if instr.target is not None:
            taken = here * _chance(instr)
            arriving[instr.target] = arriving.get(instr.target, 0) + taken
            here -= taken
        elif instr.op in ENDS_FLOW:
            here = 0
    return passes


def _chance(transfer: Instr) -> float:
    if transfer.op == "je":
        return CHANCE_OF_EQUAL if transfer.when else 1 - CHANCE_OF_EQUAL
    return 1 if transfer.op == "jump" else 0.5
