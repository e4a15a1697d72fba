"""Replaces the calls that settle spacing by what they would do, where that is known."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final

from dgz.codegen.abi import support
from dgz.codegen.abi.callees import Spacing
from dgz.codegen.abi.symbols import SPACING
from dgz.codegen.emit.output.collecting import name_unless_collecting
from dgz.codegen.passes.spacing.states import AUTOMATIC, CAPITAL, NEW_LINE, TIGHT, SpacingStates
from dgz.codegen.passes.spacing.windows import StatusBarCode
from dgz.tuning import Tuning
from dgz.zcode.instructions import Code, Global, Instr, Label, Routine, Symbol, callee
from dgz.zcode.text.charset import Charset

_BEGINNINGS: Final = frozenset(name for name, each in support.ROUTINES.items() if each.spacing is Spacing.BEGINS_TEXT)
_BREAKS: Final[dict[str | None, str]] = {
    name: each.line_breaks for name, each in support.ROUTINES.items() if each.line_breaks
}
_WITHOUT_SPACE: Final = {support.BEGIN_TEXT: support.BEGIN_TIGHT, support.BEGIN_LETTER: support.BEGIN_TIGHT_LETTER}
_WITHOUT_LETTER: Final = {support.BEGIN_LETTER: support.BEGIN_TEXT, support.BEGIN_TIGHT_LETTER: support.BEGIN_TIGHT}
_END_LINE: Final = (support.END_LINE.name, name_unless_collecting(support.END_LINE.name))
_ABOUT_SPACING: Final = {*_BEGINNINGS, *_BREAKS, *_END_LINE, support.NO_SPACE.name}
_JOINED: Final = 128  # in place of the states after a break that has become part of the text: nothing is owed


def simplify_spacing(
    routines: Sequence[Routine], find_other: Callable[[str], Routine | None], charset: Charset, tuning: Tuning
) -> None:
    """Rewrites the routines. `find_other` gives those that they call but that are not among them."""
    by_name = {routine.name: routine for routine in routines}
    states = SpacingStates(by_name, lambda name: by_name.get(name) or find_other(name), tuning)
    characters = {code: character for character, code in charset.codes.items()}
    status_bar_code = StatusBarCode(routines, states.callees)
    for routine in routines:
        before = states.before(routine.name)
        if before is None:
            continue
        code: Code = []
        for position, (instr, known) in enumerate(zip(routine.code, before, strict=True)):
            if type(instr) is Label:
                code.append(instr)
            elif instr.op in ("print", "dec"):
                _append(code, instr)
            elif instr.op != "call" or callee(instr) not in _ABOUT_SPACING:
                code.append(instr)
            elif _is_break_between_texts(routine.code, position, known) and not status_bar_code.includes(
                routine, position
            ):
                _append(code, _like(instr, "print", text=_BREAKS[callee(instr)]))
                before[position + 1] = _JOINED
            else:
                for simpler in _simplified(instr, known, characters):
                    _append(code, simpler)
        routine.code = code


def _is_break_between_texts(code: Code, position: int, known: int) -> bool:
    instr, following = code[position], code[position + 1 : position + 2]
    if known != AUTOMATIC or type(instr) is Label or callee(instr) not in _BREAKS:
        return False
    return any(type(each) is Instr and callee(each) in _BEGINNINGS for each in following)


def _simplified(instr: Instr, known: int, characters: dict[int, str]) -> list[Instr]:
    name = callee(instr)
    spacing = known & ~CAPITAL
    if name in _END_LINE and spacing == NEW_LINE:
        return []
    if name == support.NO_SPACE.name and spacing == AUTOMATIC:
        return [_like(instr, "inc", SPACING)]
    if name not in _BEGINNINGS or not known or known & CAPITAL:
        return [instr]
    letter = instr.args[-1]
    text = characters[letter] if isinstance(letter, int) else ""
    begin = support.ROUTINES[name]
    begin = _WITHOUT_LETTER.get(begin, begin)
    code = []
    if known == AUTOMATIC:
        text = " " + text if begin is support.BEGIN_TEXT else text
    elif known == TIGHT:
        code.append(_like(instr, "dec", SPACING))
    elif known != _JOINED:
        code.append(_like(instr, "call", Symbol(begin.name)))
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
    elif (
        last.op == instr.op == "call"
        and callee(last) == support.NO_SPACE.name
        and (name := callee(instr)) in _BEGINNINGS
    ):
        begin = support.ROUTINES[name]
        code[-1] = instr.with_operands((Symbol(_WITHOUT_SPACE.get(begin, begin).name), *instr.args[1:]), None)
    else:
        code.append(instr)


def _like(instr: Instr, op: str, *args: Symbol | Global, text: str = "") -> Instr:
    return Instr(op, args, text=text, note=instr.note, origin=instr.origin)
