"""Orders the code of a routine so that few jumps are executed. A branch costs the same whether it is taken or not."""

from __future__ import annotations

from typing import Final

from dgz.zcode.instructions import RETURN_FALSE, RETURN_TRUE, Code, Instr, Label
from dgz.zcode.liveness import loop_depths
from dgz.zcode.opcodes import ENDS_FLOW, WITHOUT_EFFECT
from dgz.zcode.opt.jumps import go_to, label_positions

LONGEST_LOOP_TEST: Final = 2


class _Block:
    """The code from one label to the next, without its last jump."""

    __slots__ = ("after", "before", "body", "chain", "depth", "jump", "label", "onward")

    def __init__(self, label: Label, depth: int) -> None:
        self.label = label
        self.depth = depth
        self.body: list[Instr] = []
        self.jump: Instr | None = None
        self.onward: Label | None = None  # where control goes from the end of the body
        self.before: _Block | None = None
        self.after: _Block | None = None
        self.chain = self  # leads to the block that stands for all those that are, or were, placed in a row

    def find_chain(self) -> _Block:
        block = self
        while block.chain is not block:
            block.chain = block.chain.chain
            block = block.chain
        return block

    def place_before(self, other: _Block) -> None:
        self.after, other.before = other, self
        other.find_chain().chain = self.find_chain()

    def alternative(self) -> Label | None:
        """Where the body could fall to instead, if its last branch were inverted."""
        return self.body[-1].target if self.body and self.onward is not None else None

    def invert(self) -> None:
        branch = self.body[-1]
        assert self.onward is not None
        self.body[-1] = branch.with_target(self.onward, not branch.when)
        self.onward = branch.target


def order_blocks(code: Code) -> Code:
    """Takes straightened code. Starts from its order, and moves a block only where that removes a jump."""
    blocks = _blocks(code)
    movable = {block.label: block for block in blocks[1:]}
    for block in sorted((block for block in blocks if block.jump is not None), key=lambda block: -block.depth):
        _remove_jump(block, movable)
    result: Code = []
    for head in blocks:
        placed = head if head.before is None else None
        while placed is not None:
            result.append(placed.label)
            result += placed.body
            if placed.onward is not None and placed.after is None:
                result.append(go_to(placed.onward, placed.jump and placed.jump.origin))
            placed = placed.after
    return result


def _blocks(code: Code) -> list[_Block]:
    block = _Block(Label(), 0)
    blocks = [block]
    for item, depth in zip(code, loop_depths(code), strict=False):
        if type(item) is Label:
            previous, block = block, _Block(item, depth)
            blocks.append(block)
            if previous.jump is None and not (previous.body and previous.body[-1].op in ENDS_FLOW):
                previous.onward = item
                previous.place_before(block)
        elif item.op == "jump" and item.note is None:
            block.jump, block.onward = item, item.target
        else:
            block.body.append(item)
    return blocks


def _remove_jump(block: _Block, movable: dict[Label, _Block]) -> None:
    def free(label: Label | None, after: _Block) -> _Block | None:
        other = movable.get(label) if label else None
        return other if other and other.before is None and other.find_chain() is not after.find_chain() else None

    if other := free(block.onward, block):
        block.place_before(other)
    elif other := free(block.alternative(), block):
        block.invert()
        block.place_before(other)
    elif block.alternative() in (RETURN_FALSE, RETURN_TRUE):
        block.invert()
    elif block.onward in movable:
        wanted = movable[block.onward]
        rival = wanted.before
        if rival and rival.find_chain() is not block.find_chain() and (other := free(rival.alternative(), rival)):
            rival.invert()
            rival.place_before(other)
            block.place_before(wanted)


def rotate_loops(code: Code) -> Code:
    """Replaces the jump back to the test of a loop by a copy of that test."""
    positions = label_positions(code)
    inserted: dict[int, Label] = {}
    replaced: dict[int, Code] = {}
    for position, jump in enumerate(code):
        if type(jump) is not Instr or jump.op != "jump" or jump.note is not None or jump.target not in positions:
            continue
        head = positions[jump.target]
        test = _loop_test(code, head + 1) if head < position else None
        if test is None:
            continue
        *setup, branch = test
        assert branch.target is not None
        body = inserted.setdefault(head + len(test), Label())
        if head <= positions.get(branch.target, -1) < position:
            replaced[position] = [*test, go_to(body, jump.origin)]
        else:
            replaced[position] = [*setup, branch.with_target(body, not branch.when), go_to(branch.target, jump.origin)]
    if not replaced:
        return code
    result: Code = []
    for position, item in enumerate(code):
        result += replaced.get(position) or [item]
        if position in inserted:
            result.append(inserted[position])
    return result


def _loop_test(code: Code, start: int) -> list[Instr] | None:
    test = []
    for instr in code[start : start + LONGEST_LOOP_TEST]:
        if type(instr) is Label or instr.note is not None:
            break
        test.append(instr)
        if instr.target is not None:
            return None if instr.op in ENDS_FLOW else test
        if instr.op not in WITHOUT_EFFECT:
            break
    return None
