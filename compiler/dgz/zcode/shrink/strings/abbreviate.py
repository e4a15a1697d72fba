"""Chooses the abbreviations of one story."""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from typing import Final

from dgz.zcode.shrink.outline.repeats import claim, repeats, unclaimed
from dgz.zcode.text.charset import Charset
from dgz.zcode.text.encoder import MOST_ABBREVIATIONS, REFERENCE_ZCHARS, TextEncoder

LONGEST: Final = 20
# More text than this is sampled, since it would hardly change the choice.
SAMPLE: Final = 60_000
# A run that occurs less than once in this many characters is never among the best.
RAREST: Final = 5000
ENTRY_ZCHARS: Final = 4  # its word in the table, and the padding of its text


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
