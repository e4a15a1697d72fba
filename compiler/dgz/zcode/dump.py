"""Writes a routine in the notation of .zasm files, before or after allocation."""

from __future__ import annotations

import json
from string import ascii_uppercase

from dgz.zcode.instructions import (
    RETURN_FALSE,
    RETURN_TRUE,
    STACK,
    Global,
    Label,
    Operand,
    Routine,
    Symbol,
    Temp,
    Variable,
)


def show(routine: Routine) -> str:
    labels = {RETURN_FALSE: "rfalse", RETURN_TRUE: "rtrue"}
    for number, label in enumerate(item for item in routine.code if isinstance(item, Label)):
        labels[label] = f"{ascii_uppercase[number % 26]}{number // 26 or ''}"
    temps: dict[Temp, str] = {}

    def name(operand: Operand) -> str:
        if isinstance(operand, Temp):
            return temps.setdefault(operand, f"t{len(temps) + 1}")
        if isinstance(operand, Variable):
            return "sp" if operand is STACK else f"L{operand.number}"
        if isinstance(operand, Symbol):
            return f"{operand.name}{operand.offset:+}" if operand.offset else operand.name
        return f"@{operand.name}" if isinstance(operand, Global) else str(operand)

    variables = [f"L{number + 1}" for number in range(routine.locals)] or map(name, routine.params)
    lines = [" ".join(["routine", routine.name, *variables])]
    for instr in routine.code:
        if isinstance(instr, Label):
            lines.append(f"  {labels[instr]}:")
            continue
        words = [instr.op, *map(name, instr.args)]
        if instr.op in ("print", "print_ret"):
            words.append(json.dumps(instr.text, ensure_ascii=False))
        if instr.store is not None:
            words += ["->", name(instr.store)]
        if instr.target is not None:
            sense = "?" if instr.when else "?~"
            target = labels.get(instr.target, "elsewhere")  # in another routine, after cross-jumping
            words.append(target if instr.op == "jump" else sense + target)
        lines.append("    " + " ".join(words))
    return "\n".join(lines)
