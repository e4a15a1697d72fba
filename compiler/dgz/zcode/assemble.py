"""Assembles a routine, giving each branch and jump the shortest form that reaches."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate
from typing import Final

from dgz.zcode.code import RETURN_FALSE, RETURN_TRUE, Code, Instr, Label, Routine
from dgz.zcode.encode import Encoder
from dgz.zcode.errors import CodeError

SHORT_JUMP: Final = 0x9C
LONG_JUMP: Final = 0x8C
RTRUE: Final = b"\xb0"
RFALSE: Final = b"\xb1"
# Half of what a jump can span, which leaves room for the islands themselves.
ISLAND_SPACING: Final = 16000


@dataclass(slots=True)
class Assembly:
    """The pieces of a routine, which are joined once the encoder has patched them."""

    pieces: list[bytes | bytearray]
    size: int
    origins: list[tuple[int, object]]  # the offsets at which the origin changes


class _OutOfReach(Exception):
    pass


def assemble(routine: Routine, encoder: Encoder) -> Assembly:
    try:
        try:
            return _assemble(routine.code, routine.locals, encoder)
        except _OutOfReach:
            return _assemble(_with_islands(routine.code, encoder), routine.locals, encoder)
    except CodeError as error:
        raise CodeError(f"in {routine.name}: {error}") from None


def _assemble(code: Code, local_count: int, encoder: Encoder) -> Assembly:
    pieces: list[bytes | bytearray] = [bytes([local_count])]
    places: dict[Label, int] = {}
    transfers: list[tuple[int, Label, bool | None]] = []  # piece, target, and `when` or None for a jump
    origins: list[tuple[int, object]] = [(0, None)]
    origin = None
    encode = encoder.encode
    for instr in code:
        if isinstance(instr, Label):
            places[instr] = len(pieces)
            continue
        if instr.origin is not origin:
            origin = instr.origin
            origins.append((len(pieces), origin))
        target = instr.target
        jumps = instr.op == "jump"
        if not jumps:
            pieces.append(encode(instr))
        if target is RETURN_FALSE:
            pieces.append(RFALSE if jumps else b"\xc0" if instr.when else b"\x40")
        elif target is RETURN_TRUE:
            pieces.append(RTRUE if jumps else b"\xc1" if instr.when else b"\x41")
        elif target is not None:
            transfers.append((len(pieces), target, None if jumps else instr.when))
            pieces.append(b"\0\0" if jumps else b"\0")
    try:
        offsets = _relax(pieces, [(piece, places[target], when) for piece, target, when in transfers])
    except KeyError:
        raise CodeError("a branch goes to a label that is not in the routine") from None
    return Assembly(pieces, offsets[-1], [(offsets[piece], origin) for piece, origin in origins])


def _relax(pieces: list[bytes | bytearray], transfers: list[tuple[int, int, bool | None]]) -> list[int]:
    """Grows transfers until all reach, then fills them in. Returns the offset of each piece and of the end."""
    sizes = list(map(len, pieces))
    grown = True
    while grown:
        grown = False
        offsets = [0, *accumulate(sizes)]
        for piece, destination, when in transfers:
            distance = offsets[destination] - offsets[piece + 1] + 2
            if when is None:
                size = 2 if 2 <= distance < 256 else 3
            else:
                size = 1 if 2 <= distance < 64 else 2 if -0x2000 <= distance < 0x2000 else 4
            if size > sizes[piece]:
                sizes[piece] = size
                grown = True
    for piece, destination, when in transfers:
        pieces[piece] = _transfer(offsets[destination] - offsets[piece + 1] + 2, when, sizes[piece])
    return offsets


def _transfer(distance: int, when: bool | None, size: int) -> bytes:
    if when is None:
        if not -0x8000 <= distance < 0x8000:
            raise _OutOfReach
        return bytes([SHORT_JUMP, distance]) if size == 2 else bytes([LONG_JUMP]) + distance.to_bytes(2, signed=True)
    if size == 1:
        return bytes([when << 7 | 0x40 | distance])
    if size == 2:
        return (when << 15 | distance & 0x3FFF).to_bytes(2)
    return _transfer(5, not when, 1) + _transfer(distance, None, 3)


def _with_islands(code: Code, encoder: Encoder) -> Code:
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
