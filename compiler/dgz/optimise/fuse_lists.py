"""Fuses the operations that build one list, so that a single call makes it, with its new variables in place."""

from collections import Counter
from collections.abc import Mapping

from dgz.ir import nodes
from dgz.ir.operands import Operand
from dgz.optimise.tail_calls import TailCall

LONGEST_FUSED = 6
_BUILDING = (nodes.MakePair, nodes.MakeVariable, nodes.Deref)


def fuse_lists(block: nodes.Block, mentions: Counter[Operand], tail_calls: Mapping[nodes.Call, TailCall]) -> None:
    result: nodes.Block = []
    absorbed: set[nodes.Node] = set()
    used_once: dict[Operand, nodes.MakeList | nodes.MakeVariable] = {}
    for index, node in enumerate(block):
        if isinstance(node, nodes.Call) and node in tail_calls:
            _fuse_heads(tail_calls[node], mentions)
            result += block[index:]
            break
        if not isinstance(node, _BUILDING):
            used_once.clear()
            for inner in node.blocks():
                fuse_lists(inner, mentions, tail_calls)
        elif isinstance(node, nodes.MakePair):
            node = nodes.MakeList(node.target, (node.head,), node.tail)
            if isinstance(variable := used_once.get(node.items[0] or node.target), nodes.MakeVariable):
                absorbed.add(variable)
                node.items = (None,)
            if isinstance(rest := used_once.get(node.tail), nodes.MakeList) and len(rest.items) < LONGEST_FUSED:
                absorbed.add(rest)
                node.items, node.tail = node.items + rest.items, rest.tail
        if isinstance(node, nodes.MakeList | nodes.MakeVariable) and mentions[node.target] == 2:
            used_once[node.target] = node
        result.append(node)
    block[:] = [node for node in result if node not in absorbed]


def _fuse_heads(tail: TailCall, mentions: Counter[Operand]) -> None:
    """The operations after the call stay as they are, in case it does not become a loop."""
    for node in tail.hoisted.copy():
        if isinstance(node, nodes.MakeVariable) and mentions[node.target] == 2:
            for heads in tail.heads.values():
                if node.target in heads:
                    heads[heads.index(node.target)] = None
                    tail.hoisted.remove(node)
