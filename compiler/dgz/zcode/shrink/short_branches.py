"""Reorders a routine so that more branches are short. The same instructions run as before."""

from __future__ import annotations

from collections import Counter

from dgz.zcode.instructions import Code, Instr, Label
from dgz.zcode.opcodes import ENDS_FLOW
from dgz.zcode.shrink.measure import Measure


def bring_near(code: Code, measure: Measure) -> Code:
    """Goes depth first, into the smaller side of each branch. Code that several places lead to comes after them."""
    floating = {
        label: position
        for position, label in enumerate(code)
        if type(label) is Label and position and type(last := code[position - 1]) is Instr and last.op in ENDS_FLOW
    }
    if not floating:
        return code
    awaited: Counter[Label] = Counter()
    for position, instr in enumerate(code):
        if type(instr) is Instr and instr.target in floating and floating[instr.target] > position:
            awaited[instr.target] += 1
    weights = _weights(code, floating, awaited, measure)
    result: Code = []
    unplaced = dict(floating)
    ready: list[tuple[Label | None, int]] = [(None, 0)]  # each may need a new label
    while ready or unplaced:
        if not ready:
            ready.append((None, unplaced.pop(next(iter(unplaced)))))
        label, position = ready.pop()
        if label is not None:
            result.append(label)
        while True:
            instr = code[position]
            position += 1
            if isinstance(instr, Label):
                result.append(instr)
                continue
            target = instr.target
            if target in unplaced:
                awaited[target] -= unplaced[target] >= position
                if not awaited[target]:
                    there = unplaced.pop(target)
                    if instr.op == "jump":
                        position = there
                        continue
                    if weights[there] < weights[position]:
                        onward = Label()
                        result.append(instr.with_target(onward, not instr.when))
                        ready.append((onward, position))
                        position = there
                        continue
                    ready.append((None, there))
            result.append(instr)
            if instr.op in ENDS_FLOW:
                break
    return result


def _weights(code: Code, floating: dict[Label, int], awaited: Counter[Label], measure: Measure) -> list[int]:
    """For each position, the bytes that would be placed with it: the rest of its run, and what only that leads to."""
    weights = [0] * (len(code) + 1)
    for position in reversed(range(len(code))):
        instr = code[position]
        weight = weights[position + 1]
        if isinstance(instr, Instr):
            weight = measure.size(instr) + (0 if instr.op in ENDS_FLOW else weight)
            if instr.target in floating and awaited[instr.target] == 1:
                weight += weights[floating[instr.target]]
        weights[position] = weight
    return weights
