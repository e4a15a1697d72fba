"""Stores a text, or a long part of one, only once if several instructions print it."""

from __future__ import annotations

import heapq
import re
from collections.abc import Iterator
from typing import Final

from dgz.zcode.image import Image
from dgz.zcode.instructions import Code, Instr, Symbol
from dgz.zcode.shrink.estimate import BYTES_PER_ZCHAR
from dgz.zcode.shrink.outline.repeats import claim, repeats, unclaimed
from dgz.zcode.text.encoder import TextEncoder

_TOKEN: Final = re.compile(r" ?\w+|\W")
LONGEST_PHRASE: Final = 400  # tokens
REFERENCE_BYTES: Final = 3
# What one more piece of text costs beside its characters: a print opcode, padding, and an abbreviation cut in two.
PIECE_BYTES: Final = 2.3
STRING_BYTES: Final = 1


def share_phrases(image: Image) -> list[str]:
    """Every text must be encodable. The shared ones become strings, whose names it returns."""
    tokens: list[str | None] = [None]
    extents = []
    for routine in image.routines.values():
        for instr in routine.code:
            if type(instr) is Instr and instr.text:
                start = len(tokens)
                tokens += _TOKEN.findall(instr.text)
                extents.append(range(start, len(tokens)))
                tokens.append(None)
    shared = {}
    for length, starts in _choose(tokens, TextEncoder(image.charset)):
        name = f"text {len(image.strings)}"
        image.strings[name] = _joined(tokens, starts[0], starts[0] + length)
        shared.update(dict.fromkeys(starts, (name, length)))
    each_extent = iter(extents)
    for routine in image.routines.values():
        code: Code = []
        for instr in routine.code:
            if type(instr) is Instr and instr.text and not shared.keys().isdisjoint(extent := next(each_extent)):
                code += _in_pieces(instr, tokens, extent, shared)
            else:
                code.append(instr)
        routine.code = code
    return list(dict.fromkeys(name for name, _ in shared.values()))


def _joined(tokens: list[str | None], start: int, end: int) -> str:
    return "".join(filter(None, tokens[start:end]))


def _choose(tokens: list[str | None], encoder: TextEncoder) -> Iterator[tuple[int, list[int]]]:
    claimed = bytearray(len(tokens))

    def appraise(size: float, length: int, starts: list[int]) -> tuple[float, list[int]]:
        """The saving, and the occurrences that add to it."""
        total = -size - STRING_BYTES
        gainful = []
        for start in starts:
            pieces_left = 0
            for neighbour in (start - 1, start + length):
                if tokens[neighbour] is not None and not claimed[neighbour]:
                    pieces_left += 1
            saving = size - REFERENCE_BYTES - PIECE_BYTES * (pieces_left - 1)
            if saving > 0:
                total += saving
                gainful.append(start)
        return total, gainful

    candidates = []
    for length, starts in repeats(tokens, LONGEST_PHRASE):
        size = BYTES_PER_ZCHAR * len(encoder.spell(_joined(tokens, starts[0], starts[0] + length)))
        if size > REFERENCE_BYTES and (saving := appraise(size, length, starts)[0]) > 0:
            candidates.append((-saving, length, size, starts))
    heapq.heapify(candidates)
    while candidates:
        promised, length, size, starts = heapq.heappop(candidates)
        saving, starts = appraise(size, length, unclaimed(starts, length, claimed))
        if saving >= -promised:
            claim(starts, length, claimed)
            yield length, starts
        elif saving > 0:
            heapq.heappush(candidates, (-saving, length, size, starts))


def _in_pieces(instr: Instr, tokens: list[str | None], extent: range, shared: dict[int, tuple[str, int]]) -> Code:
    code = []
    done = extent.start
    for position in extent:
        if position in shared:
            name, length = shared[position]
            if done < position:
                code.append(Instr("print", text=_joined(tokens, done, position)))
            code.append(Instr("print_paddr", (Symbol(name),)))
            done = position + length
    if done < extent.stop:
        code.append(Instr(instr.op, text=_joined(tokens, done, extent.stop)))
    elif instr.op == "print_ret":
        code += [Instr("new_line"), Instr("rtrue")]
    for piece in code:
        piece.origin, piece.heat = instr.origin, instr.heat
    return list(code)
