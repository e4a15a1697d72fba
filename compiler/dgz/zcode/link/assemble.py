"""Assembles one routine, giving each branch and jump the shortest form that reaches its target."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Final

from dgz.zcode.errors import CodeError
from dgz.zcode.instructions import RETURN_FALSE, RETURN_TRUE, Code, Label, Routine
from dgz.zcode.link.encode import Encoder
from dgz.zcode.link.trampolines import with_trampolines

SHORT_JUMP: Final = 0x9C
LONG_JUMP: Final = 0x8C
RTRUE: Final = b"\xb0"
RFALSE: Final = b"\xb1"
# Bits of the first byte of a branch. The rest is the offset, where 0 and 1 mean returning that value.
BRANCH_ON_TRUE: Final = 0x80
ONE_BYTE_BRANCH: Final = 0x40
BRANCH_SPAN: Final = 0x2000
FAR: Final = 4  # the size of a branch beyond that, which becomes the opposite branch over a jump


@dataclass(slots=True)
class Assembly:
    """The pieces of a routine, which are joined once the encoder has patched them."""

    pieces: list[bytes | bytearray]
    size: int
    origins: list[tuple[int, object]] = field(default_factory=list)  # the offsets at which the origin changes
    labels: dict[Label, int] = field(default_factory=dict)  # by offset


@dataclass(slots=True)
class _Transfer:
    """It goes to `displacement` bytes after the start of the piece `anchor`."""

    piece: int
    when: bool | None  # None for a jump
    anchor: int
    displacement: int = 0

    def distance(self, offsets: list[int]) -> int:
        return offsets[self.anchor] + self.displacement - offsets[self.piece + 1] + 2


class _OutOfReach(Exception):
    pass


def assemble(routine: Routine, encoder: Encoder, placed: Mapping[Label, int], address: int) -> Assembly:
    """`placed` has the addresses of the labels of earlier routines."""
    try:
        try:
            return _assemble(routine.code, routine.locals, encoder, address, placed)
        except _OutOfReach:
            return _assemble(with_trampolines(routine.code, encoder), routine.locals, encoder, address, placed)
    except CodeError as error:
        raise CodeError(f"in {routine.name}: {error}") from None


def _assemble(code: Code, local_count: int, encoder: Encoder, address: int, placed: Mapping[Label, int]) -> Assembly:
    pieces: list[bytes | bytearray] = [bytes([local_count])]
    places: dict[Label, int] = {}
    leaving: list[tuple[int, Label, bool | None]] = []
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
    try:
        transfers = [
            _Transfer(piece, when, places[target])
            if target in places
            else _Transfer(piece, when, 0, placed[target] - address)
            for piece, target, when in leaving
        ]
    except KeyError:
        raise CodeError("a branch goes to a label that is not in the routine") from None
    offsets = _fill_in(pieces, transfers)
    labels = {label: offsets[piece] for label, piece in places.items()}
    return Assembly(pieces, offsets[-1], [(offsets[piece], origin) for piece, origin in origins], labels)


def _fill_in(pieces: list[bytes | bytearray], transfers: list[_Transfer]) -> list[int]:
    """Returns the offset of each piece and of the end."""
    sizes = list(map(len, pieces))
    offsets = _relax(sizes, transfers)
    if _share_jumps(sizes, offsets, transfers):
        offsets = _relax(sizes, transfers)
    for transfer in transfers:
        pieces[transfer.piece] = _encoded(transfer.distance(offsets), transfer.when, sizes[transfer.piece])
    return offsets


def _relax(sizes: list[int], transfers: list[_Transfer]) -> list[int]:
    """Branch relaxation: grows transfers until all reach. Returns the offsets."""
    grown = True
    while grown:
        grown = False
        offsets = [0, *accumulate(sizes)]
        for transfer in transfers:
            distance = transfer.distance(offsets)
            if transfer.when is None:
                size = 2 if 2 <= distance < 256 else 3
            elif 2 <= distance < 64:
                size = 1
            elif -BRANCH_SPAN <= distance < BRANCH_SPAN:
                size = 2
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
    jumps: dict[tuple[int, int], list[int]] = {}
    for transfer in transfers:
        if transfer.when is None:
            jumps.setdefault((transfer.anchor, transfer.displacement), []).append(transfer.piece)
    for transfer in far:
        pieces = jumps.setdefault((transfer.anchor, transfer.displacement), [])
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
        if not -0x8000 <= distance < 0x8000:
            raise _OutOfReach
        return bytes([SHORT_JUMP, distance]) if size == 2 else bytes([LONG_JUMP]) + distance.to_bytes(2, signed=True)
    sense = BRANCH_ON_TRUE if when else 0
    if size == 1:
        return bytes([sense | ONE_BYTE_BRANCH | distance])
    if size == 2:
        return ((sense << 8) | (distance & 0x3FFF)).to_bytes(2)
    over_the_jump = _encoded(5, not when, size=1)
    return over_the_jump + _encoded(distance, None, size=3)
