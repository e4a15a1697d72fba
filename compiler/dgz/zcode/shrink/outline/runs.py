"""Finds the runs of fragments that occur more than once, whatever their locals are called.

Each value that a run reads from outside, or writes, has a slot. At one place, a string says which local holds each
slot, newest first.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import cache
from typing import Final, NamedTuple

from dgz.zcode.instructions import STACK, Instr, Label, Variable
from dgz.zcode.liveness import written
from dgz.zcode.shrink.outline.fragments import PASSED, Fragment, Fragments, letter

LONGEST_RUN: Final = 14
MOST_INPUTS: Final = 12  # some may turn out to be the same constant everywhere

Occurrence = tuple[int, str, Label | None]  # the first fragment, the holders of the slots, and the exit


class Run(NamedTuple):
    """Slots are numbered from the oldest. A set of them has a bit for each."""

    length: int = 0
    size: int = 0
    inputs: tuple[tuple[int, int], ...] = ()  # each is a fragment of the run and one of its reads
    changed: int = 0
    nonzero: int = 0  # the slots that cannot be 0 at its end
    stacked: int = 0  # the words that it leaves on the stack
    branches: int = 0  # how many of its branches leave it

    def may_be_zero(self, slot: int) -> bool:
        return not self.nonzero >> slot & 1


@cache
def slots_in(slots: int) -> tuple[int, ...]:
    return tuple(slot for slot in range(slots.bit_length()) if slots >> slot & 1)


def repeated_runs(code: Fragments) -> Iterator[tuple[Run, list[Occurrence]]]:
    fragments, exits = code.fragments, code.exits
    keys: dict[Hashable, int] = {}  # a number for each pattern with the slots that it reads
    steps: dict[str, dict[str, tuple[int, str]]] = defaultdict(dict)  # by spelling and holders: a key, and new holders
    everywhere: list[Occurrence] = [(start, "", None) for start, fragment in enumerate(fragments) if fragment]
    pending = [(Run(), everywhere)]
    while pending:
        run, occurrences = pending.pop()
        length = run.length
        longer: dict[int, list[Occurrence]] = {}
        before: dict[int, str] = {}
        for start, holders, exit in occurrences:
            fragment = fragments[start + length]
            if fragment is None:
                continue
            if (way_out := exits[start + length]) is not None:
                if exit is not None and exit is not way_out:
                    continue
                exit = way_out
            step = steps[fragment.spelling].get(holders)
            if step is None:
                slots, after = slots_of(fragment, holders)
                key = keys.setdefault((fragment.pattern, *slots), len(keys))
                step = steps[fragment.spelling][holders] = key, after
            key, after = step
            if key in longer:
                longer[key].append((start, after, exit))
            else:
                longer[key] = [(start, after, exit)]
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
    for holder in fragment.letters:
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
            changed, nonzero = changed | 1 << slot, nonzero & ~(1 << slot)
    if len(fragment.code) == 1 and len(slots) == 1 and _lets_only_nonzero_pass(last):
        nonzero |= 1 << slots[0]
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
