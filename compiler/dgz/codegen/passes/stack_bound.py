"""Works out where calls must be counted, so that no story can outgrow the call stack that it is built for.

Routines that can reach each other form a recursion group. Some of its calls are counted, enough to break every
cycle, and only so many of those may be open at once. stack_spill.py has the code that goes on from there.

That divides the stack among the groups beforehand. In a large story the parts would be tiny, so there the groups
pool it: each counted call adds the words of its chain to one total, which costs three more instructions.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Set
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
FEWEST_CALLS: Final = 6  # if a group's part has room for fewer, the stack is pooled
# For paths that are too long. These were tuned on the benchmark games.
SHORT_CHAIN: Final = 0.12  # the share of the budget that one chain may then take
INNER_SHARE: Final = 0.6  # a routine that needs more than this share joins the outer group
OUTER_CHAINS: Final = 4  # how many of its chains the outer group has room for

Graph = dict[str, Counter[str]]  # how many calls each routine makes to each other one


class Charge(NamedTuple):
    words: int  # added to the total while the call is open
    ceiling: int  # the largest total, with those words, at which the call is made


@dataclass(eq=False, slots=True)
class RecursionGroup:
    members: list[str]  # a call that is not counted goes to a later one
    counted: set[tuple[str, str]] = field(default_factory=set)
    chain: int = 0  # the most words that can pile up between two counted calls
    limit: int = 1
    level: int = 0  # groups on one level never nest, so they share a counter
    charges: dict[tuple[str, str], Charge] = field(default_factory=dict)  # in a pooled stack, in place of `limit`


def frame_overhead(stack_words: int) -> int:
    """Frames are counted as on Ozmoo, as long as any stack of that size also fits Frotz with its larger frames."""
    return OZMOO_FRAME if stack_words * FROTZ_FRAME <= FROTZ_WORDS * OZMOO_FRAME else FROTZ_FRAME


def on_frotz(stack_words: int) -> int:
    """A limit that such a story stays within when frames are counted as Frotz and dgzvm count them."""
    return max(stack_words, FROTZ_WORDS)


def budget_for_rules(stack_words: int) -> int:
    return stack_words - RESERVED_LOCALS - RESERVED_FRAMES * frame_overhead(stack_words)


def plan_recursion_groups(
    graph: Graph,
    frame_words: dict[str, int],
    budget: int,
    gates: Set[str] = frozenset(),
    driver_words: int = DRIVER_WORDS,
) -> list[RecursionGroup]:
    """The groups that have counted calls. No path of calls then takes more than `budget` words.

    Within a group, the call that one of the `gates` makes is counted rather than the calls to it.
    """
    orders = [_callers_first(members, graph) for members in components(graph, graph.__getitem__)]
    for longest in (budget, int(budget * SHORT_CHAIN)):
        groups = [_group(members, graph, frame_words, longest, gates) for members in orders]
        paths = _Paths(groups, graph, frame_words, driver_words)
        if max(paths.below().values(), default=0) <= budget:
            break
    else:
        groups = _with_outer_group(groups, paths, graph, frame_words, budget, gates)
        paths = _Paths(groups, graph, frame_words, driver_words)
    counting = [group for group in groups if group.counted]
    home = {member: group for group in groups for member in group.members}
    for group in groups:
        callees = {home[callee] for member in group.members for callee in graph[member]} - {group}
        group.level = max((callee.level for callee in callees), default=0)
        if group.counted:
            group.level += 1
    least_needed = paths.below()
    _divide(counting, paths, budget)
    if any(group.limit < FEWEST_CALLS for group in counting):
        _pool(groups, least_needed, graph, frame_words, budget)
    return counting


def _divide(counting: list[RecursionGroup], paths: _Paths, budget: int) -> None:
    """The groups on one path of calls share what is spare on it. Others then take what that leaves them."""
    cost_of_a_step = paths.through({group: group.chain for group in counting})
    for _ in range(ROUNDS):
        need = paths.through(paths.words())
        for group in counting:
            group.limit += (budget - need[group]) // cost_of_a_step[group]


def _pool(
    groups: list[RecursionGroup], least_needed: dict[_Step, int], graph: Graph, frame_words: dict[str, int], budget: int
) -> None:
    """Gives each counted call a charge, which leaves room for the frames that no charge covers.

    Above the call, those are the last chain of each group. Below it, each group may need one counted call.
    """
    above: Counter[str] = Counter()  # the uncharged words when a routine is called from another group
    for group in reversed(groups):
        uncharged = max(above[member] for member in group.members)
        before = dict.fromkeys(group.members, 0)  # within the group
        for caller in group.members:
            chain = before[caller] + frame_words[caller]
            for callee in graph[caller]:
                if callee not in before:
                    above[callee] = max(above[callee], uncharged + chain)
                elif (caller, callee) not in group.counted:
                    before[callee] = max(before[callee], chain)
                else:
                    ceiling = budget - uncharged - least_needed[_Frame(callee, recursed=True)]
                    group.charges[caller, callee] = Charge(chain, ceiling)


class _Frame(NamedTuple):
    routine: str
    recursed: bool  # whether a counted call of its group is open


_Step = _Frame | RecursionGroup


class _Paths:
    """Every path of calls, as a graph without cycles. Callees come first in `groups`.

    A group is one step, which stands for all that lies between its first counted call and its last.
    """

    def __init__(
        self, groups: list[RecursionGroup], graph: Graph, frame_words: dict[str, int], driver_words: int
    ) -> None:
        self.driver_words = driver_words
        self._frame_words = frame_words
        self._next: dict[_Step, list[_Step]] = {}  # each after those that it leads to
        for group in groups:
            if group.counted:
                self._add_frames(group, graph, recursed=True)
                self._next[group] = [_Frame(callee, recursed=True) for _, callee in group.counted]
            self._add_frames(group, graph, recursed=False)

    def _add_frames(self, group: RecursionGroup, graph: Graph, recursed: bool) -> None:
        members = set(group.members)
        for caller in reversed(group.members):
            steps = self._next[_Frame(caller, recursed)] = []
            for callee in graph[caller]:
                if (caller, callee) not in group.counted:
                    steps.append(_Frame(callee, recursed and callee in members))
                elif not recursed:
                    steps.append(group)

    def words(self) -> dict[_Step, int]:
        return {
            step: self.driver_words + step.chain * (step.limit - 1)
            if isinstance(step, RecursionGroup)
            else self._frame_words[step.routine]
            for step in self._next
        }

    def below(self, weights: dict[_Step, int] | None = None) -> dict[_Step, int]:
        """For each step, the most that a path from it can weigh: in words, unless other weights are given."""
        weights = self.words() if weights is None else weights
        below: dict[_Step, int] = {}
        for step, following in self._next.items():
            below[step] = weights.get(step, 0) + (max(map(below.__getitem__, following)) if following else 0)
        return below

    def through(self, weights: dict[_Step, int]) -> dict[_Step, int]:
        """For each step, the most that a path through it can weigh."""
        above = dict.fromkeys(self._next, 0)
        for step, following in reversed(self._next.items()):
            weight = above[step] + weights.get(step, 0)
            for other in following:
                if weight > above[other]:
                    above[other] = weight
        return {step: above[step] + below for step, below in self.below(weights).items()}


def _with_outer_group(
    groups: list[RecursionGroup], paths: _Paths, graph: Graph, frame_words: dict[str, int], budget: int, gates: Set[str]
) -> list[RecursionGroup]:
    """Joins the groups at the start of the long paths into one, whose frames can then leave the stack together."""
    below, inner_words = paths.below(), int(budget * INNER_SHARE)
    inner: list[RecursionGroup] = []
    outer: list[str] = []  # callees first
    is_outer: set[str] = set()
    for group in groups:
        if any(
            below[_Frame(member, recursed=False)] > inner_words or not is_outer.isdisjoint(graph[member])
            for member in group.members
        ):
            outer += reversed(group.members)
            is_outer.update(group.members)
        else:
            inner.append(group)
    longest = (budget - inner_words - paths.driver_words) // OUTER_CHAINS
    return [*inner, _group(outer[::-1], graph, frame_words, longest, gates)]


def _group(
    members: list[str], graph: Graph, frame_words: dict[str, int], longest: int, gates: Set[str]
) -> RecursionGroup:
    """Counts the calls that go back in the order of the members, and those that would make a chain too long."""
    members = sorted(members, key=gates.__contains__)
    group, is_member = RecursionGroup(members), set(members)
    heights: dict[str, int] = {}
    for caller in reversed(members):
        height = frame_words[caller]
        for callee in graph[caller]:
            if caller not in gates and callee in heights and frame_words[caller] + heights[callee] <= longest:
                height = max(height, frame_words[caller] + heights[callee])
            elif callee in is_member:
                group.counted.add((caller, callee))
        heights[caller] = height
    group.chain = max(heights.values())
    return group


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
        if outgoing.pop(chosen):
            front.append(chosen)
        else:
            back.append(chosen)
        for neighbours, counts in ((graph[chosen], incoming), (callers[chosen], outgoing)):
            for other, count in neighbours.items():
                if other in outgoing:
                    counts[other] -= count
                    if not counts[other]:
                        ready.append(other)
    return front + back[::-1]
