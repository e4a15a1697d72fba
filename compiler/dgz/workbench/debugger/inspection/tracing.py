"""What (trace on) prints."""

from typing import Final

from dgz.evaluate.observer import Observer, Place
from dgz.evaluate.values import Object, Value
from dgz.language import builtins
from dgz.program import model
from dgz.resolve.prompt import PROMPT, is_report
from dgz.workbench.debugger.output.spelling import file_and_line, phrase, spell
from dgz.workbench.debugger.output.typesetter import Typesetter

_UNTRACED: Final = frozenset({builtins.LINE, builtins.PAR, builtins.JUST})


def goal_name(goal: model.Goal | None) -> str:
    """The signature of a query or an update, and "" for any other goal."""
    if isinstance(goal, model.Query | model.Now):
        return goal.predicate.name
    return goal.name if isinstance(goal, model.Builtin) else ""


class Tracer(Observer):
    def __init__(self, out: Typesetter, numbers_depth: bool) -> None:
        self.is_on = False
        self._out = out
        self._numbers_depth = numbers_depth

    def query(self, place: Place) -> None:
        goal = place.goal
        assert isinstance(goal, model.Query | model.Builtin)
        if goal_name(goal) != builtins.GET_INPUT:  # it would come between the prompt and the input
            self._goal("QUERY *" if goal.multi else "QUERY ", place)

    def enter(self, place: Place) -> None:
        if self.is_on:
            head = phrase(place.predicate, map(spell, place.arguments()))
            self._line(place, f"ENTER {head} {file_and_line(place.rule.span)}")

    def found(self, place: Place) -> None:
        if place.span.line:  # and so it is not the query to the entry point
            self._goal("FOUND ", place)

    def now(self, place: Place) -> None:
        assert isinstance(place.goal, model.Now)
        self._goal("NOW " if place.goal.truth else "NOW ~", place)

    def candidate(self, place: Place, candidate: Object) -> None:
        if self.is_on:
            assert isinstance(place.goal, model.DetermineObject)
            self._line(place, f"LOOKUP {spell(place.value(place.goal.input))} --> {spell(candidate)}")

    def _goal(self, event: str, place: Place) -> None:
        goal, name = place.goal, goal_name(place.goal)
        if not self.is_on or name in _UNTRACED or is_report(name):
            return
        assert isinstance(goal, model.Query | model.Builtin | model.Now)
        text = event + phrase(name, ["$" if term is None else spell(place.value(term)) for term in goal.args])
        has_place = goal.span.line and goal.span.path != PROMPT.path
        self._line(place, f"{text} {file_and_line(goal.span)}" if has_place else text)

    def _line(self, place: Place, text: str) -> None:
        depth = place.depth
        with self._out.inside("unwrapped"):
            self._out.word((f"|{depth:2} " if self._numbers_depth else "| " * depth) + text)


def print_solution(out: Typesetter, name: str, arguments: tuple[Value, ...]) -> None:
    with out.inside("unwrapped"):
        out.word(f"Query succeeded: {phrase(name, map(spell, arguments))}")
