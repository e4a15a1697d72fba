"""Relays the jumps of a routine that is longer than a jump can span."""

from __future__ import annotations

from bisect import bisect_right
from typing import Final

from dgz.zcode.instructions import Code, Instr, Label
from dgz.zcode.link.encode import Encoder

# Half of what a jump can span, which leaves room for the islands themselves.
ISLAND_SPACING: Final = 16000


def with_islands(code: Code, encoder: Encoder) -> Code:
    """Cuts a huge routine into stretches, and relays each far transfer through an island at every border."""
    starts = [0]
    size = 0
    for position, instr in enumerate(code):
        if size > ISLAND_SPACING:
            starts.append(position)
            size = 0
        if isinstance(instr, Instr):
            size += (0 if instr.op == "jump" else len(encoder.encode(instr))) + (0 if instr.target is None else 7)
    stretch_of = {item: bisect_right(starts, at) - 1 for at, item in enumerate(code) if isinstance(item, Label)}
    islands: list[dict[Label, tuple[Label, Label]]] = [{} for _ in starts]  # each precedes its stretch

    def route(target: Label, borders: range) -> Label:
        hop = target
        for border in reversed(borders):
            hop = islands[border].setdefault(target, (Label(), hop))[0]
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
    for island, stretch in zip(islands, stretches, strict=True):
        if island:
            beyond = Label()
            result.append(Instr("jump", target=beyond))
            for entry, onward in island.values():
                result += [entry, Instr("jump", target=onward)]
            result.append(beyond)
        result += stretch
    return result
