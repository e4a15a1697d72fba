"""Liveness. A set of variables is an int, made of their `bit`s."""

from __future__ import annotations

from collections import defaultdict
from heapq import heappop, heappush
from itertools import accumulate

from dgz.zcode.instructions import LOCALS, RETURN_FALSE, RETURN_TRUE, Code, Instr, Label, Temp, Variable
from dgz.zcode.opcodes import ENDS_FLOW, UPDATES

# For each label, the numbers of the labels that lead straight to it, and the variables written on the way.
_Predecessors = dict[Label, list[tuple[int, int]]]


def number_temps(code: Code, params: list[Temp]) -> list[Temp]:
    """Gives each temporary its bit: the parameters first, then the others in order of appearance."""
    found = dict.fromkeys(params)
    for instr in code:
        if type(instr) is Instr:
            for arg in instr.args:
                if type(arg) is Temp:
                    found[arg] = None
            if type(instr.store) is Temp:
                found[instr.store] = None
    for number, temp in enumerate(found):
        temp.bit = 1 << number
    return list(found)


def first_variables(count: int) -> int:
    """The set of the first so many locals, or numbered temporaries: the parameters of a routine."""
    return (1 << count) - 1


def written(instr: Instr) -> object:
    """The place that an instruction writes, if any."""
    return instr.args[0] if instr.op in UPDATES else instr.store


def liveness(code: Code, at_label: dict[Label, int] | None = None) -> list[int]:
    """For each position, the variables that may be read after it before they are written.

    One more set follows them: the variables that are live on entry. `at_label` gains the set at each label.
    """
    at_label = {} if at_label is None else at_label
    after = _sweep(code, at_label, is_settled=False)
    if not after:
        _settle(code, at_label)
        after = _sweep(code, at_label, is_settled=True)
    return after


def live_on_entry(code: Code) -> int:
    """The last set of `liveness`, for less work."""
    entry = Label()
    at_label: dict[Label, int] = {}
    _settle([entry, *code], at_label)
    return at_label[entry]


def _sweep(code: Code, at_label: dict[Label, int], is_settled: bool) -> list[int]:
    """Goes backwards through the code. Unless `at_label` is settled, it gives up at a backward branch, with no sets."""
    after = []
    passed = {RETURN_FALSE, RETURN_TRUE}
    live = 0
    for instr in reversed(code):
        if type(instr) is Label:
            at_label[instr] = live
            after.append(live)
            passed.add(instr)
            continue
        if instr.op in ENDS_FLOW:
            live = 0
        target = instr.target
        if target is not None:
            if not is_settled and target not in passed:
                return []
            live |= at_label.get(target, 0)
        after.append(live)
        store = instr.store
        if store is not None and (type(store) is Variable or type(store) is Temp):
            live &= ~store.bit
        for arg in instr.args:
            if type(arg) is Variable or type(arg) is Temp:
                live |= arg.bit
    after.reverse()
    after.append(live)
    return after


def _settle(code: Code, at_label: dict[Label, int]) -> None:
    """Carries the sets from label to label. Sweeps would take one round for each link in a chain of choices."""
    labels, live, predecessors = _stretches(code, at_label)
    stale = set()
    for index in reversed(range(len(labels))):
        for source, overwritten in predecessors.get(labels[index], ()):
            live[source] |= live[index] & ~overwritten
            if source > index:
                stale.add(source)
    # What is left to pass on came by way of a backward branch.
    for first in sorted(stale):
        pending, queued = [-first], {first}  # the last label first, so that a set is whole before it is passed on
        while pending:
            index = -heappop(pending)
            queued.remove(index)
            for source, overwritten in predecessors.get(labels[index], ()):
                if new := live[index] & ~overwritten & ~live[source]:
                    live[source] |= new
                    if source not in queued:
                        queued.add(source)
                        heappush(pending, -source)
    at_label.update(zip(labels, live, strict=True))


def _stretches(code: Code, at_label: dict[Label, int]) -> tuple[list[Label], list[int], _Predecessors]:
    """The labels, the variables known to be live at each from the code up to the next, and their predecessors."""
    labels: list[Label] = []
    live: list[int] = []
    predecessors: _Predecessors = defaultdict(list)
    source, overwritten, is_reached = -1, 0, False
    for instr in code:
        if type(instr) is Label:
            if is_reached:
                predecessors[instr].append((source, overwritten))
            labels.append(instr)
            live.append(0)
            source, overwritten, is_reached = source + 1, 0, True
        elif is_reached:
            for arg in instr.args:
                if type(arg) is Variable or type(arg) is Temp:
                    live[source] |= arg.bit & ~overwritten
            store = instr.store
            if store is not None and (type(store) is Variable or type(store) is Temp):
                overwritten |= store.bit
            target = instr.target
            if target is not None:
                predecessors[target].append((source, overwritten))
                if target in at_label:
                    live[source] |= at_label[target] & ~overwritten
            is_reached = instr.op not in ENDS_FLOW
    return labels, live, predecessors


def locals_in(variables: int) -> list[Variable]:
    return [local for local in LOCALS if local.bit & variables]


def loop_depths(code: Code) -> list[int]:
    """For each position, how many loops surround it. A loop runs from a label to the last branch back to it."""
    positions: dict[Label, int] = {}
    ends: dict[int, int] = {}
    for position, instr in enumerate(code):
        if type(instr) is Label:
            positions[instr] = position
        elif instr.target in positions:
            ends[positions[instr.target]] = position
    steps = [0] * (len(code) + 1)
    for start, end in ends.items():
        steps[start] += 1
        steps[end + 1] -= 1
    return list(accumulate(steps))
