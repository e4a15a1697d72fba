"""Lays out a grammar as the tables that decoder.zasm reads.

Every piece has a number. They run, from the first medium code upwards, through the directives, the characters, the
syllables without and with a space before them, and the phrases. Such a number is its own medium code. The words of the
dictionary come next, in their order, and a long code is the twelve bits that go on from the medium ones, and four more.
A short code is an index into a table of numbers. The passages follow the phrases, on a new page. They have no codes.

Phrases and passages are sorted by size, so they need no addresses of their own. A *row* has the address, the size and
the count of some with one size. For each *page* of 256 numbers, a table has its first row.
"""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Final, NamedTuple

from dgz.zcode.image import Datum, Image, Table
from dgz.zcode.instructions import Symbol
from dgz.zcode.shrink.compress.far import as_text
from dgz.zcode.shrink.compress.grammar import LONG, MEDIUM, MEDIUM_PER_BYTE, SHORT, Grammar
from dgz.zcode.shrink.compress.passages import Directive, Kind
from dgz.zcode.text.charset import Charset
from dgz.zcode.text.encoder import TextEncoder

PAGE: Final = 256
MOST_ROW_NIBBLES: Final = 0x7FFF  # the decoder multiplies within that
LETTERS: Final = 26


class Row(NamedTuple):
    first: int  # number
    size: int
    spellings: list[str]  # as hexadecimal digits


class Tables:
    """`words` has the index of each in the dictionary."""

    def __init__(
        self,
        grammar: Grammar,
        near: Iterable[str],
        far_parts: Iterable[str],
        directives: Mapping[str, Directive],
        words: Mapping[str, int],
        charset: Charset,
    ) -> None:
        self._grammar = grammar
        self._charset = charset
        self._first_medium = len(grammar.short) * MEDIUM_PER_BYTE
        singles = [piece for piece, _ in grammar.uses.most_common() if len(piece) == 1]
        self.directives = sorted(
            filter(directives.__contains__, singles), key=lambda each: not _takes_letter(directives[each])
        )
        self._letter_directives = sum(_takes_letter(directives[each]) for each in self.directives)
        self._characters = [piece for piece in singles if piece not in directives]
        syllables = [p for p in grammar.uses if len(p) > 1 and p not in words and p not in grammar.phrases]
        self._bare = [piece for piece in syllables if piece[0] != " "]
        self._spaced = [piece for piece in syllables if piece[0] == " "]
        phrases = self._by_size(grammar.phrases)
        passages = self._by_size({text: grammar.texts[text] for text in near})

        pieces = [*self.directives, *self._characters, *self._bare, *self._spaced, *phrases]
        self._numbers = {piece: number for number, piece in enumerate(pieces, self._first_medium)}
        self._first_word = self._first_medium + len(pieces)
        self._first_phrase = self._first_word - len(phrases)
        self._numbers.update((word, self._first_word + index) for word, index in words.items())
        self._short_codes = {piece: code for code, piece in enumerate(grammar.short)}
        # A passage's number may be a word's too, since it is never decoded.
        first_passage = self._first_word + -self._first_word % PAGE
        self.passages = {text: number for number, text in enumerate(passages, first_passage)}
        self._rows = [
            *self._rows_of([grammar.phrases[phrase] for phrase in phrases], self._first_phrase),
            *self._rows_of([grammar.texts[text] for text in passages], first_passage),
        ]
        self.far_texts = {
            part: as_text("".join(map(self._code, grammar.texts[part])), letters_of(charset)) for part in far_parts
        }
        self.tables, self.constants = self._laid_out()

    @property
    def size(self) -> int:
        return sum(table.size for table in self.tables)

    def add_to(self, image: Image) -> None:
        image.tables.update((table.name, table) for table in self.tables)
        image.constants.update(self.constants)

    def _by_size(self, spellings: Mapping[str, list[str]]) -> list[str]:
        return sorted(spellings, key=lambda text: self._grammar.size_of(spellings[text]))

    def _code(self, piece: str) -> str:
        if piece in self._short_codes:
            return f"{self._short_codes[piece]:0{SHORT}x}"
        number = self._numbers[piece]
        if number < self._first_word:
            return f"{number:0{MEDIUM}x}"
        return f"{self._first_word * 16 + number - self._first_word:0{LONG}x}"

    def _rows_of(self, spellings: list[list[str]], first: int) -> Iterator[Row]:
        if first % PAGE:
            yield Row(first - first % PAGE, 0, [""] * (first % PAGE))  # for the numbers before them on their page
        coded = enumerate(["".join(map(self._code, spelling)) for spelling in spellings], first)
        for (_, size), group in groupby(coded, key=lambda each: (each[0] // PAGE, len(each[1]))):
            members = list(group)
            most = MOST_ROW_NIBBLES // size
            for start in range(0, len(members), most):
                yield Row(members[start][0], size, [digits for _, digits in members[start : start + most]])

    def _laid_out(self) -> tuple[list[Table], dict[str, Datum]]:
        codes = self._charset.codes
        letters = [codes[letter] for letter in letters_of(self._charset)]
        encoder = TextEncoder(self._charset)
        first_bare = self._first_medium + len(self.directives) + len(self._characters)
        spellings, rows, pages = _row_tables(self._rows)
        contents: dict[str, bytes | list[Datum]] = {
            "TEXT_SPELLINGS": spellings,
            "TEXT_ROWS": rows,
            "TEXT_PAGES": pages,
            "TEXT_SHORT_CODES": [self._numbers[piece] for piece in self._short_codes],
            "TEXT_CHARACTERS": bytes([codes[character] for character in self._characters]),
            "TEXT_SYLLABLES": b"".join([encoder.encode(each.removeprefix(" ")) for each in self._bare + self._spaced]),
            # By Z-character. Those between the space and the letters can only be padding.
            "TEXT_LETTERS": bytes([codes[" "], 0, 0, 0, 0, 0, *letters]),
        }
        tables = [Table(name, data, purpose="text") for name, data in contents.items()]
        tables.append(Table("TEXT_OPEN_PHRASES", [0, 0] * self._deepest_nesting(), "dynamic", purpose="text"))
        if self.far_texts:
            tables.append(Table("TEXT_DIGITS", bytes([codes[" "], *letters]), purpose="text"))
            longest = max(map(len, self.far_texts.values()))
            tables.append(Table("TEXT_BUFFER", bytes(2 + longest), "dynamic", purpose="text"))
        return tables, {
            "TEXT_FIRST_MEDIUM": self._first_medium,
            "TEXT_LETTER_DIRECTIVES": self._letter_directives,
            "TEXT_DIRECTIVES": len(self.directives),
            "TEXT_FIRST_BARE": first_bare,
            "TEXT_FIRST_SPACED": first_bare + len(self._bare),
            "TEXT_FIRST_PHRASE": self._first_phrase,
            "TEXT_FIRST_WORD": self._first_word,
            # Where the entries for the number 0 would be.
            "TEXT_PAGE_BASE": Symbol("TEXT_PAGES", -2 * (self._first_phrase // PAGE)),
            "TEXT_CHARACTER_BASE": Symbol("TEXT_CHARACTERS", -len(self.directives)),
            "TEXT_SYLLABLE_BASE": Symbol("TEXT_SYLLABLES", -2 * first_bare),
        }

    def _deepest_nesting(self) -> int:
        depths: dict[str, int] = {}
        for phrase in sorted(self._grammar.phrases, key=len):
            depths[phrase] = 1 + max(depths.get(piece, 0) for piece in self._grammar.phrases[phrase])
        return max(depths.values(), default=1)


def letters_of(charset: Charset) -> str:
    """Those that take one Z-character."""
    return charset.alphabet[:LETTERS]


def _takes_letter(directive: Directive) -> bool:
    return directive.kind is Kind.TAKES_LETTER


def _row_tables(rows: list[Row]) -> tuple[bytes, bytes, list[Datum]]:
    """The spellings, the rows, and the first row of each page."""
    spellings, entries = bytearray(), bytearray()
    pages: list[Datum] = []
    for row in rows:
        if row.first % PAGE == 0:
            pages.append(Symbol("TEXT_ROWS", len(entries)))
        # An offset that is too large is never linked, since the tables are then too large too.
        entries += struct.pack(">HHB", len(spellings) & 0xFFFF, row.size, len(row.spellings) - 1)
        digits = "".join(row.spellings)
        spellings += bytes.fromhex(digits + "0" * (len(digits) % 2))
    spellings.append(0)  # the decoder reads a word even for a code of one byte, and this table may end the file
    return bytes(spellings), bytes(entries), pages
