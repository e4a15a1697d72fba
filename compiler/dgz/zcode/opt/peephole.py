"""Replaces two neighbouring instructions by one."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from dgz.zcode.instructions import RETURN_FALSE, RETURN_TRUE, STACK, Code, Instr, Label, Operand, Variable
from dgz.zcode.liveness import first_variables, written
from dgz.zcode.opcodes import signed
from dgz.zcode.opt.jumps import destination

_Next = Instr | Label | None


def combine(code: Code) -> Code:
    result: Code = []
    last = len(code) - 1
    for position, instr in enumerate(code):
        if type(instr) is Instr and result and (rule := _RULES.get(instr.op)) is not None:
            first = result[-1]
            if type(first) is Instr and first.note is None and instr.note is None:
                both = rule(first, instr, code[position + 1] if position < last else None)
                if both is not None:
                    both.origin = first.origin
                    result[-1] = both
                    continue
        result.append(instr)
    return result


def _compared(instr: Instr) -> tuple[Operand, ...]:
    """The operands of a test for equality, as je would have them."""
    if instr.op == "jz":
        return instr.args[0], 0
    return instr.args if instr.op == "je" else ()


def _equality(first: Instr, second: Instr, following: _Next) -> Instr | None:
    """Two tests of one value that lead to one place become a je with more operands."""
    if not first.when or first.target is None:
        return None
    ours, theirs = _compared(first), _compared(second)
    args = ours + theirs[1:]
    if not ours or ours[0] != theirs[0] or len(args) > 4 or STACK in args:
        return None
    fall = destination(following) if type(following) is Instr else following
    when_equal = second.target if second.when else fall
    return Instr("je", args, target=second.target, when=second.when) if first.target is when_equal else None


def _step(instr: Instr) -> int:
    """1 or -1 if the instruction adds that to its first operand, else 0."""
    if instr.op in ("inc", "dec"):
        return 1 if instr.op == "inc" else -1
    if instr.op in ("add", "sub") and instr.args[0] == instr.store and instr.args[1] in (1, -1):
        return 1 if (instr.op == "add") == (instr.args[1] == 1) else -1
    return 0


def _count_and_compare(first: Instr, second: Instr, _: _Next) -> Instr | None:
    """A step of 1, and a comparison of the counter, become inc_chk or dec_chk."""
    step = _step(first)
    if not step or STACK in second.args or first.args[0] not in second.args:
        return None
    counter = first.args[0]
    swapped = second.args[0] != counter
    limit = second.args[0] if swapped else second.args[1]
    when = second.when
    if limit == counter:
        return None
    asks_if_above = second.op == ("jl" if swapped else "jg")
    counts_up = step > 0
    if asks_if_above != counts_up:
        # inc_chk can only ask "above?", so "below n" becomes "not above n - 1", unless that wraps. So too for dec_chk.
        if type(limit) is not int or signed(signed(limit) - step) != signed(limit) - step:
            return None
        limit, when = signed(limit) - step, not when
    return Instr("inc_chk" if counts_up else "dec_chk", (counter, limit), target=second.target, when=when)


def _more_text(first: Instr, second: Instr, _: _Next) -> Instr | None:
    if first.op != "print":
        return None
    if second.op == "new_line":
        return Instr("print", text=first.text + "\n")
    return Instr(second.op, text=first.text + second.text)


def _return(first: Instr, second: Instr, _: _Next) -> Instr | None:
    if first.op == "print" and first.text.endswith("\n") and destination(second) is RETURN_TRUE:
        return Instr("print_ret", text=first.text[:-1])
    if first.op == "jz" and first.when and first.target is RETURN_FALSE and first.args == second.args != (STACK,):
        return Instr("ret", second.args)
    return None


_RULES: Final[dict[str, Callable[[Instr, Instr, _Next], Instr | None]]] = {
    "je": _equality,
    "jz": _equality,
    "jl": _count_and_compare,
    "jg": _count_and_compare,
    "print": _more_text,
    "print_ret": _more_text,
    "new_line": _more_text,
    "rtrue": _return,
    "ret": _return,
}


def return_truth(code: Code) -> Code:
    """For a routine whose callers only ask whether it returned 0: returns a value instead of testing it."""
    result: Code = []
    for instr in code:
        if type(instr) is Instr and instr.op in ("ret", "rtrue", "rfalse") and instr.note is None:
            if instr.op == "ret" and type(instr.args[0]) is int and instr.args[0]:
                instr = Instr("rtrue", origin=instr.origin)
            test = result[-1] if result else None
            if type(test) is Instr and test.op == "jz" and test.note is None:
                taken, not_taken = test.target, destination(instr)
                if_zero, otherwise = (taken, not_taken) if test.when else (not_taken, taken)
                if if_zero is RETURN_FALSE and otherwise is RETURN_TRUE:
                    result[-1] = Instr("ret", test.args, origin=test.origin)
                    continue
        result.append(instr)
    return result


def drop_initial_zeros(code: Code, params: int) -> Code:
    """Locals start at 0, so the code before the first label need not clear them."""
    touched = first_variables(params)
    result: Code = []
    for position, instr in enumerate(code):
        if type(instr) is Label:
            return result + code[position:]
        place = written(instr)
        if type(place) is Variable and place is not STACK:
            if instr.op == "move" and instr.args[0] == 0 and not touched & place.bit and instr.note is None:
                continue
            touched |= place.bit
        result.append(instr)
    return result
