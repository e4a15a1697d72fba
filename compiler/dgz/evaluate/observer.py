"""Looking into a running program: hooks, and backtraces."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from dgz.diagnostics import Span
from dgz.evaluate.points import CALLER, FIRST_ARGUMENT, QUERY, Point
from dgz.evaluate.terms import Frame
from dgz.evaluate.values import Object, Value, resolve
from dgz.program import model


class Place(NamedTuple):
    """A goal in a rule that is running. Its values are live, so read or copy them before the machine goes on."""

    point: Point
    frame: Frame

    @property
    def predicate(self) -> str:
        """The name of the rule's predicate. It is empty for a query that the machine was asked, or began with."""
        return self.point.code.name

    @property
    def rule(self) -> model.Rule:
        return self.point.code.rule

    @property
    def goal(self) -> model.Goal | None:
        """None at the end of the rule."""
        return self.point.goal

    @property
    def span(self) -> Span:
        return self.point.span

    @property
    def depth(self) -> int:
        """How many rules are waiting for this one."""
        depth, frame = 0, self.frame
        while (frame := frame[CALLER]) is not None:
            depth += 1
        return depth

    def arguments(self) -> list[Value]:
        """Those that the rule was queried with."""
        return [resolve(value) for value in self.frame[FIRST_ARGUMENT : FIRST_ARGUMENT + len(self.rule.head)]]

    def value(self, term: model.Term) -> Value:
        """Of a term in the rule, such as an argument of the goal."""
        return resolve(self.point.code.terms.builder(term)(self.frame))

    def variables(self) -> dict[str, Value]:
        """Those that have names."""
        named = zip(self.rule.variables, self.point.code.slots, strict=True)
        return {name: resolve(self.frame[slot]) for name, slot in named if name}

    def backtrace(self) -> Iterator[Place]:
        """This place, and the query in each rule that is waiting for it. A tail call leaves no trace."""
        place = self
        yield place
        while place.frame[CALLER] is not None:
            place = Place(place.frame[QUERY], place.frame[CALLER])
            yield place


class Observer:
    """Override what you need, and give it to `Machine.observe`, which may be called at any time."""

    # Whether a last query keeps its caller's frame. `found` and `Place.depth` need that, but a loop then takes room.
    keeps_frames = True

    def query(self, place: Place) -> None:
        """The goal, a Query or a Builtin, is about to run."""

    def enter(self, place: Place) -> None:
        """The head of the rule has matched, and the place is at the start of its body."""

    def found(self, place: Place) -> None:
        """The goal, a Query or a Builtin, has a solution."""

    def failed(self, place: Place) -> None:
        """The goal, a Query or a Builtin, has no solution, or no more. It may be in a condition."""

    def now(self, place: Place) -> None:
        """The goal, a Now, is about to run."""

    def changed(self, place: Place, name: str, owner: Object | None, old: Value | None, new: Value | None) -> None:
        """A (now) has changed a dynamic predicate. None means unset, and `world.SET` is the value of a flag."""

    def candidate(self, place: Place, candidate: Object) -> None:
        """The goal, a DetermineObject, has found an object through its word map."""
