"""Continuations, as data.

What is left to do is a `Point` in a rule, and a frame for that rule, which leads on to its caller's. What is left to
try is a stack of choices. Nothing in a frame changes once its head has matched, so keeping a continuation only takes
noting what its variables are bound to.

A frame is a list: the four entries below, then the arguments of the query, then the rule's other variables.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, Final

from dgz.diagnostics import Span
from dgz.evaluate.terms import Frame
from dgz.evaluate.values import Value
from dgz.program import model, walk
from dgz.program.model import Body, Goal

if TYPE_CHECKING:
    from dgz.evaluate.procedure import RuleCode

CALLER: Final = 0  # the frame to return to
QUERY: Final = 1  # the point of the query in that frame's rule
COMMIT: Final = 2  # how many choices are kept when the rule succeeds
ENTRY: Final = 3  # how many choices there were at the query, which is what (just) keeps
FIRST_ARGUMENT: Final = 4
KEEP_ALL: Final = sys.maxsize  # the COMMIT of a multi-query

Outcome = tuple["Point", Frame] | None  # where to go on, or None to backtrack
Step = Callable[[Frame], Outcome]
Retry = Callable[[Frame, Any], Outcome]
Test = Callable[[Frame], bool]
# The point to retry, its frame, a cursor that says how far it has got, the length of the trail, and the scope.
Choice = tuple["Point", Frame, Any, int, "Scope"]


class Role(Enum):
    GOAL = auto()  # a goal is about to run
    INNER_END = auto()  # the condition or statement inside a goal has succeeded
    RETURN = auto()  # the rule has succeeded
    FAIL = auto()


class Point:
    """A place in a rule. Its closures are made when it is first reached.

    `step` runs it. `retry` takes up a choice that it has left, or gives it the answer that it has paused for.
    """

    __slots__ = ("bodies", "code", "end", "goal", "next", "number", "owner", "retry", "role", "step")
    step: Step
    retry: Retry
    next: Point  # what follows the goal
    bodies: tuple[Point, ...]  # where each of the goal's bodies begins
    end: Point  # the goal's INNER_END
    owner: Point  # of an INNER_END

    def __init__(self, code: RuleCode, role: Role, goal: Goal | None = None) -> None:
        self.code = code
        self.role = role
        self.goal = goal
        self.number = len(code.points)
        code.points.append(self)
        self.forget()

    def forget(self) -> None:
        self.step, self.retry = self._first_step, self._first_retry

    def _first_step(self, frame: Frame) -> Outcome:
        self.code.prepare(self)
        return self.step(frame)

    def _first_retry(self, frame: Frame, cursor: Any) -> Outcome:
        self.code.prepare(self)
        return self.retry(frame, cursor)

    @property
    def span(self) -> Span:
        return getattr(self.goal, "span", None) or self.code.rule.span


class Scope:
    """A goal whose inner body is running. Scopes are chained from the innermost, across queries."""

    __slots__ = ("found", "height", "outer", "point", "words")

    def __init__(
        self, outer: Scope, point: Point, height: int, words: list[Value] | None, found: list[Value] | None = None
    ) -> None:
        self.outer = outer
        self.point = point
        self.height = height  # how many choices there were before the goal
        self.words = words  # where printed words go, inside (collect words)
        self.found = found  # what the goal has collected


OUTERMOST: Final = Scope(None, None, 0, None)  # type: ignore[arg-type]


def lay_out(code: RuleCode) -> Point:
    """Makes the points of a rule, and returns the first to run. Numbers 0 and 1 are its RETURN and its FAIL."""
    pending: list[Point] = []

    def chain(body: Body, after: Point) -> Point:
        for goal in reversed(body):
            point = Point(code, Role.GOAL, goal)
            point.next, after = after, point
            pending.append(point)
        return after

    last, failure = Point(code, Role.RETURN), Point(code, Role.FAIL)
    first = chain(code.rule.body, last)
    while pending:
        point = pending.pop()
        goal = point.goal
        assert goal is not None
        if isinstance(goal, model.Or | model.Select):
            point.bodies = tuple([chain(branch, point.next) for branch in goal.branches])
        elif bodies := walk.bodies(goal):
            point.end = Point(code, Role.INNER_END, goal)
            point.end.owner = point
            after = failure if isinstance(goal, model.DetermineObject) else point.next
            point.bodies = (chain(bodies[0], point.end), *[chain(body, after) for body in bodies[1:]])
    return first
