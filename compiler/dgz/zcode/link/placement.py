"""Gives addresses to routines, and fills the gaps that their alignment leaves with loose tables."""

from __future__ import annotations

from collections.abc import Callable

from dgz.zcode.link.assemble import Assembly
from dgz.zcode.link.memory import MOST_ADDRESSABLE, Loose, Memory


class Placement:
    """The address of each thing that has a name goes into `addresses`."""

    def __init__(self, memory: Memory, packing: int, addresses: dict[str, int]) -> None:
        self.parts: list[tuple[int, Assembly | Loose]] = []
        self.end = memory.size
        self._packing = packing
        self._addresses = addresses
        self._loose_bytes = memory.loose_bytes
        self._by_remainder: list[list[Loose]] = [[] for _ in range(packing)]
        for loose in reversed(memory.loose):
            self._by_remainder[loose.size % packing].append(loose)

    @property
    def aligned_end(self) -> int:
        return self.end + -self.end % self._packing

    def append(self, part: Assembly | Loose) -> None:
        self.parts.append((self.end, part))
        self.end += part.size

    def add(self, name: str, assemble_at: Callable[[int], Assembly]) -> Assembly:
        self._fill_gap()
        assembly = assemble_at(self.aligned_end)
        if self._loose_bytes and self.aligned_end + assembly.size + self._loose_bytes >= MOST_ADDRESSABLE:
            self.add_loose()
            assembly = assemble_at(self.aligned_end)
        self.end = self._addresses[name] = self.aligned_end
        self.append(assembly)
        return assembly

    def add_loose(self) -> None:
        """Places all that are left."""
        for tables in self._by_remainder:
            while tables:
                self._append_loose(tables.pop())

    def _fill_gap(self) -> None:
        while gap := (self.aligned_end - self.end) // 2 * 2:
            tables = next(filter(None, self._by_remainder[gap:0:-1]), None)
            if tables is None:
                return
            self._append_loose(tables.pop())

    def _append_loose(self, loose: Loose) -> None:
        self.end = self._addresses[loose.name] = self.end + self.end % 2
        self._loose_bytes -= loose.size
        self.append(loose)
