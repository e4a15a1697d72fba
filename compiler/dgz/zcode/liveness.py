"""Liveness. A set of variables is an int, made of their `bit`s."""

from __future__ import annotations

from collections import defaultdict
from heapq import heappop, heappush
from itertools import accumulate

from dgz.zcode.instructions import LOCALS, Code, Instr, Label, Temp, Variable
from dgz.zcode.opcodes import ENDS_FLOW, UPDATES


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
    after, is_settled = _sweep(code, at_label)
    if is_settled:
        return after
    _settle(code, at_label)
    return _sweep(code, at_label)[0]


def _sweep(code: Code, at_label: dict[Label, int]) -> tuple[list[int], bool]:
    """Goes backwards through the code. Also says whether what it assumed at each backward branch was right."""
    after = [0] * (len(code) + 1)
    assumed: dict[Label, int] = {}
    passed = set()
    live = 0
    position = len(code)
    for instr in reversed(code):
        position -= 1
        if type(instr) is Label:
            after[position] = at_label[instr] = live
            passed.add(instr)
            continue
        if instr.op in ENDS_FLOW:
            live = 0
        target = instr.target
        if target is not None:
            there = at_label.get(target, 0)
            live |= there
            if target not in passed:
                assumed[target] = there
        after[position] = live
        store = instr.store
        if type(store) is Temp or type(store) is Variable:
            live &= ~store.bit
        for arg in instr.args:
            if type(arg) is Temp or type(arg) is Variable:
                live |= arg.bit
    after[-1] = live
    return after, all(at_label.get(label, 0) == there for label, there in assumed.items())


def _settle(code: Code, at_label: dict[Label, int]) -> None:
    """Carries the sets from label to label. Sweeps would take one round for each link in a chain of choices."""
    labels = [item for item in code if type(item) is Label]
    predecessors = _predecessors(code)
    for first in range(len(labels)):
        pending, queued = [-first], {first}  # the last label first, so that a set is whole before it is passed on
        while pending:
            index = -heappop(pending)
            queued.remove(index)
            live = at_label[labels[index]]
            for source, overwritten in predecessors.get(labels[index], ()):
                if new := live & ~overwritten & ~at_label[labels[source]]:
                    at_label[labels[source]] |= new
                    if source not in queued:
                        queued.add(source)
                        heappush(pending, -source)


def _predecessors(code: Code) -> dict[Label, list[tuple[int, int]]]:
    """For each label, the numbers of the labels that lead straight to it, and the variables written on the way."""
    predecessors: dict[Label, list[tuple[int, int]]] = defaultdict(list)
    source, overwritten, is_reached = -1, 0, False
    for instr in code:
        if type(instr) is Label:
            if is_reached:
                predecessors[instr].append((source, overwritten))
            source, overwritten, is_reached = source + 1, 0, True
        elif is_reached:
            store = instr.store
            if type(store) is Temp or type(store) is Variable:
                overwritten |= store.bit
            if instr.target is not None:
                predecessors[instr.target].append((source, overwritten))
            is_reached = instr.op not in ENDS_FLOW
    return predecessors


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
