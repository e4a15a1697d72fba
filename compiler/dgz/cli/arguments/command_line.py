"""A command's own words, which can be read again on top of the options of a project."""

import argparse
from getopt import GetoptError

from dgz.cli.arguments.getopt_forms import spell_out
from dgz.diagnostics import Diagnostic, Report


class CommandLine:
    def __init__(self, parser: argparse.ArgumentParser, words: list[str], like_dialogc: bool) -> None:
        self._parser = parser
        self._shown: set[Diagnostic] | None = None
        try:
            self._words = spell_out(words, parser) if like_dialogc else words
        except GetoptError as error:
            parser.error(error.msg)

    def parse(self, defaults: argparse.Namespace | None = None) -> argparse.Namespace:
        """Fills in `defaults`, if they are given. The result's `command_line` is this one."""
        # argparse cannot both mix files with options and honour "--".
        parse = self._parser.parse_args if "--" in self._words else self._parser.parse_intermixed_args
        args = parse(self._words, defaults or argparse.Namespace())
        args.command_line = self
        return args

    def avoid_repeats(self) -> None:
        """For a command that builds the same sources several times."""
        self._shown = self._shown or set()

    def without_repeats(self, report: Report) -> Report:
        if self._shown is None:
            return report
        fresh = [found for found in report.diagnostics if found not in self._shown]
        self._shown.update(fresh)
        return Report(fresh, report.sources)
