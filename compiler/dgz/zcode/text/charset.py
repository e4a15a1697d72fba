"""The characters of one story: its ZSCII codes and its alphabets (Standard 1.1, sections 3.5 and 3.8)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from typing import Final

from dgz.zcode.errors import LimitError
from dgzvm.formats.zscii import DEFAULT_EXTRAS, DIGITS_AND_PUNCTUATION, FIRST_EXTRA, LETTERS, MOST_EXTRAS, NEWLINE

DEFAULT_ALPHABET: Final = LETTERS + DIGITS_AND_PUNCTUATION
# Z-characters with a meaning of their own. The escape is in A2, and is followed by a ZSCII code in two halves.
SHIFT_TO_A1: Final = 4
SHIFT_TO_A2: Final = 5
ESCAPE: Final = 6
# What stands in for a character on an interpreter that cannot show it. Any other becomes a question mark.
LOOKALIKES: Final = {
    "\u00a0": " ",
    "\u202f": " ",
    "\u2013": "-",
    "\u2014": "--",
    "\u2018": "'",
    "\u2019": "'",
    "\u201c": '"',
    "\u201d": '"',
    "\u201e": '"',
    "\u2022": "*",
}


def is_showable(character: str) -> bool:
    """Whether `print_unicode` can take it: 16 bits, and neither a control code nor half of a surrogate pair."""
    return " " <= character <= "~" or "\u00a0" <= character < "\ud800" or "\ue000" <= character <= "\uffff"


def escaped(code: int) -> bytes:
    """The four Z-characters that spell any ZSCII code."""
    return bytes([SHIFT_TO_A2, ESCAPE, *divmod(code, 32)])


class Charset:
    """Gives a ZSCII code to every character of `words`, which are what the player must be able to type.

    Characters that are only printed get no code of their own, so that they can fall back to a lookalike.

    `default_unicode` keeps the Standard's accented letters at their usual codes, as long as there is room.
    `basic_zscii` adds nothing to them; the characters left out are then listed in `refused`.
    `optimize_alphabet` gives the shortest encodings to the commonest characters of `words`.
    `astral` lets characters beyond U+FFFF be printed, which only a web page can do.
    """

    def __init__(
        self,
        words: Iterable[str] = (),
        *,
        default_unicode: bool = True,
        basic_zscii: bool = False,
        optimize_alphabet: bool = False,
        astral: bool = False,
    ) -> None:
        self._astral = astral
        counts = Counter("".join(words))
        wanted = {character: count for character, count in counts.items() if character > "~" and is_showable(character)}
        self.extra = DEFAULT_EXTRAS if basic_zscii else _extra_characters(wanted, default_unicode)
        self.codes = {chr(code): code for code in range(32, 127)} | {"\n": NEWLINE}
        self.codes.update((character, code) for code, character in enumerate(self.extra, FIRST_EXTRA))
        self.refused = [character for character in counts if character > "~" and character not in self.codes]
        self.alphabet = self._alphabet_for(counts) if optimize_alphabet else DEFAULT_ALPHABET
        self.zchars = {character: escaped(code) for character, code in self.codes.items()}
        self.zchars.update({" ": bytes([0]), "\n": bytes([SHIFT_TO_A2, 7])})
        a0 = [bytes([zchar]) for zchar in range(6, 32)]
        a1 = [bytes([SHIFT_TO_A1, zchar]) for zchar in range(6, 32)]
        a2 = [bytes([SHIFT_TO_A2, zchar]) for zchar in range(8, 32)]
        self.zchars.update(zip(self.alphabet, a0 + a1 + a2, strict=True))
        self._characters = frozenset(self.codes)

    def zscii(self, character: str) -> int | None:
        return self.codes.get(character)

    def can_encode(self, text: str) -> bool:
        return self._characters.issuperset(text)

    def split(self, text: str) -> list[str | int]:
        """Cuts a text into runs that can be encoded, and the code points between them that need `print_unicode`."""
        showable = (c if c == "\n" or is_showable(c) or (self._astral and c > "\uffff") else "?" for c in text)
        parts: list[str | int] = []
        for encodable, run in groupby(showable, self._characters.__contains__):
            characters = "".join(run)
            parts.extend([characters] if encodable else map(ord, characters))
        return parts

    def approximate(self, text: str) -> str:
        """The nearest text that can be encoded."""
        return "".join(c if c in self.codes else LOOKALIKES.get(c, "?") for c in text)

    def unicode_table(self) -> bytes:
        """Empty when the interpreter's default will do."""
        if self.extra in ("", DEFAULT_EXTRAS):
            return b""
        return bytes([len(self.extra)]) + self.extra.encode("utf-16-be")

    def alphabet_table(self) -> bytes:
        """Empty when the interpreter's default will do."""
        if self.alphabet == DEFAULT_ALPHABET:
            return b""
        return bytes(self.codes[character] for character in self.alphabet[:52] + " \n" + self.alphabet[52:])

    def _alphabet_for(self, counts: Counter[str]) -> str:
        used = [character for character in counts if character in self.codes and character > " "]
        used.sort(key=lambda character: (-counts[character], self.codes[character]))
        return "".join(dict.fromkeys([*used, *DEFAULT_ALPHABET]))[: len(DEFAULT_ALPHABET)]


def _extra_characters(wanted: dict[str, int], keep_default: bool) -> str:
    if len(wanted) > MOST_EXTRAS:
        rarest = sorted(wanted, key=wanted.__getitem__)[: min(len(wanted) - MOST_EXTRAS, 20)]
        raise LimitError(
            "too many different characters in dictionary words",
            "characters beyond ASCII",
            len(wanted),
            MOST_EXTRAS,
            advice=f"The least used are: {' '.join(rarest)}",
        )
    if not keep_default:
        return "".join(wanted)
    table = [*DEFAULT_EXTRAS, *(character for character in wanted if character not in DEFAULT_EXTRAS)]
    unused = [place for place, character in enumerate(DEFAULT_EXTRAS) if character not in wanted]
    while len(table) > MOST_EXTRAS:
        table[unused.pop()] = table.pop()
    return "".join(table)
