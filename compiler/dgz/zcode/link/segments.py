"""Hot and cold splitting: cuts routines into segments, each of which the linker can place by itself.

The Z-machine knows only where a routine begins. From there, control may branch to any code within reach.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, repeat
from typing import Final

from dgz.zcode.heat.blocks import basic_blocks
from dgz.zcode.heat.levels import LEVELS, level_of
from dgz.zcode.instructions import RETURN_FALSE, RETURN_TRUE, Code, Instr, Label, Routine
from dgz.zcode.link.assemble import JUMP
from dgz.zcode.link.encode import Encoder
from dgz.zcode.opcodes import ENDS_FLOW

# Far less than a jump can span, so that there is always a place for a trampoline within reach.
LONGEST_STRETCH: Final = 7000
LONG_STRETCH: Final = 5000  # from here on, a stretch ends as soon as that takes no jump
# Moving code away makes a branch longer, and may add two jumps. To move it down from each level is worth that if
# it is this many times as long as what is added.
LEAST_RETURNS: Final = (10, 20, 60)
_SHORT_RETURNS: Final = frozenset({"rtrue", "rfalse", "ret", "ret_popped"})


@dataclass(eq=False, slots=True)
class Stretch:
    """Neighbouring blocks of one routine that stay together."""

    routine: Routine
    code: Code  # it begins with a label, unless it is the routine's first
    level: int
    size: int  # roughly
    is_entry: bool
    following: Stretch | None = None  # if control falls off the end


@dataclass(eq=False, slots=True)
class Segment:
    routine: Routine
    code: Code
    level: int
    is_entry: bool = False  # it begins with the routine's header, so it must be aligned


def split(routine: Routine, encoder: Encoder) -> list[Stretch]:
    code = routine.code
    blocks = basic_blocks(code)
    offsets = list(accumulate(map(_size, code, repeat(encoder)), initial=0))
    sizes = [offsets[block.stop] - offsets[block.start] for block in blocks]
    firsts = [instr for block in blocks if isinstance(instr := code[block.start], Instr)]
    lasts = [instr for block in blocks if isinstance(instr := code[block.stop - 1], Instr)]
    levels = _smoothed([level_of(instr.heat) for instr in firsts], sizes, lasts)

    stretches = [Stretch(routine, [], levels[0] if levels else 0, size=1, is_entry=True)]

    def begin(level: int) -> Stretch:
        previous, stretch = stretches[-1], Stretch(routine, [Label()], level, size=0, is_entry=False)
        if _falls_off(previous.code):
            previous.following = stretch
        stretches.append(stretch)
        return stretch

    stretch, done = stretches[0], 0
    for block, size, level in zip(blocks, sizes, levels, strict=True):
        if level != stretch.level or (stretch.size > LONG_STRETCH and not _falls_off(stretch.code)):
            stretch = begin(level)
        if stretch.size + size <= LONGEST_STRETCH:
            stretch.code += code[done : block.stop]
            stretch.size += size
        else:
            for item in code[done : block.stop]:
                if stretch.size > LONGEST_STRETCH:
                    stretch = begin(level)
                stretch.code.append(item)
                stretch.size += _size(item, encoder)
        done = block.stop
    stretch.code += code[done:]
    return stretches


def _falls_off(code: Code) -> bool:
    last = code[-1]
    return type(last) is not Instr or last.op not in ENDS_FLOW


def _size(item: Instr | Label, encoder: Encoder) -> int:
    if type(item) is Label:
        return 0
    if item.target is None:
        return len(encoder.encode(item))
    return 3 if item.op == "jump" else len(encoder.encode(item)) + 1


def _smoothed(wanted: list[int], sizes: list[int], lasts: list[Instr]) -> list[int]:
    """The level of each block. Cold blocks that are too short to be worth moving stay with the hotter code around."""
    count = len(wanted)
    levels = [min(wanted, default=0)] * count
    for level in range(min(wanted, default=0), min(max(wanted, default=0), LEVELS - 1)):
        start = 0
        while start < count:
            end = start
            while end < count and levels[end] == level and wanted[end] > level:
                end += 1
            if start < end:
                is_worth_it = sum(sizes[start:end]) >= LEAST_RETURNS[level] * _bytes_added(lasts, start, end)
                has_moved_already = level not in levels[max(0, start - 1) : start] + levels[end : end + 1]
                if is_worth_it or has_moved_already:
                    levels[start:end] = [level + 1] * (end - start)
            start = end + 1
    return levels


def _bytes_added(lasts: list[Instr], start: int, end: int) -> int:
    """Roughly, by moving the blocks from `start` to `end`. `lasts` has the last instruction of each block."""
    added = 1
    if start and lasts[start - 1].target is None and lasts[start - 1].op not in ENDS_FLOW:
        added += JUMP
    if lasts[end - 1].op not in ENDS_FLOW:
        added += JUMP
    transfers = sum([last.target not in (None, RETURN_FALSE, RETURN_TRUE) for last in lasts[start:end]])
    return added + transfers


def joined(stretches: Sequence[Stretch]) -> Segment:
    """Makes a segment of stretches of one routine. What used to follow each may now be elsewhere."""
    first = stretches[0]
    unplaced = dict.fromkeys(stretches)
    fallen_into = {stretch.following for stretch in stretches}
    at_label = {label: stretch for stretch in stretches for label in _opening_labels(stretch.code)}
    code: Code = []
    stretch: Stretch | None = first
    while stretch is not None:
        del unplaced[stretch]
        code += stretch.code
        following, last = stretch.following, code[-1]
        target = at_label.get(last.target) if type(last) is Instr and last.target else None
        if following in unplaced:
            stretch = following
        elif target in unplaced and target not in fallen_into and type(last) is Instr:
            # The last transfer leads to code that can come next, so control falls there instead.
            code.pop()
            if following is not None:
                code.append(last.with_target(_opening_labels(following.code)[0], not last.when))
            stretch = target
        else:
            if following is not None:
                _go_on_at(following, code)
            stretch = next(iter(unplaced), None)
    return Segment(first.routine, code, first.level, first.is_entry)


def _go_on_at(following: Stretch, code: Code) -> None:
    labels = _opening_labels(following.code)
    last, onward = code[-1], following.code[len(labels)]
    assert type(last) is Instr and type(onward) is Instr
    if onward.op in _SHORT_RETURNS:
        code.append(onward)
    elif last.target in (RETURN_FALSE, RETURN_TRUE):
        code[-1] = last.with_target(labels[0], not last.when)
        code.append(Instr("jump", target=last.target, origin=last.origin))
    else:
        code.append(Instr("jump", target=labels[0], origin=last.origin))


def _opening_labels(code: Code) -> list[Label]:
    labels = []
    for item in code:
        if type(item) is not Label:
            break
        labels.append(item)
    return labels
