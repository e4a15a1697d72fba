"""Reorders a routine so that more branches are short. The same instructions run as before."""

from __future__ import annotations

from dgz.zcode.instructions import Code, Instr, Label
from dgz.zcode.opcodes import ENDS_FLOW
from dgz.zcode.shrink.estimate import SizeEstimator


def shorten_branches(code: Code, estimator: SizeEstimator) -> Code:
    """Goes depth first, into the smaller side of each branch. Code that several places lead to comes after them."""
    # The labels into which control does not fall.
    movable = {
        label: position
        for position, label in enumerate(code)
        if type(label) is Label and position and type(last := code[position - 1]) is Instr and last.op in ENDS_FLOW
    }
    if not movable:
        return code
    branches_to_come = dict.fromkeys(movable, 0)
    for position, instr in enumerate(code):
        if type(instr) is Instr and instr.target in movable and movable[instr.target] > position:
            branches_to_come[instr.target] += 1
    weights = _weights(code, movable, branches_to_come, estimator)
    result: Code = []
    unplaced = dict(movable)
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
            if type(instr) is Label:
                result.append(instr)
                continue
            target = instr.target
            if target in unplaced:
                if unplaced[target] >= position:
                    branches_to_come[target] -= 1
                if not branches_to_come[target]:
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


def _weights(
    code: Code, movable: dict[Label, int], branches_to_come: dict[Label, int], estimator: SizeEstimator
) -> list[int]:
    """For each position, the bytes that would be placed with it: the rest of its run, and what only that leads to."""
    sizes = estimator.sizes(code)
    weights = [0] * (len(code) + 1)
    for position in reversed(range(len(code))):
        instr = code[position]
        weight = weights[position + 1]
        if type(instr) is Instr:
            weight = sizes[position] + (0 if instr.op in ENDS_FLOW else weight)
            if instr.target in movable and branches_to_come[instr.target] == 1:
                weight += weights[movable[instr.target]]
        weights[position] = weight
    return weights
