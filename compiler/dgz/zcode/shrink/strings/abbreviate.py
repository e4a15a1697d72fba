"""Chooses the abbreviations of one story."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Sequence
from typing import Final

from dgz.zcode.image import Image
from dgz.zcode.instructions import Instr, Symbol
from dgz.zcode.shrink.outline.repeats import claim, repeats, unclaimed
from dgz.zcode.shrink.prices import Prices
from dgz.zcode.text.charset import Charset
from dgz.zcode.text.encoder import MOST_ABBREVIATIONS, REFERENCE_ZCHARS, TextEncoder

LONGEST: Final = 20
# More text than this is sampled, since it would hardly change the choice.
SAMPLE: Final = 60_000
# A run that occurs less than once in this many characters is never among the best.
RAREST: Final = 5000
ENTRY_ZCHARS: Final = 4  # its word in the table, and the padding of its text
# On a 6502, each byte that abbreviations save in a text makes printing it slower by about this many instructions.
TIME_PER_BYTE_SAVED: Final = 2


def hot_texts(image: Image, prices: Prices) -> set[str]:
    """Those in which abbreviations would cost more in time than they save in bytes."""
    totals: dict[str, float] = defaultdict(float)
    for routine in image.routines.values():
        for instr, price in zip(routine.code, prices.of(routine.code), strict=True):
            if type(instr) is Instr and instr.text:
                totals[instr.text] += price
            elif type(instr) is Instr and instr.op == "print_paddr" and type(string := instr.args[0]) is Symbol:
                totals[image.strings[string.name]] += price
    return {text for text, price in totals.items() if price * TIME_PER_BYTE_SAVED > 1}


def choose_abbreviations(texts: Sequence[str], charset: Charset) -> list[str]:
    """Greedily, by what each saves in the text that the earlier ones have left."""
    spell = TextEncoder(charset).spell
    stride = 1 + sum(map(len, texts)) // SAMPLE
    corpus = "\0" + "\0".join(texts[::stride]) + "\0"
    claimed = bytearray(len(corpus))

    def saving(zchars: int, count: int) -> int:
        return (zchars - REFERENCE_ZCHARS) * count * stride - zchars - ENTRY_ZCHARS

    candidates = []
    for length, starts in repeats([None if c == "\0" else c for c in corpus], LONGEST, 2 + len(corpus) // RAREST):
        text = corpus[starts[0] : starts[0] + length]
        zchars = len(spell(text))
        if saving(zchars, len(starts)) > 0:
            candidates.append((-saving(zchars, len(starts)), text, zchars, starts))
    heapq.heapify(candidates)
    chosen: list[str] = []
    while candidates and len(chosen) < MOST_ABBREVIATIONS:
        promised, text, zchars, starts = heapq.heappop(candidates)
        starts = unclaimed(starts, len(text), claimed)
        saved = saving(zchars, len(starts))
        if saved == -promised:
            chosen.append(text)
            claim(starts, len(text), claimed)
        elif saved > 0:
            heapq.heappush(candidates, (-saved, text, zchars, starts))
    return chosen
