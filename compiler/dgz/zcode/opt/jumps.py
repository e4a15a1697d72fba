"""Straightens control flow: follows jumps to jumps, inverts branches over jumps, drops what cannot be reached."""

from __future__ import annotations

from typing import Final

from dgz.zcode.errors import CodeError
from dgz.zcode.instructions import RETURN_FALSE, RETURN_TRUE, STACK, Code, Instr, Label
from dgz.zcode.opcodes import ENDS_FLOW, TESTS

# As short as a jump to them would be.
SHORT_ENDINGS: Final = frozenset({"ret", "ret_popped", "quit", "restart", "unreachable"})
_BRANCH_LIKE: Final = frozenset({"jump", "rtrue", "rfalse", "ret"})


def destination(instr: Instr) -> Label | None:
    """Where an instruction goes, if all that it does is something that a branch can do too."""
    if instr.op not in _BRANCH_LIKE or instr.note is not None:
        return None
    if instr.op == "jump":
        return instr.target
    if instr.op == "rtrue" or instr.args == (1,):
        return RETURN_TRUE
    if instr.op == "rfalse" or instr.args == (0,):
        return RETURN_FALSE
    return None


def go_to(target: Label, origin: object) -> Instr:
    if target is RETURN_TRUE or target is RETURN_FALSE:
        return Instr("rtrue" if target is RETURN_TRUE else "rfalse", origin=origin)
    return Instr("jump", target=target, origin=origin)


def label_positions(code: Code) -> dict[Label, int]:
    return {label: position for position, label in enumerate(code) if type(label) is Label}


def straighten(code: Code) -> Code:
    """In the result every label is used, no two are adjacent, and no jump leads to a jump or a return."""
    while True:
        code = _reachable(code)
        code, again = _shorten(code)
        if not again:
            return code


def _reachable(code: Code) -> Code:
    """Walks the code from its entry, sending each transfer to its final destination."""
    positions = label_positions(code)
    size = len(code)
    # Most labels are their own final destination.
    final = {
        label: label
        for label, at in positions.items()
        if at + 1 < size and type(first := code[at + 1]) is Instr and first.op not in _BRANCH_LIKE
    }
    final[RETURN_FALSE], final[RETURN_TRUE] = RETURN_FALSE, RETURN_TRUE
    kept: list[Instr | Label | None] = [None] * size
    starts = [0]
    while starts:
        position = starts.pop()
        while position < size:
            instr = code[position]
            if type(instr) is not Label:
                if kept[position] is not None:
                    break
                target = instr.target
                if target is not None:
                    onward = final.get(target) or _follow(target, code, positions, final)
                    there = positions.get(onward)
                    if instr.op == "jump" and instr.note is None:
                        ending = go_to(onward, instr.origin) if there is None else code[there + 1]
                        if type(ending) is Instr and (there is None or _is_short_ending(ending)):
                            kept[position] = ending
                            break
                    if there is None and instr.op == "yield":
                        onward = target
                        there = positions.get(target)
                    if onward is not target:
                        instr = instr.with_target(onward, instr.when)
                    if there is not None and kept[there] is None:
                        kept[there] = onward
                        starts.append(there + 1)
                kept[position] = instr
                if instr.op in ENDS_FLOW:
                    break
            position += 1
    return list(filter(None, kept))


def _is_short_ending(instr: Instr) -> bool:
    return instr.op in SHORT_ENDINGS and instr.note is None


def _follow(label: Label, code: Code, positions: dict[Label, int], final: dict[Label, Label]) -> Label:
    """The last label before the instruction at which control ends up, or a return."""
    passed: dict[Label, None] = {}
    while label not in final and label not in passed:
        passed[label] = None
        if label not in positions:
            raise CodeError("a branch goes to a label that is not in the routine")
        if positions[label] + 1 == len(code):
            raise CodeError("control runs off the end of the routine")
        following = code[positions[label] + 1]
        label = following if type(following) is Label else destination(following) or label
    label = final.get(label, label)
    for alias in passed:
        final[alias] = label
    return label


def _shorten(code: Code) -> tuple[Code, bool]:
    """Removes transfers to the next instruction and inverts branches over jumps. Tells whether it did."""
    result: Code = []
    changed = False
    for item in code:
        if type(item) is Label:
            while result and type(last := result[-1]) is Instr:
                if last.target is item and _is_removable(last):
                    result.pop()
                    changed = True
                    continue
                branch = result[-2] if last.op in _BRANCH_LIKE and len(result) > 1 else None
                if type(branch) is Instr and branch.target is item and branch.op not in ENDS_FLOW:
                    onward = destination(last)
                    if onward is not None:
                        result[-2:] = [branch.with_target(onward, not branch.when)]
                        changed = True
                break
        elif item.op in _BRANCH_LIKE and result and (onward := destination(item)) is not None:
            while result and isinstance(last := result[-1], Instr) and last.target is onward and _is_removable(last):
                result.pop()
                changed = True
        result.append(item)
    return result, changed


def _is_removable(transfer: Instr) -> bool:
    return transfer.note is None and (transfer.op == "jump" or (transfer.op in TESTS and STACK not in transfer.args))
