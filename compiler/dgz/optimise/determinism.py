"""Marks the variants that cannot fail. Their callers need no test, and may drop their alternatives beforehand."""

from dgz.base.graphs import components, settle
from dgz.ir import nodes
from dgz.ir.module import Module
from dgz.ir.nodes import Demand, Variant


def mark_never_failing(module: Module) -> None:
    """Guesses that no variant of a recursion fails, and takes that back until what is left holds."""
    for component in components(module.variants, module.callees):
        for variant in component:
            variant.never_fails = variant.demand is Demand.FIRST
        settle(reversed(component), module.callees, _retract_if_it_may_fail)


def _retract_if_it_may_fail(variant: Variant) -> bool:
    if not variant.never_fails:
        return False
    search = _FailureSearch()
    if search.block_may_fail(variant.body) or search.fails_after_just:
        variant.never_fails = False
        return True
    return False


class _FailureSearch:
    def __init__(self) -> None:
        self.fails_after_just = False  # then no other branch or rule can make up for it

    def block_may_fail(self, block: nodes.Block) -> bool:
        rest_may_fail = False
        leaves_variant = bool(block) and isinstance(block[-1], (nodes.Exit, nodes.Stop))
        for node in reversed(block):
            if type(node) is nodes.Just:
                if rest_may_fail or not leaves_variant:
                    self.fails_after_just = True
            elif type(node) is nodes.Repeat:
                rest_may_fail = False
            elif type(node) in nodes.COMPOUND:
                rest_may_fail |= self._compound_may_fail(node)
            elif not rest_may_fail and node.can_fail():
                rest_may_fail = True
        return rest_may_fail

    def _compound_may_fail(self, node: nodes.Node) -> bool:
        blocks = node.blocks()
        if not blocks:
            return node.can_fail()
        # Every block is searched, whatever the answer, since any may hold a (just).
        inner = [self.block_may_fail(block) for block in blocks]
        match node:
            case nodes.Or():
                return all(inner)
            case nodes.If():
                _, then, otherwise = inner
                return then or otherwise
            case nodes.Stoppable() | nodes.Collect():
                return node.can_fail()
        return node.can_fail() or any(inner)
