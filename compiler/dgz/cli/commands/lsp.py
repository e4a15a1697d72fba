"""Runs the language server, on standard input and output. An editor starts this; docs/editors.md says how."""

import argparse
import sys

from dgz.cli.arguments.project import project_options
from dgz.cli.errors import CommandError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="changes nothing; some editors pass it")


def run(args: argparse.Namespace) -> int:
    if sys.stdin is None or sys.stdin.isatty():
        raise CommandError("`dgz lsp` talks to an editor, which starts it; docs/editors.md has the lines for yours")
    from dgz.workbench.lsp.server import serve  # with pygls, which is slow to import

    return 0 if serve(project_options) else 1
