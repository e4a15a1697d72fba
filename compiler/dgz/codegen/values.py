"""How a Dialog value fits in a Z-machine word, and how the heaps hold the rest.

Read as a signed number, a word is one of these. The borders depend on the program and on -H; the support
routines know them by the names in capitals.

    -32768 ...      reference       a heap word: `loadw CELL v`. An unbound variable refers to itself.
    FIRST_PAIR ...  pair            two words, `loadw HEAD v` and `loadw TAIL v`; in the heap
    FIRST_STATIC ... -1             or, for constant lists, in the static memory that follows the heap
    0               no value        failure, or an unset variable
    1 ... LAST_OBJECT  object       also its Z-machine object number
    NIL             the empty list  LAST_OBJECT + 1
    FIRST_WORD ...  word            NIL + 1, plus its index in the Z-machine dictionary
    FIRST_CHARACTER ...  word       of one character: plus its ZSCII code
    FIRST_EXTENDED ...   word       two heap words, `loadw STEM v` and `loadw ENDING v`
    ZERO ... 32767  number          0x4000 plus its value

So `jl v FIRST_PAIR` finds a reference, and after that `jl v 0` a pair and `jl v ZERO` anything but a number.
Addresses wrap at 64 KB, so no tag is ever masked off. A reference may point at either word of a pair.

An extended word is typed or joined text that is not simply a dictionary word. If it begins with one, STEM is
that word and ENDING the list of its other characters; otherwise STEM is the list of all its characters and
ENDING is NIL. These lists hold no references. Words unify when their stems do.

The main heap grows down. The global `heap` is the pair value of the lowest word in use, so a pair is made by
`sub heap 2 -> heap`, a check that `heap` is not below `heap_floor`, and two stores; its value is `heap`.
Adding TO_REFERENCE or TO_EXTENDED to a pair value gives the other values for the same address. Call frames
that did not fit on the Z-machine's stack pile up from the bottom, raising `heap_floor`. Suspended queries
leave frames among the terms, so the heap cannot be read without following pointers.

The auxiliary heap is the word array AUX. Collected values fill it from index 0; `aux` is the first free
index. The trail fills it from the other end; `trail` is the lowest index in use. Each entry is a reference
that has been bound. Every binding is trailed.
"""

from dataclasses import dataclass
from typing import Final

ZERO: Final = 0x4000
LARGEST_NUMBER: Final = 0x3FFF
FIRST_REFERENCE: Final = -0x8000
CHARACTERS: Final = 256


@dataclass(frozen=True)
class ValueSpace:
    """The borders between the kinds of value, for one program."""

    objects: int
    words: int
    heap: int
    long_term: int

    @property
    def nil(self) -> int:
        return self.objects + 1

    @property
    def first_word(self) -> int:
        return self.nil + 1

    @property
    def first_character(self) -> int:
        return self.first_word + self.words

    @property
    def first_extended(self) -> int:
        return self.first_character + CHARACTERS

    @property
    def first_pair(self) -> int:
        """Handles into the long-term heap lie below it too."""
        return FIRST_REFERENCE + max(self.heap, self.long_term)

    @property
    def first_static(self) -> int:
        return self.first_pair + self.heap

    @property
    def largest_heap(self) -> int:
        """The most heap words that extended words can still point at."""
        return ZERO - self.first_extended

    def constants(self) -> dict[str, int]:
        return {
            "FIRST_PAIR": self.first_pair,
            "FIRST_STATIC": self.first_static,
            "LAST_OBJECT": self.objects,
            "NIL": self.nil,
            "FIRST_WORD": self.first_word,
            "FIRST_CHARACTER": self.first_character,
            "FIRST_EXTENDED": self.first_extended,
            "ZERO": ZERO,
            "TO_REFERENCE": FIRST_REFERENCE - self.first_pair,
            "TO_EXTENDED": self.first_extended - self.first_pair,
        }

    def bases(self) -> dict[str, int]:
        """What to add to the heap's address to get each base for `loadw`."""
        return {
            "CELL": -2 * FIRST_REFERENCE,
            "HEAD": -2 * self.first_pair,
            "TAIL": -2 * self.first_pair + 2,
            "STEM": -2 * self.first_extended,
            "ENDING": -2 * self.first_extended + 2,
        }
