"""Removes operations whose work nobody can see: those that do nothing but lead to failure, and idle conditions.

A library's hooks leave many: it searches for objects to ask a question about that no rule of the story can answer.
"""

from typing import Final

from dgz.base.graphs import components
from dgz.ir import nodes, primitives, types
from dgz.ir.effects import BINDS
from dgz.ir.module import Module, call_graph
from dgz.ir.nodes import Variant
from dgz.ir.operands import Operand

# These leave no trace once they have been backtracked over, and have a finite number of solutions.
_TRACELESS: Final = (
    *(nodes.EnterRule, nodes.Exit, nodes.Fail, nodes.Or, nodes.If, nodes.Switch, nodes.Once),
    *(nodes.Move, nodes.Deref, nodes.Stem, nodes.Load, nodes.MakePair, nodes.MakeVariable),
    *(nodes.IsKind, nodes.OneOf, nodes.Same, nodes.Less, nodes.HasFlag, nodes.HasParent, nodes.Read),
    *(nodes.EachObject, nodes.EachFlagged, nodes.EachChild, nodes.EachRow, nodes.EachMatch),
    *(nodes.EachIfUnbound, nodes.OnTurn),
)


def remove_dead_goals(module: Module) -> None:
    remover = _Remover()
    for component in components(module.variants, module.callees):
        for variant in component:
            remover.clean(variant.body, is_recursive=len(component) > 1 or variant in module.callees(variant))
        if len(component) == 1:
            remover.classify(component[0])
    module.calls = call_graph(module.roots)


class _Remover:
    def __init__(self) -> None:
        self._pure: set[Variant] = set()  # they end, and leave no trace but their bindings

    def classify(self, variant: Variant) -> None:
        """Its callees must have been classified."""

        def is_harmless(node: nodes.Node) -> bool:
            is_own_call = isinstance(node, nodes.Call) and node.variant is variant
            return is_own_call or self._is_pure_itself(node) or isinstance(node, nodes.Just)

        if nodes.holds_throughout(variant.body, is_harmless):
            operations = nodes.walk(variant.body)
            own_calls = [node for node in operations if isinstance(node, nodes.Call) and node.variant is variant]
            if not own_calls or _descends(variant, operations, own_calls):
                self._pure.add(variant)

    def clean(self, block: nodes.Block, is_recursive: bool) -> None:
        kept: nodes.Block = []
        for node in block:
            if type(node) not in nodes.COMPOUND and type(node) is not nodes.Fail:
                kept.append(node)
                continue
            for inner in node.blocks():
                self.clean(inner, is_recursive)
            if isinstance(node, nodes.Or) and node.branches:
                *others, last = node.branches
                node.branches = [branch for branch in others if not _only_fails(branch)]
                # Without its last choice, an endless recursion would become a loop, instead of filling the heap.
                if is_recursive or not node.branches or not _only_fails(last):
                    node.branches.append(last)
            if isinstance(node, nodes.Fail):
                while kept and self._is_pure(kept[-1]):
                    kept.pop()
            if not self._is_idle(node):
                kept.append(node)
        block[:] = kept

    def _is_idle(self, node: nodes.Node) -> bool:
        if not isinstance(node, nodes.If) or node.then or node.otherwise or not self._is_pure(node):
            return False
        # An empty condition is sure to succeed, and lowering keeps values from no other without a Move in a branch.
        return not any(map(_may_bind, nodes.walk(node.condition)))

    def _is_pure(self, node: nodes.Node) -> bool:
        """Whether it makes no difference if it comes just before failure."""
        return nodes.holds_throughout([node], lambda each: self._is_pure_itself(each) and type(each) is not nodes.Exit)

    def _is_pure_itself(self, node: nodes.Node) -> bool:
        match node:
            case nodes.Call():
                return node.variant in self._pure
            case nodes.Apply():
                return node.primitive is not primitives.CHECK_OBJECT
            case nodes.Arithmetic():
                return node.operator != "random"
        return isinstance(node, _TRACELESS)


def _only_fails(block: nodes.Block) -> bool:
    return len(block) == 1 and isinstance(block[0], nodes.Fail)


def _may_bind(node: nodes.Node) -> bool:
    if isinstance(node, nodes.Call):
        return bool(types.union(node.variant.input_types) & types.UNBOUND)
    return BINDS in node.effects()


def _descends(variant: Variant, operations: list[nodes.Node], own_calls: list[nodes.Call]) -> bool:
    """Whether every recursive call gets a proper part of the same ground argument, so that the recursion ends."""
    for index, param in enumerate(variant.params):
        if param.type & types.UNBOUND:
            continue
        whole: set[Operand] = {param}
        parts: set[Operand] = set()
        for node in operations:
            if isinstance(node, nodes.Load) and (node.pair in whole or node.pair in parts):
                parts.add(node.target)
            elif isinstance(node, nodes.Deref) and node.source in whole:
                whole.add(node.target)
            elif isinstance(node, nodes.Deref) and node.source in parts:
                parts.add(node.target)
        if all(call.inputs[index] in parts for call in own_calls):
            return True
    return False
