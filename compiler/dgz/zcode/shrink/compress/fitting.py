"""Decides which passages are near, which are far, and which stay Z-text, so that the tables fit."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Final

from dgz.zcode.shrink.compress import far
from dgz.zcode.shrink.compress.grammar import Grammar
from dgz.zcode.shrink.compress.passages import Directive, Kind
from dgz.zcode.shrink.compress.tables import Tables, letters_of
from dgz.zcode.text.charset import Charset

BYTES_PER_PIECE: Final = 8  # of room; a piece itself takes about half of that
SAMPLE: Final = 200_000  # characters; more would hardly change the choice of pieces
MARGIN: Final = 40  # bytes, which saves rounds


class Fitting:
    """`texts` are in order of what they gain from being near. `words` has the index of each in the dictionary."""

    def __init__(
        self, texts: list[str], directives: Mapping[str, Directive], words: Mapping[str, int], charset: Charset
    ) -> None:
        self.near = dict.fromkeys(texts)
        self.far: dict[str, far.FarPassage] = {}
        self._directives = directives
        self._words = words
        self._charset = charset
        self._grammar = Grammar(words, letters_of(charset))
        self._opening = {character for character, directive in directives.items() if directive.kind is not Kind.PLAIN}

    def fit(self, room: int) -> Tables | None:
        texts = list(self.near)
        self._grammar.search(texts[:: 1 + sum(map(len, texts)) // SAMPLE], most_pieces=room // BYTES_PER_PIECE)
        while self.near or self.far:
            near = [*self.near, *(passage.head for passage in self.far.values() if passage.head)]
            parts = [part for passage in self.far.values() for part in passage.parts]
            self._grammar.spell([*near, *parts])
            tables = Tables(self._grammar, near, parts, self._directives, self._words, self._charset)
            if tables.size <= room:
                return tables
            self._free(nibbles=2 * (tables.size - room + MARGIN))
        return None

    def _free(self, nibbles: int) -> None:
        """The longest passages lose least by being far."""
        may_be_far = self.near if far.suits(letters_of(self._charset)) else ()
        for text in sorted(may_be_far, key=len, reverse=True):
            if nibbles > 0 and (passage := far.cut(text, self._opening)):
                self.far[text] = passage
                del self.near[text]
                nibbles -= self._grammar.size_of(self._grammar.texts[text])
        while nibbles > 0 and self.near:
            text, _ = self.near.popitem()
            nibbles -= self._grammar.size_of(self._grammar.texts[text])
        if nibbles > 0 and not self.near:
            # What is left is their heads, and the pieces. Only giving up many of them frees much of that.
            self.far = dict(list(self.far.items())[: len(self.far) // 2])
