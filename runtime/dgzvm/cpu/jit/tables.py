"""Lookup tables for translated code. Indexing a tuple is quicker in Python than adding, masking or shifting.

An address table gives the place of a word in `Memory.words`. Where the quick way will not do, it gives None or ends,
so the access raises an exception and the processor hands the instruction to the interpreter.

WRAP            a sum or difference of two words, modulo 65536
ORDER           a word's rank in signed order
READ            a word by its address, which may wrap at 64 KB unless the machine is strict
READ_NTH        the same by half its address, rounded down
WRITE           a word of dynamic memory by its address; the header is left out, because writes to it have effects
WRITE_NTH       the same by half its address
GLOBAL          a global variable by its number
OBJECT          the word that holds the first byte of an object's entry, from version 4 on
ATTRIBUTE_WORD  how far from that word an attribute lies
ATTRIBUTE_BIT   its mask

A name may end in a number: `READ4[x]` is `READ[x+4]`.
"""

from collections.abc import Callable
from functools import cache, lru_cache

from dgzvm.core.objects import ObjectLayout
from dgzvm.formats.opcodes import FIRST_GLOBAL
from dgzvm.formats.story import HEADER_SIZE, Story

Table = tuple[int | None, ...]


@cache
def _all_words() -> Table:
    return tuple(range(0x10000))


def plain_globals(story: Story) -> range:
    """The variables that translated code may treat as plain words of memory. In a sound story, all globals."""
    if story.globals < HEADER_SIZE:
        return range(0)
    return range(FIRST_GLOBAL, min(FIRST_GLOBAL + (story.static_base - story.globals) // 2, 256))


def _aligned_words(skew: int, start: int, end: int) -> Table:
    """By byte address: the words that lie between two addresses and do not straddle."""
    table: list[int | None] = [None] * 0x10000
    addresses = range(start + (start + skew) % 2, end - 1, 2)
    first = (addresses.start + skew) // 2
    table[addresses.start : end - 1 : 2] = _all_words()[first : first + len(addresses)]
    return tuple(table)


class Tables:
    """Makes each table when it is first needed."""

    def __init__(self, story: Story, strict: bool) -> None:
        skew, layout, words = story.globals & 1, ObjectLayout(story), _all_words()
        object_zero, odd = divmod(layout.entry_zero + skew, 2)
        bits = range(8 * odd, 8 * odd + layout.attributes)
        first_global = (story.globals + 1) // 2
        laps = 1 if strict else 3  # a table's address plus twice an index can pass 64 KB twice
        self._made: dict[str, Table] = {}
        self._recipes: dict[str, Callable[[], Table]] = {
            "WRAP": lambda: words * 2,
            "ORDER": lambda: words[0x8000:] + words[:0x8000],
            "READ": lambda: _aligned_words(skew, 0, 0x10000) * laps,
            "READ_NTH": lambda: self["READ"][skew:0x10000:2] * laps,
            "WRITE": lambda: _aligned_words(skew, HEADER_SIZE, story.static_base) * laps,
            "WRITE_NTH": lambda: self["WRITE"][skew:0x10000:2] * laps,
            "GLOBAL": lambda: (None,) * FIRST_GLOBAL + words[first_global:][: len(plain_globals(story))],
            "OBJECT": lambda: (None, *words[object_zero + 7 : story.static_base // 2 - 7 : 7]),
            "ATTRIBUTE_WORD": lambda: tuple(bit // 16 for bit in bits),
            "ATTRIBUTE_BIT": lambda: tuple(0x8000 >> bit % 16 for bit in bits),
        }

    def __contains__(self, name: str) -> bool:
        return name.rstrip("0123456789") in self._recipes

    def __getitem__(self, name: str) -> Table:
        if name not in self._made:
            base = name.rstrip("0123456789")
            offset = int(name[len(base) :] or 0)
            self._made[name] = self[base][offset : offset + 0x10000] if offset else self._recipes[name]()
        return self._made[name]


shared_tables = lru_cache(maxsize=4)(Tables)
