"""One backward pass that removes the instructions whose results nothing needs."""

from __future__ import annotations

from itertools import count
from typing import Final

from dgz.tuning import Tuning
from dgz.zcode.instructions import STACK, Code, Instr, Label, Temp
from dgz.zcode.liveness import liveness
from dgz.zcode.opcodes import ARITHMETIC, ENDS_FLOW, LOADS, TESTS

_ONLY_STORES: Final = ARITHMETIC | LOADS | {"move"}
_COUNTS: Final = frozenset({"inc", "dec"})


def remove_dead_code(code: Code, tuning: Tuning) -> Code:
    """The temporaries must be numbered. A value that only feeds dead code is dead too, also round a loop."""
    at_label: dict[Label, int] = {}
    for sweeps in count():
        if sweeps == tuning.most_dead_code_sweeps:
            liveness(code, at_label)
        assumed: dict[Label, int] = {}
        result = _sweep(code, at_label, assumed)
        if all(at_label[label] == live for label, live in assumed.items() if label in at_label):
            break
    return result[::-1]


def _sweep(code: Code, at_label: dict[Label, int], assumed: dict[Label, int]) -> Code:
    result: Code = []
    passed: dict[Label, int] = {}  # how many instructions had been kept when each label was passed
    kept = 0
    live = 0
    copied: Temp | None = None  # the instruction kept last is a move, and the last use, of this temporary
    for instr in reversed(code):
        if type(instr) is Label:
            at_label[instr] = live = live | at_label.get(instr, 0)
            passed[instr] = kept
            result.append(instr)
            copied = None
            continue
        op, store, target = instr.op, instr.store, instr.target
        if target is not None:
            if passed.get(target) == kept and (op == "jump" or op in TESTS) and _is_removable(instr):
                continue
            there = at_label.get(target, 0)
            if target not in passed:
                assumed[target] = there
            live = there if op in ENDS_FLOW else live | there
        elif op in ENDS_FLOW:
            live = 0
        if type(store) is Temp:
            if live & store.bit:
                live &= ~store.bit
                if store is copied and target is None and instr.note is None:
                    move = result.pop()
                    assert type(move) is Instr
                    instr = instr.with_operands(instr.args, move.store)
            elif op in _ONLY_STORES and _is_removable(instr):
                continue
            elif op == "call" and instr.note is None:
                instr = instr.with_operands(instr.args, None)
        elif (
            op in _COUNTS and type(counter := instr.args[0]) is Temp and not live & counter.bit and _is_removable(instr)
        ):
            continue
        copied = None
        for arg in instr.args:
            if type(arg) is Temp and not live & arg.bit:
                live |= arg.bit
                if op == "move" and instr.note is None:
                    copied = arg
        result.append(instr)
        kept += 1
    return result


def _is_removable(instr: Instr) -> bool:
    return instr.note is None and STACK not in instr.args
