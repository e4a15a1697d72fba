"""Guesses, from the shape of a routine alone, in what share of the turns that call it each block runs.

Rules are mostly tried and found not to apply. So a test for one constant seldom holds, the more seldom the more
constants there are, and a path that prints prose is rare. In one turn a branch may go both ways, so its two chances can
add up to more than 1. The figures are rounded from the counts of real games.
"""

from __future__ import annotations

from collections.abc import Container, Mapping
from math import inf, pow
from typing import Final

from dgz.zcode.heat.flow import Block, FlowGraph
from dgz.zcode.instructions import Global, Instr, callee

LIKELY: Final = 0.97
NEXT_TO_NEVER: Final = 0.0001
EQUALS_CONSTANT: Final = 0.22  # in a routine that tests for no other
HALF_OF_A_SEARCH: Final = 0.6
HAS_PROPERTY: Final = 0.5
SLOW_PATH: Final = 0.2
PRINTS_MORE: Final = 0.02  # than the other way, by one character
# Powers: of the number of constants, of the characters printed, and of the chance that a routine succeeds.
FALL_WITH_CONSTANTS: Final = -0.2
FALL_WITH_TEXT: Final = -0.2
TRUST_IN_SUCCESS: Final = 0.3
IN_A_LOOP: Final = 0.7  # the power of a chance that comes again in each round

_PROPERTY_TESTS: Final = frozenset({"test_attr", "test", "jin", "scan_table"})


class Estimate:
    """`successes` has that of each routine estimated so far. `rare` is as in `Image`."""

    def __init__(self, graph: FlowGraph, successes: Mapping[str, float], rare: Container[str]) -> None:
        self.shares: dict[Block, float] = {}
        self.success = 0.0  # the share in which it returns true
        self._successes = successes
        self._rare = rare
        self._least_text = self._find_least_text(graph)
        self._constants = sum([_compares_with_constant(block.code[-1]) for block in graph.blocks])

        arriving = dict.fromkeys(graph.order, 0.0)
        arriving[graph.order[0]] = 1
        for block in graph.order:
            share = self.shares[block] = min(arriving[block], self.shares.get(block.dominator, 1))
            if len(block.successors) == 2:
                taken, fallen = block.successors
                holds = block.code[-1].when
                chances = self._chance(block, holds, taken, fallen), self._chance(block, not holds, fallen, taken)
                total = min(1, sum(chances))
                arriving[taken] += share * chances[0] / total
                arriving[fallen] += share * chances[1] / total
            elif block.successors:
                arriving[block.successors[0]] += share
            else:
                self.success = min(1, self.success + share * self._chance_of_true(block))

    def _find_least_text(self, graph: FlowGraph) -> dict[Block, float]:
        """The fewest characters printed on a path from each block. Errors and rare calls count as endless text."""
        least: dict[Block, float] = {}
        for block in reversed(graph.order):
            text = inf if block.successors else 0
            for successor in block.successors:
                if (onward := least.get(successor, 0)) < text:
                    text = onward
            text += block.characters
            for instr in block.code:
                if instr.op == "unreachable" or (instr.op == "call" and callee(instr) in self._rare):
                    text = inf
            least[block] = text
        return least

    def _chance(self, block: Block, holds: bool, way: Block, other_way: Block) -> float:
        """That control goes this way, on which the block's test `holds` or does not."""
        text, other_text = self._least_text[way], self._least_text[other_way]
        if text == inf != other_text:
            return NEXT_TO_NEVER
        chance = self._chance_of_test(block, holds, way, other_way)
        if text > other_text:
            chance *= PRINTS_MORE * pow(text - other_text, FALL_WITH_TEXT)
        return pow(chance, IN_A_LOOP) if block.in_loop else chance

    def _chance_of_test(self, block: Block, holds: bool, way: Block, other_way: Block) -> float:
        test = block.code[-1]
        if test.op == "jz":
            tested = test.args[0]
            if holds:
                return LIKELY
            if type(tested) is Global and "@" + tested.name in self._rare:
                return NEXT_TO_NEVER
            return pow(max(NEXT_TO_NEVER, self._success_of_call(block)), TRUST_IN_SUCCESS)
        if _compares_with_constant(test):
            return EQUALS_CONSTANT * pow(self._constants, FALL_WITH_CONSTANTS) if holds else LIKELY
        if test.op in _PROPERTY_TESTS:
            return HAS_PROPERTY if holds else LIKELY
        if _goes_on_searching(test, way) and _goes_on_searching(test, other_way):
            return HALF_OF_A_SEARCH
        if way.code[0].op == "call" and way.successors == [other_way]:
            return SLOW_PATH
        return LIKELY

    def _chance_of_true(self, block: Block) -> float:
        last = block.code[-1]
        return 0 if last.op in ("rfalse", "unreachable") or last.args == (0,) else self._success_of_call(block)

    def _success_of_call(self, block: Block) -> float:
        """Of the call whose result the block tests or returns, or 1 if there is none."""
        code = block.code
        if len(code) > 1 and code[-1].args == (code[-2].store,):
            return self._successes.get(callee(code[-2]) or "", 1)
        return 1


def _compares_with_constant(instr: Instr) -> bool:
    return instr.op == "je" and type(instr.args[1]) is int


def _goes_on_searching(test: Instr, way: Block) -> bool:
    following = way.code[0]
    return following.op in ("jl", "je") and following.args[0] == test.args[0] and len(way.sources) == 1
