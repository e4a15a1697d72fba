"""The story's character set. ZSCII text is held in a `str` whose code points are ZSCII codes."""

from __future__ import annotations

import re
import unicodedata
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dgzvm.formats.story import Story

DELETE, NEWLINE, ESCAPE = 8, 13, 27
FIRST_EXTRA, LAST_EXTRA = 155, 251
MOST_EXTRAS = LAST_EXTRA - FIRST_EXTRA + 1
UNKNOWN = ord("?")
DEFAULT_EXTRAS = "äöüÄÖÜß»«ëïÿËÏáéíóúýÁÉÍÓÚÝàèìòùÀÈÌÒÙâêîôûÂÊÎÔÛåÅøØãñõÃÑÕæÆçÇþðÞÐ£œŒ¡¿"
# The default alphabets: A0 and A1, and A2 after its two fixed places (Standard 1.1, section 3.5.3).
LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
DIGITS_AND_PUNCTUATION = "0123456789.,!?_#'\"/\\-:()"
UNICODE_TABLE = 3  # its place in the header extension

KEYS = {
    "enter": NEWLINE,
    "backspace": DELETE,
    "escape": ESCAPE,
    "up": 129,
    "down": 130,
    "left": 131,
    "right": 132,
    **{f"f{number}": 132 + number for number in range(1, 13)},
    **{f"keypad{digit}": 145 + digit for digit in range(10)},
}

_UNPRINTABLE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Replaces what a terminal would obey rather than show, and what UTF-8 cannot hold."""
    return _UNPRINTABLE.sub("?", text)


class Charset:
    def __init__(self, story: Story) -> None:
        extras = DEFAULT_EXTRAS
        field = story.extension(UNICODE_TABLE)
        if field and (table := story.word(field)):
            count = min(story.word(table) >> 8, MOST_EXTRAS)
            extras = printable("".join(chr(story.word(table + 1 + 2 * index)) for index in range(count)))
        known = {code: chr(code) for code in range(32, 127)} | {NEWLINE: "\n"} | dict(enumerate(extras, FIRST_EXTRA))
        self._codes = {character: code for code, character in sorted(known.items(), reverse=True)}
        # Infocom's stories print the tab and the sentence space of version 6 in other versions too.
        self._characters = dict.fromkeys(range(1024), "?") | {0: "", 9: "\t", 11: " "} | known

    def to_unicode(self, zscii: str) -> str:
        return zscii.translate(self._characters)

    def code(self, character: str) -> int:
        return self._codes.get(character, UNKNOWN)

    def __contains__(self, character: str) -> bool:
        return character in self._codes

    def typed(self, line: str) -> bytes:
        """A line of input as the story receives it: composed, and in lower case where the story has the letter."""
        composed = unicodedata.normalize("NFC", line.replace("\t", " "))
        return bytes(self._codes.get(character.lower()) or self.code(character) for character in composed)
