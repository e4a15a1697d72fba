"""Small operations on terms, and on sets of objects held as bits."""

from collections.abc import Iterable, Iterator
from functools import cache

from dgz.program.model import NIL, List, Object, Term, Var

variable = cache(Var)


def make_list(items: tuple[Term, ...], tail: Term = NIL) -> Term:
    if isinstance(tail, List):
        return List(items + tail.items, tail.tail)
    return List(items, tail) if items else tail


def leaves(term: Term | None) -> Iterator[Term | None]:
    if isinstance(term, List):
        for item in term.items:
            yield from leaves(item)
        yield term.tail
    else:
        yield term


def distinct_leaves(terms: Iterable[Term], seen: set[int] | None = None) -> Iterator[Term]:
    """Enters each list only once. Those in a computed value may be shared, and hashing one would walk it."""
    seen = set() if seen is None else seen
    for term in terms:
        if not isinstance(term, List):
            yield term
        elif id(term) not in seen:
            seen.add(id(term))
            yield from distinct_leaves((*term.items, term.tail), seen)


def bits_of(members: Iterable[int]) -> int:
    """A set of small numbers, as the bits of an integer."""
    bits = 0
    for member in members:
        bits |= 1 << member
    return bits


def variable_bits(term: Term | None) -> int:
    if type(term) is Var:
        return 1 << term.index
    if type(term) is not List:
        return 0
    bits = variable_bits(term.tail)
    for item in term.items:
        bits |= variable_bits(item)
    return bits


def lower_case(word: str) -> str:
    """A character at a time, as input is: str.lower would look at the neighbours of a Greek sigma."""
    if word.isascii():
        return word.lower()
    return "".join(small if len(small := character.lower()) == 1 else character for character in word)


def every_object(count: int) -> int:
    return (2 << count) - 2


def object_bits(terms: Iterable[Term]) -> int:
    bits = 0
    for term in terms:
        if isinstance(term, Object):
            bits |= 1 << term.number
    return bits


def object_numbers(bits: int) -> tuple[int, ...]:
    numbers = []
    while bits:
        lowest = bits & -bits
        numbers.append(lowest.bit_length() - 1)
        bits ^= lowest
    return tuple(numbers)
