"""Finds the ways in which each predicate is called, and the types that flow between them, to a fixed point."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import cache
from operator import or_
from typing import Final, NamedTuple

from dgz.ir import types
from dgz.ir.nodes import Demand, Variant
from dgz.ir.operands import Constants
from dgz.ir.types import Type
from dgz.lower.prelude import Prelude
from dgz.lower.sections import Sections
from dgz.options import Options
from dgz.program.model import Predicate
from dgz.program.usage import Usage
from dgz.program.walk import VariableSets

# All further variants of all predicates may hold this many times the program's goals, and this many goals besides.
MOST_GROWTH: Final = 3
FREE_GROWTH: Final = 1000
# Roughly, what a variant takes for each goal, and what it saves in a call by knowing more of its arguments.
BYTES_PER_GOAL: Final = 6
CYCLES_SAVED_BY_A_VARIANT: Final = 1500

Pattern = tuple[bool, ...]  # which arguments are outputs


class Results(NamedTuple):
    """What a caller may assume of a variant. The fields are as in `Variant`."""

    succeeds: bool
    output_types: list[Type]
    types_after: list[Type]


class Variants:
    """`translate` fills in a variant from its input types. It runs again when something that it asked for grows."""

    def __init__(
        self, usage: Usage, constants: Constants, options: Options, translate: Callable[[Variants, Variant], None]
    ) -> None:
        self.usage = usage
        self.constants = constants
        self.optimise = options.optimise
        self.tuning = options.tuning
        self._counts = options.counts
        self._largest_specialised = max(self.tuning.small_predicate, self.tuning.medium_predicate)
        self.prelude = Prelude()
        self.variable_sets = VariableSets()
        self.sections = Sections(usage, self.variable_sets, self.tuning)
        self.stored_types: dict[Predicate | None, Type] = {}  # of each variable; None: of collected words
        self._translate = translate
        self._by_key: dict[Hashable, Variant] = {}
        self._variants_by_type: Counter[Predicate] = Counter()
        self._patterns: dict[Predicate, list[Pattern]] = {}
        self._translated: set[Predicate] = set()
        self._growth_left = MOST_GROWTH * sum(usage.sizes.values()) + FREE_GROWTH
        self._translations: Counter[Variant] = Counter()
        self._dependents: dict[Variant | Predicate | None, dict[Variant, None]] = {}
        self._in_progress: list[Variant] = []
        self._queue: list[tuple[bool, int, Variant]] = []
        self._queued: set[Variant] = set()
        self._tickets = 0  # keeps the queue in order of arrival

    def outputs_among(self, predicate: Predicate, is_new: Pattern) -> Pattern:
        """Which of the arguments that are new variables may be outputs. The others must go on the heap."""
        patterns = self._patterns.setdefault(predicate, [])
        if not any(is_new) or is_new in patterns:
            return is_new
        may_grow = self._growth_left > 0 or predicate not in self._translated
        if may_grow and len(patterns) < self.tuning.most_output_patterns:
            patterns.append(is_new)
            return is_new
        fitting = (each for each in patterns if all(new or not out for new, out in zip(is_new, each, strict=True)))
        return max(fitting, key=sum, default=(False,) * len(is_new))

    def request(
        self, predicate: Predicate, demand: Demand, is_output: tuple[bool, ...], inputs: Sequence[Type]
    ) -> Variant:
        """The variant to call, which may give more solutions than are demanded. Its result types hold so far."""
        size = self._size(predicate)
        if size > self._largest_specialised and types.union(inputs) & types.UNBOUND:
            inputs = [types.coarse(type) if type & types.UNBOUND else type for type in inputs]
        key = self._key(predicate, demand, is_output, inputs)
        # To save space, the variant for one solution at a time also serves the other demands.
        shares = (
            size > self.tuning.small_predicate and predicate not in self.usage.loops and not self._is_hot(predicate)
        )
        variant = self._by_key.get(self._key(predicate, Demand.EACH, is_output, inputs)) if shares else None
        variant = variant or self._same_as_caller(predicate, demand, is_output, inputs) or self._by_key.get(key)
        if variant is None:
            variant = self._by_key[key] = Variant(predicate, demand, is_output, list(inputs))
            if shares and demand is Demand.EACH:
                self._redirect_other_demands(variant)
            if predicate in self._translated:
                self._growth_left -= size
            self._translated.add(predicate)
            self._start(variant)
        else:
            wider = list(map(or_, variant.input_types, inputs))
            if wider != variant.input_types:
                variant.input_types = wider
                self._enqueue(variant)
        self._depend_on(variant)
        return variant

    def results_of(self, variant: Variant) -> Results | Variant:
        if self._assumes_the_worst():
            outputs, inputs = len(variant.output_types), len(variant.input_types)
            return Results(variant.demand is not Demand.ALL, [types.ANY] * outputs, [types.ANY] * inputs)
        return variant

    def stored_type(self, variable: Predicate | None) -> Type:
        if self._assumes_the_worst():
            self.store(variable, _widest_stored(variable))
        self._depend_on(variable)
        return self._stored(variable)

    def store(self, variable: Predicate | None, type: Type) -> None:
        if type & ~self._stored(variable):
            self.stored_types[variable] |= type
            self._changed(variable)

    def settle(self) -> None:
        """Translates until no type grows any more."""
        while self._queue:
            variant = heapq.heappop(self._queue)[2]
            self._queued.remove(variant)
            self._run(variant)

    def _redirect_other_demands(self, variant: Variant) -> None:
        """Has their callers translated again, so that they find this variant."""
        for demand in (Demand.FIRST, Demand.ALL):
            key = self._key(variant.predicate, demand, variant.is_output, variant.input_types)
            if replaced := self._by_key.get(key):
                self._changed(replaced)

    def _assumes_the_worst(self) -> bool:
        """Types that pass along a chain within one variant would otherwise take a translation for each link."""
        return bool(self._in_progress) and self._translations[self._in_progress[-1]] > self.tuning.most_translations

    def _stored(self, variable: Predicate | None) -> Type:
        if variable not in self.stored_types:
            type = types.NOTHING
            for row in variable.initial if variable else ():
                type |= self.constants.of(row[-1]).type
            if not self.optimise:
                type = _widest_stored(variable)
            self.stored_types[variable] = type
        return self.stored_types[variable]

    def _is_hot(self, predicate: Predicate) -> bool:
        """Whether `--tune` has seen it called so often that further variants of it are worth their bytes."""
        if self._counts is None:
            return False
        price = self._size(predicate) * BYTES_PER_GOAL * self.tuning.cycles_per_byte
        return self._counts.queries(predicate.name) * CYCLES_SAVED_BY_A_VARIANT > price

    def _size(self, predicate: Predicate) -> int:
        return self.usage.sizes.get(predicate, 0)

    def _same_as_caller(
        self, predicate: Predicate, demand: Demand, is_output: tuple[bool, ...], inputs: Sequence[Type]
    ) -> Variant | None:
        """A recursive call stays in its variant and can become a loop, unless that would spoil ground inputs."""
        caller = self._in_progress[-1] if self._in_progress else None
        if (
            caller is None
            or caller.predicate is not predicate
            or (caller.demand, caller.is_output) != (demand, is_output)
        ):
            return None
        was_ground = not types.union(caller.input_types) & types.UNBOUND
        return None if was_ground and types.union(inputs) & types.UNBOUND else caller

    def _key(
        self, predicate: Predicate, demand: Demand, is_output: tuple[bool, ...], inputs: Sequence[Type]
    ) -> Hashable:
        """Calls with equal keys share a variant. The larger the predicate, the less the key says of their types."""
        size = self._size(predicate)
        if size > self._largest_specialised and not self._is_hot(predicate):
            return predicate, demand, is_output
        # References in one caller's input would otherwise come out to all callers, and spread through the program.
        passes_references = any(is_output) and bool(types.union(inputs) & types.INNER_REFERENCE)
        if size <= self.tuning.small_predicate or self._is_hot(predicate):
            key = predicate, demand, is_output, passes_references, tuple(map(_type_class, inputs))
            if key in self._by_key:
                return key
            has_room = self._variants_by_type[predicate] < self.tuning.most_variants_by_type and self._growth_left > 0
            is_prelude = size == 0
            if has_room or is_prelude:
                self._variants_by_type[predicate] += 1
                return key
        if size <= self.tuning.medium_predicate:
            return predicate, demand, is_output, passes_references, bool(types.union(inputs) & types.UNBOUND)
        return predicate, demand, is_output

    def _start(self, variant: Variant) -> None:
        outputs = sum(variant.is_output)
        variant.output_types = [types.NOTHING] * outputs
        variant.types_after = [types.NOTHING if self.optimise else types.ANY] * len(variant.input_types)
        # Assuming success where it adds nothing to the types saves a second round through every recursion.
        adds_nothing = not outputs and not (self.optimise and types.union(variant.input_types) & types.UNBOUND)
        variant.succeeds = variant.demand is not Demand.ALL and adds_nothing
        self._run(variant)

    def _run(self, variant: Variant) -> None:
        before = variant.succeeds, variant.output_types.copy(), variant.types_after.copy()
        self._translations[variant] += 1
        self._in_progress.append(variant)
        self._translate(self, variant)
        self._in_progress.pop()
        if before != (variant.succeeds, variant.output_types, variant.types_after):
            self._changed(variant)

    def _depend_on(self, subject: Variant | Predicate | None) -> None:
        if self._in_progress:
            self._dependents.setdefault(subject, {})[self._in_progress[-1]] = None

    def _changed(self, subject: Variant | Predicate | None) -> None:
        for dependent in self._dependents.get(subject, ()):
            self._enqueue(dependent)

    def _enqueue(self, variant: Variant) -> None:
        if variant not in self._queued:
            self._queued.add(variant)
            self._tickets += 1
            # Small ones first, so that a large one sees many changes at once.
            is_large = self._size(variant.predicate) >= self.tuning.medium_predicate
            heapq.heappush(self._queue, (is_large, self._tickets, variant))


def _widest_stored(variable: Predicate | None) -> Type:
    return types.GROUND & ~types.REFERENCES if variable else types.ANY


@cache
def _type_class(type: Type) -> str:
    if type & types.UNBOUND:
        return "free" if type & types.FREE else "partial"
    if not type & types.PAIR:
        return {types.OBJECT: "object", types.NUMBER: "number", types.NIL: "list"}.get(type, "atom")
    return "nested" if types.element(type) & types.PAIR else "list"
