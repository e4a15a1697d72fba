"""Assembles and places the segments, again and again, until every transfer between two of them reaches.

A branch that does not reach becomes a branch over a jump. A jump that does not reach goes by way of trampolines:
segments that hold one jump each.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Final

from dgz.zcode.errors import CodeError
from dgz.zcode.instructions import Instr, Label
from dgz.zcode.link.assemble import BRANCH_SPAN, JUMP_SPAN, NEAR, Assembly, assemble
from dgz.zcode.link.encode import Encoder
from dgz.zcode.link.order import Group
from dgz.zcode.link.placement import Placement
from dgz.zcode.link.segments import Segment

# Each change moves other segments. So a transfer that only just reaches is mended along with those that do not,
# and the margin doubles in each round.
FIRST_MARGIN: Final = 32
WIDEST_MARGIN: Final = 4096
HOP: Final = JUMP_SPAN - 2 * WIDEST_MARGIN  # to a new trampoline, at most


class Reaching:
    def __init__(self, groups: list[Group], encoder: Encoder) -> None:
        self.assemblies: dict[Segment, Assembly] = {}
        self._groups = groups
        self._encoder = encoder
        self._homes: dict[Label, Segment] = {}
        self._far: dict[Segment, set[Label]] = defaultdict(set)
        for group in groups:
            for segment in group:
                self._assemble(segment)

    def settle(self, new_placement: Callable[[Mapping[Segment, Assembly]], Placement]) -> Placement:
        """Afterwards the exits of the assemblies are filled in."""
        margin = FIRST_MARGIN
        while True:
            placement = new_placement(self.assemblies)
            placement.place(self._groups)
            addresses = placement.segments
            if not self._out_of_reach(addresses, margin=0):
                break
            self._mend(addresses, margin)
            margin = min(2 * margin, WIDEST_MARGIN)
        for segment, start in addresses.items():
            assembly = self.assemblies[segment]
            for exit in assembly.exits:
                assembly.fill_in(exit, exit.distance(start, self._address(exit.target, addresses)))
        return placement

    def _assemble(self, segment: Segment) -> None:
        header = bytes([segment.routine.locals]) if segment.is_entry else b""
        try:
            assembly = assemble(segment.code, header, self._encoder, self._far.get(segment, ()))
        except CodeError as error:
            raise CodeError(f"in {segment.routine.name}: {error}") from None
        self.assemblies[segment] = assembly
        self._homes.update(dict.fromkeys(assembly.labels, segment))

    def _address(self, label: Label, addresses: Mapping[Segment, int]) -> int:
        home = self._homes[label]
        return addresses[home] + self.assemblies[home].labels[label]

    def _out_of_reach(self, addresses: Mapping[Segment, int], margin: int) -> list[tuple[Segment, Label, int, int]]:
        """Each is a segment, the target of one of its exits, where that exit ends, and how far it has to go."""
        found = []
        for segment, start in addresses.items():
            for exit in self.assemblies[segment].exits:
                if exit.target not in self._homes:
                    raise CodeError(f"in {segment.routine.name}: a branch goes to a label that is not defined")
                distance = exit.distance(start, self._address(exit.target, addresses))
                span = BRANCH_SPAN if exit.size == NEAR else JUMP_SPAN
                if abs(distance) >= span - margin:
                    found.append((segment, exit.target, start + exit.end, distance))
        return found

    def _mend(self, addresses: Mapping[Segment, int], margin: int) -> None:
        trampolines = _Trampolines(self._groups, addresses, self.assemblies)
        detours: dict[Segment, dict[Label | None, Label]] = {}
        for segment, target, source, distance in self._out_of_reach(addresses, margin):
            detour = detours.setdefault(segment, {})
            self._far[segment].add(target)
            if abs(distance) >= JUMP_SPAN - margin and target not in detour:
                detour[target] = trampolines.route(segment, source, target, source + distance)
        for segment, detour in detours.items():
            if detour:
                segment.code = [
                    item.with_target(detour[item.target], item.when)
                    if isinstance(item, Instr) and item.target in detour
                    else item
                    for item in segment.code
                ]
            self._assemble(segment)
        for segment in trampolines.added:
            self._assemble(segment)
        self._groups = trampolines.among_the_groups()


class _Trampolines:
    """Those of one round. They go between the groups, and transfers with one target share them."""

    def __init__(
        self, groups: list[Group], addresses: Mapping[Segment, int], assemblies: Mapping[Segment, Assembly]
    ) -> None:
        self.added: list[Segment] = []
        self._groups = groups
        self._ends = [max(addresses[segment] + assemblies[segment].size for segment in group) for group in groups]
        self._after: list[Group] = [[] for _ in groups]
        self._entries: dict[tuple[int, Label], Label] = {}

    def route(self, segment: Segment, source: int, target: Label, destination: int) -> Label:
        """The label to go to instead. The chain is made from the target backwards, so that it can be shared."""
        hop = target
        while abs(destination - source) > HOP:
            if source < destination:
                border = bisect_left(self._ends, destination - HOP)
            else:
                border = bisect_left(self._ends, destination + HOP) - 1
            if (border, target) not in self._entries:
                entry = self._entries[border, target] = Label()
                level = self._groups[border][0].level
                self.added.append(Segment(segment.routine, [entry, Instr("jump", target=hop)], level))
                self._after[border].append(self.added[-1])
            assert self._ends[border] != destination, "a group is too long to jump over"
            hop, destination = self._entries[border, target], self._ends[border]
        return hop

    def among_the_groups(self) -> list[Group]:
        return [group for pair in zip(self._groups, self._after, strict=True) for group in pair if group]
