"""Lookup tables for translated code. Indexing a list is quicker in Python than masking or shifting.

An address table gives the place of a word in `Memory.words`. Where the quick way will not do, it gives None or ends,
so the access raises an exception and the processor hands the instruction to the interpreter.
"""

from functools import cache, lru_cache

from dgzvm.cpu.decoder import FIRST_GLOBAL
from dgzvm.objects import ObjectLayout
from dgzvm.story import HEADER_SIZE, Story

AddressTable = list[int | None]


@cache
def _all_words() -> list[int]:
    return list(range(0x10000))


@cache
def _arithmetic_tables() -> dict[str, list[int]]:
    words = _all_words()
    return {"WRAP": words * 2, "ORDER": words[0x8000:] + words[:0x8000]}


def _aligned_words(skew: int, start: int, end: int) -> AddressTable:
    """By byte address: the words that lie between two addresses and do not straddle."""
    table: AddressTable = [None] * 0x10000
    addresses = range(start + (start + skew) % 2, end - 1, 2)
    first = (addresses.start + skew) // 2
    table[addresses.start : end - 1 : 2] = _all_words()[first : first + len(addresses)]
    return table


@cache
def _read_tables(skew: int) -> dict[str, AddressTable]:
    table = _aligned_words(skew, 0, 0x10000)
    return {"READ": table * 2, "READ_NTH": table[skew::2] * 3}


def plain_globals(story: Story) -> range:
    """The variables that translated code may treat as plain words of memory. In a sound story, all globals."""
    if story.globals < HEADER_SIZE:
        return range(0)
    return range(FIRST_GLOBAL, min(FIRST_GLOBAL + (story.static_base - story.globals) // 2, 256))


@lru_cache(maxsize=4)
def lookup_tables(story: Story) -> dict[str, object]:
    """The tables by the names that translated code uses.

    WRAP       a sum or difference of two words, modulo 65536
    ORDER      a word's rank in signed order
    READ       a word by its address, which may have wrapped once
    READ_NTH   the same by half its address, rounded down
    WRITE      a word of dynamic memory by its address; the header is left out, because writes to it have effects
    WRITE_NTH  the same by half its address
    GLOBAL     a global variable by its number
    OBJECT     the word that holds the first byte of an object's entry, from version 4 on
    ATTRIBUTE_WORD, ATTRIBUTE_BIT  how far from that word an attribute lies, and its mask
    """
    skew = story.globals & 1
    writable = _aligned_words(skew, HEADER_SIZE, story.static_base)
    layout = ObjectLayout(story)
    entries = _all_words()[(layout.entry_zero + skew) // 2 : story.static_base // 2 - 7 : 7]
    bits = [attribute + 8 * ((layout.entry_zero + skew) & 1) for attribute in range(layout.attributes)]
    return {
        **_arithmetic_tables(),
        **_read_tables(skew),
        "WRITE": writable + writable[: story.static_base],
        "WRITE_NTH": writable[skew::2] * 3,
        "GLOBAL": [None] * FIRST_GLOBAL + [(story.globals + 1) // 2 + n for n in range(len(plain_globals(story)))],
        "OBJECT": [None, *entries[1:]],
        "ATTRIBUTE_WORD": [bit // 16 for bit in bits],
        "ATTRIBUTE_BIT": [0x8000 >> bit % 16 for bit in bits],
    }
