"""The source files, and the latest program that they have made."""

import os
from collections.abc import Sequence
from pathlib import Path
from textwrap import shorten

from dgz.base.recursion import run_deep
from dgz.diagnostics import Report, Span
from dgz.language import builtins
from dgz.language.capabilities import DEBUGGER, Z_MACHINE
from dgz.options import Options
from dgz.program.model import Program, Rule
from dgz.resolve.analyse import find_slips
from dgz.resolve.check import CheckedProgram, check
from dgz.resolve.finish import finish
from dgz.resolve.prompt import read_prompt
from dgz.resolve.specialise import specialise
from dgz.syntax.reader import ParsedFiles, SourceText, read_sources


class Workspace:
    """`program` and `checked` are there once `load` has succeeded."""

    program: Program
    checked: CheckedProgram

    def __init__(self, sources: Sequence[Path | SourceText], options: Options, *, like_z8: bool = False) -> None:
        self.sources = list(sources)
        self.options = options
        self.report = Report()  # of the latest attempt
        self.edition = 0  # how many programs have been loaded
        self._target = Z_MACHINE if like_z8 else DEBUGGER
        self._parsed = ParsedFiles()
        self._stamps: list[tuple[int, ...] | None] = []

    def load(self) -> bool:
        """After a mistake, the earlier program stays."""
        self._stamps = self.stamps()
        self.report = Report()
        return run_deep(self._load)

    def _load(self) -> bool:
        files = read_sources(self.sources, self.options.word_separators, self.report, self._parsed)
        if files is None:
            return False
        checked = check(files, self.options, self.report, is_for_players=False, finds_slips=self.options.pedantic)
        if self.report.has_errors:
            return False
        specialise(checked, self._target)
        # A compiled story prints a trace of its own making, which a program as written does not.
        as_written = not checked.procedures[builtins.TRACE_ON].queried_at
        program = finish(checked, self.options, self.report, as_written=as_written)
        if program is None:
            return False
        self.program, self.checked = program, checked
        self._library_starts = _library_starts(checked)
        self.edition += 1
        return True

    def review(self) -> None:
        """Adds to the report the notes on likely slips, which no prompt waits for."""
        if not self.report.has_errors:
            run_deep(lambda: find_slips(self.checked, self.options, self.report))

    def has_changed(self) -> bool:
        """Since the latest attempt. A file that is missing may be in the middle of being saved."""
        return any(now and now != then for now, then in zip(self.stamps(), self._stamps, strict=True))

    def stamps(self) -> list[tuple[int, ...] | None]:
        return [_stamp(source) for source in self.sources if isinstance(source, Path)]

    def read_query(self, line: str, running: Program, report: Report) -> Rule | None:
        return run_deep(lambda: read_prompt(line, self.checked, running, self.options, report))

    def is_own(self, span: Span) -> bool:
        """Whether a place is the author's, and in no library or extension."""
        return 0 < span.line < self._library_starts.get(span.path, span.line + 1)

    def head_at(self, span: Span) -> str:
        """The beginning of the rule that is there, as it is written."""
        line = self.lines_of(span.path)[span.line - 1 : span.line]
        return shorten("".join(line).split("%%")[0], 100, placeholder=" ...")

    def lines_of(self, path: str) -> list[str]:
        return next((file.text.split("\n") for file in self.checked.files if file.path == path), [])


def _library_starts(checked: CheckedProgram) -> dict[str, int]:
    """The line at which a library begins, by its file. It may have been joined to the end of the story's."""
    starts = {}
    for name in ("extension version", builtins.LIBRARY_VERSION):
        for rule in checked.procedures[name].written_rules if name in checked.procedures else ():
            story = checked.files[0]
            if rule.span.path != story.path:
                starts[rule.span.path] = 1
            elif name == builtins.LIBRARY_VERSION and rule.body and rule.span.line > story.tree.extents[0].last_line:
                starts[story.path] = rule.span.line
    return starts


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
