"""Finds the runs that occur more than once in a sequence."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence


def repeats(items: Sequence[Hashable], longest: int, fewest: int = 2) -> Iterator[tuple[int, list[int]]]:
    """Yields the length and the starts of each run that occurs `fewest` times and cannot grow without losing one.

    None is in no run. The sequence must begin and end with it. Occurrences may overlap.
    """
    pending: list[tuple[int, Sequence[int]]] = [(0, range(len(items)))]
    while pending:
        length, starts = pending.pop()
        by_next: dict[Hashable, list[int]] = defaultdict(list)
        for start in starts:
            by_next[items[start + length]].append(start)
        if length and (len(by_next) > 1 or None in by_next or length == longest):
            yield length, list(starts)
        if length < longest:
            for item, longer in by_next.items():
                if len(longer) >= fewest and item is not None and not _grows_leftwards(items, longer):
                    pending.append((length + 1, longer))


def _grows_leftwards(items: Sequence[Hashable], starts: list[int]) -> bool:
    before = items[starts[0] - 1]
    if before is None or items[starts[-1] - 1] != before:
        return False
    return len(starts) <= 2 or all(items[start - 1] == before for start in starts)


def unclaimed(starts: list[int], length: int, claimed: bytearray) -> list[int]:
    """The occurrences that overlap neither a claimed place nor each other."""
    free = []
    end = 0
    for start in starts:
        if start >= end and not claimed[start] and claimed.find(1, start, start + length) < 0:
            free.append(start)
            end = start + length
    return free


def claim(starts: list[int], length: int, claimed: bytearray) -> None:
    for start in starts:
        claimed[start : start + length] = b"\1" * length
