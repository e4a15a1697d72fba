"""What `dgz debug` does outside the transcript: messages, saved games and new tests."""

from __future__ import annotations

import argparse
import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from dgz.cli.arguments.sources import show
from dgz.cli.console import printable
from dgz.diagnostics import Report
from dgz.workbench.debugger.session import Surroundings


class CommandSurroundings(Surroundings):
    def __init__(self, args: argparse.Namespace, named_files: list[Path]) -> None:
        """No files are named if they come from a project."""
        self._args = args
        self._named_files = named_files
        self._shown: set[tuple[str, str | None]] = set()

    def show_diagnostics(self, report: Report, *, again: bool = False) -> None:
        """A warning that the last reading had too is not repeated at every save."""
        keys = [(found.message, found.span.path if found.span else None) for found in report.diagnostics]
        pairs = zip(report.diagnostics, keys, strict=True)
        fresh = [found for found, key in pairs if again or found.severity == "error" or key not in self._shown]
        self._shown = set(keys) | (self._shown if report.has_errors else set())
        sys.stdout.flush()
        show(Report(fresh, report.sources), self._args)

    def remark(self, text: str) -> None:
        sys.stdout.flush()
        print(printable(text), file=sys.stderr, flush=True)

    def record_test(self, script: Path) -> list[str]:
        from dgz.cli.main import main

        words = ["test", f"--scripts={script}", "--update"]
        if self._named_files:
            words += [f"--word-seps={self._args.word_seps}", "--", *map(str, self._named_files)]
        sys.stdout.flush()
        with redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()) as messages:
            status = main(words)
        if status == 0:
            return [f"{script.with_suffix('.gold')} has its transcript, which `dgz test` will compare."]
        return ["`dgz test` could not record its transcript:", *(messages.getvalue() + output.getvalue()).splitlines()]
