"""Rewrites `print` instructions whose text one instruction cannot hold."""

from __future__ import annotations

from dataclasses import replace
from typing import Final

from dgz.zcode.image import Image
from dgz.zcode.instructions import LOCALS, RETURN_FALSE, Code, Instr, Label, Routine, Symbol
from dgz.zcode.text.charset import LOOKALIKES, Charset
from dgzvm.formats.story import Header

PRINT_CHARACTER: Final = "print_unicode_character"
# A longer text is cut, so that jumps can be relayed past it.
LONGEST_TEXT: Final = 2000
JZIP: Final = 6 << 8 | ord("B")  # its number and version


def with_encodable_text(image: Image) -> Image:
    """Returns an image in which characters without a ZSCII code are printed by a call.

    It goes to the routine PRINT_CHARACTER, which is added unless the producer has its own.
    """
    charset = image.charset
    routines = dict(image.routines)
    lookalikes: dict[int, str] = {}
    for name, routine in image.routines.items():
        texts = [instr.text for instr in routine.code if type(instr) is Instr and instr.text]
        if texts and (max(map(len, texts)) > LONGEST_TEXT or not charset.can_encode("".join(texts))):
            routines[name] = replace(routine, code=[new for old in routine.code for new in _split(old, charset)])
            lookalikes.update((ord(c), like) for c, like in LOOKALIKES.items() if any(c in text for text in texts))
    routines.setdefault(PRINT_CHARACTER, _printer(lookalikes))
    return replace(image, routines=routines)


def _split(instr: Instr | Label, charset: Charset) -> Code:
    if isinstance(instr, Label) or not instr.text:
        return [instr]
    code = []
    for part in charset.split(instr.text):
        if isinstance(part, int) and part > 0xFFFF:
            code.append(Instr("print_astral", divmod(part, 0x10000)))
        elif isinstance(part, int):
            code.append(Instr("call", (Symbol(PRINT_CHARACTER), part)))
        else:
            code += [Instr("print", text=part[at : at + LONGEST_TEXT]) for at in range(0, len(part), LONGEST_TEXT)]
    if instr.op == "print_ret":
        if code[-1].text:
            code[-1] = Instr("print_ret", text=code[-1].text)
        else:
            code += [Instr("new_line"), Instr("rtrue")]
    for new in code:
        new.note, new.origin, new.heat = instr.note, instr.origin, instr.heat
    return list(code)


def _printer(lookalikes: dict[int, str]) -> Routine:
    character, answer = LOCALS[:2]
    ask, cannot = Label(), Label()
    code: Code = [
        # Interpreters older than Standard 1.0 have no Unicode opcodes. Nor has jzip, although it claims 1.0.
        Instr("loadw", (Header.STANDARD.value, 0), answer),
        Instr("jg", (answer, 0x0100), target=ask),
        Instr("jl", (answer, 0x0100), target=cannot),
        Instr("loadw", (Header.INTERPRETER.value, 0), answer),
        Instr("je", (answer, JZIP), target=cannot),
        ask,
        Instr("check_unicode", (character,), answer),
        Instr("test", (answer, 1), target=cannot, when=False),
        Instr("print_unicode", (character,)),
        Instr("jump", target=RETURN_FALSE),
        cannot,
    ]
    for point, text in sorted(lookalikes.items()):
        other = Label()
        code += [Instr("je", (character, point), target=other, when=False), Instr("print", text=text)]
        code += [Instr("rfalse"), other]
    return Routine(PRINT_CHARACTER, [*code, Instr("print", text="?"), Instr("rfalse")], locals=2)
