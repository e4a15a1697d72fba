"""Sets of small numbers, held as the bits of an integer: objects, variables, or positions among arguments.

The analyses join such sets so often that Python's own would be too slow. `|` is union, `&` is intersection, and `~`
is complement, so `a & ~b` is what `a` has and `b` lacks.
"""

from collections.abc import Iterable, Iterator
from typing import Final

BitSet = int

NOTHING: Final = 0
EVERYTHING: Final = ~NOTHING


def only(member: int) -> BitSet:
    return 1 << member


def bitset(numbers: Iterable[int]) -> BitSet:
    bits = NOTHING
    for number in numbers:
        bits |= 1 << number
    return bits


def all_below(limit: int) -> BitSet:
    return (1 << limit) - 1


def contains(bits: BitSet, member: int) -> bool:
    return bool(bits >> member & 1)


def lowest(bits: BitSet) -> int:
    lowest_bit = bits & -bits  # negating flips every bit above the lowest one
    return lowest_bit.bit_length() - 1


def ascending(bits: BitSet) -> Iterator[int]:
    while bits:
        member = lowest(bits)
        yield member
        bits ^= 1 << member
