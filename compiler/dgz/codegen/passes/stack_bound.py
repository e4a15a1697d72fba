"""Works out where calls must be counted, so that no story can outgrow the call stack that it is built for.

Routines that can reach each other form a region. Some of its calls are counted, enough to break every cycle, and
only so many of those may be open at once. `overflow` has the code that goes on from there.

That divides the stack among the regions beforehand. In a large story the parts would be tiny, so there the regions
pool it: each counted call adds the words of its chain to one total, which costs three more instructions.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Final, NamedTuple

from dgz.base.graphs import components

FROTZ_WORDS: Final = 1024
# What a frame takes besides its locals.
OZMOO_FRAME: Final = 3
FROTZ_FRAME: Final = 4
# For the entry, the support routines, and the routines that sharing code adds.
RESERVED_FRAMES: Final = 14
RESERVED_LOCALS: Final = 97
DRIVER_WORDS: Final = 8  # the frame of `drive`
ROUNDS: Final = 4
FEWEST_CALLS: Final = 6  # if a region's part has room for fewer, the stack is pooled
# For paths that are too long. These were tuned on the benchmark games.
SHORT_CHAIN: Final = 0.12  # the share of the budget that one chain may then take
INNER_SHARE: Final = 0.6  # a routine that needs more than this share joins the outer region
OUTER_CHAINS: Final = 4  # how many of its chains the outer region has room for

Graph = dict[str, Counter[str]]  # how many calls each routine makes to each other one


class Charge(NamedTuple):
    words: int  # added to the total while the call is open
    ceiling: int  # the largest total, with those words, at which the call is made


@dataclass(eq=False, slots=True)
class Region:
    members: list[str]  # a call that is not counted goes to a later one
    counted: set[tuple[str, str]] = field(default_factory=set)
    chain: int = 0  # the most words that can pile up between two counted calls
    limit: int = 1
    level: int = 0  # regions on one level never nest, so they share a counter
    charges: dict[tuple[str, str], Charge] = field(default_factory=dict)  # in a pooled stack, in place of `limit`


def frame_overhead(stack_words: int) -> int:
    """Frames are counted as on Ozmoo, as long as any stack of that size also fits Frotz with its larger frames."""
    return OZMOO_FRAME if stack_words * FROTZ_FRAME <= FROTZ_WORDS * OZMOO_FRAME else FROTZ_FRAME


def on_frotz(stack_words: int) -> int:
    """A limit that such a story stays within when frames are counted as Frotz and dgzvm count them."""
    return max(stack_words, FROTZ_WORDS)


def budget_for_rules(stack_words: int) -> int:
    return stack_words - RESERVED_LOCALS - RESERVED_FRAMES * frame_overhead(stack_words)


def plan_regions(graph: Graph, frame_words: dict[str, int], budget: int) -> list[Region]:
    """The regions that have counted calls. No path of calls then takes more than `budget` words."""
    orders = [_callers_first(members, graph) for members in components(graph, graph.__getitem__)]
    for longest in (budget, int(budget * SHORT_CHAIN)):
        regions = [_region(members, graph, frame_words, longest) for members in orders]
        paths = _Paths(regions, graph, frame_words)
        if max(paths.below().values(), default=0) <= budget:
            break
    else:
        regions = _with_outer_region(regions, paths, graph, frame_words, budget)
        paths = _Paths(regions, graph, frame_words)
    counting = [region for region in regions if region.counted]
    home = {member: region for region in regions for member in region.members}
    for region in regions:
        callees = {home[callee] for member in region.members for callee in graph[member]} - {region}
        region.level = max((callee.level for callee in callees), default=0) + bool(region.counted)
    least_needed = paths.below()
    _divide(counting, paths, budget)
    if any(region.limit < FEWEST_CALLS for region in counting):
        _pool(regions, least_needed, graph, frame_words, budget)
    return counting


def _divide(counting: list[Region], paths: _Paths, budget: int) -> None:
    """The regions on one path of calls share what is spare on it. Others then take what that leaves them."""
    cost_of_a_step = paths.through({region: region.chain for region in counting})
    for _ in range(ROUNDS):
        need = paths.through(paths.words())
        for region in counting:
            region.limit += (budget - need[region]) // cost_of_a_step[region]


def _pool(
    regions: list[Region], least_needed: dict[_Step, int], graph: Graph, frame_words: dict[str, int], budget: int
) -> None:
    """Gives each counted call a charge, which leaves room for the frames that no charge covers.

    Above the call, those are the last chain of each region. Below it, each region may need one counted call.
    """
    above: Counter[str] = Counter()  # the uncharged words when a routine is called from another region
    for region in reversed(regions):
        uncharged = max(above[member] for member in region.members)
        before = dict.fromkeys(region.members, 0)  # within the region
        for caller in region.members:
            chain = before[caller] + frame_words[caller]
            for callee in graph[caller]:
                if callee not in before:
                    above[callee] = max(above[callee], uncharged + chain)
                elif (caller, callee) not in region.counted:
                    before[callee] = max(before[callee], chain)
                else:
                    ceiling = budget - uncharged - least_needed[_Frame(callee, True)]
                    region.charges[caller, callee] = Charge(chain, ceiling)


class _Frame(NamedTuple):
    routine: str
    recursed: bool  # whether a counted call of its region is open


_Step = _Frame | Region


class _Paths:
    """Every path of calls, as a graph without cycles. Callees come first in `regions`.

    A region is one step, which stands for all that lies between its first counted call and its last.
    """

    def __init__(self, regions: list[Region], graph: Graph, frame_words: dict[str, int]) -> None:
        self._frame_words = frame_words
        self._next: dict[_Step, list[_Step]] = {}  # each after those that it leads to
        for region in regions:
            if region.counted:
                self._add_frames(region, graph, recursed=True)
                self._next[region] = [_Frame(callee, True) for _, callee in region.counted]
            self._add_frames(region, graph, recursed=False)

    def _add_frames(self, region: Region, graph: Graph, recursed: bool) -> None:
        members = set(region.members)
        for caller in reversed(region.members):
            steps = self._next[_Frame(caller, recursed)] = []
            for callee in graph[caller]:
                if (caller, callee) not in region.counted:
                    steps.append(_Frame(callee, recursed and callee in members))
                elif not recursed:
                    steps.append(region)

    def words(self) -> dict[_Step, int]:
        return {
            step: DRIVER_WORDS + step.chain * (step.limit - 1)
            if isinstance(step, Region)
            else self._frame_words[step.routine]
            for step in self._next
        }

    def below(self, weights: dict[_Step, int] | None = None) -> dict[_Step, int]:
        """For each step, the most that a path from it can weigh: in words, unless other weights are given."""
        weights = self.words() if weights is None else weights
        below: dict[_Step, int] = {}
        for step, following in self._next.items():
            below[step] = weights.get(step, 0) + max((below[other] for other in following), default=0)
        return below

    def through(self, weights: dict[_Step, int]) -> dict[_Step, int]:
        """For each step, the most that a path through it can weigh."""
        above = dict.fromkeys(self._next, 0)
        for step, following in reversed(self._next.items()):
            for other in following:
                above[other] = max(above[other], above[step] + weights.get(step, 0))
        return {step: above[step] + below for step, below in self.below(weights).items()}


def _with_outer_region(
    regions: list[Region], paths: _Paths, graph: Graph, frame_words: dict[str, int], budget: int
) -> list[Region]:
    """Joins the regions at the start of the long paths into one, whose frames can then leave the stack together."""
    below, inner_words = paths.below(), int(budget * INNER_SHARE)
    inner: list[Region] = []
    outer: list[str] = []  # callees first
    is_outer: set[str] = set()
    for region in regions:
        if any(
            below[_Frame(member, False)] > inner_words or not is_outer.isdisjoint(graph[member])
            for member in region.members
        ):
            outer += reversed(region.members)
            is_outer.update(region.members)
        else:
            inner.append(region)
    return [*inner, _region(outer[::-1], graph, frame_words, (budget - inner_words - DRIVER_WORDS) // OUTER_CHAINS)]


def _region(members: list[str], graph: Graph, frame_words: dict[str, int], longest: int) -> Region:
    """Counts the calls that go back in the order of the members, and those that would make a chain too long."""
    region, is_member = Region(members), set(members)
    heights: dict[str, int] = {}
    for caller in reversed(members):
        height = frame_words[caller]
        for callee in graph[caller]:
            if callee in heights and frame_words[caller] + heights[callee] <= longest:
                height = max(height, frame_words[caller] + heights[callee])
            elif callee in is_member:
                region.counted.add((caller, callee))
        heights[caller] = height
    region.chain = max(heights.values())
    return region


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
