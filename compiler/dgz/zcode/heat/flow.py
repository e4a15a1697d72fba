"""The control-flow graph of one routine."""

from __future__ import annotations

from typing import Final, cast

from dgz.zcode.heat.blocks import basic_blocks
from dgz.zcode.instructions import RETURN_FALSE, RETURN_TRUE, Code, Instr
from dgz.zcode.opcodes import ENDS_FLOW

_RETURNS: Final = {RETURN_FALSE: Instr("rfalse"), RETURN_TRUE: Instr("rtrue")}


class Block:
    __slots__ = ("characters", "code", "dominator", "in_loop", "rank", "sources", "successors")

    def __init__(self, code: list[Instr]) -> None:
        self.code = code
        self.characters = 0  # that it prints
        for instr in code:
            if instr.text:
                self.characters += len(instr.text)
        self.successors: list[Block] = []  # where it branches, and then where it falls
        self.sources: list[Block] = []  # without the edges that go back
        self.rank = -1  # its place in reverse postorder, in which only loops lead backwards
        self.dominator = self  # the nearest block that lies on every path to it
        self.in_loop = False


class FlowGraph:
    """A branch that returns leads to a block of its own, which is in `order` but not in `blocks`."""

    def __init__(self, code: Code) -> None:
        self.extents = basic_blocks(code)
        self.blocks: list[Block] = []  # in the order of the code
        at_label: dict[object, Block] = {}
        instrs = cast("list[Instr]", code)  # within the blocks
        done = 0
        for positions in self.extents:
            block = Block(instrs[positions.start : positions.stop])
            self.blocks.append(block)
            for label in code[done : positions.start]:
                at_label[label] = block
            done = positions.stop
        for number, block in enumerate(self.blocks):
            last = block.code[-1]
            if last.target is RETURN_FALSE or last.target is RETURN_TRUE:
                block.successors.append(Block([_RETURNS[last.target]]))
            elif last.target is not None:
                block.successors.append(at_label[last.target])
            if last.op not in ENDS_FLOW:
                block.successors.append(self.blocks[number + 1])
        self.order = _reverse_postorder(self.blocks[0])  # of those that can be reached
        self._find_dominators_and_loops()

    def discard(self) -> None:
        """Breaks its cycles, so that its memory serves the next graph. A build runs without the cycle collector."""
        for block in self.blocks:
            del block.successors, block.dominator

    def _find_dominators_and_loops(self) -> None:
        for rank, block in enumerate(self.order):
            block.rank = rank
        back_edges = []
        for block in self.order:
            if block.sources:
                block.dominator = block.sources[0]
                for source in block.sources[1:]:
                    block.dominator = _common_dominator(block.dominator, source)
            for successor in block.successors:
                if successor.rank > block.rank:
                    successor.sources.append(block)
                else:
                    back_edges.append((successor, block))
        # Outer loops first: the blocks of an inner one are then marked already.
        for head, end in sorted(back_edges, key=lambda edge: edge[0].rank):
            head.in_loop = True
            pending = [end]
            while pending:
                block = pending.pop()
                if not block.in_loop and block.rank > head.rank:
                    block.in_loop = True
                    pending += block.sources


def _common_dominator(one: Block, other: Block) -> Block:
    while one is not other:
        if one.rank > other.rank:
            one = one.dominator
        else:
            other = other.dominator
    return one


def _reverse_postorder(entry: Block) -> list[Block]:
    order = []
    seen = {entry}
    path = [(entry, iter(entry.successors))]
    while path:
        for successor in path[-1][1]:
            if successor not in seen:
                seen.add(successor)
                path.append((successor, iter(successor.successors)))
                break
        else:
            order.append(path.pop()[0])
    return order[::-1]
