"""Gives addresses to segments, and fills the gaps that the alignment of routines leaves.

What fills a gap is a small table, or a segment that needs no alignment. It is as hot as the code around it,
unless it is tiny.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping, Sequence
from typing import Final

from dgz.zcode.heat.levels import LEVELS
from dgz.zcode.link.assemble import Assembly
from dgz.zcode.link.memory import MOST_ADDRESSABLE, Filler
from dgz.zcode.link.order import Group
from dgz.zcode.link.segments import Segment

LONGEST_INTRUDER: Final = 14  # bytes of a colder table, for a gap that nothing of its own level can fill


class Placement:
    """`fillers` are by level."""

    def __init__(
        self, start: int, packing: int, assemblies: Mapping[Segment, Assembly], fillers: Sequence[Sequence[Filler]]
    ) -> None:
        self.end = start
        self.segments: dict[Segment, int] = {}  # in order of address
        self.fillers: list[tuple[int, Filler]] = []
        self._packing = packing
        self._assemblies = assemblies
        self._filler_bytes = sum(filler.size for level in fillers for filler in level)
        # By level, and then by the remainder of the size, which is how much of a gap each fills.
        self._fillers: list[list[deque[Filler]]] = [[deque() for _ in range(packing)] for _ in range(LEVELS)]
        for level, of_level in enumerate(fillers):
            for filler in of_level:
                self._fillers[level][filler.size % packing].append(filler)

    @property
    def aligned_end(self) -> int:
        return self.end + (-self.end % self._packing)

    def place(self, groups: Sequence[Group]) -> None:
        last_chance = self._last_addressable_groups(groups)
        for group in groups:
            level = group[0].level
            unaligned: list[deque[Segment]] = [deque() for _ in range(self._packing)]
            for segment in group:
                if not segment.is_entry:
                    unaligned[self._assemblies[segment].size % self._packing].append(segment)
            for segment in group:
                if segment.is_entry:
                    self._fill_gap(level, unaligned)
                    self._add(segment)
            for segment in group:
                if segment not in self.segments:
                    self._add(segment)
            if last_chance.get(level) is group:
                self._add_fillers(level)
        self._add_all_fillers()

    def _last_addressable_groups(self, groups: Sequence[Group]) -> dict[int, Group]:
        """For each level, its last group that leaves room for the fillers in addressable memory."""
        last = {}
        end = self.end + self._filler_bytes
        for group in groups:
            end += sum([self._assemblies[segment].size + 1 for segment in group])
            if end > MOST_ADDRESSABLE:
                break
            last[group[0].level] = group
        return last

    def _fill_gap(self, level: int, unaligned: list[deque[Segment]]) -> None:
        """Takes the largest remainder that fits, again and again."""
        while gap := self.aligned_end - self.end:
            even_gap = gap - gap % 2  # a filler has an even size, and needs an even address
            for remainder in range(gap, 0, -1):
                if unaligned[remainder]:
                    self._add(unaligned[remainder].popleft())
                    break
                if remainder <= even_gap and self._fillers[level][remainder]:
                    self._add_filler(self._fillers[level][remainder].popleft())
                    break
            else:
                if not self._add_colder_filler(level, even_gap):
                    return

    def _add_colder_filler(self, level: int, gap: int) -> bool:
        for colder in reversed(self._fillers[level + 1 :]):
            for fillers in colder[gap:0:-1]:
                if fillers and fillers[0].size <= LONGEST_INTRUDER:
                    self._add_filler(fillers.popleft())
                    return True
        return False

    def _add(self, segment: Segment) -> None:
        size = self._assemblies[segment].size
        if self._filler_bytes and self.aligned_end + size + self._filler_bytes >= MOST_ADDRESSABLE:
            self._add_all_fillers()
        self.segments[segment] = self.aligned_end if segment.is_entry else self.end
        self.end = self.segments[segment] + size

    def _add_all_fillers(self) -> None:
        for level in range(LEVELS):
            self._add_fillers(level)

    def _add_fillers(self, level: int) -> None:
        for fillers in self._fillers[level]:
            while fillers:
                self._add_filler(fillers.popleft())

    def _add_filler(self, filler: Filler) -> None:
        self.end += self.end % 2
        self.fillers.append((self.end, filler))
        self.end += filler.size
        self._filler_bytes -= filler.size
