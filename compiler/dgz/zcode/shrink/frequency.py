"""Guesses how often each position of a routine is passed in one call."""

from __future__ import annotations

from typing import Final

from dgz.zcode.instructions import Code, Instr, Label
from dgz.zcode.opcodes import ENDS_FLOW

CHANCE_OF_EQUAL: Final = 0.3
ROUNDS_OF_A_LOOP: Final = 8
MOST_ROUNDS: Final = 32


class _Block:
    """It ends with a transfer, or before a label."""

    __slots__ = ("chance", "fatal", "heads_loop", "length", "loop", "passes", "sources", "successors")

    def __init__(self) -> None:
        self.length = 0
        self.successors: list[_Block] = []  # where it branches, then where it falls
        self.sources: list[_Block] = []
        self.chance = 1.0  # of the first successor
        self.fatal = False
        self.heads_loop = False
        self.loop: _Block | None = None  # the same for blocks that can reach each other
        self.passes = 0.0


def frequencies(code: Code) -> list[float]:
    blocks = _blocks(code)
    order = _forward_order(blocks[0])
    if any(block.heads_loop for block in order):
        _find_loops(order)
    blocks[0].passes = 1
    done = set()
    for block in order:
        done.add(block)
        if block.heads_loop:
            block.passes = min(MOST_ROUNDS, block.passes * ROUNDS_OF_A_LOOP)
        chance = _chance(block)
        for successor in block.successors:
            if successor not in done:
                successor.passes += block.passes * chance
                if successor.loop is not block.loop:
                    successor.passes = min(1, successor.passes)
            chance = 1 - chance
    result = []
    for block in blocks:
        result += [block.passes] * block.length
    return result


def _chance(block: _Block) -> float:
    if len(block.successors) < 2:
        return block.chance
    taken, fallen = block.successors
    if taken.fatal != fallen.fatal:
        return 1.0 if fallen.fatal else 0.0
    if block.loop is not None and (taken.loop is block.loop) != (fallen.loop is block.loop):
        return 1 - 1 / ROUNDS_OF_A_LOOP if taken.loop is block.loop else 1 / ROUNDS_OF_A_LOOP
    return block.chance


def _blocks(code: Code) -> list[_Block]:
    at_label: dict[Label | None, _Block] = {item: _Block() for item in code if type(item) is Label}
    block = _Block()
    blocks = [block]
    falls = True
    for instr in code:
        if isinstance(instr, Label):
            if falls:
                block.successors.append(at_label[instr])
            block, falls = at_label[instr], True
            blocks.append(block)
            block.length = 1
            continue
        block.length += 1
        if instr.op in ENDS_FLOW:
            block.fatal, falls = instr.op == "unreachable", False
            if instr.target in at_label:
                block.successors.append(at_label[instr.target])
        elif instr.target is not None:
            block.chance = _chance_of_branch(instr)
            block.successors = [at_label.get(instr.target) or _Block(), _Block()]
            block = block.successors[1]
            blocks.append(block)
    return blocks


def _chance_of_branch(test: Instr) -> float:
    if test.op != "je":
        return 0.5
    return CHANCE_OF_EQUAL if test.when else 1 - CHANCE_OF_EQUAL


def _forward_order(entry: _Block) -> list[_Block]:
    """Reverse postorder. Marks the blocks to which an edge goes back."""
    order = []
    is_open = {entry: True}
    path = [(entry, iter(entry.successors))]
    while path:
        block, successors = path[-1]
        for successor in successors:
            successor.sources.append(block)
            if successor not in is_open:
                is_open[successor] = True
                path.append((successor, iter(successor.successors)))
                break
            if is_open[successor]:
                successor.heads_loop = True
        else:
            is_open[block] = False
            order.append(path.pop()[0])
    return order[::-1]


def _find_loops(order: list[_Block]) -> None:
    """Kosaraju's second pass."""
    assigned = set()
    for head in order:
        if head not in assigned:
            assigned.add(head)
            members = [head]
            for block in members:
                block.loop = head if head.heads_loop else None
                for source in block.sources:
                    if source not in assigned:
                        assigned.add(source)
                        members.append(source)
