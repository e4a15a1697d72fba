"""Fills the gaps that the alignment of routines leaves, with code from other routines.

An *island* is code that control neither falls into nor falls out of. It works wherever its transfers can reach.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final

from dgz.zcode.instructions import Code, Instr, Label
from dgz.zcode.link.assemble import BRANCH_SPAN, JUMP_SPAN, assemble
from dgz.zcode.link.encode import Encoder
from dgz.zcode.link.segments import Segment
from dgz.zcode.link.tight.measured import Measured
from dgz.zcode.opcodes import ENDS_FLOW

# Addresses are only estimates, since islands and tables move. A transfer that then does not reach just gets longer.
MARGIN: Final = 700
LARGEST_ISLAND: Final = 100  # bytes


@dataclass(eq=False, slots=True)
class _Island:
    home: Segment
    extent: range
    size: int  # once it is moved
    cost: int  # the transfers that are then no longer short
    addresses: range  # where it may go


def fill_gaps(segments: list[Segment], packing: int, encoder: Encoder) -> None:
    """The segments are in the order of their addresses. Those with few islands take first, and then give no more."""
    measured = {segment: Measured(segment.code, encoder) for segment in segments}
    addresses = _addresses(measured, packing)
    partners = _partners(measured, addresses)
    islands = {segment: list(_islands(segment, measured[segment], partners, encoder)) for segment in segments}
    on_offer: dict[int, dict[_Island, None]] = defaultdict(dict)  # by the remainder of the size
    for island in sorted((each for of_one in islands.values() for each in of_one), key=lambda each: each.cost):
        on_offer[island.size % packing][island] = None

    moved: dict[Segment, set[int]] = defaultdict(set)
    before_a_gap = {segment for segment, following in zip(segments, segments[1:], strict=False) if following.is_entry}
    for segment in sorted(segments, key=lambda segment: len(islands[segment])):
        for island in islands[segment]:
            on_offer[island.size % packing].pop(island, None)
        segment.code = [item for position, item in enumerate(segment.code) if position not in moved[segment]]
        if segment.is_entry and segment in before_a_gap:
            size = 1 + assemble(segment.code, b"", encoder).size
            if best := _best_for(-size % packing, addresses[segment] + size, on_offer):
                del on_offer[best.size % packing][best]
                moved[best.home].update(best.extent)
                segment.code += best.home.code[best.extent.start : best.extent.stop]


def _best_for(gap: int, address: int, on_offer: dict[int, dict[_Island, None]]) -> _Island | None:
    best, most_saved = None, 0
    for filled in range(gap, 0, -1):
        if filled > most_saved:
            island = next((each for each in on_offer[filled] if address in each.addresses), None)
            if island is not None and filled - island.cost > most_saved:
                best, most_saved = island, filled - island.cost
    return best


def _addresses(measured: dict[Segment, Measured], packing: int) -> dict[Segment, int]:
    addresses, end = {}, 0
    for segment, code in measured.items():
        addresses[segment] = end
        end += code.offsets[-1] + packing // 2
    return addresses


def _partners(measured: dict[Segment, Measured], addresses: dict[Segment, int]) -> dict[object, list[range]]:
    """For each label, and each transfer by its segment and position, the addresses from which it would reach."""
    labels = {
        item: addresses[segment] + offset
        for segment, code in measured.items()
        for item, offset in zip(code.code, code.offsets, strict=False)
        if type(item) is Label
    }
    partners: dict[object, list[range]] = defaultdict(list)
    for segment, code in measured.items():
        for position, instr, target in code.transfers():
            reach = (JUMP_SPAN if instr.op == "jump" else BRANCH_SPAN) - MARGIN
            source, destination = addresses[segment] + code.offsets[position], labels.get(target, 0)
            partners[target].append(range(source - reach, source + reach))
            partners[segment, position].append(range(destination - reach, destination + reach))
    return partners


def _islands(
    segment: Segment, measured: Measured, partners: dict[object, list[range]], encoder: Encoder
) -> Iterator[_Island]:
    code: Code = segment.code
    short_sources: dict[Label, list[int]] = defaultdict(list)
    for position, _, target in measured.transfers():
        if measured.is_short(position, target):
            short_sources[target].append(position)
    ends = [position + 1 for position, item in enumerate(code) if type(item) is Instr and item.op in ENDS_FLOW]
    for start, stop in zip(ends, ends[1:], strict=False):
        size = measured.offsets[stop] - measured.offsets[start]
        if size > LARGEST_ISLAND:
            continue
        extent = range(start, stop)
        moved_size = assemble(code[start:stop], b"", encoder).size
        labels = [item for item in code[start:stop] if type(item) is Label]
        entering = sum(source not in extent for label in labels for source in short_sources[label])
        reaches = [each for key in (*labels, *[(segment, at) for at in extent]) for each in partners.get(key, ())]
        if reaches:
            addresses = range(max(each.start for each in reaches), min(each.stop for each in reaches))
            yield _Island(segment, extent, moved_size, moved_size - size + entering, addresses)
