"""Conditions, disjunctions, (select), (just) and (stop)."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from dgz.evaluate.goals.output import close_area
from dgz.evaluate.points import ENTRY, OUTERMOST, Outcome, Point, Scope, Test
from dgz.evaluate.terms import Frame
from dgz.evaluate.values import Variable, resolve
from dgz.program import model, walk

if TYPE_CHECKING:
    from dgz.evaluate.machine import Machine


def condition(machine: Machine, point: Point) -> None:
    """(if), and negation."""
    choices, trail = machine.choices, machine.heap.trail
    test, then, otherwise = point.bodies

    def step(frame: Frame) -> Outcome:
        scope = machine.scope
        machine.scope = Scope(scope, point, len(choices), scope.words)
        choices.append((point, frame, None, len(trail), scope))
        return test, frame

    point.step = step
    point.retry = lambda frame, cursor: (otherwise, frame)
    point.end.step = _commit(machine, then)


def simple_condition(machine: Machine, point: Point, tests: list[Test]) -> None:
    """The same, for a condition that is answered without a choice."""
    condition(machine, point)  # a computation may be inside it since before an observer left
    trail, undo = machine.heap.trail, machine.heap.undo
    _, then, otherwise = point.bodies

    def step(frame: Frame) -> Outcome:
        mark = len(trail)
        for test in tests:
            if not test(frame):
                if len(trail) > mark:
                    undo(mark)
                return otherwise, frame
        return then, frame

    point.step = step


def negated(machine: Machine, tests: list[Test]) -> Test:
    heap = machine.heap

    def any_fails(frame: Frame) -> bool:
        mark = len(heap.trail)
        for test in tests:
            if not test(frame):
                heap.undo(mark)
                return True
        return False

    return any_fails


def at_most_once(machine: Machine, point: Point) -> None:
    def step(frame: Frame) -> Outcome:
        machine.open_scope(point)
        return point.bodies[0], frame

    point.step, point.end.step = step, _commit(machine, point.next)


def _commit(machine: Machine, after: Point) -> Callable[[Frame], Outcome]:
    """Ends the innermost scope, and drops the choices that were made in it."""
    choices = machine.choices

    def step(frame: Frame) -> Outcome:
        scope = machine.scope
        del choices[scope.height :]
        machine.scope = scope.outer
        return after, frame

    return step


def disjunction(machine: Machine, point: Point, goal: model.Or) -> None:
    choices, trail, branches = machine.choices, machine.heap.trail, point.bodies
    last = len(branches) - 1

    def take(frame: Frame, index: int = 0) -> Outcome:
        if index < last:
            choices.append((point, frame, index + 1, len(trail), machine.scope))
        return (branches[index], frame) if branches else None

    point.step = point.retry = take
    slashes = walk.alternatives(goal)
    if slashes is None:
        return
    # A short cut for the slashes of a head, when the argument is given.
    terms, after = point.code.terms, point.next
    build, atoms = terms.builder(slashes[0]), frozenset(map(terms.constants.ground, slashes[1]))

    def look_up(frame: Frame) -> Outcome:
        value = resolve(build(frame))
        if type(value) is Variable:
            return take(frame)
        return (after, frame) if value in atoms else None

    if len(atoms) == len(branches) and not machine.observer:
        point.step = look_up


def exhaust(machine: Machine, point: Point) -> None:
    def step(frame: Frame) -> Outcome:
        machine.leave_choice(point, frame)
        return point.bodies[0], frame

    point.step = step
    point.end.step = lambda frame: None
    point.retry = lambda frame, cursor: (point.next, frame)


def stoppable(machine: Machine, point: Point) -> None:
    """However its statement ends, it goes on by way of its own choice, so what the statement bound is undone."""

    def step(frame: Frame) -> Outcome:
        machine.open_scope(point, frame)
        return point.bodies[0], frame

    def finish(frame: Frame) -> Outcome:
        del machine.choices[machine.scope.height + 1 :]
        return None

    point.step, point.end.step = step, finish
    point.retry = lambda frame, cursor: (point.next, frame)


def stop(machine: Machine, point: Point) -> None:
    def step(frame: Frame) -> Outcome:
        scope = machine.scope
        while scope is not OUTERMOST and not isinstance(scope.point.goal, model.Stoppable):
            close_area(machine, scope.point, scope.outer)
            scope = scope.outer
        del machine.choices[scope.height + 1 :]
        return None

    point.step = step


def just(machine: Machine, point: Point) -> None:
    choices, after = machine.choices, point.next

    def step(frame: Frame) -> Outcome:
        height = frame[ENTRY]
        del choices[height:]
        if machine.scope.height > height:
            machine.scope = _lowered(machine.scope, height)
        return after, frame

    point.step = step


def _lowered(scope: Scope, height: int) -> Scope:
    """The scopes around a (just) in its own rule have lost their choices, and now begin where the rule does."""
    inner = []
    while scope.height > height:
        inner.append(scope)
        scope = scope.outer
    for each in reversed(inner):
        scope = Scope(scope, each.point, height, each.words, each.found)
    return scope


def select(machine: Machine, point: Point, goal: model.Select) -> None:
    world, branches = machine.world, point.bodies
    name = "" if len(branches) <= 1 else machine.counter_name(point.code, goal)

    def step(frame: Frame) -> Outcome:
        if len(branches) <= 1:
            return branches[0] if branches else point.next, frame
        branch, world.counters[name] = _choose(goal.form, len(branches), world.counters.get(name, 0), machine.host.draw)
        return branches[branch], frame

    point.step = step


def _choose(form: model.SelectForm, count: int, counter: int, draw: Callable[[int], int]) -> tuple[int, int]:
    """The branch to take and the new counter.

    The counter is 0 at first, and then one more than the latest branch, plus `count` once the order is random.
    """
    if form == "cycling":
        branch = counter % count
    elif form == "stopping":
        branch = min(counter, count - 1)
    elif form.startswith("then") and counter < count:
        branch = counter
    else:
        if "purely" in form or counter == 0:
            branch = draw(count)
        else:
            branch = draw(count - 1)
            if branch >= (counter - 1) % count:
                branch += 1
        return branch, count + branch + 1
    return branch, branch + 1
