"""A compiled story as the tools see it while it runs. codegen/abi/values.py describes the heaps."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from dgz.codegen.passes.stack_bound import on_frotz
from dgzvm.formats.opcodes import FIRST_GLOBAL
from dgzvm.formats.story import Header

if TYPE_CHECKING:
    from dgz.pipeline import Build


class Target(NamedTuple):
    """Small enough to send to another process."""

    zcode: bytes
    symbols: dict[str, int]
    globals: dict[str, int]  # byte addresses
    stack_limit: int

    @classmethod
    def of(cls, build: Build) -> Target:
        return cls(build.story.data, build.story.symbols, build.story.globals, on_frotz(build.options.stack))

    def entry(self, routine: str) -> int:
        """The address of a routine's first instruction."""
        return self.symbols[routine] + 1

    def variable(self, name: str) -> int:
        first = int.from_bytes(self.zcode[Header.GLOBALS : Header.GLOBALS + 2])
        return FIRST_GLOBAL + (self.globals[name] - first) // 2

    @property
    def heap_bottom(self) -> int:
        """The value of `heap_floor` when no frame is on the heap."""
        return self.symbols["FIRST_PAIR"]

    @property
    def heap_top(self) -> int:
        """The value of `heap` when no term is on the heap."""
        return self.symbols["FIRST_STATIC"]
