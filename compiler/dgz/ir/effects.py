"""What an operation may do that backtracking has to undo or look out for."""

from __future__ import annotations

from enum import IntFlag
from typing import Final


class SideEffect(IntFlag):
    NONE = 0
    BINDS = 1  # a variable, which may have to go on the trail
    ALLOCATES = 2  # on the main heap
    STOPS = 4  # by (stop)

    # Code generation combines these at every step, and Flag's own operators are several times slower.

    def __or__(self, other: int) -> SideEffect:
        return _COMBINATIONS[int.__or__(self, other)]

    def __and__(self, other: int) -> SideEffect:
        return _COMBINATIONS[int.__and__(self, other)]


BINDS: Final = SideEffect.BINDS
ALLOCATES: Final = SideEffect.ALLOCATES
STOPS: Final = SideEffect.STOPS
_COMBINATIONS: Final = tuple(map(SideEffect, range(1 << len(SideEffect))))
