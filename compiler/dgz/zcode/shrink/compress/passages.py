"""Finds the passages of an image: runs of instructions that print text, with the calls that go around text.

Such a call, or an `inc` or `dec` of a global, is a *directive*. In the text of a passage it is one more character.
A directive may *open* the word after it. Then a space is put before that word, which the decoder does not print,
so that a word is spelt alike wherever it stands.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from enum import IntEnum
from typing import Final, NamedTuple

from dgz.zcode.image import Image
from dgz.zcode.instructions import STACK, Code, Global, Instr, Operand, Routine, Symbol, callee

PRINT_CAPITAL: Final = Symbol("print_as_capital")
# A directive costs about ten bytes in the decoder, which tries them in turn.
FEWEST_USES: Final = 4
MOST_DIRECTIVES: Final = 24
# The decoder and a directive together may take no more of the stack than the deepest support routine does.
MOST_DIRECTIVE_WORDS: Final = 24
FRAME_WORDS: Final = 3
_FIRST_DIRECTIVE: Final = 0xF0000  # a code point that no story can encode
_CAPITAL_OF_A_WORD: Final = re.compile("([A-Z])(?=[a-z])")


class Kind(IntEnum):
    PLAIN = 0
    OPENS = 1
    TAKES_LETTER = 2  # it opens too, and gets the first letter as its argument, instead of that being printed


class Step(NamedTuple):
    """An instruction that can be a directive. If it takes a letter, that is not among its `args`."""

    op: str
    args: tuple[Operand, ...]
    takes_letter: bool = False


class Directive(NamedTuple):
    kind: Kind
    step: Step


class Passage(NamedTuple):
    routine: Routine
    extent: range
    text: str


class Passages:
    """Those of the routines in `image.prose`. Constants must have been folded."""

    def __init__(self, image: Image) -> None:
        self.directives: dict[str, Directive] = {}
        self._characters: dict[Directive, str] = {}
        self._image = image
        self._stack_words: dict[str | None, int] = {}
        routines = [routine for name, routine in image.routines.items() if name in image.prose]
        uses = Counter(
            self._step(instr)
            for routine in routines
            for extent in self._runs(routine.code, allowed=None)
            for instr in routine.code[extent.start : extent.stop]
            if type(instr) is Instr and not instr.text
        )
        allowed = {step for step, count in uses.most_common(MOST_DIRECTIVES) if count >= FEWEST_USES}
        self.all = [
            Passage(routine, extent, self._text_of(routine.code[extent.start : extent.stop]))
            for routine in routines
            for extent in self._runs(routine.code, allowed)
        ]

    def _runs(self, code: Code, allowed: set[Step | None] | None) -> Iterator[range]:
        """Without `allowed`, every step may be part of a run."""
        start, has_text = 0, False
        for position, instr in enumerate(code):
            if type(instr) is Instr and instr.op == "print" and instr.text:
                has_text = True
                continue
            if type(instr) is Instr and instr.op == "print_ret" and instr.text:
                yield range(start, position + 1)
            elif type(instr) is Instr and (step := self._step(instr)) and (allowed is None or step in allowed):
                continue
            elif has_text:
                yield range(start, position)
            start, has_text = position + 1, False

    def _step(self, instr: Instr) -> Step | None:
        if instr.op in ("inc", "dec") and type(instr.args[0]) is Global:
            return Step(instr.op, instr.args)
        if instr.op != "call" or instr.store is not None or any(type(arg) is not int for arg in instr.args[1:]):
            return None
        if self._words_below(callee(instr)) > MOST_DIRECTIVE_WORDS:
            return None
        # The argument need not be meant as a letter: either way, the routine gets the same number.
        if len(instr.args) == 2 and instr.args[1] in range(ord("a"), ord("z") + 1):
            return Step("call", instr.args[:1], takes_letter=True)
        return Step("call", instr.args)

    def _words_below(self, name: str | None) -> int:
        """The most stack that a call takes. It counts as too much if it may come back to the decoder."""
        if name not in self._stack_words:
            self._stack_words[name] = MOST_DIRECTIVE_WORDS + 1  # as a recursive call will find
            if name is not None and name in self._image.routines and name not in self._image.prose:
                routine = self._image.routines[name]
                instrs = [instr for instr in routine.code if type(instr) is Instr]
                pushes = min(3, sum(instr.store is STACK for instr in instrs))
                below = max((self._words_below(callee(each)) for each in instrs if each.op == "call"), default=0)
                self._stack_words[name] = FRAME_WORDS + routine.locals + pushes + below
        return self._stack_words[name]

    def _text_of(self, code: Code) -> str:
        parts: list[str | Step] = []
        for instr in code:
            assert type(instr) is Instr
            if instr.text:
                parts += _with_capitals_apart(instr.text + "\n" if instr.op == "print_ret" else instr.text)
            elif step := self._step(instr):
                letter = instr.args[-1]
                parts += [step, chr(letter)] if step.takes_letter and type(letter) is int else [step]
        return "".join(map(self._spelt, parts, [*parts[1:], ""]))

    def _spelt(self, part: str | Step, following: str | Step) -> str:
        if isinstance(part, str):
            return part
        if part.takes_letter:
            return self._character(Directive(Kind.TAKES_LETTER, part)) + " "
        if isinstance(following, str) and following[:1].isalpha():
            return self._character(Directive(Kind.OPENS, part)) + " "
        return self._character(Directive(Kind.PLAIN, part))

    def _character(self, directive: Directive) -> str:
        if directive not in self._characters:
            character = self._characters[directive] = chr(_FIRST_DIRECTIVE + len(self.directives))
            self.directives[character] = directive
        return self._characters[directive]


def _with_capitals_apart(text: str) -> list[str | Step]:
    """So that `The` shares its code with `the`."""
    first, *rest = _CAPITAL_OF_A_WORD.split(text)
    parts: list[str | Step] = [first] if first else []
    for capital, after in zip(rest[::2], rest[1::2], strict=True):
        parts += [Step("call", (PRINT_CAPITAL,), takes_letter=True), capital.lower() + after]
    return parts
