"""Replaces the calls that settle spacing by what they would do, where that is known."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final

from dgz.codegen.emit.output.calls import SPACING
from dgz.codegen.passes.spacing.states import AUTOMATIC, BEGINNINGS, CAPITAL, NEW_LINE, TIGHT, SpacingStates
from dgz.codegen.passes.spacing.windows import StatusCode
from dgz.zcode.instructions import Code, Global, Instr, Label, Routine, Symbol, callee
from dgz.zcode.text.charset import Charset

_WITHOUT_SPACE: Final = {"begin_text": "begin_tight", "begin_letter": "begin_tight_letter"}
_BREAKS: Final[dict[str | None, str]] = {"end_line": "\n", "end_paragraph": "\n\n"}
_JOINED: Final = 128  # in place of the states after a break that has become part of the text: nothing is owed
_WITHOUT_LETTER: Final = {"begin_letter": "begin_text", "begin_tight_letter": "begin_tight"}


def tidy(routines: Sequence[Routine], find_other: Callable[[str], Routine | None], charset: Charset) -> None:
    """Rewrites the routines. `find_other` gives those that they call but that are not among them."""
    by_name = {routine.name: routine for routine in routines}
    states = SpacingStates(by_name, lambda name: by_name.get(name) or find_other(name))
    characters = {code: character for character, code in charset.codes.items()}
    status_code = StatusCode(routines, states.callees)
    for routine in routines:
        before = states.before(routine.name)
        if before is None:
            continue
        code: Code = []
        for position, (instr, known) in enumerate(zip(routine.code, before, strict=True)):
            if isinstance(instr, Label):
                code.append(instr)
            elif _parts_two_texts(routine.code, position, known) and not status_code.includes(routine, position):
                _append(code, _like(instr, "print", text=_BREAKS[callee(instr)]))
                before[position + 1] = _JOINED
            else:
                for simpler in _simplified(instr, known, characters):
                    _append(code, simpler)
        routine.code = code


def _parts_two_texts(code: Code, position: int, known: int) -> bool:
    instr, following = code[position], code[position + 1 : position + 2]
    if known != AUTOMATIC or isinstance(instr, Label) or callee(instr) not in _BREAKS:
        return False
    return any(isinstance(each, Instr) and callee(each) in BEGINNINGS for each in following)


def _simplified(instr: Instr, known: int, characters: dict[int, str]) -> list[Instr]:
    name = callee(instr)
    spacing = known & ~CAPITAL
    if name in ("end_line", "end_line_unless_collecting") and spacing == NEW_LINE:
        return []
    if name == "no_space" and spacing == AUTOMATIC:
        return [_like(instr, "inc", SPACING)]
    if name not in BEGINNINGS or not known or known & CAPITAL:
        return [instr]
    letter = instr.args[-1]
    text = characters[letter] if isinstance(letter, int) else ""
    name = _WITHOUT_LETTER.get(name, name)
    code = []
    if known == AUTOMATIC:
        text = " " + text if name == "begin_text" else text
    elif known == TIGHT:
        code.append(_like(instr, "dec", SPACING))
    elif known != _JOINED:
        code.append(_like(instr, "call", Symbol(name)))
    return [*code, _like(instr, "print", text=text)] if text else code


def _append(code: Code, instr: Instr) -> None:
    """Appends an instruction, or joins it to the one before."""
    last = code[-1] if code else None
    if type(last) is not Instr or last.note != instr.note:
        code.append(instr)
    elif last.op == instr.op == "print":
        code[-1] = _like(last, "print", text=last.text + instr.text)
    elif last.op == "inc" and instr.op == "dec" and last.args == instr.args == (SPACING,):
        code.pop()
    elif callee(last) == "no_space" and (name := callee(instr)) in BEGINNINGS:
        code[-1] = instr.with_operands((Symbol(_WITHOUT_SPACE.get(name, name)), *instr.args[1:]), None)
    else:
        code.append(instr)


def _like(instr: Instr, op: str, *args: Symbol | Global, text: str = "") -> Instr:
    return Instr(op, args, text=text, note=instr.note, origin=instr.origin)
