"""Finds the runs that occur more than once in a sequence."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence


def repeats(items: Sequence[Hashable], longest: int, fewest: int = 2) -> Iterator[tuple[int, list[int]]]:
    """Yields the length and the starts of each run that occurs `fewest` times and cannot grow without losing one.

    None is in no run. The sequence must begin and end with it. Occurrences may overlap.
    """
    pending: list[tuple[int, Sequence[int]]] = [(0, range(len(items)))]
    while pending:
        length, starts = pending.pop()
        by_next: dict[Hashable, list[int]] = {}
        for start in starts:
            item = items[start + length]
            if item in by_next:
                by_next[item].append(start)
            else:
                by_next[item] = [start]
        if length and (len(by_next) > 1 or None in by_next or length == longest):
            yield length, list(starts)
        if length < longest:
            for item, longer in by_next.items():
                if len(longer) >= fewest and item is not None and not _grows_leftwards(items, longer):
                    pending.append((length + 1, longer))


def _grows_leftwards(items: Sequence[Hashable], starts: list[int]) -> bool:
    before = items[starts[0] - 1]
    return before is not None and all(items[start - 1] == before for start in starts)


def unclaimed(starts: list[int], length: int, claimed: bytearray) -> list[int]:
    """The occurrences that overlap neither a claimed place nor each other."""
    free = []
    end = 0
    for start in starts:
        if start >= end and claimed.find(1, start, start + length) < 0:
            free.append(start)
            end = start + length
    return free


def claim(starts: list[int], length: int, claimed: bytearray) -> None:
    for start in starts:
        claimed[start : start + length] = b"\1" * length
