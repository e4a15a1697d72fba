"""Runs the compiler's front end on a project, as the editor has it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from dgz.diagnostics import Diagnostic, Report
from dgz.language.capabilities import Z_MACHINE
from dgz.options import Options
from dgz.pipeline import Stages
from dgz.resolve.check import check
from dgz.resolve.finish import finish
from dgz.resolve.specialise import specialise
from dgz.syntax.reader import ParsedFiles, SourceText, read_sources
from dgz.workbench.lsp.documents import Document
from dgz.workbench.lsp.facts import Facts, gather


@dataclass(slots=True)
class Findings:
    documents: list[Document]  # the versions that were checked
    diagnostics: list[Diagnostic]
    facts: Facts


class Checker:
    """One check at a time, on any thread."""

    def __init__(self) -> None:
        self.parsed = ParsedFiles()

    def check(self, documents: list[Document], options: Options, is_outdated: Callable[[], bool]) -> Findings | None:
        """Gives up, and returns None, if `is_outdated` says that the author has typed on."""
        report = Report()
        facts = Stages(options, report).guarded(lambda: self._front_end(documents, options, report, is_outdated))
        return None if is_outdated() else Findings(documents, report.diagnostics, facts or Facts())

    def prepare(self, documents: list[Document], is_outdated: Callable[[], bool]) -> None:
        """Uses the time after a check to scan the files, so that the next request need not."""
        for document in documents:
            if not is_outdated():
                document.symbols  # noqa: B018 (it is computed on first use)

    def _front_end(
        self, documents: list[Document], options: Options, report: Report, is_outdated: Callable[[], bool]
    ) -> Facts | None:
        files = read_sources(list(map(_source, documents)), options.word_separators, report, self.parsed)
        if files is None or is_outdated():
            return None
        checked = check(files, options, report)
        if is_outdated():
            return None
        program = None
        if not report.has_errors:
            specialise(checked, Z_MACHINE)
            program = finish(checked, options, report)
        return gather(checked, program)


def _source(document: Document) -> Path | SourceText:
    """The compiler reads a closed file itself, so as to report what is wrong with its bytes."""
    if document.version is None:
        return Path(document.path)
    return SourceText(document.path, "\n".join(document.lines))
