"""The story's dictionary (Standard 1.1, section 13)."""

from __future__ import annotations

import struct
from collections.abc import Iterable
from typing import Final

from dgz.zcode.text.charset import Charset, escaped
from dgz.zcode.text.encoder import PADDING, pack

ENTRY_BYTES: Final = 6
RESOLUTION: Final = 9
# Stands for a character that has no code. It prints as "?", but input never spells that with an escape.
_ESCAPED_QUESTION_MARK: Final = escaped(ord("?"))


def encode_word(word: str, charset: Charset) -> bytes:
    """The entry that `tokenise` looks for. One with a character that has no code cannot be typed."""
    zchars = b"".join([charset.zchars.get(character, _ESCAPED_QUESTION_MARK) for character in word[:RESOLUTION]])
    return pack(zchars[:RESOLUTION].ljust(RESOLUTION, PADDING))


def truncate_word(word: str, charset: Charset) -> str:
    """The characters of a word that its entry holds whole."""
    room = RESOLUTION
    for length, character in enumerate(word):
        room -= len(charset.zchars.get(character, _ESCAPED_QUESTION_MARK))
        if room < 0:
            return word[:length]
    return word


class Dictionary:
    """Sorted entries without data. Words that agree in their first nine Z-characters share an entry."""

    def __init__(self, words: Iterable[str], charset: Charset, separators: str = "") -> None:
        self.charset = charset
        self.separators = bytes(charset.codes[c] for c in dict.fromkeys(separators) if c in charset.codes)
        self._entry_of = {word: encode_word(word, charset) for word in words}
        self.entries = sorted(set(self._entry_of.values()))
        self._indexes = {entry: index for index, entry in enumerate(self.entries)}

    def __len__(self) -> int:
        return len(self.entries)

    def find(self, word: str) -> int | None:
        """The index of the entry that a word matches."""
        return self._indexes.get(self._entry_of.get(word) or encode_word(word, self.charset))

    def index(self, word: str) -> int:
        """The index of one of the words that the dictionary was made from."""
        return self._indexes[self._entry_of[word]]

    def whole_words(self) -> dict[str, int]:
        """What entries print as, if they are not cut in the middle of a character, with the index of each."""
        cut = {truncate_word(word, self.charset): entry for word, entry in self._entry_of.items()}
        return {word: self._indexes[entry] for word, entry in cut.items() if encode_word(word, self.charset) == entry}

    def header(self) -> bytes:
        return bytes([len(self.separators)]) + self.separators + struct.pack(">BH", ENTRY_BYTES, len(self) & 0xFFFF)
