"""Encodes text as Z-characters, three to a word (Standard 1.1, section 3)."""

from __future__ import annotations

import re
import struct
from collections.abc import Sequence
from typing import Final

from dgz.zcode.charset import Charset

PADDING: Final = b"\5"
MOST_ABBREVIATIONS: Final = 96


def pack(zchars: bytes) -> bytes:
    zchars += PADDING * (-len(zchars) % 3 if zchars else 3)
    each = iter(zchars)
    words = [a << 10 | b << 5 | c for a, b, c in zip(each, each, each, strict=True)]
    words[-1] |= 0x8000
    return struct.pack(f">{len(words)}H", *words)


class TextEncoder:
    """Characters that the charset lacks are replaced by their lookalikes."""

    def __init__(self, charset: Charset, abbreviations: Sequence[str] = ()) -> None:
        self._charset = charset
        self._zchars = {ord(character): zchars.decode() for character, zchars in charset.zchars.items()}
        self._references = {text: bytes([1 + number // 32, number % 32]) for number, text in enumerate(abbreviations)}
        longest_first = sorted(abbreviations, key=len, reverse=True)
        self._pattern = re.compile("(" + "|".join(map(re.escape, longest_first)) + ")")
        self._encoded: dict[str, bytes] = {}

    def encode(self, text: str) -> bytes:
        encoded = self._encoded.get(text)
        if encoded is None:
            plain = text if self._charset.can_encode(text) else self._charset.approximate(text)
            encoded = self._encoded[text] = pack(self._abbreviated(plain) if self._references else self.spell(plain))
        return encoded

    def spell(self, text: str) -> bytes:
        """The Z-characters of a text, without abbreviations."""
        return text.translate(self._zchars).encode()

    def _abbreviated(self, text: str) -> bytes:
        parts = self._pattern.split(text)
        return b"".join(self._references[part] if at & 1 else self.spell(part) for at, part in enumerate(parts))
