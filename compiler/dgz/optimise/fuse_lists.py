"""Fuses the operations that build one list, so that a single one makes it, with its new variables in place."""

from collections import Counter
from typing import Final

from dgz.ir import nodes
from dgz.ir.module import Module
from dgz.ir.operands import Operand, Slot

LONGEST_FUSED: Final = 6
_BUILDING: Final = (nodes.MakePair, nodes.MakeVariable, nodes.Deref)
_FUSING: Final = {nodes.MakePair, nodes.MakeVariable}  # a block without these has nothing to fuse


def fuse_lists(module: Module) -> None:
    for variant in module.variants:
        operations = nodes.walk(variant.body)
        if nodes.MakePair in map(type, operations):
            mentions = Counter(slot for node in operations for slot in nodes.slots(node))
            read_once = {slot for slot, count in mentions.items() if count == 2}  # the other mention writes it
            for block in nodes.all_blocks(variant.body):
                if not _FUSING.isdisjoint(map(type, block)):
                    _fuse_block(block, read_once)


def _fuse_block(block: nodes.Block, read_once: set[Slot]) -> None:
    result: nodes.Block = []
    absorbed: set[nodes.Node] = set()
    absorbable: dict[Operand, nodes.MakeList | nodes.MakeVariable] = {}  # by target
    for index, node in enumerate(block):
        if isinstance(node, nodes.Call) and node.tail:
            # The operations after the call stay as they are, in case it does not become a loop.
            _fuse_heads(node.tail, read_once)
            result += block[index:]
            break
        if not isinstance(node, _BUILDING):
            absorbable.clear()
        elif isinstance(node, nodes.MakePair):
            head: Operand | None = node.head
            variable, rest = absorbable.get(node.head), absorbable.get(node.tail)
            if isinstance(variable, nodes.MakeVariable):
                absorbed.add(variable)
                head = None
            if isinstance(rest, nodes.MakeList) and len(rest.items) < LONGEST_FUSED:
                absorbed.add(rest)
                node = nodes.MakeList(node.target, (head, *rest.items), rest.tail)
            else:
                node = nodes.MakeList(node.target, (head,), node.tail)
        if isinstance(node, (nodes.MakeList, nodes.MakeVariable)) and node.target in read_once:
            absorbable[node.target] = node
        result.append(node)
    block[:] = [node for node in result if node not in absorbed]


def _fuse_heads(tail: nodes.TailCall, read_once: set[Slot]) -> None:
    for node in tail.hoisted.copy():
        if isinstance(node, nodes.MakeVariable) and node.target in read_once:
            for heads in tail.heads.values():
                if node.target in heads:
                    heads[heads.index(node.target)] = None
                    tail.hoisted.remove(node)
