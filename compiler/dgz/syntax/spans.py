"""The span of each value in a file.

A tree shares equal values, which makes parsing quick, so its values cannot hold spans. Few are ever asked for, and
the lexer finds those by reading their clause again.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from dgz.diagnostics import Report, Span
from dgz.syntax.limits import MAX_TOKENS
from dgz.syntax.reader import SourceFile
from dgz.syntax.source import Source
from dgz.syntax.tree import Value
from dgz.syntax.words import NAME, LocatingSplitter, Occurrence

if TYPE_CHECKING:
    from dgz.syntax.lexer import Lexer


class ValueSpans:
    """Covers variables, objects, words, numbers and `*`, also in clauses that did not parse."""

    def __init__(self, file: SourceFile, separators: str) -> None:
        self._file = file
        self._separators = separators
        self._by_clause: dict[int, list[Occurrence]] = {}

    def __iter__(self) -> Iterator[Occurrence]:
        for index in range(len(self._file.tree.extents)):
            yield from self._in_clause(index)

    def in_clause_at(self, line: int) -> list[Occurrence]:
        """The values of the clause or topic that a line belongs to, in order."""
        extents = self._file.tree.extents
        following = bisect_right(extents, line, key=lambda extent: extent.line)
        return self._in_clause(following - 1) if following else []

    def find(self, value: Value, statement: Span) -> Span:
        """Where a value first stands in its clause, from the start of a statement on. Failing that, the statement."""
        for occurrence in self.in_clause_at(statement.line):
            if occurrence.value == value and occurrence.span.start >= statement.start:
                return occurrence.span
        return statement

    @cached_property
    def variable_counts(self) -> Counter[str]:
        """How often each name is written after a `$`, even in a comment."""
        return Counter(re.findall(rf"\$({NAME})", self._file.text))

    def _in_clause(self, index: int) -> list[Occurrence]:
        if index not in self._by_clause:
            self._splitter.errors.clear()  # they were reported when the file was parsed
            self._splitter.occurrences = self._by_clause[index] = []
            extent = self._file.tree.extents[index]
            self._lexer.scan(extent.start, extent.end)
        return self._by_clause[index]

    @cached_property
    def _source(self) -> Source:
        return Source(self._file.path, self._file.text, Report())

    @cached_property
    def _splitter(self) -> LocatingSplitter:
        return LocatingSplitter(self._source, self._separators)

    @cached_property
    def _lexer(self) -> "Lexer":
        from dgz.syntax.lexer import Lexer  # with PLY, which a build from the cache does not need

        return Lexer(self._source, self._splitter, MAX_TOKENS, remember_phrases=False)
