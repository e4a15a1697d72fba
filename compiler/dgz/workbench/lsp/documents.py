"""One version of one file, as the editor has it."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from functools import cached_property
from itertools import chain
from typing import Final, NamedTuple

from lsprotocol import types
from pygls.workspace import PositionCodec

from dgz.diagnostics import Span
from dgz.syntax.keywords import TOKEN_TYPES
from dgz.syntax.limits import MAX_SOURCE_BYTES
from dgz.workbench.lsp.scanner import Phrase, Place, Role, ScannedClause, Symbol, scan
from dgzvm.normal_form import normalise

BYTE_ORDER_MARK: Final = "\ufeff"
_NEWLINE: Final = re.compile(r"\r\n|\r|\n")
_KEYWORD: Final = "|".join(name for name in TOKEN_TYPES if "$" not in name)
_BEFORE_CLAUSE: Final = re.compile(rf"\n(?={BYTE_ORDER_MARK}*+[(~@#])(?!\((?:{_KEYWORD})\))")


class Clause(NamedTuple):
    """A scanned clause where it stands in a file, with the comments and empty lines after it."""

    document: Document
    line: int
    text: str
    scanned: ScannedClause

    def absolute(self, place: Place) -> Place:
        return Place(self.line + place.line, place.start, place.end)

    def range(self, first: Place, last: Place | None = None) -> types.Range:
        return self.document.range(self.absolute(first), self.absolute(last or first))

    def phrase_range(self, phrase: Phrase) -> types.Range:
        return self.range(phrase.opener, phrase_end(phrase))

    def written(self, first: Place, last: Place) -> str:
        """The text from one place through another."""
        lines = self.document.lines[self.line + first.line : self.line + last.line + 1]
        lines[-1] = lines[-1][: last.end]
        lines[0] = lines[0][first.start :]
        return "\n".join(lines)


def phrase_end(phrase: Phrase) -> Place:
    if phrase.closer:
        return phrase.closer
    return phrase.items[-1].last if phrase.items else phrase.opener


class Document:
    def __init__(
        self,
        *,
        uri: str,
        path: str,
        text: str,
        version: int | None,
        separators: str,
        codec: PositionCodec,
        earlier: Document | None = None,
    ) -> None:
        self.uri = uri
        self.path = path  # what the compiler calls it
        self.text = text
        self.version = version  # None unless it is open in the editor
        self.separators = separators
        self._codec = codec
        # Scans by the text of their clauses. Those of the earlier version serve for what the edit left alone.
        self._scans: dict[str, ScannedClause] = earlier._scans if earlier and earlier.separators == separators else {}

    def with_text(self, text: str) -> Document:
        return Document(
            uri=self.uri,
            path=self.path,
            text=text,
            version=self.version,
            separators=self.separators,
            codec=self._codec,
        )

    @cached_property
    def plain_text(self) -> str:
        """With each line ending in "\\n"."""
        return self.text.replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def lines(self) -> list[str]:
        return self.plain_text.split("\n")

    @property
    def newline(self) -> str:
        first = _NEWLINE.search(self.text)
        return first[0] if first else "\n"

    @cached_property
    def _clauses(self) -> list[tuple[int, str, ScannedClause]]:
        """Without the document itself, which would make a cycle that only the garbage collector frees."""
        whole = self.plain_text if len(self.text) <= MAX_SOURCE_BYTES else ""  # the compiler says that it is too long
        clauses, scans, line = [], {}, 0
        for text in _BEFORE_CLAUSE.split(whole):
            scanned = scans[text] = self._scans.get(text) or scan(text, self.separators)
            clauses.append((line, text, scanned))
            line += text.count("\n") + 1
        self._scans = scans
        return clauses

    @property
    def clauses(self) -> list[Clause]:
        return [Clause(self, line, text, scanned) for line, text, scanned in self._clauses]

    def clauses_with(self, symbol: Symbol) -> list[Clause]:
        return [
            Clause(self, line, text, scanned) for line, text, scanned in self._clauses if symbol in scanned.mentions
        ]

    def clause_at(self, line: int) -> Clause:
        return Clause(self, *self._clauses[bisect_right(self._clauses, line, key=lambda clause: clause[0]) - 1])

    @cached_property
    def defining_phrases(self) -> list[Phrase]:
        """The heads and declarations, in order."""
        leading = (phrase for _, _, scanned in self._clauses for phrase in scanned.phrases[:2])
        return [phrase for phrase in leading if phrase.role not in (Role.QUERY, Role.UPDATE)]

    @cached_property
    def symbols(self) -> Counter[Symbol]:
        """How many clauses mention each."""
        return Counter(chain.from_iterable(scanned.mentions for _, _, scanned in self._clauses))

    # The protocol counts a line in UTF-16 code units, unless the editor asks for another measure.

    def position(self, line: int, column: int) -> types.Position:
        return types.Position(line, self.units(line, column))

    def units(self, line: int, column: int) -> int:
        text = self.lines[line]
        return column if text.isascii() else self._codec.client_num_units(text[:column])

    def range(self, first: Place, last: Place | None = None) -> types.Range:
        last = last or first
        return types.Range(self.position(first.line, first.start), self.position(last.line, last.end))

    def cursor(self, position: types.Position) -> tuple[int, int]:
        """The line and column. A position past the end of a line, or of the file, means that end."""
        if position.line >= len(self.lines):
            return len(self.lines) - 1, len(self.lines[-1])
        columns = range(len(self.lines[position.line]) + 1)
        after = bisect_right(columns, position.character, key=lambda column: self.units(position.line, column))
        return position.line, after - 1

    def place_of(self, span: Span) -> Place:
        line = min(span.line, len(self.lines)) - 1
        return Place(line, self._column(line, span.column - 1), self._column(line, span.column - 1 + span.length))

    def _column(self, line: int, compiler_column: int) -> int:
        """The compiler's text has no byte-order mark, and its accents are joined to their letters."""
        text = self.lines[line]
        if text.isascii():
            return min(compiler_column, len(text))

        def compiler_length(column: int) -> int:
            before = text[:column].removeprefix(BYTE_ORDER_MARK) if line == 0 else text[:column]
            return len(normalise(before))

        return bisect_right(range(len(text) + 1), compiler_column, key=compiler_length) - 1
