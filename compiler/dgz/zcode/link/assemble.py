"""Assembles one segment, giving each branch and jump the shortest form that reaches its target."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Container
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Final, NamedTuple

from dgz.zcode.instructions import RETURN_FALSE, RETURN_TRUE, Code, Label
from dgz.zcode.link.encode import Encoder

SHORT_JUMP: Final = 0x9C
LONG_JUMP: Final = 0x8C
RTRUE: Final = b"\xb0"
RFALSE: Final = b"\xb1"
# Bits of the first byte of a branch. The rest is the offset, where 0 and 1 mean returning that value.
BRANCH_ON_TRUE: Final = 0x80
ONE_BYTE_BRANCH: Final = 0x40
BRANCH_SPAN: Final = 0x2000
JUMP_SPAN: Final = 0x8000
# The sizes of a transfer to another segment. A far branch is the opposite branch over a jump.
NEAR: Final = 2
JUMP: Final = 3
FAR: Final = 4


class Exit(NamedTuple):
    """A transfer to a label of another segment. Its size is settled, but not its distance."""

    piece: int
    end: int  # the offset after it
    target: Label
    when: bool | None  # None for a jump
    size: int

    def distance(self, start: int, destination: int) -> int:
        return destination - (start + self.end) + 2


@dataclass(slots=True)
class Assembly:
    """The pieces of a segment, which are joined once the encoder has patched them and the exits are filled in."""

    pieces: list[bytes | bytearray]
    size: int
    origins: list[tuple[int, object]] = field(default_factory=list)  # the offsets at which the origin changes
    labels: dict[Label, int] = field(default_factory=dict)  # by offset
    exits: list[Exit] = field(default_factory=list)

    def fill_in(self, exit: Exit, distance: int) -> None:
        self.pieces[exit.piece] = _encoded(distance, exit.when, exit.size)


@dataclass(slots=True)
class _Transfer:
    """It goes to `displacement` bytes after the start of the piece `anchor`, or else out of the segment."""

    piece: int
    when: bool | None  # None for a jump
    anchor: int | Label
    displacement: int = 0


def assemble(code: Code, header: bytes, encoder: Encoder, far: Container[Label] = ()) -> Assembly:
    """The code must be shorter than a jump can span. `far` has the labels elsewhere that a branch cannot reach."""
    pieces: list[bytes | bytearray] = [header]
    places: dict[Label, int] = {}
    leaving: list[tuple[int, Label, bool | None]] = []
    origins: list[tuple[int, object]] = [(0, None)] if header else []
    origin: object = None if header else origins
    encode = encoder.encode
    for instr in code:
        if type(instr) is Label:
            places[instr] = len(pieces)
            continue
        if instr.origin is not origin:
            origin = instr.origin
            origins.append((len(pieces), origin))
        target = instr.target
        is_jump = instr.op == "jump"
        if not is_jump:
            pieces.append(encode(instr))
        if target is RETURN_FALSE:
            pieces.append(RFALSE if is_jump else _encoded(0, instr.when, size=1))
        elif target is RETURN_TRUE:
            pieces.append(RTRUE if is_jump else _encoded(1, instr.when, size=1))
        elif target is not None:
            leaving.append((len(pieces), target, None if is_jump else instr.when))
            pieces.append(b"\0\0" if is_jump else b"\0")

    sizes = list(map(len, pieces))
    transfers = [_Transfer(piece, when, places.get(target, target)) for piece, target, when in leaving]
    for piece, target, when in leaving:
        if target not in places:
            sizes[piece] = JUMP if when is None else FAR if target in far else NEAR
    offsets = _relax(sizes, transfers)
    if _share_jumps(sizes, offsets, transfers):
        offsets = _relax(sizes, transfers)

    assembly = Assembly(pieces, offsets[-1], [(offsets[piece], origin) for piece, origin in origins])
    assembly.labels = {label: offsets[piece] for label, piece in places.items()}
    for transfer in transfers:
        piece, anchor = transfer.piece, transfer.anchor
        if type(anchor) is Label:
            assembly.exits.append(Exit(piece, offsets[piece + 1], anchor, transfer.when, sizes[piece]))
        else:
            distance = offsets[anchor] + transfer.displacement - offsets[piece + 1] + 2
            pieces[piece] = _encoded(distance, transfer.when, sizes[piece])
    return assembly


def _relax(sizes: list[int], transfers: list[_Transfer]) -> list[int]:
    """Branch relaxation: grows the transfers within the segment until all reach. Returns the offsets."""
    grown = True
    while grown:
        grown = False
        offsets = [0, *accumulate(sizes)]
        for transfer in transfers:
            if isinstance(transfer.anchor, Label):
                continue
            distance = offsets[transfer.anchor] + transfer.displacement - offsets[transfer.piece + 1] + 2
            if transfer.when is None:
                size = 2 if 2 <= distance < 256 else JUMP
            elif 2 <= distance < 64:
                size = 1
            elif -BRANCH_SPAN <= distance < BRANCH_SPAN:
                size = NEAR
            else:
                size = FAR
            if size > sizes[transfer.piece]:
                sizes[transfer.piece] = size
                grown = True
    return offsets


def _share_jumps(sizes: list[int], offsets: list[int], transfers: list[_Transfer]) -> bool:
    """Sends each far branch to a jump within its reach that has the same target, instead of having its own."""
    far = [transfer for transfer in transfers if sizes[transfer.piece] == FAR]
    if not far:
        return False
    jumps: dict[int | Label, list[int]] = {}
    for transfer in transfers:
        if transfer.when is None:
            jumps.setdefault(transfer.anchor, []).append(transfer.piece)
    for transfer in far:
        pieces = jumps.setdefault(transfer.anchor, [])
        index = bisect_left(pieces, transfer.piece)
        for piece in reversed(pieces[max(0, index - 1) : index + 1]):
            if abs(offsets[piece] - offsets[transfer.piece]) < BRANCH_SPAN - FAR:
                transfer.anchor = piece
                transfer.displacement = 1 if sizes[piece] == FAR else 0  # past the opposite branch
                sizes[transfer.piece] = 1
                break
        else:
            pieces.insert(index, transfer.piece)
    return True


def _encoded(distance: int, when: bool | None, size: int) -> bytes:
    if when is None:
        return bytes([SHORT_JUMP, distance]) if size == 2 else bytes([LONG_JUMP]) + distance.to_bytes(2, signed=True)
    sense = BRANCH_ON_TRUE if when else 0
    if size == 1:
        return bytes([sense | ONE_BYTE_BRANCH | distance])
    if size == NEAR:
        assert -BRANCH_SPAN <= distance < BRANCH_SPAN and distance not in (0, 1)
        return ((sense << 8) | (distance & 0x3FFF)).to_bytes(2)
    over_the_jump = _encoded(5, not when, size=1)
    return over_the_jump + _encoded(distance, None, size=JUMP)
