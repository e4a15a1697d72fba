"""What (trace on) prints.

dgdebug traces a program that it has simplified, so this leaves out the same things: what always fails, the alternatives
in a rule's head, and simple tests that are negated.
"""

from __future__ import annotations

from typing import Final

from dgz.diagnostics import Span
from dgz.evaluate.observer import Observer, Place
from dgz.evaluate.values import Object, Value
from dgz.language import builtins
from dgz.program import model
from dgz.program.model import Kind
from dgz.resolve.check import CheckedProgram
from dgz.resolve.prompt import PROMPT, is_report
from dgz.workbench.debugger.inspection.goals import goal_name, negation_failing_at, slash_index, statement_opened_by
from dgz.workbench.debugger.output.spelling import file_and_line, phrase, spell
from dgz.workbench.debugger.output.typesetter import Typesetter
from dgz.workbench.debugger.workspace import Workspace

_UNTRACED: Final = frozenset({builtins.LINE, builtins.PAR, builtins.JUST})
_TYPE_TESTS: Final = frozenset({"number $", "empty $", "nonempty $", "list $", "word $", "unknown word $"})


class Tracer(Observer):
    def __init__(self, out: Typesetter, workspace: Workspace, numbers_depth: bool) -> None:
        self.is_on = False
        self._out = out
        self._workspace = workspace
        self._numbers_depth = numbers_depth
        self._checked: CheckedProgram | None = None
        self._failing_rules: set[tuple[str, Span]] = set()

    def query(self, place: Place) -> None:
        # A line about (get input $) would come between the prompt and the input.
        if self.is_on and goal_name(place.goal) != builtins.GET_INPUT and self._is_traced(place):
            assert isinstance(place.goal, model.Query | model.Builtin)
            self._goal("QUERY *" if place.goal.multi else "QUERY ", place)

    def enter(self, place: Place) -> None:
        if self.is_on and not place.rule.slashes:
            self._enter(place)

    def found(self, place: Place) -> None:
        if not self.is_on or not place.span.line:  # which is the query to an entry point
            return
        if slash_index(place) == place.rule.slashes - 1:
            self._enter(place)
        elif self._is_traced(place):
            self._goal("FOUND ", place)

    def now(self, place: Place) -> None:
        assert isinstance(place.goal, model.Now)
        if self.is_on:
            self._goal("NOW " if place.goal.truth else "NOW ~", place)

    def candidate(self, place: Place, candidate: Object) -> None:
        assert isinstance(place.goal, model.DetermineObject)
        if self.is_on:
            self._line(place, f"LOOKUP {spell(place.value(place.goal.input))} --> {spell(candidate)}", place.span)

    def _is_traced(self, place: Place) -> bool:
        name = goal_name(place.goal)
        if name in _UNTRACED or is_report(name) or slash_index(place) is not None:
            return False
        if name == builtins.FAIL and negation_failing_at(place.point):
            return False
        procedure = self._workspace.checked.procedures.get(name)
        if procedure is None or not (procedure.fails or procedure.kind is Kind.GLOBAL_FLAG or name in _TYPE_TESTS):
            return True
        around = statement_opened_by(place.point)
        if isinstance(around, model.If) and around.is_negation:
            return len(around.condition) > 1
        return not (procedure.fails and isinstance(around, model.If | model.Exhaust))

    def _always_fails(self, place: Place) -> bool:
        if self._checked is not self._workspace.checked:
            self._checked = self._workspace.checked
            self._failing_rules = {(procedure.name, rule.span) for procedure, rule in self._checked.failing_rules}
        return (place.predicate, place.rule.span) in self._failing_rules

    def _enter(self, place: Place) -> None:
        self._line(place, f"ENTER {phrase(place.predicate, map(spell, place.arguments()))}", place.rule.span)

    def _goal(self, event: str, place: Place) -> None:
        goal = place.goal
        assert isinstance(goal, model.Query | model.Builtin | model.Now)
        arguments = ["$" if term is None else spell(place.value(term)) for term in goal.args]
        self._line(place, event + phrase(goal_name(goal), arguments), place.span)

    def _line(self, place: Place, text: str, span: Span) -> None:
        if self._always_fails(place):
            return
        depth = place.depth
        if span.line and span.path != PROMPT.path:
            text += " " + file_and_line(span)
        with self._out.inside("unwrapped"):
            self._out.word((f"|{depth:2} " if self._numbers_depth else "| " * depth) + text)


def print_solution(out: Typesetter, name: str, arguments: tuple[Value, ...]) -> None:
    with out.inside("unwrapped"):
        out.word(f"Query succeeded: {phrase(name, map(spell, arguments))}")
