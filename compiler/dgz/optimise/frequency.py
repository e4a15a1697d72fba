"""How often each operation runs, for the choices that trade bytes for cycles: guessed, or counted by `--tune`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Final

from dgz.base.graphs import components
from dgz.counts import Counts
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
_HEAT_OF_ONE_CALL: Final = 0.027  # most of what a story can reach does not run in most turns
_MOST_CALLS: Final = 1e6


@dataclass(eq=False, slots=True)
class Frequencies:
    runs: dict[nodes.Node, float] = field(default_factory=dict)  # in one call of the variant that has it
    solutions: dict[Variant, float] = field(default_factory=dict)  # of one call
    heat: dict[Variant, float] = field(default_factory=dict)  # 1 stands for about one call in a turn of the story
    counted: dict[nodes.Node, float] | None = None  # runs in a turn, of the operations within rules


def find_frequencies(module: Module, counts: Counts | None) -> Frequencies:
    frequencies = _guess(module)
    if counts is not None:
        frequencies.counted = {}
        for variant in module.variants:
            frequencies.heat[variant] = counts.queries(variant.predicate.name)
            _RuleCounts(variant.predicate.name, counts, frequencies.runs, frequencies.counted).add(variant.body, None)
    return frequencies


@dataclass(frozen=True, slots=True)
class _RuleCounts:
    """Counts are kept for rules and calls. The guesses say how the other operations of a rule stand to its entry."""

    predicate: str
    counts: Counts
    guessed: dict[nodes.Node, float]
    counted: dict[nodes.Node, float]

    def add(self, block: nodes.Block, rule: nodes.EnterRule | None) -> None:
        for node in block:
            if isinstance(node, nodes.EnterRule) and not node.matched:
                rule = node
            if rule is not None and rule.span.line:
                if isinstance(node, nodes.Call) and not self._was_inlined(node.variant.predicate.name):
                    self.counted[node] = self.counts.calls(self.predicate, rule.span, node.variant.predicate.name)
                else:
                    share = self.guessed[node] / (self.guessed[rule] or 1)
                    self.counted[node] = share * self.counts.tries(self.predicate, rule.span)
            for inner in node.blocks():
                self.add(inner, rule)

    def _was_inlined(self, callee: str) -> bool:
        return not self.counts.queries(callee) and self.counts.instructions(callee) > 0


def _guess(module: Module) -> Frequencies:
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
            if type(node) is not nodes.EnterRule:
                entries = self._after(node, entries)
            if entries > _MOST_CALLS:
                entries = _MOST_CALLS
        return entries

    def _after(self, node: nodes.Node, entries: float) -> float:
        if type(node) in nodes.COMPOUND and node.blocks():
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
