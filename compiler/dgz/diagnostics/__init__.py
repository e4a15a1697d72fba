"""What the compiler has to tell the author, as data. `dgz.diagnostics.render` turns it into text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Final, Literal, NamedTuple

Severity = Literal["error", "warning", "note"]
MAX_SHOWN: Final = 200  # of each severity


class Span(NamedTuple):
    """A stretch of one source line. Lines and columns count from 1, in characters."""

    path: str  # as the author gave it
    line: int
    column: int
    length: int = 1

    @property
    def start(self) -> tuple[int, int]:
        return self.line, self.column

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}"


class Label(NamedTuple):
    """Another place that helps to explain a diagnostic."""

    span: Span
    message: str


class Edit(NamedTuple):
    """New text for a span. One of length 0 is an insertion."""

    span: Span
    text: str


class Rewording(NamedTuple):
    """Another signature, with as many parameters, for the phrase that begins at a span. Its arguments stay."""

    span: Span
    old: str
    new: str


class Fix(NamedTuple):
    """A change to the source that an editor can offer to make."""

    title: str
    edits: tuple[Edit | Rewording, ...]


@dataclass(frozen=True, slots=True)
class Diagnostic:
    severity: Severity
    message: str
    span: Span | None = None
    help: str | None = None  # how to put it right
    related: tuple[Label, ...] = ()
    fixes: Sequence[Fix] = field(default=(), compare=False)  # alternatives, with the likeliest first


@dataclass(slots=True)
class Report:
    """The diagnostics of one build, each once, and the source text that they point into."""

    diagnostics: list[Diagnostic] = field(default_factory=list)
    sources: dict[str, str] = field(default_factory=dict)  # by Span.path, decoded, with "\n" ending the lines
    _seen: set[Diagnostic] = field(default_factory=set, repr=False)
    _counts: Counter[Severity] = field(default_factory=Counter, repr=False)

    def add(self, diagnostic: Diagnostic) -> None:
        severity = diagnostic.severity
        if diagnostic in self._seen or self.is_full(severity):
            return
        self._seen.add(diagnostic)
        self._counts[severity] += 1
        if self.is_full(severity):
            diagnostic = Diagnostic(severity, f"there are more than {MAX_SHOWN} {severity}s; the rest are not shown")
        self.diagnostics.append(diagnostic)

    def sort(self, paths: list[str]) -> None:
        """Puts what has been said so far in the order of the source, and what has no place last."""
        rank = {path: index for index, path in enumerate(paths)}

        def position(diagnostic: Diagnostic) -> tuple[int, ...]:
            if diagnostic.span is None:
                return (len(paths),)
            return rank.get(diagnostic.span.path, -1), *diagnostic.span.start

        self.diagnostics.sort(key=position)

    def text_at(self, span: Span) -> str:
        lines = self.sources.get(span.path, "").split("\n", span.line)
        return lines[span.line - 1][span.column - 1 :][: span.length] if span.line <= len(lines) else ""

    def is_full(self, severity: Severity) -> bool:
        return self._counts[severity] > MAX_SHOWN

    def error(
        self,
        message: str,
        span: Span | None = None,
        help: str | None = None,
        related: tuple[Label, ...] = (),
        fixes: Sequence[Fix] = (),
    ) -> None:
        self.add(Diagnostic("error", message, span, help, related, fixes))

    def warning(
        self,
        message: str,
        span: Span | None = None,
        help: str | None = None,
        related: tuple[Label, ...] = (),
        fixes: Sequence[Fix] = (),
    ) -> None:
        self.add(Diagnostic("warning", message, span, help, related, fixes))

    def note(
        self,
        message: str,
        span: Span | None = None,
        help: str | None = None,
        related: tuple[Label, ...] = (),
        fixes: Sequence[Fix] = (),
    ) -> None:
        self.add(Diagnostic("note", message, span, help, related, fixes))

    @property
    def has_errors(self) -> bool:
        return any(diagnostic.severity == "error" for diagnostic in self.diagnostics)

    @property
    def has_warnings(self) -> bool:
        return any(diagnostic.severity == "warning" for diagnostic in self.diagnostics)
