"""Orders the segments of a story, so that a turn touches few of the blocks in which a small machine reads it.

All the hot code cannot be in one place, since a branch reaches only 8 KB and much of the cold code belongs to hot
routines. So the routines are taken a window at a time, and each window is sorted by heat. Every other window is sorted
backwards, which puts the hot ends of two windows together:

    hot warm cold | cold warm hot | hot warm cold | cold ...
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Final

from dgz.zcode.heat.levels import level_of
from dgz.zcode.image import Image
from dgz.zcode.instructions import Instr, Routine
from dgz.zcode.link.segments import Segment, Stretch, joined

WINDOW_BYTES: Final = 7200
# A routine that does not fit in the rest of a window begins the next, unless that leaves this one shorter than this.
SHORTEST_WINDOW: Final = 2000
SMALL_ROUTINE: Final = 60  # instructions

Group = list[Segment]  # of one window and level, so that their order matters little


def order_routines(image: Image) -> None:
    """The gaps between routines can be filled with tables only in addressable memory, so small routines come first."""

    def rank(routine: Routine) -> tuple[bool, int]:
        entry = next(instr for instr in routine.code if type(instr) is Instr)
        return len(routine.code) > SMALL_ROUTINE, level_of(entry.heat)

    image.routines = {routine.name: routine for routine in sorted(image.routines.values(), key=rank)}


def arrange(routines: Iterable[list[Stretch]]) -> list[Group]:
    groups: list[Group] = []
    for number, window in enumerate(_windows(routines)):
        for level in sorted({stretch.level for stretch in window}, reverse=number % 2 == 1):
            groups.append(list(_segments([stretch for stretch in window if stretch.level == level])))
    return groups


def _windows(routines: Iterable[list[Stretch]]) -> Iterator[list[Stretch]]:
    window: list[Stretch] = []
    size = 0
    for stretches in routines:
        routine_size = sum([stretch.size for stretch in stretches])
        for stretch in stretches:
            overflows = size + stretch.size > WINDOW_BYTES
            if stretch.is_entry and size >= SHORTEST_WINDOW:
                overflows = size + routine_size > WINDOW_BYTES
            if overflows and window:
                yield window
                window, size = [], 0
            window.append(stretch)
            size += stretch.size
    yield window


def _segments(stretches: list[Stretch]) -> Iterator[Segment]:
    for _, of_one_routine in groupby(stretches, key=lambda stretch: stretch.routine):
        yield joined(list(of_one_routine))
