"""Diagnostics as text: for people, as JSON, and in the form that dialogc's editor plug-ins parse."""

import json
import unicodedata
from typing import Final, Literal

from dgz.diagnostics import Diagnostic, Report, Span

Form = Literal["human", "json", "dialogc"]

_STYLES: Final = {
    "error": "bold red",
    "warning": "bold yellow",
    "note": "bold cyan",
    "help": "bold green",
    "gutter": "bold blue",
    "bold": "bold",
}
_WIDTH: Final = 100  # of the part of a long source line that is shown
_LONGEST_MESSAGE: Final = 600


def render(report: Report, form: Form = "human", *, colour: bool = False) -> str:
    """Returns whole lines, or "" if there is nothing to say."""
    if form == "json":
        return "".join(json.dumps(_as_json(diagnostic)) + "\n" for diagnostic in report.diagnostics)
    if form == "dialogc":
        return "".join(_as_dialogc(diagnostic) + "\n" for diagnostic in report.diagnostics)
    printer = _Printer(report.sources, colour)
    return "\n".join(printer.show(diagnostic) for diagnostic in report.diagnostics)


def _place(span: Span | None) -> dict[str, str | int | None]:
    if span is None:
        return dict.fromkeys(("file", "line", "column", "end_column"))
    return {"file": span.path, "line": span.line, "column": span.column, "end_column": span.column + span.length}


def _as_json(diagnostic: Diagnostic) -> dict[str, object]:
    return {
        "severity": diagnostic.severity,
        "message": diagnostic.message,
        **_place(diagnostic.span),
        "help": diagnostic.help,
        "related": [{"message": label.message, **_place(label.span)} for label in diagnostic.related],
    }


def _as_dialogc(diagnostic: Diagnostic) -> str:
    span = diagnostic.span
    place = f"{span.path}, line {span.line}: " if span else ""
    sentences = [diagnostic.message]
    if diagnostic.help:
        sentences.append(diagnostic.help)
    text = " ".join(_sentence(_shorten(sentence)) for sentence in sentences)
    return printable(f"{diagnostic.severity.capitalize()}: {place}{text}".replace("\n", " "))


def _sentence(text: str) -> str:
    """Only a plain first word gets a capital, since a path or a name would become another one."""
    if text.split(" ", 1)[0].isalpha():
        text = text[0].upper() + text[1:]
    return text if text.endswith((".", "?", "!")) else text + "."


def _shorten(text: str) -> str:
    half = _LONGEST_MESSAGE // 2
    return "\n".join(
        line if len(line) <= _LONGEST_MESSAGE else f"{line[:half]}...{line[-half:]}" for line in text.split("\n")
    )


def printable(text: str) -> str:
    """Keeps an author's text from acting on the terminal."""
    if text.isprintable():
        return text
    return "".join(
        char if char == "\n" or unicodedata.category(char) not in ("Cc", "Cf", "Cs", "Zl", "Zp") else "?"
        for char in text
    )


class _Printer:
    def __init__(self, sources: dict[str, str], colour: bool) -> None:
        self._sources = sources
        self._lines: dict[str, list[str]] = {}
        self._colour = colour

    def show(self, diagnostic: Diagnostic) -> str:
        spans = [span for span in (diagnostic.span, *(label.span for label in diagnostic.related)) if span]
        gutter = max((len(str(span.line)) for span in spans), default=0) + 1
        lines = self._entry(diagnostic.span, diagnostic.severity, diagnostic.message, gutter)
        if diagnostic.help:
            lines.append(f"{' ' * gutter} {self._paint('= help:', 'help')} {printable(_shorten(diagnostic.help))}")
        for label in diagnostic.related:
            lines += self._entry(label.span, "note", label.message, gutter)
        return "\n".join(lines) + "\n"

    def _paint(self, text: str, style: str) -> str:
        if not self._colour:
            return text
        from rich.style import Style

        return Style.parse(_STYLES[style]).render(text)

    def _entry(self, span: Span | None, severity: str, message: str, gutter: int) -> list[str]:
        place = self._paint(printable(f"{span}: "), "bold") if span else ""
        lines = [f"{place}{self._paint(severity + ':', severity)} {self._paint(printable(_shorten(message)), 'bold')}"]
        if span and (line := self._line(span)) is not None:
            before, marked, after = _excerpt(line, span)
            marker = self._paint(("-" if severity == "note" else "^") * max(1, _width(marked)), severity)
            lines.append(f"{self._paint(f'{span.line:>{gutter}} |', 'gutter')} {before}{marked}{after}".rstrip())
            lines.append(f"{self._paint(' ' * gutter + ' |', 'gutter')} {' ' * _width(before)}{marker}")
        return lines

    def _line(self, span: Span) -> str | None:
        if span.path not in self._lines:
            self._lines[span.path] = self._sources[span.path].split("\n") if span.path in self._sources else []
        lines = self._lines[span.path]
        return lines[span.line - 1] if span.line <= len(lines) else None


def _width(text: str) -> int:
    """Of printable text, in the cells of a terminal."""
    from rich.cells import cell_len  # rich is slow to import

    return cell_len(text)


def _excerpt(line: str, span: Span) -> list[str]:
    """The text before, in and after the span, cut to fit a terminal."""
    start = span.column - 1
    end = start + min(span.length, _WIDTH)
    left = max(0, start - _WIDTH // 2) if len(line) > _WIDTH else 0
    right = max(end, left + _WIDTH)
    before, marked, after = line[left:start], line[start:end], line[end:right]
    if left > 0:
        before = "..." + before
    if right < len(line):
        after += "..."
    return [printable(part.replace("\t", "    ").replace("\f", " ")) for part in (before, marked, after)]
