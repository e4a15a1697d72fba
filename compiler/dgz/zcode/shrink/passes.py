"""The order of the passes over the whole image."""

from __future__ import annotations

from collections.abc import Callable
from math import inf
from typing import Final

from dgz.counts import Counts
from dgz.tuning import DEFAULT_TUNING, Tuning
from dgz.zcode.calls import CallGraph
from dgz.zcode.heat.assign import assign_heat
from dgz.zcode.heat.spread import spread_heat
from dgz.zcode.image import Image
from dgz.zcode.instructions import Instr
from dgz.zcode.link.memory import MOST_ADDRESSABLE, MOST_GLOBALS, Memory
from dgz.zcode.link.order import order_routines
from dgz.zcode.link.printing import with_encodable_text
from dgz.zcode.reach import reachable
from dgz.zcode.shrink.canonical import fold_constants
from dgz.zcode.shrink.cross_jump import cross_jump
from dgz.zcode.shrink.estimate import SizeEstimator
from dgz.zcode.shrink.identical_code import fold_identical_routines
from dgz.zcode.shrink.outline import extract
from dgz.zcode.shrink.outline.choose import outline
from dgz.zcode.shrink.prices import Prices
from dgz.zcode.shrink.promote import GLOBAL_BYTES, best_constants, promote
from dgz.zcode.shrink.short_branches import shorten_branches
from dgz.zcode.shrink.strings.abbreviate import choose_abbreviations, hot_texts
from dgz.zcode.shrink.strings.phrases import share_phrases
from dgz.zcode.shrink.strings.unalign import unalign_strings
from dgz.zcode.text.encoder import TextEncoder
from dgz.zcode.verify import verify_image

# Addressable memory that is left alone, for the first instruction and for alignment.
RESERVE: Final = 16
ROOM_FOR_ABBREVIATIONS: Final = 560  # for the text that is not compressed
TEXT_SHARE: Final = 0.94  # of the free memory; case tables gain more from the rest
# Of the spare globals, this share is expected to go to constants that the code has before it is shared.
EARLY_SHARE: Final = 0.75


def shrink(image: Image, verify: bool = False, counts: Counts | None = None, tuning: Tuning = DEFAULT_TUNING) -> None:
    """Makes an allocated, complete image smaller.

    Two routines that do the same may end up at one address, and a chain of calls may need up to 60 more words of stack.
    """

    def check(after: str) -> None:
        if verify:
            verify_image(image, after)

    image.routines = with_encodable_text(image).routines
    _drop_unreachable(image)
    fold_constants(image)
    check("fold_constants")
    if tuning.weighs_speed:
        assign_heat(image, counts)
    if tuning.least_compressed_text < inf or tuning.least_gain_of_a_table < inf:
        _move_into_tables(image, tuning, check)
    fold_identical_routines(image)
    check("fold_identical_routines")
    prices = Prices(image, counts is not None, tuning.weighs_speed)
    _share_code(image, prices, check)
    shared = share_phrases(image)
    check("share_phrases")
    room, spare_globals = _room(image)
    if prices.are_counted:
        image.spelt_out = hot_texts(image, prices)
    room -= _abbreviate(image, room)
    spare_globals = min(spare_globals, room // GLOBAL_BYTES)
    unalign_strings(image, shared, room - spare_globals * GLOBAL_BYTES)
    check("unalign_strings")
    promote(image, best_constants(image, spare_globals, prices))
    check("promote")
    image.is_tight = not tuning.weighs_speed


def _move_into_tables(image: Image, tuning: Tuning, check: Callable[[str], None]) -> None:
    """Text, and the cases of switches, are smaller as data than as code. But only addressable memory can hold data."""
    from dgz.zcode.shrink.case_tables.rewrite import make_case_tables
    from dgz.zcode.shrink.compress.rewrite import call_by_page, compress_text

    def room_for_tables() -> int:
        room, spare_globals = _room(image)
        return room - spare_globals * GLOBAL_BYTES - ROOM_FOR_ABBREVIATIONS if spare_globals else 0

    compress_text(image, int(room_for_tables() * TEXT_SHARE), tuning)
    fold_constants(image)
    check("compress_text")
    make_case_tables(image, room_for_tables(), tuning.least_gain_of_a_table)
    call_by_page(image)
    check("make_case_tables")


def _share_code(image: Image, prices: Prices, check: Callable[[str], None]) -> None:
    room, spare_globals = _room(image)
    spare_globals = min(spare_globals, room // GLOBAL_BYTES)
    estimator = SizeEstimator(image.charset, best_constants(image, int(spare_globals * EARLY_SHARE)))
    graph = CallGraph(image)
    if spare_globals >= len(extract.GLOBALS):
        outline(image, prices, estimator, graph)
        check("outline")
    for routine in image.routines.values():
        routine.code = shorten_branches(routine.code, estimator)
    check("shorten_branches")
    if prices.weighs_speed:
        spread_heat(image)
        order_routines(image)
    cross_jump(image, prices, estimator)
    check("cross_jump")


def _drop_unreachable(image: Image) -> list[str]:
    names = reachable(image)
    needed = set(names)
    image.routines = {name: routine for name, routine in image.routines.items() if name in needed}
    image.strings = {name: text for name, text in image.strings.items() if name in needed}
    return names


def _room(image: Image) -> tuple[int, int]:
    """The bytes of addressable memory, and the globals, that are still free."""
    memory = Memory(image, _drop_unreachable(image), TextEncoder(image.charset))
    return max(0, MOST_ADDRESSABLE - RESERVE - memory.addressable_bytes), MOST_GLOBALS - len(memory.global_numbers)


def _abbreviate(image: Image, room: int) -> int:
    """Returns the addressable memory that the abbreviations take."""
    texts = [i.text for routine in image.routines.values() for i in routine.code if type(i) is Instr and i.text]
    texts += map(image.charset.approximate, image.strings.values())
    plain = TextEncoder(image.charset)
    image.abbreviations = []
    taken = 0
    for abbreviation in choose_abbreviations(texts, image.charset):
        size = 2 + len(plain.encode(abbreviation))
        if taken + size <= room:
            image.abbreviations.append(abbreviation)
            taken += size
    return taken
