"""Finds things in the source text that the tree keeps no span for."""

import re
from collections import Counter
from typing import Final

from dgz.diagnostics import Span

_NAME_CHARACTER: Final = re.compile(r"[\w<>+\\-]")
_LINES_SEARCHED: Final = 200


class Places:
    def __init__(self, sources: dict[str, str]) -> None:
        self._sources = sources
        self._lines: dict[str, list[str]] = {}
        self._variable_counts: dict[str, Counter[str]] = {}

    def lines(self, path: str) -> list[str]:
        if path not in self._lines:
            self._lines[path] = self._sources.get(path, "").split("\n")
        return self._lines[path]

    def variable_counts(self, path: str) -> Counter[str]:
        if path not in self._variable_counts:
            self._variable_counts[path] = Counter(re.findall(r"\$([\w<>+-]+)", self._sources[path]))
        return self._variable_counts[path]

    def find(self, name: str, start: Span) -> Span:
        """The first place from `start` on where a name such as `$Total` stands, or else `start`."""
        column = start.column - 1
        lines = self.lines(start.path)[start.line - 1 : start.line - 1 + _LINES_SEARCHED]
        for number, line in enumerate(lines, start.line):
            while (column := line.find(name, column)) >= 0:
                if not _NAME_CHARACTER.match(line, column + len(name)) and line[column - 1 : column] != "\\":
                    if line.find("%%", 0, column) >= 0:
                        break
                    return Span(start.path, number, column + 1, len(name))
                column += 1
            column = 0
        return start
