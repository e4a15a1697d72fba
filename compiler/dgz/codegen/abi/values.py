"""How a Dialog value fits in a Z-machine word, and how the heaps hold the rest.

Read as a signed number, a word is one of these. The borders depend on the program and on -H; the support
routines know them by the names in capitals.

    -32768 ...           word       extended: two heap words, its stem and its ending
    FIRST_STATIC_WORD ...           the same in static memory, for a long word of the source
    FIRST_WORD ...       word       plus its index in the Z-machine dictionary
    FIRST_CHARACTER ...  word       of one character: plus its ZSCII code
    ZERO ... -1          number     -16384 plus its value
    0                    no value   failure, or an unset variable
    1 ... LAST_OBJECT    object     also its Z-machine object number
    NIL                  the empty list: LAST_OBJECT + 1
    FIRST_PAIR ...       pair       NIL + 1 and on: two heap words, `loadw HEAD v` and `loadw TAIL v`
    FIRST_STATIC ...                the same in the static memory that follows the heap, for a constant list
    FIRST_REFERENCE ... 32767       a reference to one heap word. An unbound variable refers to itself.

So `jl v FIRST_REFERENCE` rules out a reference, and after that `jg v NIL` finds a pair and `jl v FIRST_WORD` an
extended word. A reference may point at either word of a pair.

Not every interpreter wraps an address at 64 KB, so only pair values index memory: they are small and positive, and
the object table before the heap keeps HEAD from being negative. Subtracting TO_REFERENCE or TO_EXTENDED from one of
the other values gives the pair value for the same address.

An extended word is typed or joined text that is not simply a dictionary word. If it begins with one, its stem is
that word and its ending the list of its other characters; otherwise its stem is the list of all its characters and
its ending is NIL. These lists hold no references. Words unify when their stems do.

The main heap grows down. The global `heap` is the pair value of the lowest word in use, so a pair is made by
`sub heap 2 -> heap`, a check that `heap` is not below `heap_floor`, and two stores; its value is `heap`.
Call frames that did not fit on the Z-machine's stack pile up from the bottom, raising `heap_floor`. Suspended
queries leave frames among the terms, so the heap cannot be read without following pointers.

The auxiliary heap is the word array AUX. Collected values fill it from index 0; `aux` is the first free
index. The trail fills it from the other end; `trail` is the lowest index in use. Each entry is the pair value
of a word that has been bound. emit/backtracking.py says which bindings are trailed.
"""

from dataclasses import dataclass
from typing import Final

FIRST_EXTENDED: Final = -0x8000
ZERO: Final = -0x4000
LARGEST_NUMBER: Final = 0x3FFF
LARGEST_VALUE: Final = 0x7FFF
CHARACTERS: Final = 256
FIRST_CHARACTER: Final = ZERO - CHARACTERS
MOST_WORDS: Final = FIRST_CHARACTER - FIRST_EXTENDED


def is_number(value: int) -> bool:
    return ZERO <= value < 0


@dataclass(frozen=True)
class ValueSpace:
    """The borders between the kinds of value, for one program."""

    objects: int
    words: int
    heap: int
    long_term: int

    @property
    def first_word(self) -> int:
        return FIRST_CHARACTER - self.words

    @property
    def nil(self) -> int:
        return self.objects + 1

    @property
    def first_pair(self) -> int:
        return self.nil + 1

    @property
    def first_static(self) -> int:
        return self.first_pair + self.heap

    @property
    def references(self) -> int:
        """Handles into the long-term heap have the values of references too."""
        return max(self.heap, self.long_term)

    @property
    def first_reference(self) -> int:
        return LARGEST_VALUE + 1 - self.references

    @property
    def to_extended(self) -> int:
        return FIRST_EXTENDED - self.first_pair

    @property
    def largest_heap(self) -> int:
        """The most heap words that extended words can still point at."""
        return self.first_word - FIRST_EXTENDED

    def constants(self) -> dict[str, int]:
        return {
            "FIRST_STATIC_WORD": FIRST_EXTENDED + min(self.heap, self.largest_heap),
            "FIRST_WORD": self.first_word,
            "FIRST_CHARACTER": FIRST_CHARACTER,
            "ZERO": ZERO,
            "LARGEST_NUMBER": LARGEST_NUMBER,
            "LAST_OBJECT": self.objects,
            "NIL": self.nil,
            "FIRST_PAIR": self.first_pair,
            "FIRST_STATIC": self.first_static,
            "FIRST_REFERENCE": self.first_reference,
            "TO_REFERENCE": self.first_reference - self.first_pair,
            "TO_EXTENDED": self.to_extended,
            "LONGEST_FLAT": self.references // 2 - 1,
        }

    def bases(self) -> dict[str, int]:
        """What to add to the heap's address to get each base for `loadw`."""
        return {"HEAD": -2 * self.first_pair, "TAIL": -2 * self.first_pair + 2}
