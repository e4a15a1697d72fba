"""Facts about the finished intermediate form as a whole, on which code generation bases its choices."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Final

from dgz.base.graphs import components, settle
from dgz.ir import nodes, types
from dgz.ir.nodes import Variant
from dgz.ir.operands import Operand, Slot
from dgz.language.builtins import SYSTEM_BUILTINS
from dgz.optimise.determinism import may_fail
from dgz.optimise.fuse_lists import fuse_lists
from dgz.optimise.stored_lists import read_in_place
from dgz.optimise.tail_calls import TailCall, tail_call
from dgz.program import model

# Effects, as bits.
BINDS: Final = 1
ALLOCATES: Final = 2
STOPS: Final = 4

# The modes in which a goal can run, as bits.
PRINTING: Final = 1
COLLECTING: Final = 2


@dataclass(eq=False, slots=True)
class Facts:
    """About one variant."""

    size: int = 0  # roughly, in instructions
    operations: int = 0  # also those that take no instructions, but still take time to compile
    width: int = 0  # roughly, the most slots that are live at once
    sites: int = 0  # calls from other variants
    calls: list[nodes.Call] = field(default_factory=list)
    effects: int = 0  # that it or anything that it calls may have
    makes_terms: bool = False  # itself, other than pair by pair
    printed_kinds: types.Type = 0  # of the values that it or anything that it calls may print
    modes: int = 0  # PRINTING and COLLECTING
    recursive: bool = False
    calls_itself: bool = False
    is_loop: bool = False  # it calls itself, and only last
    holes: list[int] = field(default_factory=list)  # outputs that its tail calls put elements in front of
    tail_cycle: list[Variant] = field(default_factory=list)  # if it is on a cycle of tail calls with others


class Survey:
    def __init__(self, roots: list[Variant], optimise: bool) -> None:
        self._optimise = optimise
        self.facts: dict[Variant, Facts] = {root: Facts(sites=2) for root in roots}
        self.tails: dict[nodes.Call, TailCall] = {}
        self.live_across: Counter[nodes.Call] = Counter()
        self.keep_no_terms: set[nodes.Call] = set()  # after these, no older value on the heap is used again
        self.uses: Counter[model.Predicate] = Counter()  # of flags, variables and sets of objects
        self.enumerated: set[model.Predicate] = set()  # flags whose objects must be found without a search
        self.selects: dict[int, int] = {}  # branches, by site
        self.certain: set[Variant] = set()  # those that cannot fail
        self.callees_first: list[Variant] = []
        self._in_words: set[nodes.Call] = set()
        self._in_stoppable: set[nodes.Call] = set()
        self._order = list(roots)
        for variant in self._order:
            self._examine(variant)
        self._spread_effects()
        self._spread_modes(roots)
        for cycle in components(self._order, self._tail_callees):
            for variant in cycle if len(cycle) > 1 else ():
                self.facts[variant].tail_cycle = cycle

    def printed_kinds(self, block: nodes.Block) -> types.Type:
        """The kinds of value that a block may add to the collection around it, inside (collect words)."""
        kinds = 0
        for node in nodes.walk(block):
            kinds |= self.facts[node.variant].printed_kinds if isinstance(node, nodes.Call) else _printed_kinds(node)
        return kinds

    def _examine(self, variant: Variant) -> None:
        facts = self.facts[variant]
        order: list[nodes.Node] = []
        if self._optimise:
            read_in_place(variant.body)
        self._walk(variant.body, facts, order, False, False)
        facts.operations = len(order)
        for call in facts.calls:
            if call.variant.demand is nodes.Demand.EACH and variant.demand is not nodes.Demand.EACH:
                self.tails.pop(call, None)  # its other solutions must still be dropped
        own = [call for call in facts.calls if call.variant is variant]
        facts.calls_itself = bool(own)
        facts.is_loop = bool(own) and all(call in self.tails for call in own)
        facts.holes = sorted({hole for call in own if call in self.tails for hole in self.tails[call].heads})
        for call in facts.calls:
            if call.variant not in self.facts:
                self.facts[call.variant] = Facts()
                self._order.append(call.variant)
            self.facts[call.variant].sites += call.variant is not variant
        if self._optimise:
            fuse_lists(variant.body, self._measure_width(variant, order), self.tails)

    def _walk(self, block: nodes.Block, facts: Facts, order: list[nodes.Node], words: bool, stoppable: bool) -> None:
        for index, node in enumerate(block):
            if isinstance(node, nodes.EnterRule):
                continue
            order.append(node)
            facts.size += _size(node)
            facts.printed_kinds |= _printed_kinds(node)
            effects = _effects(node)
            facts.effects |= effects & ~(STOPS * stoppable)
            facts.makes_terms |= bool(effects & ALLOCATES) and not isinstance(node, nodes.MakePair)
            if isinstance(node, nodes.Call):
                facts.calls.append(node)
                if tail := tail_call(block, index):
                    self.tails[node] = tail
                if words:
                    self._in_words.add(node)
                if stoppable:
                    self._in_stoppable.add(node)
            elif isinstance(node, _ON_THE_WORLD):
                self.uses[node.predicate] += 1
                if isinstance(node, nodes.EachFlagged | nodes.ClearAll):
                    self.enumerated.add(node.predicate)
            elif isinstance(node, nodes.Select):
                self.selects[node.goal.site] = max(len(node.branches), self.selects.get(node.goal.site, 0))
            for inner in node.blocks():
                for_words = isinstance(node, nodes.Collect) and node.kind in ("words", "match")
                self._walk(inner, facts, order, words or for_words, stoppable or isinstance(node, nodes.Stoppable))

    def _measure_width(self, variant: Variant, order: list[nodes.Node]) -> Counter[Operand]:
        """Takes each slot to be live from its first mention to its last. Returns how often each is mentioned."""
        mentions: Counter[Operand] = Counter()
        first: dict[Slot, int] = dict.fromkeys(variant.params, 0)
        last = first.copy()
        for position, node in enumerate(order):
            for operand in nodes.operands(node):
                if isinstance(operand, Slot):
                    first.setdefault(operand, position + 1)
                    last[operand] = position
                    mentions[operand] += 1
        steps = [0] * (len(order) + 2)
        term_steps = steps.copy()
        for slot, start in first.items():
            for counts in (steps, term_steps) if slot.on_heap else (steps,):
                counts[start] += 1
                counts[max(start, last[slot])] -= 1
        live, live_terms = list(accumulate(steps)), list(accumulate(term_steps))
        self.facts[variant].width = max(live) + 1
        for position, node in enumerate(order):
            if isinstance(node, nodes.Call):
                self.live_across[node] = live[position]
                if not live_terms[position]:
                    self.keep_no_terms.add(node)
        return mentions

    def _spread_effects(self) -> None:
        for component in components(self._order, self._callees):
            self.callees_first += reversed(component)
            self._find_certain(component)
            reached = [*component, *(call.variant for each in component for call in self.facts[each].calls)]
            printed = types.union(self.facts[each].printed_kinds for each in reached)
            for variant in component:
                self.facts[variant].printed_kinds = printed
                self.facts[variant].recursive = len(component) > 1 or self.facts[variant].calls_itself
            settle(reversed(component), self._callees, self._take_effects_of_callees)

    def _callees(self, variant: Variant) -> list[Variant]:
        return [call.variant for call in self.facts[variant].calls]

    def _take_effects_of_callees(self, variant: Variant) -> bool:
        facts = self.facts[variant]
        before = facts.effects
        for call in facts.calls:
            facts.effects |= self.facts[call.variant].effects & ~(STOPS * (call in self._in_stoppable))
        return facts.effects != before

    def _find_certain(self, component: list[Variant]) -> None:
        """Begins with the guess that none fails."""

        def turns_out_to_fail(variant: Variant) -> bool:
            fails = variant in self.certain and may_fail(variant, self.certain)
            if fails:
                self.certain.remove(variant)
            return fails

        self.certain.update(component)
        settle(reversed(component), self._callees, turns_out_to_fail)

    def _spread_modes(self, roots: list[Variant]) -> None:
        pending = [(root, PRINTING) for root in roots]
        while pending:
            variant, mode = pending.pop()
            facts = self.facts[variant]
            if not facts.modes & mode:
                facts.modes |= mode
                pending += ((call.variant, COLLECTING if call in self._in_words else mode) for call in facts.calls)

    def _tail_callees(self, variant: Variant) -> list[Variant]:
        calls = self.facts[variant].calls
        return [call.variant for call in calls if call in self.tails and not self.tails[call].heads]


_ON_THE_WORLD: Final = (nodes.HasFlag, nodes.Read, nodes.SetFlag, nodes.Write, nodes.ClearAll, nodes.EachFlagged)
_SIZES: Final[dict[type, int]] = {
    nodes.Exit: 0,
    nodes.Move: 0,
    nodes.Fail: 0,
    nodes.Just: 0,
    nodes.Or: 0,
    nodes.If: 0,
    nodes.Once: 0,
    nodes.Call: 2,
    nodes.Read: 2,
    nodes.Deref: 2,
    nodes.Stem: 2,
    nodes.Helper: 2,
    nodes.Arithmetic: 2,
    nodes.Area: 4,
    nodes.Collect: 5,
    nodes.EachRow: 3,
    nodes.EachMatch: 6,
    nodes.EachChild: 4,
    nodes.EachFlagged: 4,
    nodes.EachIfUnbound: 6,
}


def _size(node: nodes.Node) -> int:
    if isinstance(node, nodes.Text):
        return 2 + len(node.goal.text) // 6
    if isinstance(node, nodes.Switch | nodes.Select):
        return len(node.blocks())
    if isinstance(node, nodes.OneOf):
        return (len(node.atoms) + 2) // 3
    return _SIZES.get(type(node), 1)


def _printed_kinds(node: nodes.Node) -> types.Type:
    if isinstance(node, nodes.Text):
        return types.WORD * bool(node.goal.words)
    return node.type & types.KINDS if isinstance(node, nodes.Print) else 0


def _effects(node: nodes.Node) -> int:
    if isinstance(node, nodes.MakePair | nodes.MakeVariable | nodes.Collect):
        return ALLOCATES
    if isinstance(node, nodes.Helper):
        return BINDS * node.binds | ALLOCATES * node.allocates
    if isinstance(node, nodes.Read):
        return ALLOCATES * bool(node.type & types.ON_HEAP)
    if isinstance(node, nodes.System):
        return ALLOCATES * SYSTEM_BUILTINS[node.name].allocates
    if isinstance(node, nodes.EachIfUnbound):
        return BINDS | ALLOCATES
    if isinstance(node, nodes.Call):
        return ALLOCATES * (node.variant.demand is nodes.Demand.EACH)  # for the frame of a suspended query
    return STOPS * isinstance(node, nodes.Stop)
