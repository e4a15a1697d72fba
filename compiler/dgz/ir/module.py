"""The IR of a whole program."""

from __future__ import annotations

from dataclasses import dataclass

from dgz.ir import nodes
from dgz.ir.nodes import Variant
from dgz.ir.operands import Constants
from dgz.ir.types import Type
from dgz.program.model import Predicate

CallGraph = dict[Variant, list[nodes.Call]]


@dataclass(eq=False, slots=True)
class Module:
    entry: Variant
    error_entry: Variant
    calls: CallGraph  # of each variant that the entries reach
    constants: Constants
    stored_types: dict[Predicate | None, Type]  # of each variable that is read or written; None: of collected words
    object_names: list[str]  # object N is at index N - 1

    @property
    def roots(self) -> list[Variant]:
        return [self.entry, self.error_entry]

    @property
    def variants(self) -> list[Variant]:
        """In the order in which a breadth-first search from the entries finds them."""
        return list(self.calls)

    def callees(self, variant: Variant) -> list[Variant]:
        return [call.variant for call in self.calls[variant]]


def call_graph(roots: list[Variant]) -> CallGraph:
    calls: CallGraph = {root: [] for root in roots}
    found = list(roots)
    for variant in found:
        calls[variant] = [node for node in nodes.walk(variant.body) if type(node) is nodes.Call]
        for call in calls[variant]:
            if call.variant not in calls:
                calls[call.variant] = []
                found.append(call.variant)
    return calls
