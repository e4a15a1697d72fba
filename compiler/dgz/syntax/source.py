"""The text that the lexer reads, and the way back from its offsets to the author's lines and columns."""

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from typing import Final

from dgz.diagnostics import Report, Span

SPACE: Final = " \t\n\r\f\xa0"
_CONTROLS: Final = r"[\x00-\x08\x0b\x0e-\x1f\x7f\ufeff]"
_ESCAPE_OR_CONTROL: Final = re.compile(rf"\\x(?:\{{([0-9a-fA-F]*+)\}})?|{_CONTROLS}|\\[^\x00-\x1f]|%%.*")


class Source:
    """`text` has each \\x{...} replaced by its character, which then counts as if it had been typed."""

    def __init__(self, path: str, original: str, report: Report) -> None:
        self.path = path
        self._line_starts = [0, *accumulate([len(line) + 1 for line in original.split("\n")])]
        self._edits: list[int] = []  # offsets in `text`, each just after a replacement
        self._shifts = [0]  # how far the original is ahead, before the first edit and after each
        self._report = report
        needs_edits = "\\x" in original or re.search(_CONTROLS, original)
        self.text = _ESCAPE_OR_CONTROL.sub(self._replace, original) if needs_edits else original

    def span(self, offset: int, length: int = 1) -> Span:
        """The span of a stretch of `text`, cut at the end of its first line."""
        if self._edits:
            end = offset + length + self._shifts[bisect_right(self._edits, offset + length)]
            offset += self._shifts[bisect_right(self._edits, offset)]
            length = end - offset
        starts = self._line_starts
        line = bisect_right(starts, offset)
        if offset + length >= starts[line]:
            length = max(1, starts[line] - 1 - offset)
        return Span(self.path, line, offset - starts[line - 1] + 1, length)

    def line(self, offset: int) -> int:
        if self._edits:
            offset += self._shifts[bisect_right(self._edits, offset)]
        return bisect_right(self._line_starts, offset)

    def _replace(self, match: re.Match[str]) -> str:
        written = match[0]
        if len(written) > 1 and not written.startswith("\\x"):
            return written
        offset = match.start() - self._shifts[-1]
        replacement = self._character(match, partial(self.span, offset, len(written)))
        self._edits.append(offset + len(replacement))
        self._shifts.append(self._shifts[-1] + len(written) - len(replacement))
        return replacement

    def _character(self, match: re.Match[str], place: Callable[[], Span]) -> str:
        if len(match[0]) == 1:
            if match[0] != "\ufeff":  # the byte-order mark of a file that was pasted in
                self._report.warning(f"control character U+{ord(match[0]):04X} is ignored", place(), "delete it")
            return ""
        if self._report.is_full("error"):
            return "x"
        if not match[1]:
            self._report.error(
                "this Unicode escape is incomplete",
                place(),
                "put hexadecimal digits in braces, as in \\x{e9} for é, or write \\\\x to print a backslash and an x",
            )
            return "x"
        code = int(match[1].lstrip("0")[:7] or "0", 16)
        if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF or (code < 0x20 and chr(code) not in SPACE):
            help = "use a code point from \\x{20} to \\x{10FFFF}, outside the surrogates D800 to DFFF"
            self._report.error("this Unicode escape names no printable character", place(), help)
            return "x"
        return chr(code)
