"""Finds the runs of fragments that occur more than once, whatever their locals are called.

Each value that a run reads from outside, or writes, has a slot. At one place, a string says which local holds each
slot, newest first.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import Final, NamedTuple

from dgz.zcode.instructions import STACK, Instr, Label, Variable
from dgz.zcode.liveness import written
from dgz.zcode.shrink.outline.fragments import PASSED, Fragment, Fragments, letter

LONGEST_RUN: Final = 14
MOST_INPUTS: Final = 12  # some may turn out to be the same constant everywhere

Occurrence = tuple[int, str, Label | None]  # the first fragment, the holders of the slots, and the exit


class Run(NamedTuple):
    """Slots are numbered from the oldest."""

    length: int = 0
    size: int = 0
    inputs: tuple[tuple[int, int], ...] = ()  # each is a fragment of the run and one of its reads
    changed: frozenset[int] = frozenset()
    nonzero: frozenset[int] = frozenset()  # the slots that cannot be 0 at its end
    stacked: int = 0  # the words that it leaves on the stack
    branches: int = 0  # how many of its branches leave it


def repeated_runs(code: Fragments) -> Iterator[tuple[Run, list[Occurrence]]]:
    fragments, exits = code.fragments, code.exits
    steps: dict[tuple[str, str], tuple[Hashable, str]] = {}
    everywhere: list[Occurrence] = [(start, "", None) for start, fragment in enumerate(fragments) if fragment]
    pending = [(Run(), everywhere)]
    while pending:
        run, occurrences = pending.pop()
        length = run.length
        longer: dict[Hashable, list[Occurrence]] = {}
        before: dict[Hashable, str] = {}
        for start, holders, exit in occurrences:
            fragment = fragments[start + length]
            if fragment is None:
                continue
            if (way_out := exits[start + length]) is not None:
                if exit is not None and exit is not way_out:
                    continue
                exit = way_out
            step = steps.get((holders, fragment.spelling))
            if step is None:
                slots, after = slots_of(fragment, holders)
                step = steps[holders, fragment.spelling] = (fragment.pattern, *slots), after
            key = step[0]
            if key in longer:
                longer[key].append((start, step[1], exit))
            else:
                longer[key] = [(start, step[1], exit)]
                before[key] = holders
        for key, group in longer.items():
            if len(group) > 1:
                position = group[0][0] + length
                fragment = fragments[position]
                assert fragment is not None
                if grown := _grown(run, fragment, before[key], exits[position] is not None):
                    yield grown, group
                    if grown.length < LONGEST_RUN:
                        pending.append((grown, group))


def slots_of(fragment: Fragment, holders: str) -> tuple[list[int], str]:
    """The slots that a fragment reads, and the holders after it."""
    slots = []
    for holder in map(letter, fragment.reads):
        if holder == PASSED or holder not in holders:
            holders = holder + holders
        slots.append(len(holders) - 1 - holders.index(holder))
    return slots, holders if fragment.write is None else letter(fragment.write) + holders


def _grown(run: Run, fragment: Fragment, holders: str, leaves: bool) -> Run | None:
    last = fragment.code[-1]
    stacked = run.stacked - last.args.count(STACK)
    if stacked < 0:
        return None
    if last.store is STACK:
        stacked += 1
    if leaves and stacked:
        return None
    slots, after = slots_of(fragment, holders)
    inputs = run.inputs
    for index, slot in enumerate(slots):
        if slot == len(holders) + len(inputs) - len(run.inputs):
            inputs += ((run.length, index),)
    if len(inputs) > MOST_INPUTS:
        return None
    changed, nonzero = run.changed, run.nonzero
    for instr in fragment.code:
        place = written(instr)
        if type(place) is Variable and place is not STACK:
            slot = len(after) - 1 - after.index(letter(place))
            changed, nonzero = changed | {slot}, nonzero - {slot}
    if len(fragment.code) == 1 and len(slots) == 1 and _lets_only_nonzero_pass(last):
        nonzero |= {slots[0]}
    branches = run.branches + 1 if leaves else run.branches
    return Run(run.length + 1, run.size + fragment.size, inputs, changed, nonzero, stacked, branches)


def _lets_only_nonzero_pass(test: Instr) -> bool:
    if test.target is None or type(test.args[0]) is not Variable or test.args[0] is STACK:
        return False
    if test.op == "jz":
        return test.when
    if test.op == "je" and not test.when:
        return all(type(arg) is int and arg for arg in test.args[1:])
    return test.op in ("jl", "jg") and not test.when and test.args[1] == 0
