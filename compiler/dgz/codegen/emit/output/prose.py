"""Code for prose: printed in line, or pushed as words while (collect words) is running."""

from __future__ import annotations

from typing import Final

from dgz.codegen.abi import support
from dgz.codegen.abi.callees import Callee, define, made_to_order
from dgz.codegen.abi.symbols import AUX, CAPITAL_PENDING, COLLECTING_DEPTH, SPACING, TRAIL
from dgz.codegen.plan.vocabulary import Vocabulary
from dgz.program.model import Text
from dgz.zcode.image import Image, Table
from dgz.zcode.instructions import LOCALS, RETURN_TRUE, Code, Instr, Label, Symbol
from dgz.zcode.text.charset import is_showable

_WORDS_PER_CALL: Final = 7


def capital_of(character: str) -> str | None:
    """What (uppercase) turns a character into, if it changes it."""
    capital = character.upper()
    return capital if capital != character and capital.lower() == character and is_showable(capital) else None


class Prose:
    """`capitalises` says whether the program uses (uppercase) at all."""

    def __init__(self, vocabulary: Vocabulary, image: Image, capitalises: bool) -> None:
        self._vocabulary = vocabulary
        self._charset = vocabulary.charset
        self._image = image
        self._capitalises = capitalises

    def code(self, goal: Text, printing: bool, collecting: bool) -> Code:
        if goal.traced or not collecting:
            return self.printed(goal.text, goal.space_before, goal.space_after) if printing or goal.traced else []
        pushes = self._collected(goal.words)
        if not printing:
            return pushes
        printed, done = Label(), Label()
        return [
            Instr("jz", (COLLECTING_DEPTH,), target=printed),
            *pushes,
            Instr("jump", target=done),
            printed,
            *self.printed(goal.text, goal.space_before, goal.space_after),
            done,
        ]

    def printed(self, text: str, space_before: bool = True, space_after: bool = True) -> Code:
        code = self._begun(text, space_before)
        return code if space_after else [*code, Instr("inc", (SPACING,))]

    def _begun(self, text: str, space_before: bool) -> Code:
        begin = support.BEGIN_TEXT if space_before else support.BEGIN_TIGHT
        plain: Code = [begin.call(), Instr("print", text=text)]
        if not self._capitalises or not text:
            return plain
        code = self._charset.zscii(text[0])
        capital = capital_of(text[0])
        if code is None:
            return self._begun_beyond_zscii(text, space_before) or plain
        if capital is None:
            return plain
        begin = support.BEGIN_LETTER if space_before else support.BEGIN_TIGHT_LETTER
        first = begin.call(code)
        return [first, Instr("print", text=text[1:])] if text[1:] else [first]

    def _begun_beyond_zscii(self, text: str, space_before: bool) -> Code | None:
        """(uppercase) passes over characters such as curly quotes, to the first letter or ZSCII character."""
        skipped = next((at for at, c in enumerate(text) if c in self._charset.codes or c.isalpha()), len(text))
        rest = text[skipped:]
        capital = capital_of(rest[0]) if rest else None
        if rest and capital is None:
            return None
        code: Code = [] if space_before else [support.NO_SPACE.call()]
        code.append(support.SETTLE_SPACE.call())
        if skipped:
            code.append(Instr("print", text=text[:skipped]))
        if capital is None:
            return [*code, Instr("move", (0,), SPACING)]
        if rest[0] in self._charset.codes:
            return code + self._begun(rest, space_before=False)
        small, done = Label(), Label()
        code += [Instr("jz", (CAPITAL_PENDING,), target=small), Instr("print", text=capital)]
        code += [Instr("jump", target=done), small, Instr("print", text=rest[0]), done, support.BEGIN_TIGHT.call()]
        return [*code, Instr("print", text=rest[1:])] if rest[1:] else code

    def _collected(self, words: tuple[str, ...]) -> Code:
        values = [self._vocabulary.value(word) for word in words]
        runs = [values[at : at + _WORDS_PER_CALL] for at in range(0, len(values), _WORDS_PER_CALL)]
        return [self._pusher(len(run)).call(*run) for run in runs]

    def _pusher(self, count: int) -> Callee:
        name = f"collect_{count}_words"
        if name in self._image.routines:
            return made_to_order(name, count)
        room = Label()
        if count == 1:
            body: Code = [Instr("inc_chk", (AUX, TRAIL), target=room, when=False)]
        else:
            body = [Instr("add", (AUX, count), AUX), Instr("jg", (AUX, TRAIL), target=room, when=False)]
        body += [
            support.AUX_FULL.call(),
            room,
            *(Instr("storew", (Symbol("AUX", 2 * (at - count)), AUX, LOCALS[at])) for at in range(count)),
        ]
        return define(self._image, name, body, parameters=count)

    def add_routines(self) -> None:
        """The support routines that depend on the story's characters."""
        define(self._image, "print_hard_space", [Instr("print", text="\N{NO-BREAK SPACE}")])
        letter = LOCALS[0]
        pairs = bytearray()
        body: Code = []
        for small in self._charset.extra:
            capital = capital_of(small)
            if capital in self._charset.codes:
                pairs += bytes([self._charset.codes[small], self._charset.codes[capital]])
            elif capital is not None:
                other = Label()
                body += [Instr("je", (letter, self._charset.codes[small]), target=other, when=False)]
                body += [Instr("print", text=capital), Instr("jump", target=RETURN_TRUE), other]
        if pairs:
            self._image.tables["CAPITALS"] = Table("CAPITALS", bytes(pairs), purpose="support tables")
            unchanged, pair = Label(), LOCALS[1]
            search = (letter, Symbol("CAPITALS"), len(pairs) // 2, 2)  # for a byte, in entries of two
            body.append(Instr("scan_table", search, store=pair, target=unchanged, when=False))
            body += [Instr("loadb", (pair, 1), letter), unchanged]
        define(
            self._image, "print_accented_capital", [*body, Instr("print_char", (letter,))], parameters=1, other_locals=1
        )
