"""How text becomes dictionary words, in the source and in the player's input."""

import re
from collections.abc import Sequence
from typing import Final

from dgz.evaluate.values import Value, Word
from dgz.language.limits import MAX_NUMBER
from dgz.program.model import Program
from dgz.program.terms import lower_case

DIGITS: Final = frozenset("0123456789")


class Lexicon:
    """Words as dgdebug has them: whole, and in any alphabet."""

    shortest_stem = 1  # that may be left when an ending is removed
    longest_joined = 1022

    def __init__(self, program: Program, separators: str) -> None:
        self._dictionary = frozenset(program.dictionary)
        self._endings = sorted(program.endings, key=len)
        self._separators = separators
        self._token = re.compile(f"[^ {re.escape(separators)}]+|[^ ]")

    def word(self, text: str) -> Word:
        """A word that the source has as a value."""
        return Word(text, text)

    def collected(self, text: str) -> Word:
        """A word of prose, as (collect words) gets it."""
        return self.word(text)

    def look_up(self, text: str) -> Word | None:
        """The entry of the dictionary that a text matches. Its stem may be shorter than the text."""
        return self.word(text) if text in self._dictionary and text not in DIGITS else None

    def line(self, typed: str) -> list[Value]:
        return [self.read(token) for token in self._token.findall(lower_case(typed))]

    def key(self, character: str) -> Value | None:
        """None for a key that the program never sees. Special keys are as in `syntax.words.KEY_ESCAPES`."""
        return self.character(lower_case(character))

    def character(self, character: str) -> Value:
        return int(character) if character in DIGITS else self.word(character)

    def read(self, token: str) -> Value:
        if entry := self.look_up(token):
            return entry.with_ending(token[len(entry.stem) :])
        if DIGITS.issuperset(token) and len(digits := token.lstrip("0")) <= 5 and int("0" + digits) <= MAX_NUMBER:
            return int("0" + digits)
        if len(token) == 1:
            return self.word(token)
        for ending in self._endings:
            stem = token.removesuffix(ending)
            if self.shortest_stem <= len(stem) < len(token) and (entry := self.look_up(stem)):
                return entry.with_ending(token[len(entry.stem) :])
        return Word(token, token, is_known=False)

    def split(self, value: Value) -> list[Value] | None:
        """(split word $ into $)"""
        if type(value) is int:
            return [int(digit) for digit in str(value)]
        if type(value) is not Word:
            return None
        if value.is_character:
            return [value]
        return [*map(self.character, value.stem), *map(self.word, value.ending)]

    def join(self, parts: Sequence[Value]) -> Value | None:
        """(join words $ into $): the parts are read as if they had been typed without spaces."""
        if len(parts) == 1 and type(parts[0]) is Word and parts[0].is_character:
            return parts[0]
        text = ""
        for part in parts:
            if type(part) is int:
                text += str(part)
            elif type(part) is Word and all(map(self._can_join, _loose_characters(part))):
                text += part.stem + part.ending
            else:
                return None
            if len(text) > self.longest_joined:
                return None
        token = self._token.search(text)
        return self.read(token[0]) if token else None

    def _can_join(self, character: str) -> bool:
        return character > " " and character not in self._separators


def _loose_characters(word: Word) -> str:
    """Those that no entry of the dictionary vouches for."""
    return word.stem if word.is_character or not word.is_known else word.ending
