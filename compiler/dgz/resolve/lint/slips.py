"""How to speak of a likely slip in a program that is otherwise sound."""

from collections.abc import Sequence

from dgz.diagnostics import Diagnostic, Fix, Label, Report, Span
from dgz.language import builtins
from dgz.options import Options
from dgz.resolve.draft import Procedures


class Slips:
    """They are notes, so that a --strict build passes with them, unless --pedantic makes them warnings."""

    def __init__(self, procedures: Procedures, options: Options, report: Report) -> None:
        self.report = report
        self._is_pedantic = options.pedantic
        # A story without a library says (library version) with no text.
        versions = [rule.span for rule in procedures[builtins.LIBRARY_VERSION].rules if rule.body]
        self._library_starts = {span.path: span.line for span in versions}

    def add(
        self, message: str, span: Span, help: str, related: tuple[Label, ...] = (), fixes: Sequence[Fix] = ()
    ) -> None:
        self.report.add(Diagnostic("warning" if self._is_pedantic else "note", message, span, help, related, fixes))

    def is_in_library(self, span: Span) -> bool:
        """A library has defaults that are there to be overridden, and rules for actions that a story may not have."""
        return span.path in self._library_starts and span.line >= self._library_starts[span.path]
