"""Warns of variables that appear only once in their rule."""

from typing import Final

from dgz.diagnostics import Label, Report
from dgz.diagnostics.suggest import nearest
from dgz.resolve.places import Places
from dgz.resolve.scope import Scope

_MOST_COMPARED: Final = 200


class VariableLint:
    def __init__(self, report: Report, places: Places) -> None:
        self._report = report
        self._places = places

    def check(self, scope: Scope) -> None:
        if self._report.is_full("warning"):
            return
        lone = {scope.variables[index]: span for index, span in list(scope.lone.items())[:_MOST_COMPARED]}
        names = [name for name in scope.variables if name][:_MOST_COMPARED]
        # Of two lone variables that look alike, the one that the file has less of, or else the later, is taken for
        # the slip, and one warning covers both.
        meant: dict[str, str | None] = {}
        latest_first = list(reversed(lone))
        for name in sorted(latest_first, key=lambda name: self._places.variable_counts(lone[name].path)[name]):
            if name not in meant.values():
                meant[name] = nearest(name, (other for other in names if other not in meant))
        for name, other in reversed(meant.items()):
            span = self._places.find(f"${name}", lone[name])
            related: tuple[Label, ...] = ()
            if name[0].isdigit():
                help = f"to print a dollar sign, write \\${name}"
            elif other:
                help = f"did you mean ${other}?"
                if other in lone:
                    related = (Label(self._places.find(f"${other}", lone[other]), f"${other} appears only here"),)
            else:
                help = "write a bare $ if its value does not matter, or \\$ to print a dollar sign"
            self._report.warning(f"the variable ${name} appears only once in this rule", span, help, related)
