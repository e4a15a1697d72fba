"""Keeps in memory the temporaries for which a routine has no locals."""

from __future__ import annotations

from collections.abc import Callable

from dgz.zcode.instructions import RETURN_FALSE, RETURN_TRUE, STACK, Code, Instr, Label, Operand, Temp
from dgz.zcode.liveness import written
from dgz.zcode.opcodes import RETURNS

# Given a temporary and a number of words, returns a prologue and an epilogue. The prologue puts in the temporary
# the address of that many words, private to this activation. The epilogue, which may be empty, precedes each return.
Spiller = Callable[[Temp, int], tuple[Code, Code]]

_IMPLIED_RESULTS: dict[str, Operand] = {"rfalse": 0, "rtrue": 1, "print_ret": 1, "ret_popped": STACK}


def spill(code: Code, slots: dict[Temp, int], initial: dict[Temp, Operand], spiller: Spiller) -> Code:
    """Rewrites `code` to keep each temporary of `slots` in that word. `initial` has the values on entry."""
    base = Temp()
    prologue, epilogue = spiller(base, max(slots.values()) + 1)
    result = [*prologue, *(Instr("storew", (base, slots[temp], value)) for temp, value in initial.items())]
    for instr in _with_epilogue(code, epilogue) if epilogue else code:
        if type(instr) is Label:
            result.append(instr)
        else:
            result += _through_memory(instr, base, slots)
    return result


def _through_memory(instr: Instr, base: Temp, slots: dict[Temp, int]) -> Code:
    origin = instr.origin
    if instr.op == "move" and instr.note is None:
        source, destination = (
            slots.get(place) if type(place) is Temp else None for place in (instr.args[0], instr.store)
        )
        if source is not None and source == destination:
            return []
        if source is not None and destination is None:
            return [Instr("loadw", (base, source), instr.store, origin=origin)]
        if source is None and destination is not None:
            return [Instr("storew", (base, destination, *instr.args), origin=origin)]
    # Last operand first, which is the order in which they can go on the stack.
    copies = {arg: Temp() for arg in reversed(instr.args) if type(arg) is Temp and arg in slots}
    code: Code = [Instr("loadw", (base, slots[temp]), copy, origin=origin) for temp, copy in copies.items()]
    args = tuple(copies.get(arg, arg) if type(arg) is Temp else arg for arg in instr.args)
    changed = written(instr)
    if type(changed) is not Temp or changed not in slots:
        return [*code, instr.with_operands(args, instr.store)]
    copy = copies.get(changed) or Temp()
    instr = instr.with_operands(args, None if instr.store is None else copy)
    save = Instr("storew", (base, slots[changed], copy), origin=origin)
    if instr.target is None:
        return [*code, instr, save]
    not_taken = Label()
    leave = Instr("jump", target=instr.target, origin=origin)
    return [*code, instr.with_target(not_taken, not instr.when), save, leave, not_taken, save]


def _with_epilogue(code: Code, epilogue: Code) -> Code:
    """Sends every return through one copy of the epilogue."""
    value, leave = Temp(), Label()
    exits = {RETURN_FALSE: Label(), RETURN_TRUE: Label()}
    result: Code = []
    for instr in code:
        if type(instr) is Label:
            result.append(instr)
        elif instr.op in RETURNS:
            if instr.op == "print_ret":
                result.append(Instr("print", text=instr.text + "\n", origin=instr.origin))
            returned = instr.args if instr.op == "ret" else (_IMPLIED_RESULTS[instr.op],)
            result += [Instr("move", returned, value, origin=instr.origin), Instr("jump", target=leave)]
        elif instr.target in exits:
            result.append(instr.with_target(exits[instr.target], instr.when))
        else:
            result.append(instr)
    for truth, label in enumerate(exits.values()):
        result += [label, Instr("move", (truth,), value), Instr("jump", target=leave)]
    return [*result[:-1], leave, *epilogue, Instr("ret", (value,))]
