"""The order of the passes over the whole image."""

from __future__ import annotations

from typing import Final

from dgz.zcode.abbreviate import choose_abbreviations
from dgz.zcode.canonical import fold_constants
from dgz.zcode.code import Instr
from dgz.zcode.image import Image
from dgz.zcode.memory import MOST_ADDRESSABLE, MOST_GLOBALS, Memory
from dgz.zcode.phrases import share_phrases
from dgz.zcode.printing import with_encodable_text
from dgz.zcode.promote import GLOBAL_BYTES, best_constants, promote
from dgz.zcode.reach import reachable
from dgz.zcode.text import TextEncoder
from dgz.zcode.twins import merge_twins

# Addressable memory that is left alone, for the first instruction and for alignment.
RESERVE: Final = 16


def shrink(image: Image) -> None:
    """Makes an allocated, complete image smaller. Two routines that do the same may end up at one address."""
    image.routines = with_encodable_text(image).routines
    _drop_unreachable(image)
    fold_constants(image)
    merge_twins(image)
    share_phrases(image)
    memory = Memory(image, _drop_unreachable(image), TextEncoder(image.charset))
    room = MOST_ADDRESSABLE - RESERVE - memory.size
    room -= _abbreviate(image, room)
    spare_globals = min(MOST_GLOBALS - len(memory.global_numbers), room // GLOBAL_BYTES)
    promote(image, best_constants(image, max(0, spare_globals)))


def _drop_unreachable(image: Image) -> list[str]:
    names = reachable(image)
    needed = set(names)
    image.routines = {name: routine for name, routine in image.routines.items() if name in needed}
    return names


def _abbreviate(image: Image, room: int) -> int:
    """Returns the addressable memory that the abbreviations take."""
    texts = [i.text for routine in image.routines.values() for i in routine.code if type(i) is Instr and i.text]
    texts += map(image.charset.approximate, image.strings.values())
    plain = TextEncoder(image.charset)
    image.abbreviations = []
    taken = 0
    for abbreviation in choose_abbreviations(texts, image.charset):
        size = 2 + len(plain.encode(abbreviation))
        if taken + size <= room:
            image.abbreviations.append(abbreviation)
            taken += size
    return taken
