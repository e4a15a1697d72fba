"""Gives addresses to routines, and fills the gaps that their alignment leaves with small tables."""

from __future__ import annotations

from collections.abc import Callable

from dgz.zcode.link.assemble import Assembly
from dgz.zcode.link.memory import MOST_ADDRESSABLE, Filler, Memory


class Placement:
    """The address of each thing that has a name goes into `addresses`."""

    def __init__(self, memory: Memory, packing: int, addresses: dict[str, int]) -> None:
        self.parts: list[tuple[int, Assembly | Filler]] = []
        self.end = memory.size
        self._packing = packing
        self._addresses = addresses
        self._filler_bytes = memory.filler_bytes
        self._by_remainder: list[list[Filler]] = [[] for _ in range(packing)]
        for filler in reversed(memory.fillers):
            self._by_remainder[filler.size % packing].append(filler)

    @property
    def aligned_end(self) -> int:
        return self.end + (-self.end % self._packing)

    def append(self, part: Assembly | Filler) -> None:
        self.parts.append((self.end, part))
        self.end += part.size

    def add(self, name: str, assemble_at: Callable[[int], Assembly]) -> Assembly:
        self._fill_gap()
        assembly = assemble_at(self.aligned_end)
        if self._filler_bytes and self.aligned_end + assembly.size + self._filler_bytes >= MOST_ADDRESSABLE:
            self.add_fillers()
            assembly = assemble_at(self.aligned_end)
        self.end = self._addresses[name] = self.aligned_end
        self.append(assembly)
        return assembly

    def add_fillers(self) -> None:
        """Places all that are left."""
        for tables in self._by_remainder:
            while tables:
                self._append_filler(tables.pop())

    def _fill_gap(self) -> None:
        while gap := (self.aligned_end - self.end) // 2 * 2:
            # A filler narrows the gap by the remainder of its size, so the largest remainder that fits is best.
            fitting = [tables for tables in self._by_remainder[1 : gap + 1] if tables]
            if not fitting:
                return
            self._append_filler(fitting[-1].pop())

    def _append_filler(self, filler: Filler) -> None:
        self.end = self._addresses[filler.name] = self.end + self.end % 2
        self._filler_bytes -= filler.size
        self.append(filler)
