"""Chooses the closures for a point."""

from __future__ import annotations

from typing import TYPE_CHECKING, assert_never

from dgz.evaluate.goals import collecting, control, dynamic, output, primitives, queries, system
from dgz.evaluate.goals.shapes import run_generator, run_test
from dgz.evaluate.observer import Observer, Place
from dgz.evaluate.points import Outcome, Point, Role, Test
from dgz.evaluate.terms import Frame
from dgz.program import model

if TYPE_CHECKING:
    from dgz.evaluate.machine import Machine


def prepare(machine: Machine, point: Point) -> None:
    match point.role:
        case Role.RETURN:
            queries.succeed(machine, point)
        case Role.FAIL:
            point.step = lambda frame: None
        case Role.INNER_END:
            prepare(machine, point.owner)
        case Role.GOAL:
            assert point.goal is not None
            _goal(machine, point, point.goal)


def _goal(machine: Machine, point: Point, goal: model.Goal) -> None:
    match goal:
        case model.Query():
            _query(machine, point, goal)
        case model.Builtin():
            _builtin(machine, point, goal)
        case model.Text():
            output.text(machine, point, goal)
        case model.If():
            tests = None if machine.observer else _tests(machine, point, goal.condition)
            if tests is None:
                control.condition(machine, point)
            else:
                control.simple_condition(machine, point, tests)
        case model.Or():
            control.disjunction(machine, point, goal)
        case model.Now():
            dynamic.now(machine, point, goal)
        case model.Print():
            output.value(machine, point, goal)
        case model.Once():
            control.at_most_once(machine, point)
        case model.Exhaust():
            control.exhaust(machine, point)
        case model.Stoppable():
            control.stoppable(machine, point)
        case model.Select():
            control.select(machine, point, goal)
        case model.Collect():
            collecting.collect(machine, point, goal)
        case model.DetermineObject():
            collecting.determine_object(machine, point, goal)
        case model.Area():
            output.area(machine, point, goal)
        case model.BodyStyle():
            output.body_style(machine, point, goal)
        case _:
            assert_never(goal)


def _query(machine: Machine, point: Point, goal: model.Query) -> None:
    if not machine.is_dynamic(goal.predicate.name):
        queries.query(machine, point, goal)
        return
    if test := dynamic.test(machine, point, goal):
        run_test(point, test)
    else:
        run_generator(machine, point, dynamic.generator(machine, point, goal))
    if machine.observer:
        _observe(machine.observer, point)


def _builtin(machine: Machine, point: Point, goal: model.Builtin) -> None:
    if test := primitives.test(machine, point, goal):
        run_test(point, test)
    elif generator := primitives.generator(machine, point, goal):
        run_generator(machine, point, generator)
    elif goal.name == "just":
        control.just(machine, point)
    elif goal.name == "stop":
        control.stop(machine, point)
    else:
        system.builtin(machine, point, goal)
    if machine.observer:
        _observe(machine.observer, point)


def _tests(machine: Machine, point: Point, body: model.Body) -> list[Test] | None:
    """If each goal of a condition is answered at once and leaves no choice: those goals, as functions."""
    tests = []
    for goal in body:
        test = None
        if isinstance(goal, model.Builtin):
            test = primitives.test(machine, point, goal)
        elif isinstance(goal, model.Query) and machine.is_dynamic(goal.predicate.name):
            test = dynamic.test(machine, point, goal)
        elif isinstance(goal, model.Query):
            test = queries.test(machine, point, goal)
        elif isinstance(goal, model.If) and goal.is_negation and (inner := _tests(machine, point, goal.condition)):
            test = control.negated(machine, inner)
        if test is None:
            return None
        tests.append(test)
    return tests


def _observe(observer: Observer, point: Point) -> None:
    """Adds the hooks around a goal that enters no rule."""
    step, retry = point.step, point.retry

    def report(frame: Frame, outcome: Outcome) -> Outcome:
        if outcome is None:
            observer.failed(Place(point, frame))
        elif outcome[0] is point.next:  # (undo) and its like go on somewhere else
            observer.found(Place(point, frame))
        return outcome

    def observed_step(frame: Frame) -> Outcome:
        observer.query(Place(point, frame))
        return report(frame, step(frame))

    point.step = observed_step
    point.retry = lambda frame, cursor: report(frame, retry(frame, cursor))
