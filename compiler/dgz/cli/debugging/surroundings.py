"""What `dgz debug` does outside the transcript: messages, saved games and new tests."""

from __future__ import annotations

import argparse
import sys

from dgz.cli.arguments.sources import show
from dgz.cli.console import printable
from dgz.diagnostics import Report
from dgz.workbench.debugger.session import Surroundings


class CommandSurroundings(Surroundings):
    def __init__(self, args: argparse.Namespace) -> None:
        self._args = args

    def show_diagnostics(self, report: Report) -> None:
        sys.stdout.flush()
        show(report, self._args)

    def remark(self, text: str) -> None:
        sys.stdout.flush()
        print(printable(text), file=sys.stderr, flush=True)
