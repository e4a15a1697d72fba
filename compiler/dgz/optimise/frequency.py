"""Guesses how often each operation runs, for the choices that trade bytes for cycles."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Final

from dgz.base.graphs import components
from dgz.ir import nodes
from dgz.ir.module import Module
from dgz.ir.nodes import Demand, Variant

_PASSES_A_TEST: Final = 0.6
_PASSES_A_COMPARISON: Final = 0.3
_ROUNDS_OF_A_RECURSION: Final = 4
_MOST_BRANCHES_PASSED: Final = 2
_MOST_SOLUTIONS: Final = 16
_MOST_SOLUTIONS_OF_A_QUERY: Final = 4
_SOLUTIONS: Final[dict[type[nodes.Node], float]] = {
    nodes.Repeat: _MOST_SOLUTIONS,
    nodes.EachObject: _MOST_SOLUTIONS,
    nodes.EachFlagged: 4,
    nodes.EachChild: 3,
    nodes.OneOf: _PASSES_A_COMPARISON,
    nodes.Same: _PASSES_A_COMPARISON,
    nodes.HasParent: _PASSES_A_COMPARISON,
    nodes.Read: 0.9,
    nodes.IsKind: 0.8,
    nodes.Arithmetic: 0.9,
    nodes.Keep: 1,
}
# Guesses that are multiplied along chains of calls are wild, so only this power of the product counts.
_DAMPING: Final = 0.15
_HEAT_OF_ONE_CALL: Final = 0.1  # most of what a story can reach does not run in most turns
_MOST_CALLS: Final = 1e6


@dataclass(eq=False, slots=True)
class Frequencies:
    runs: dict[nodes.Node, float] = field(default_factory=dict)  # in one call of the variant that has it
    solutions: dict[Variant, float] = field(default_factory=dict)  # of one call
    heat: dict[Variant, float] = field(default_factory=dict)  # 1 stands for about one call in a turn of the story


def guess_frequencies(module: Module) -> Frequencies:
    frequencies = Frequencies()
    callees_first = [variant for each in components(module.variants, module.callees) for variant in reversed(each)]
    for variant in callees_first:
        flow = _Flow(variant, frequencies)
        is_recursive = variant in module.callees(variant)
        flow.through(variant.body, _ROUNDS_OF_A_RECURSION if is_recursive else 1)
        # A generator that draws on others is a search, in which most branches come to nothing.
        draws_on_others = any(each.demand is Demand.EACH and each is not variant for each in module.callees(variant))
        is_source = variant.demand is Demand.EACH and not draws_on_others
        frequencies.solutions[variant] = min(flow.exits, _MOST_SOLUTIONS_OF_A_QUERY if is_source else 1)
    calls = dict.fromkeys(module.variants, 0.0) | {module.entry: 1.0}
    for variant in reversed(callees_first):
        frequencies.heat[variant] = _HEAT_OF_ONE_CALL * min(calls[variant], _MOST_CALLS) ** _DAMPING
        for call in module.calls[variant]:
            calls[call.variant] += min(calls[variant], _MOST_CALLS) * frequencies.runs[call]
    return frequencies


class _Flow:
    def __init__(self, variant: Variant, frequencies: Frequencies) -> None:
        self._variant = variant
        self._frequencies = frequencies
        self.exits = 0.0

    def through(self, block: nodes.Block, entries: float) -> float:
        """How often control leaves a block at its end, if it enters so often."""
        runs = self._frequencies.runs
        for node in block:
            runs[node] = entries
            entries = min(self._after(node, entries), _MOST_CALLS)
        return entries

    def _after(self, node: nodes.Node, entries: float) -> float:
        if node.blocks():
            return self._after_compound(node, entries)
        match node:
            case nodes.Exit():
                self.exits += entries
                return 0
            case nodes.Fail() | nodes.Stop() | nodes.Error():
                return 0
            case nodes.Call(variant=callee):
                if callee is self._variant:
                    return 0 if node.tail else entries  # its rounds are counted at the entry
                return entries * (1 if callee.never_fails else self._frequencies.solutions.get(callee, 1))
            case nodes.EachRow():
                return entries * min(len(node.rows), _MOST_SOLUTIONS)
            case nodes.EachMatch():
                return entries * len(node.rows) / len({key for key, _ in node.rows})
        return entries * _SOLUTIONS.get(type(node), _PASSES_A_TEST if node.can_fail() else 1)

    def _after_compound(self, node: nodes.Node, entries: float) -> float:
        match node:
            case nodes.Or():
                return self._after_alternatives(node, entries)
            case nodes.If():
                passed = min(self.through(node.condition, entries), entries)
                return self.through(node.then, passed) + self.through(node.otherwise, entries - passed)
            case nodes.Switch() | nodes.Select():
                share = entries / (len(node.blocks()) + node.can_fail())
                return sum(self.through(block, share) for block in node.blocks())
            case nodes.Once() | nodes.Area():
                return min(self.through(node.body, entries), entries)
        for block in node.blocks():
            self.through(block, entries)
        return entries

    def _after_alternatives(self, node: nodes.Or, entries: float) -> float:
        first_entries, leaving = entries, 0.0
        for branch in node.branches:
            exits_before = self.exits
            leaving += self.through(branch, entries)
            if self._variant.demand is Demand.FIRST:
                entries = max(entries - (self.exits - exits_before), entries / 2)
        return min(leaving, first_entries * _MOST_BRANCHES_PASSED)
