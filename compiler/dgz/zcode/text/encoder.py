"""Encodes text as Z-characters, three to a word (Standard 1.1, section 3)."""

from __future__ import annotations

import re
import struct
from collections.abc import Container, Sequence
from typing import Final

from dgz.zcode.text.charset import Charset

PADDING: Final = b"\5"
END_OF_TEXT: Final = 0x8000
MOST_ABBREVIATIONS: Final = 96
REFERENCE_ZCHARS: Final = 2
_FIRST_STAND_IN: Final = 0xD800  # an abbreviation is spelt by way of a surrogate, which no charset has


def pack(zchars: bytes) -> bytes:
    """Pads to whole words, of which there is at least one, and marks the last."""
    zchars += PADDING * (-len(zchars) % 3 if zchars else 3)
    each = iter(zchars)
    words = [a << 10 | b << 5 | c for a, b, c in zip(each, each, each, strict=True)]
    words[-1] |= END_OF_TEXT
    return struct.pack(f">{len(words)}H", *words)


class TextEncoder:
    """Characters that the charset lacks are replaced by their lookalikes. Texts in `spelt_out` are not abbreviated."""

    def __init__(self, charset: Charset, abbreviations: Sequence[str] = (), spelt_out: Container[str] = ()) -> None:
        self._spelt_out = spelt_out
        self._charset = charset
        self._zchars = {ord(character): zchars.decode() for character, zchars in charset.zchars.items()}
        self._references = {text: chr(_FIRST_STAND_IN + number) for number, text in enumerate(abbreviations)}
        for number in range(len(abbreviations)):
            self._zchars[_FIRST_STAND_IN + number] = chr(1 + number // 32) + chr(number % 32)
        self._pattern = re.compile(f"(?=({_longest_of(abbreviations)}))")
        # Where one abbreviation matches, so do those that it begins with.
        self._choices = {
            text: [
                (other, len(other), len(self.spell(other)) - REFERENCE_ZCHARS)
                for other in abbreviations
                if text.startswith(other)
            ]
            for text in abbreviations
        }
        self._encoded: dict[str, bytes] = {}

    def encode(self, text: str) -> bytes:
        encoded = self._encoded.get(text)
        if encoded is None:
            plain = text if self._charset.can_encode(text) else self._charset.approximate(text)
            abbreviates = self._references and text not in self._spelt_out
            encoded = self._encoded[text] = pack(self._abbreviated(plain) if abbreviates else self.spell(plain))
        return encoded

    def spell(self, text: str) -> bytes:
        """The Z-characters of a text, without abbreviations."""
        return text.translate(self._zchars).encode()

    def _abbreviated(self, text: str) -> bytes:
        """Uses the set of matches that saves the most."""
        matches = [(match.start(), match[1]) for match in self._pattern.finditer(text)]
        saved = [0] * (len(text) + 1)  # from each position to the end
        known = len(text)
        best = 0
        taken = []
        for start, longest in reversed(matches):
            saved[start:known] = [best] * (known - start)
            known = start
            choice = None
            for abbreviation, length, saving in self._choices[longest]:
                if saving + saved[start + length] > best:
                    best, choice = saving + saved[start + length], abbreviation
            if choice is not None:
                saved[start] = best
                taken.append((start, choice))
        parts: list[str] = []
        done = 0
        for start, abbreviation in reversed(taken):
            if start >= done:
                parts += text[done:start], self._references[abbreviation]
                done = start + len(abbreviation)
        return self.spell("".join(parts) + text[done:])


def _longest_of(texts: Sequence[str]) -> str:
    """A pattern in the shape of a trie, which is far faster than a list of alternatives."""
    rests: dict[str, list[str]] = {}
    for text in sorted(texts, reverse=True):
        rests.setdefault(text[:1], []).append(text[1:])
    alternatives = [re.escape(first) + _longest_of(rest) if first else "" for first, rest in rests.items()]
    return "(?:" + "|".join(alternatives) + ")"
