"""Finds the variants that cannot fail. Their callers need no test, and may drop their alternatives beforehand."""

from collections.abc import Container
from typing import Final

from dgz.ir import nodes, types
from dgz.language.builtins import SYSTEM_BUILTINS

_SAFE: Final = frozenset(
    {
        *(nodes.Move, nodes.Deref, nodes.Stem, nodes.Load, nodes.MakePair, nodes.MakeList, nodes.MakeVariable),
        *(nodes.SetFlag, nodes.Write, nodes.ClearAll, nodes.Text, nodes.Print, nodes.BodyStyle),
        *(nodes.EnterRule, nodes.Exit, nodes.Stop, nodes.Error, nodes.Stoppable),
    }
)


def may_fail(variant: nodes.Variant, certain: Container[nodes.Variant]) -> bool:
    """Given the variants that are `certain` not to."""
    if variant.demand is not nodes.Demand.FIRST:
        return True
    judge = _Judge(certain)
    return judge.block(variant.body) or judge.fails_after_just


class _Judge:
    def __init__(self, certain: Container[nodes.Variant]) -> None:
        self._certain = certain
        self.fails_after_just = False

    def block(self, block: nodes.Block) -> bool:
        fails = False
        leaves = bool(block) and isinstance(block[-1], nodes.Exit | nodes.Stop)
        for node in reversed(block):
            if isinstance(node, nodes.Just):
                self.fails_after_just |= fails or not leaves
            elif isinstance(node, nodes.Repeat):
                fails = False
            else:
                fails = self._node(node) or fails
        return fails

    def _node(self, node: nodes.Node) -> bool:
        inner = [self.block(block) for block in node.blocks()]
        if type(node) in _SAFE:
            return False
        match node:
            case nodes.Call():
                return node.variant not in self._certain
            case nodes.Or():
                return all(inner)
            case nodes.If():
                return inner[1] or inner[2]
            case nodes.Once() | nodes.Area() | nodes.Select():
                return any(inner)
            case nodes.Switch():
                return any(inner) or not _covers_every_list(node)
            case nodes.Collect():
                return node.kind in ("sum", "match")
            case nodes.Helper():
                return node.fails
            case nodes.System():
                return SYSTEM_BUILTINS[node.name].result in ("truth", "value")
        return True


def _covers_every_list(switch: nodes.Switch) -> bool:
    has_nil = any(atom.type == types.NIL for atoms, _ in switch.cases for atom in atoms)
    return has_nil and switch.pair is not None and not switch.type & types.KINDS & ~types.LIST
