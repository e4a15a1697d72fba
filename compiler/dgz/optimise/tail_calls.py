"""Marks the calls after which nothing is left to do but, perhaps, to put the results at the end of new lists.

The latter is tail recursion modulo cons: the pairs can be made before the call, which then fills in their last tail.
"""

from typing import Final

from dgz.ir import nodes, types
from dgz.ir.module import Module
from dgz.ir.nodes import Demand, TailCall, Variant
from dgz.ir.operands import Operand

_MOVABLE: Final = (nodes.MakePair, nodes.MakeVariable, nodes.Deref)


def mark_tail_calls(module: Module) -> None:
    for variant, calls in module.calls.items():
        if calls:
            for block in nodes.all_blocks(variant.body):
                _mark(variant, block)


def _mark(caller: Variant, block: nodes.Block) -> None:
    if not block or not isinstance(block[-1], (nodes.Exit, nodes.Fail)):
        return
    index = len(block) - 2
    while index >= 0 and isinstance(block[index], _MOVABLE):
        index -= 1
    if index < 0:
        return
    call, between, last = block[index], block[index + 1 : -1], block[-1]
    if not isinstance(call, nodes.Call):
        return
    if call.variant.demand is Demand.EACH and caller.demand is not Demand.EACH:
        return  # the callee's other solutions must still be dropped
    if isinstance(last, nodes.Exit):
        call.tail = _before_exit(call, between, last)
    elif not between and not call.variant.succeeds and not call.keeps_caller:
        call.tail = TailCall()


def _before_exit(call: nodes.Call, between: nodes.Block, last: nodes.Exit) -> TailCall | None:
    if len(last.outputs) != len(call.outputs):
        return None
    pairs: dict[Operand, nodes.MakePair] = {node.target: node for node in between if isinstance(node, nodes.MakePair)}
    tail = TailCall(hoisted=between)
    unfinished: set[Operand | None] = set(call.outputs)
    for position, (operand, output) in enumerate(zip(last.outputs, call.outputs, strict=True)):
        while operand is not output:
            if operand not in pairs:
                return None
            pair = pairs.pop(operand)
            tail.hoisted.remove(pair)
            unfinished.add(operand)
            tail.heads.setdefault(position, []).append(pair.head)
            operand = pair.tail
    needed_first = [head for heads in tail.heads.values() for head in heads]
    needed_first += [slot for node in tail.hoisted for slot in nodes.slots(node)]
    if not unfinished.isdisjoint(needed_first) or _reads_bindings_of(call, tail.hoisted):
        return None
    return tail


def _reads_bindings_of(call: nodes.Call, block: nodes.Block) -> bool:
    """Whether the block dereferences a variable that the call may be the one to bind. Then it cannot come first."""
    may_bind = bool(types.union(call.variant.input_types) & types.UNBOUND)
    return may_bind and any(isinstance(node, nodes.Deref) and node.source.type & types.FREE for node in block)
