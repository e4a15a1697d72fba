"""Text, values and areas. Inside (collect words), text and values are collected, and areas show nothing."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from dgz.evaluate import events
from dgz.evaluate.goals.collecting import add_to
from dgz.evaluate.points import OUTERMOST, Outcome, Point, Scope
from dgz.evaluate.terms import Frame
from dgz.evaluate.values import MOST_PAIRS, RunTimeError
from dgz.language.runtime_errors import ErrorCode
from dgz.program import model

if TYPE_CHECKING:
    from dgz.evaluate.machine import Machine

_INLINE: Final = frozenset({"span", "link", "resource link"})
_STATUS_BARS: Final = frozenset({"status bar", "inline status bar"})
OUTSIDE_MAIN_TEXT: Final = _INLINE | _STATUS_BARS
_REFUSED_IN: Final = {"div": _INLINE, "status bar": OUTSIDE_MAIN_TEXT, "inline status bar": OUTSIDE_MAIN_TEXT}


def text(machine: Machine, point: Point, goal: model.Text) -> None:
    after, show = point.next, machine.host.show
    event = events.Text(goal.text, goal.space_before, goal.space_after, point.span)
    words = [point.code.terms.constants.lexicon.collected(word) for word in goal.words]

    def step(frame: Frame) -> Outcome:
        collection = machine.scope.words
        if collection is None or goal.traced:
            show(event)
        elif len(collection) < MOST_PAIRS:
            collection += words
        else:
            raise RunTimeError(ErrorCode.AUX_HEAP_FULL)
        return after, frame

    point.step = step


def value(machine: Machine, point: Point, goal: model.Print) -> None:
    heap, build = machine.heap, point.code.terms.builder(goal.value)

    def step(frame: Frame) -> Outcome:
        if machine.scope.words is None:
            machine.host.show(events.Print(heap.copy(build(frame))[0], point.span))
        else:
            add_to(machine.scope.words, build(frame), heap)
        return point.next, frame

    point.step = step


def area(machine: Machine, point: Point, goal: model.Area) -> None:
    """The area's choice closes it if its statement fails."""
    term = goal.height or goal.destination
    argument = None if term is None else point.code.terms.builder(term)

    def step(frame: Frame) -> Outcome:
        if _is_shown(goal, machine.scope):
            if goal.kind in _REFUSED_IN:
                refuse_inside(machine, _REFUSED_IN[goal.kind])
            given = None if argument is None else machine.heap.copy(argument(frame))[0]
            machine.host.show(events.Open(goal, given, point.span))
        machine.open_scope(point, frame)
        return point.bodies[0], frame

    def finish(frame: Frame) -> Outcome:
        del machine.choices[machine.scope.height :]
        machine.scope = machine.scope.outer
        close_area(machine, point, machine.scope)
        return point.next, frame

    def fail(frame: Frame, cursor: None) -> Outcome:
        close_area(machine, point, machine.scope)
        return None

    point.step, point.end.step, point.retry = step, finish, fail


def close_area(machine: Machine, point: Point, outer: Scope) -> None:
    """Does nothing unless the goal is an area that was shown."""
    if isinstance(point.goal, model.Area) and _is_shown(point.goal, outer):
        machine.host.show(events.Close(point.goal, point.span))


def _is_shown(area: model.Area, outer: Scope) -> bool:
    return outer.words is None or area.kind == "log"


def refuse_inside(machine: Machine, kinds: frozenset[str]) -> None:
    if not kinds.isdisjoint(_open_areas(machine.scope)):
        raise RunTimeError(ErrorCode.INVALID_OUTPUT_STATE)


def _open_areas(scope: Scope) -> set[str]:
    """The kinds of those that are shown."""
    kinds: set[str] = set()
    while scope is not OUTERMOST:
        goal = scope.point.goal
        if isinstance(goal, model.Area) and scope.words is None:
            kinds.add(goal.kind)
        scope = scope.outer
    return kinds


def body_style(machine: Machine, point: Point, goal: model.BodyStyle) -> None:
    def step(frame: Frame) -> Outcome:
        if not machine.host.allows_body_style(_open_areas(machine.scope)):
            raise RunTimeError(ErrorCode.INVALID_OUTPUT_STATE)
        machine.host.show(events.BodyStyle(goal.style, point.span))
        return point.next, frame

    point.step = step
