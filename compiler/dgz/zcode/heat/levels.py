"""Sorts code and data into a few levels, by the share of turns that need them. Level 0 is the hottest."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from typing import Final

from dgz.zcode.image import Image
from dgz.zcode.instructions import Global, Heat, Instr, Symbol

LEAST_SHARES: Final = (0.1, 0.01, 0.001)  # of each level but the last
LEVELS: Final = len(LEAST_SHARES) + 1
_RISING_SHARES: Final = LEAST_SHARES[::-1]


def level_of(heat: Heat | None) -> int:
    """Without any heat, everything is on one level."""
    return 0 if heat is None else level_of_share(heat.share)


def level_of_share(share: float) -> int:
    return LEVELS - 1 - bisect_right(_RISING_SHARES, share)


def levels_of_data(image: Image) -> dict[str, int]:
    """For the tables and strings that instructions name. Without any heat, all are on one level."""
    shares: dict[str, float] = defaultdict(float)
    for routine in image.routines.values():
        for instr in routine.code:
            if type(instr) is Instr:
                for arg in instr.args:
                    value = image.globals.get(arg.name) if type(arg) is Global else arg
                    if type(value) is Symbol:
                        shares[value.name] += instr.heat.share if instr.heat else 1
    return {name: level_of_share(share) for name, share in shares.items()}
