"""Works out where calls must be counted, so that no story can outgrow the smallest call stack in use.

Routines that can reach each other form a region. Some of its calls are counted, enough to break every cycle, and
only so many of those may be open at once. `overflow` has the code that goes on from there.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Final

from dgz.analysis.cycles import components

STACK_WORDS: Final = 1024  # Frotz's, the smallest in use
RESERVED_WORDS: Final = 170  # for the entry, the support routines, and the routines that sharing code adds
DRIVER_WORDS: Final = 16
BUDGET: Final = STACK_WORDS - RESERVED_WORDS
ROUNDS: Final = 4

Graph = dict[str, Counter[str]]  # how many calls each routine makes to each other one


@dataclass(eq=False, slots=True)
class Region:
    members: list[str]
    counted: set[tuple[str, str]] = field(default_factory=set)
    chain: int = 0  # the most words that can pile up between two counted calls
    limit: int = 1
    level: int = 0  # regions on one level never nest, so they share a counter

    def words(self) -> int:
        return self.chain * (self.limit + 1) + DRIVER_WORDS if self.counted else self.chain


def plan_regions(graph: Graph, frame_words: dict[str, int]) -> list[Region]:
    """The regions that have counted calls."""
    regions = [_region(members, graph, frame_words) for members in components(graph, graph.__getitem__)]
    callees = _callee_regions(regions, graph)
    if max(_heaviest_paths(callees, Region.words).values(), default=0) > BUDGET:
        regions = [_whole_program(regions, graph, frame_words)]
        callees = _callee_regions(regions, graph)
    counting = [region for region in regions if region.counted]
    # The regions on one path of calls share what is spare on it. Others then take what that leaves them.
    cost_of_a_step = _heaviest_paths(callees, lambda region: region.chain * bool(region.counted))
    for _ in range(ROUNDS):
        need = _heaviest_paths(callees, Region.words)
        for region in counting:
            region.limit += (BUDGET - need[region]) // cost_of_a_step[region]
    for region in regions:
        region.level = max((callee.level for callee in callees[region]), default=0) + bool(region.counted)
    return counting


def _callee_regions(regions: list[Region], graph: Graph) -> dict[Region, set[Region]]:
    home = {member: region for region in regions for member in region.members}
    return {
        region: {home[callee] for member in region.members for callee in graph[member]} - {region} for region in regions
    }


def _heaviest_paths(callees: dict[Region, set[Region]], weight: Callable[[Region], int]) -> dict[Region, int]:
    """For each region, the most that a path of calls through it can weigh. Callees come first in `callees`."""
    down: dict[Region, int] = {}
    for region, below in callees.items():
        down[region] = weight(region) + max((down[callee] for callee in below), default=0)
    above = dict.fromkeys(callees, 0)
    for region, below in reversed(callees.items()):
        for callee in below:
            above[callee] = max(above[callee], above[region] + weight(region))
    return {region: above[region] + down[region] for region in callees}


def _region(members: list[str], graph: Graph, frame_words: dict[str, int]) -> Region:
    region = Region(_callers_first(members, graph))
    _cut(region, graph, frame_words, BUDGET)
    return region


def _whole_program(regions: list[Region], graph: Graph, frame_words: dict[str, int]) -> Region:
    """For calls that nest too deeply even without recursion."""
    region = Region([member for each in reversed(regions) for member in each.members])
    _cut(region, graph, frame_words, (BUDGET - DRIVER_WORDS) // 3)
    return region


def _cut(region: Region, graph: Graph, frame_words: dict[str, int], longest: int) -> None:
    """Counts the calls that go back in the order of the members, and those that would make a chain too long."""
    members = set(region.members)
    heights: dict[str, int] = {}
    for caller in reversed(region.members):
        height = frame_words[caller]
        for callee in graph[caller]:
            if callee in heights and frame_words[caller] + heights[callee] <= longest:
                height = max(height, frame_words[caller] + heights[callee])
            elif callee in members:
                region.counted.add((caller, callee))
        heights[caller] = height
    region.chain = max(heights.values())


def _callers_first(members: list[str], graph: Graph) -> list[str]:
    """An order in which few calls go backwards, by the greedy method of Eades, Lin and Smyth."""
    if len(members) == 1:
        return members
    callers: Graph = {member: Counter() for member in members}
    for caller in members:
        for callee, count in graph[caller].items():
            if callee in callers and callee != caller:
                callers[callee][caller] = count
    outgoing = dict.fromkeys(members, 0)
    incoming = {member: callers[member].total() for member in members}
    for member in members:
        for caller, count in callers[member].items():
            outgoing[caller] += count
    front: list[str] = []
    back: list[str] = []
    ready: list[str] = []
    while outgoing:
        while ready and ready[-1] not in outgoing:
            ready.pop()
        chosen = ready.pop() if ready else max(outgoing, key=lambda member: outgoing[member] - incoming[member])
        (front if outgoing.pop(chosen) else back).append(chosen)
        for neighbours, counts in ((graph[chosen], incoming), (callers[chosen], outgoing)):
            for other, count in neighbours.items():
                if other in outgoing:
                    counts[other] -= count
                    if not counts[other]:
                        ready.append(other)
    return front + back[::-1]
