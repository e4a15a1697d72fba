"""What is known about a value, as a set of bits: each bit is something that it may be.

The six kinds are told apart for the value itself, for its elements, and for everything nested deeper. So `|`
joins two types. A value that may be unbound can later become anything, so FREE comes only in ANY.
"""

from collections.abc import Iterable
from functools import cache
from typing import Final

Type = int

NOTHING: Final = 0
OBJECT: Final = 1
NUMBER: Final = 2
WORD: Final = 4
EXTENDED: Final = 8
NIL: Final = 16
PAIR: Final = 32
KINDS: Final = 63
ATOMS: Final = KINDS & ~PAIR
SIMPLE_ATOMS: Final = ATOMS & ~EXTENDED  # two of these unify only if they are identical
WORDS: Final = WORD | EXTENDED
LIST: Final = NIL | PAIR

_LEVEL: Final = 6  # a shift by this turns kinds of the value into kinds of its elements
_ELEMENTS: Final = KINDS << _LEVEL
_DEEPER: Final = KINDS << 2 * _LEVEL

FREE: Final = 1 << 18  # an unbound variable
REFERENCE: Final = 1 << 19  # must be dereferenced before use
INNER_FREE: Final = 1 << 20  # has an unbound variable inside
TAIL_FREE: Final = 1 << 21  # has an unbound variable where its last tail should be
INNER_REFERENCE: Final = 1 << 22
IMPROPER: Final = 1 << 23  # has a list inside, or is one, that ends in something other than []

ANY: Final = (1 << 24) - 1
UNBOUND: Final = FREE | INNER_FREE | TAIL_FREE
REFERENCES: Final = REFERENCE | INNER_REFERENCE
GROUND: Final = ANY & ~UNBOUND
CONTENTS: Final = ANY & ~(KINDS | FREE | REFERENCE)
ANY_PAIR: Final = PAIR | CONTENTS
ON_HEAP: Final = PAIR | EXTENDED | REFERENCE
_OPEN: Final = CONTENTS & ~TAIL_FREE
_WORDS_BY_LEVEL: Final = (WORDS, WORDS << _LEVEL, WORDS << 2 * _LEVEL)
_WORDS_ANYWHERE: Final = sum(_WORDS_BY_LEVEL)
_NAMES: Final = {OBJECT: "object", NUMBER: "number", WORDS: "word", NIL: "[]"}


@cache
def element(of: Type) -> Type:
    """The type of any element of a list."""
    if of & INNER_FREE:
        return ANY
    result = of >> _LEVEL & KINDS
    if result & PAIR:
        deeper = of & _DEEPER
        result |= deeper >> _LEVEL | of & (INNER_REFERENCE | IMPROPER)
        if deeper & PAIR << 2 * _LEVEL:
            result |= deeper
    return result | REFERENCE if of & INNER_REFERENCE else result


def tail(of: Type) -> Type:
    """The type of any tail of a list."""
    if of & TAIL_FREE:
        return ANY
    result = of & CONTENTS | (KINDS if of & IMPROPER else LIST)
    return result | REFERENCE if of & INNER_REFERENCE else result


@cache
def pair(head: Type, rest: Type) -> Type:
    head_one_level_down = (head & (KINDS | _ELEMENTS)) << _LEVEL | head & _DEEPER
    result = PAIR | head_one_level_down | head & (INNER_REFERENCE | IMPROPER) | rest & CONTENTS
    if head & UNBOUND:
        result |= _OPEN
    if (head | rest) & REFERENCE:
        result |= INNER_REFERENCE
    return result | IMPROPER if rest & ATOMS & ~NIL else result


def union(each: Iterable[Type]) -> Type:
    result = NOTHING
    for type in each:
        result |= type
    return result


def list_of(item: Type) -> Type:
    return pair(item, NIL) | NIL if item & KINDS else NIL


def is_within(narrow: Type, wide: Type) -> bool:
    return not narrow & ~wide


def meet(first: Type, second: Type) -> Type:
    """What both allow. It has no kind left if they contradict each other."""
    result = first & second
    if result & PAIR and result & _ELEMENTS:
        return result
    return result & ~(PAIR | CONTENTS)


def only(of: Type, kinds: Type) -> Type:
    """The type of a value that has turned out to be bound to one of `kinds`."""
    return meet(of, kinds | CONTENTS | REFERENCE)


@cache
def unifiable(of: Type) -> Type:
    """The type of whatever has been unified with a value of this type."""
    result = of | (REFERENCES if of & PAIR else REFERENCE)
    for words in _WORDS_BY_LEVEL:
        if of & words:
            result |= words  # a dictionary word unifies with its extended forms
    return result


def unify_only_if_identical(one: Type, other: Type) -> bool:
    """For two dereferenced values without unbound parts."""
    may_share_a_stem = (one | other) & EXTENDED and one & WORDS and other & WORDS
    return not may_share_a_stem and not one & other & PAIR


def has_words(of: Type) -> bool:
    """Words are the only values that can unify without being alike."""
    return bool(of & (_WORDS_ANYWHERE | IMPROPER))


def copied(of: Type) -> Type:
    """The type of a copy, which has references only where it has unbound variables."""
    return of if of & UNBOUND else of & ~REFERENCES


def coarse(of: Type) -> Type:
    """Forgets the kinds inside a list, so that a type that keeps growing settles sooner."""
    return of | _ELEMENTS | _DEEPER if of & PAIR else of


def describe(of: Type) -> str:
    if of & FREE:
        return "anything, perhaps unbound"
    names = [name for kind, name in _NAMES.items() if of & kind]
    if of & PAIR:
        items = element(of)
        if of & INNER_FREE:
            names.append("list with unbound parts")
        elif not items & KINDS:
            names.append("list")
        else:
            names.append("nested list" if items & PAIR else f"list of {describe(items).replace(' or ', '/')}")
    return " or ".join(names) or "nothing"
