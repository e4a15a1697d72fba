"""Small operations on terms, and on sets of objects held as bits."""

from collections.abc import Iterable, Iterator
from functools import cache

from dgz.program.bitsets import BitSet, all_below, ascending, bitset, only
from dgz.program.model import NIL, List, Object, Term, Var

variable = cache(Var)  # all rules share one Var for each index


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


def lower_case(word: str) -> str:
    """A character at a time, as input is: str.lower would look at the neighbours of a Greek sigma."""
    if word.isascii():
        return word.lower()
    return "".join(map(_lower_case_letter, word))


def _lower_case_letter(letter: str) -> str:
    small = letter.lower()
    return small if len(small) == 1 else letter


def every_object(count: int) -> BitSet:
    return all_below(count + 1) & ~only(0)  # objects are numbered from 1


def object_bits(terms: Iterable[Term]) -> BitSet:
    return bitset(term.number for term in terms if isinstance(term, Object))


def object_numbers(objects: BitSet) -> tuple[int, ...]:
    return tuple(ascending(objects))
