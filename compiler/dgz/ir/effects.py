"""What an operation may do that backtracking has to undo or look out for."""

from enum import IntFlag
from typing import Final


class SideEffect(IntFlag):
    NONE = 0
    BINDS = 1  # a variable, which may have to go on the trail
    ALLOCATES = 2  # on the main heap
    STOPS = 4  # by (stop)


BINDS: Final = SideEffect.BINDS
ALLOCATES: Final = SideEffect.ALLOCATES
STOPS: Final = SideEffect.STOPS
