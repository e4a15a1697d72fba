"""The game-wide dictionary: which value each word has, and the tables that input and printing consult."""

from __future__ import annotations

from typing import Final

from dgz.codegen.abi.values import FIRST_CHARACTER, MOST_WORDS
from dgz.codegen.plan.tables_in_code import define_object_names
from dgz.options import Options
from dgz.program.model import Program
from dgz.syntax.words import KEY_ESCAPES
from dgz.zcode.errors import LimitError
from dgz.zcode.image import Image, Table
from dgz.zcode.instructions import Symbol
from dgz.zcode.text.charset import Charset
from dgz.zcode.text.dictionary import ENTRY_BYTES, Dictionary, truncate_word
from dgz.zcode.text.encoder import TextEncoder

_KEY_CODES: Final = {
    KEY_ESCAPES[key]: code for key, code in {"b": 8, "n": 13, "u": 129, "d": 130, "l": 131, "r": 132}.items()
}
_NAMES_PER_INDEX_ENTRY: Final = 8  # print_object_name counts on from there
_LONGEST_ENDING: Final = 255
_PADDED_END: Final = 0x94A5  # the last word of an entry, with three Z-characters of padding
_LIKE_PADDING: Final = 0xA5  # the character whose escape ends in two of them


class Vocabulary:
    def __init__(self, program: Program, options: Options) -> None:
        self._program = program
        listed = [word for word in program.dictionary if len(word) > 1]
        singles = [word for word in program.dictionary if len(word) == 1]
        others = "".join([*singles, *program.endings, options.word_separators])
        # Only what has an entry counts towards the alphabet, which decides where long words are cut.
        self.charset = Charset(
            [*listed, *dict.fromkeys(character for character in others if not character.isascii())],
            default_unicode=options.default_unicode,
            basic_zscii=options.basic_zscii,
            optimize_alphabet=options.optimize_alphabet,
            astral=options.format == "web",
        )
        self.dictionary = Dictionary(listed, self.charset, options.word_separators)
        self.has_cut_a_word = False  # if so, the story has extended words among its constants
        self._first_word = FIRST_CHARACTER - len(self.dictionary)
        if len(self.dictionary) > MOST_WORDS:
            raise LimitError("too many dictionary words", "words", len(self.dictionary), MOST_WORDS)

    @property
    def reads_quickly(self) -> bool:
        """Whether a signed division finds the number of any entry, and padding is always padding."""
        confusing = [character for character, code in self.charset.codes.items() if code == _LIKE_PADDING]
        is_clear = not any(character in word for character in confusing for word in self._program.dictionary)
        return is_clear and len(self.dictionary) * ENTRY_BYTES <= 0x7FFF

    def value(self, word: str) -> int:
        """Words that differ only beyond what the dictionary keeps of them have the same value."""
        if len(word) > 1:
            return self._first_word + self.dictionary.index(word)
        return FIRST_CHARACTER + (_KEY_CODES.get(word) or self.charset.zscii(word) or ord("?"))

    def optional_part(self, word: str) -> str:
        """The end of a long word, for which its dictionary entry has no room. It is printed, but not compared."""
        ending = word[len(truncate_word(word, self.charset)) :]
        if ending:
            self.has_cut_a_word = True
        return ending

    def add_tables(self, image: Image) -> None:
        image.charset = self.charset
        image.dictionary = self.dictionary
        image.constants["WORD_ENTRIES"] = Symbol("DICTIONARY_ENTRIES", -ENTRY_BYTES * self._first_word)
        image.constants["SHORT_ENTRY"] = _PADDED_END
        image.tables["ENDINGS"] = Table("ENDINGS", self._endings(), purpose="dictionary")

    def add_object_names(self, image: Image, in_code: bool) -> None:
        if in_code:
            define_object_names(image, self._program.objects)
        else:
            self._add_name_tables(image)

    def _endings(self) -> bytes:
        typable = {
            ending
            for ending in self._program.endings
            if self.charset.can_encode(ending) and 0 < len(ending) <= _LONGEST_ENDING
        }
        shortest_first = sorted(typable, key=lambda ending: (len(ending), ending))
        rows = [bytes([len(ending), *map(self.charset.codes.__getitem__, ending)]) for ending in shortest_first]
        return b"".join(rows) + b"\0"

    def _add_name_tables(self, image: Image) -> None:
        encoder = TextEncoder(self.charset)
        names = bytearray()
        index: list[int | Symbol] = []
        for position, name in enumerate(self._program.objects):
            if position % _NAMES_PER_INDEX_ENTRY == 0:
                index.append(Symbol("OBJECT_NAMES", len(names)))
            names += encoder.encode(name)
        image.tables["OBJECT_NAMES"] = Table("OBJECT_NAMES", bytes(names), purpose="object names")
        image.tables["OBJECT_NAME_INDEX"] = Table("OBJECT_NAME_INDEX", index, purpose="object names")
