"""Warns of variables that appear only once in their rule."""

from typing import Final

from dgz.diagnostics import Fix, Label, Report, Span, fixes
from dgz.diagnostics.suggest import nearest
from dgz.resolve.scope import RuleScope
from dgz.syntax import tree
from dgz.syntax.spans import ValueSpans

_MOST_COMPARED: Final = 200


class SingletonLint:
    def __init__(self, report: Report, spans: dict[str, ValueSpans]) -> None:
        self._report = report
        self._spans = spans  # by path

    def check(self, scope: RuleScope) -> None:
        if self._report.is_full("warning"):
            return
        singletons = {
            scope.variables[index]: self._spans[statement.path].find(tree.Variable(scope.variables[index]), statement)
            for index, statement in list(scope.singletons.items())[:_MOST_COMPARED]
        }
        names = [name for name in scope.variables if name][:_MOST_COMPARED]
        for name, meant in reversed(self._slips(singletons, names).items()):
            related: tuple[Label, ...] = ()
            if name[0].isdigit():
                help = f"to print a dollar sign, write \\${name}"
            elif meant:
                help = f"did you mean ${meant}?"
                if meant in singletons:
                    related = (Label(singletons[meant], f"${meant} appears only here"),)
            else:
                help = "write a bare $ if its value does not matter, or \\$ to print a dollar sign"
            message = f"the variable ${name} appears only once in this rule"
            self._report.warning(message, singletons[name], help, related, self._fixes(name, meant, singletons[name]))

    def _fixes(self, name: str, meant: str | None, span: Span) -> list[Fix]:
        if self._report.text_at(span) != f"${name}":
            return []
        as_text = fixes.escape("$", span)
        if name[0].isdigit():
            return as_text
        as_meant = fixes.replace_with(f"${meant}", span) if meant else []
        return as_meant + fixes.replace_with("$", span) + as_text

    def _slips(self, singletons: dict[str, Span], names: list[str]) -> dict[str, str | None]:
        """The singletons to warn of, each with the name that was probably meant.

        Of two that look alike, the one that the file has less of, or else the later, is taken for the slip, and one
        warning covers both.
        """
        suspects = list(reversed(singletons))
        if len(suspects) > 1:
            suspects.sort(key=lambda name: self._spans[singletons[name].path].variable_counts[name])
        slips: dict[str, str | None] = {}
        for name in suspects:
            if name not in slips.values():
                slips[name] = nearest(name, (other for other in names if other not in slips))
        return slips
