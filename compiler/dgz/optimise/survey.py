"""Facts about the IR as a whole, on which code generation bases its choices. Nothing here changes the IR."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from enum import IntFlag
from typing import Final

from dgz.base.graphs import components, settle
from dgz.counts import Counts
from dgz.ir import nodes, types
from dgz.ir.effects import ALLOCATES, STOPS, SideEffect
from dgz.ir.module import Module
from dgz.ir.nodes import Variant
from dgz.ir.operands import Operand
from dgz.optimise.costs import size_of
from dgz.optimise.frequency import Frequencies, find_frequencies
from dgz.optimise.liveness import find_liveness
from dgz.program import model

_STATE_ACCESS: Final = (nodes.HasFlag, nodes.Read, nodes.SetFlag, nodes.Write, nodes.ClearAll, nodes.EachFlagged)
_SITES_OF_ENTRY: Final = 2  # more than one, so that no caller takes an entry point for its own


class Output(IntFlag):
    """Where the words of a goal may go."""

    NONE = 0
    PRINTING = 1
    COLLECTING = 2  # into (collect words) or (determine object $)


PRINTING: Final = Output.PRINTING
COLLECTING: Final = Output.COLLECTING


@dataclass(eq=False, slots=True)
class VariantFacts:
    calls: list[nodes.Call]
    size: int = 0  # roughly, in instructions
    size_with_helpers: int = 0  # with the variants that it alone calls, and those that they alone call
    operations: int = 0  # also those that take no instructions, but still take time to compile
    width: int = 0  # roughly, the most slots that are live at once
    sites: int = 0  # calls from other variants
    effects: SideEffect = SideEffect.NONE  # that it or anything that it calls may have
    makes_terms: bool = False  # itself, other than pair by pair
    printed_kinds: types.Type = types.NOTHING  # of the values that it or anything that it calls may print
    output: Output = Output.NONE
    recursive: bool = False
    calls_itself: bool = False
    is_loop: bool = False  # it calls itself, and only by tail calls
    holes: list[int] = field(default_factory=list)  # outputs that its tail calls put elements in front of
    tail_cycle: list[Variant] = field(default_factory=list)  # if it is on a cycle of tail calls with others


@dataclass(eq=False, slots=True)
class Survey:
    facts: dict[Variant, VariantFacts]
    frequencies: Frequencies
    callees_first: list[Variant] = field(default_factory=list)
    live_across: dict[nodes.Call, int] = field(default_factory=dict)  # how many slots
    keep_no_terms: set[nodes.Call] = field(default_factory=set)  # no older value on the heap is used after these
    uses: Counter[model.Predicate] = field(default_factory=Counter)  # of flags, variables and sets of objects
    enumerated: set[model.Predicate] = field(default_factory=set)  # flags whose objects must be found without a search
    selects: dict[int, int] = field(default_factory=dict)  # the number of branches, by site
    _readers: dict[Variant, dict[Operand | None, list[nodes.Node]]] = field(default_factory=dict)

    def readers(self, variant: Variant) -> dict[Operand | None, list[nodes.Node]]:
        """The operations in a variant's body that read each value."""
        if variant not in self._readers:
            readers = self._readers[variant] = {}
            for node in nodes.walk(variant.body):
                for operand in node.reads():
                    readers.setdefault(operand, []).append(node)
        return self._readers[variant]

    def printed_kinds(self, block: nodes.Block) -> types.Type:
        """The kinds of value that a block may add to the collection around it, inside (collect words)."""
        kinds = types.NOTHING
        for node in nodes.walk(block):
            kinds |= self.facts[node.variant].printed_kinds if isinstance(node, nodes.Call) else _printed_kinds(node)
        return kinds


def take_survey(module: Module, counts: Counts | None) -> Survey:
    survey = Survey(
        {variant: VariantFacts(calls) for variant, calls in module.calls.items()}, find_frequencies(module, counts)
    )
    stop_caught: set[nodes.Node] = set()  # the operations inside (stoppable)
    words_collected: set[nodes.Node] = set()
    for variant in module.variants:
        operations: list[nodes.Node] = [node for node in nodes.walk(variant.body) if type(node) is not nodes.EnterRule]
        _find_enclosed(operations, stop_caught, words_collected)
        _add_up_operations(survey.facts[variant], operations, stop_caught)
        _note_state(survey, operations)
        _note_liveness(survey, variant, operations)
        _note_calls(survey, variant)
    for root in module.roots:
        survey.facts[root].sites += _SITES_OF_ENTRY
    _spread_to_callers(survey, module, stop_caught)
    _spread_output_to_callees(survey, module, words_collected)
    _find_tail_cycles(survey, module)
    for variant in survey.callees_first:
        callees = (survey.facts[callee] for callee in module.callees(variant) if callee is not variant)
        facts = survey.facts[variant]
        facts.size_with_helpers = facts.size + sum(each.size_with_helpers for each in callees if each.sites == 1)
    return survey


def _find_enclosed(
    operations: list[nodes.Node], stop_caught: set[nodes.Node], words_collected: set[nodes.Node]
) -> None:
    for node in operations:
        if type(node) is nodes.Stoppable and node not in stop_caught:
            stop_caught.update(nodes.walk(node.body))
        elif type(node) is nodes.Collect and node.kind in ("words", "match") and node not in words_collected:
            words_collected.update(nodes.walk(node.body))


def _add_up_operations(facts: VariantFacts, operations: list[nodes.Node], stop_caught: set[nodes.Node]) -> None:
    facts.operations = len(operations)
    for node in operations:
        facts.size += size_of(node)
        if type(node) is nodes.Text or type(node) is nodes.Print:
            facts.printed_kinds |= _printed_kinds(node)
        if effects := node.effects():
            facts.effects |= effects & ~STOPS if node in stop_caught else effects
            if ALLOCATES in effects and not isinstance(node, nodes.MakePair):
                facts.makes_terms = True


def _printed_kinds(node: nodes.Node) -> types.Type:
    if type(node) is nodes.Text and node.goal.words:
        return types.WORD
    if type(node) is nodes.Print:
        return node.type & types.KINDS
    return types.NOTHING


def _note_state(survey: Survey, operations: list[nodes.Node]) -> None:
    for node in operations:
        if isinstance(node, _STATE_ACCESS):
            survey.uses[node.predicate] += 1
            if isinstance(node, nodes.EachFlagged | nodes.ClearAll):
                survey.enumerated.add(node.predicate)
        elif type(node) is nodes.Select:
            survey.selects[node.goal.site] = max(len(node.branches), survey.selects.get(node.goal.site, 0))


def _note_liveness(survey: Survey, variant: Variant, operations: list[nodes.Node]) -> None:
    live = find_liveness(variant.params, operations)
    survey.facts[variant].width = max(live.slots) + 1
    for position, node in enumerate(operations):
        if type(node) is nodes.Call:
            survey.live_across[node] = live.slots[position]
            if not live.heap_slots[position]:
                survey.keep_no_terms.add(node)


def _note_calls(survey: Survey, variant: Variant) -> None:
    facts = survey.facts[variant]
    for call in facts.calls:
        if call.variant is not variant:
            survey.facts[call.variant].sites += 1
    own_calls = [call for call in facts.calls if call.variant is variant]
    facts.calls_itself = bool(own_calls)
    facts.is_loop = facts.calls_itself and all(call.tail for call in own_calls)
    facts.holes = sorted({hole for call in own_calls if call.tail for hole in call.tail.heads})


def _spread_to_callers(survey: Survey, module: Module, stop_caught: set[nodes.Node]) -> None:
    """A variant may print and do whatever its callees may."""

    def take_effects_of_callees(variant: Variant) -> bool:
        facts = survey.facts[variant]
        before = facts.effects
        for call in facts.calls:
            effects = survey.facts[call.variant].effects
            if effects not in facts.effects:
                facts.effects |= effects & ~STOPS if call in stop_caught else effects
        return facts.effects != before

    for component in components(module.variants, module.callees):
        survey.callees_first += reversed(component)
        callees = [callee for variant in component for callee in module.callees(variant)]
        printed = types.union(survey.facts[variant].printed_kinds for variant in component + callees)
        for variant in component:
            facts = survey.facts[variant]
            facts.printed_kinds = printed
            facts.recursive = len(component) > 1 or facts.calls_itself
        settle(reversed(component), module.callees, take_effects_of_callees)


def _spread_output_to_callees(survey: Survey, module: Module, words_collected: set[nodes.Node]) -> None:
    pending = [(root, PRINTING) for root in module.roots]
    while pending:
        variant, output = pending.pop()
        facts = survey.facts[variant]
        if output not in facts.output:
            facts.output |= output
            pending += [(call.variant, COLLECTING if call in words_collected else output) for call in facts.calls]


def _find_tail_cycles(survey: Survey, module: Module) -> None:
    def tail_callees(variant: Variant) -> list[Variant]:
        return [call.variant for call in module.calls[variant] if call.tail and not call.tail.heads]

    for cycle in components(module.variants, tail_callees):
        if len(cycle) > 1:
            for variant in cycle:
                survey.facts[variant].tail_cycle = cycle
