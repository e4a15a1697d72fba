"""Words as a story file has them: in its characters, and cut to nine Z-characters."""

import unicodedata
from functools import cache
from typing import Final

from dgz.evaluate.values import Value, Word
from dgz.evaluate.words import Lexicon
from dgz.options import Options
from dgz.program.model import Program
from dgz.syntax.words import KEY_ESCAPES
from dgz.zcode.text.charset import Charset
from dgz.zcode.text.dictionary import encode_word, truncate_word

KEYS: Final = frozenset(KEY_ESCAPES.values())
_ARROWS: Final = frozenset(KEY_ESCAPES[key] for key in "udlr")
_LONGEST_LINE: Final = 253
_MOST_WORDS: Final = 48


class ZLexicon(Lexicon):
    shortest_stem = 2
    longest_joined = 255

    def __init__(self, program: Program, options: Options) -> None:
        listed = [word for word in program.dictionary if len(word) > 1]
        singles = [word for word in program.dictionary if len(word) == 1]
        others = "".join([*singles, *program.endings, options.word_separators])
        self.charset = Charset(
            [*listed, *dict.fromkeys(character for character in others if not character.isascii())],
            default_unicode=options.default_unicode,
            basic_zscii=options.basic_zscii,
            optimize_alphabet=options.optimize_alphabet,
        )
        super().__init__(program, "".join(each for each in options.word_separators if each in self.charset.codes))
        self._entries = {self._key(text): text for text in listed}
        self._words = cache(self._word)

    def _key(self, text: str) -> str:
        """The bytes of the dictionary's entry, after a mark that sets it apart from all that can be typed."""
        return "\0" + encode_word(text, self.charset).hex()

    def _held(self, text: str) -> str:
        """What is left of a text in the story's characters."""
        return "".join([each if each in self.charset.codes or each in KEYS else "?" for each in text])

    def word(self, text: str) -> Word:
        return self._words(text)

    def _word(self, text: str) -> Word:
        held = self._held(text)
        if len(text) == 1:
            return Word(held, held)
        cut = len(truncate_word(text, self.charset))
        return Word(self._key(text), "".join("?" if each in KEYS - {" "} else each for each in held[:cut]), held[cut:])

    def collected(self, text: str) -> Word:
        word = self.word(text)
        return Word(word, word.stem) if word.ending else word

    def look_up(self, text: str) -> Word | None:
        listed = self._entries.get(self._key(text)) if self.charset.can_encode(text[:9]) else None
        return None if listed is None else self.collected(listed)

    def line(self, typed: str) -> list[Value]:
        codes = self.charset.codes
        composed = unicodedata.normalize("NFC", typed.replace("\t", " "))[:_LONGEST_LINE]
        held = "".join([each.lower() if each.lower() in codes else each if each in codes else "?" for each in composed])
        return [self.read(token) for token in self._token.findall(held)[:_MOST_WORDS]]

    def key(self, character: str) -> Value | None:
        return self.character(character.lower() if character.isascii() else character)

    def _can_join(self, character: str) -> bool:
        return character in _ARROWS or super()._can_join(character)
