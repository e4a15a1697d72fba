"""Finds the calls after which nothing is left to do but, perhaps, to put the results at the end of new lists."""

from dataclasses import dataclass, field

from dgz.ir import nodes, types
from dgz.ir.operands import Operand


@dataclass(eq=False, slots=True)
class TailCall:
    hoisted: nodes.Block = field(default_factory=list)  # follows the call, but need not
    heads: dict[int, list[Operand | None]] = field(default_factory=dict)  # to put before each output; None: a variable


def tail_call(block: nodes.Block, index: int) -> TailCall | None:
    call, last = block[index], block[-1]
    assert isinstance(call, nodes.Call)
    if isinstance(last, nodes.Fail):
        return TailCall() if index + 2 == len(block) and not call.variant.succeeds and not call.awaited else None
    if not isinstance(last, nodes.Exit) or len(last.outputs) != len(call.outputs):
        return None
    if not isinstance(block[index + 1], nodes.Exit | nodes.MakePair | nodes.MakeVariable | nodes.Deref):
        return None
    between = block[index + 1 : -1]
    if not all(isinstance(node, nodes.MakePair | nodes.MakeVariable | nodes.Deref) for node in between):
        return None
    pairs: dict[Operand, nodes.MakePair] = {node.target: node for node in between if isinstance(node, nodes.MakePair)}
    tail = TailCall()
    unfinished: set[Operand] = set(call.outputs)
    for position, (operand, output) in enumerate(zip(last.outputs, call.outputs, strict=True)):
        while operand is not output:
            if operand not in pairs:
                return None
            pair = pairs.pop(operand)
            between.remove(pair)
            unfinished.add(operand)
            tail.heads.setdefault(position, []).append(pair.head)
            operand = pair.tail
    tail.hoisted = between
    needed = [head for heads in tail.heads.values() for head in heads]
    needed += (operand for node in between for operand in nodes.operands(node))
    return tail if unfinished.isdisjoint(needed) and not _reads_bindings_of(call, between) else None


def _reads_bindings_of(call: nodes.Call, block: nodes.Block) -> bool:
    """Whether the block dereferences a variable that the call may be the one to bind. Then it cannot come first."""
    may_bind = bool(types.union(call.variant.input_types) & types.UNBOUND)
    return may_bind and any(isinstance(node, nodes.Deref) and node.source.maybe_unbound for node in block)
