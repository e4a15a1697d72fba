"""Trampolines: jumps that pass control on, in a routine that is longer than one jump can span."""

from __future__ import annotations

from bisect import bisect_right
from typing import Final

from dgz.zcode.instructions import Code, Instr, Label
from dgz.zcode.link.encode import Encoder

# Half of what a jump can span, which leaves room for the trampolines themselves.
STRETCH_BYTES: Final = 16000
# The most that the target of a branch or jump can add to an instruction.
TRANSFER_BYTES: Final = 7


def with_trampolines(code: Code, encoder: Encoder) -> Code:
    """Cuts a huge routine into stretches, and relays each far transfer through a trampoline at every border."""
    starts = [0]
    size = 0
    for position, instr in enumerate(code):
        if size > STRETCH_BYTES:
            starts.append(position)
            size = 0
        if isinstance(instr, Instr):
            if instr.op != "jump":
                size += len(encoder.encode(instr))
            if instr.target is not None:
                size += TRANSFER_BYTES
    stretch_of = {item: bisect_right(starts, at) - 1 for at, item in enumerate(code) if isinstance(item, Label)}
    # A group precedes each stretch. For each final target, it has the trampoline's own label and where it jumps.
    trampolines: list[dict[Label, tuple[Label, Label]]] = [{} for _ in starts]

    def route(target: Label, borders: range) -> Label:
        hop = target
        for border in reversed(borders):
            hop = trampolines[border].setdefault(target, (Label(), hop))[0]
        return hop

    stretches: list[Code] = [[] for _ in starts]
    for position, instr in enumerate(code):
        here = bisect_right(starts, position) - 1
        if isinstance(instr, Instr) and instr.target in stretch_of:
            there = stretch_of[instr.target]
            borders = range(here + 1, there + 1) if there > here else range(here, there, -1)
            instr = instr.with_target(route(instr.target, borders), instr.when)
        stretches[here].append(instr)
    result: Code = []
    for group, stretch in zip(trampolines, stretches, strict=True):
        if group:
            beyond = Label()
            result.append(Instr("jump", target=beyond))
            for entry, onward in group.values():
                result += [entry, Instr("jump", target=onward)]
            result.append(beyond)
        result += stretch
    return result
