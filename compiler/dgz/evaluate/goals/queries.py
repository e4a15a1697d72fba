"""Queries to rules, and returning from them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dgz.evaluate.observer import Observer, Place
from dgz.evaluate.pauses import Pause, Paused
from dgz.evaluate.points import CALLER, COMMIT, FIRST_ARGUMENT, KEEP_ALL, QUERY, Outcome, Point, Role, Test
from dgz.evaluate.procedure import Rules
from dgz.evaluate.terms import Builder, Frame
from dgz.evaluate.values import Value, Variable, resolve
from dgz.program import model

if TYPE_CHECKING:
    from dgz.evaluate.machine import Machine

# The cursor of a query's choice: the frame that it begins each rule with, the rules, and which is next.
# It is None in a choice that is only there to tell an observer of the query's failure.
Untried = tuple[Frame, Rules, int] | None


def query(machine: Machine, point: Point, goal: model.Query) -> None:
    choices, heap, trail, observer = machine.choices, machine.heap, machine.heap.trail, machine.observer
    procedure = machine.procedure(goal.predicate.name)
    every_rule, candidates = procedure.rules, procedure.candidates
    builders = [point.code.terms.builder(arg) for arg in goal.args]
    multi = goal.multi
    keeps_frames = machine.keeps_frames or (observer and observer.keeps_frames)
    is_tail_call = point.next.role is Role.RETURN and bool(point.code.name) and not keeps_frames
    watching = 1 if observer else 0  # the observer's choice, which success drops too

    def step(frame: Frame) -> Outcome:
        height = len(choices)
        if is_tail_call:
            commit = frame[COMMIT]
            called = [frame[CALLER], frame[QUERY], commit if multi or commit < height else height, height]
        else:
            called = [frame, point, KEEP_ALL if multi else height - watching, height]
        for build in builders:
            called.append(build(frame))
        return try_rules(frame, (called, candidates(called[FIRST_ARGUMENT]) if candidates else every_rule, 0))

    def try_rules(frame: Frame, untried: Untried) -> Outcome:
        if untried is None:
            return None
        called, rules, index = untried
        mark, count = len(trail), len(rules)
        while index < count:
            code = rules[index]
            index += 1
            entered = code.enter(called)
            if entered is not None:
                if index < count:
                    choices.append((point, frame, (called, rules, index), mark, machine.scope))
                return code.first, entered
            heap.work += 1
            if len(trail) > mark:
                heap.undo(mark)
        return None

    point.step, point.retry = step, try_rules
    if observer:
        _observe(machine, observer, point, is_tail_call)
    if len(builders) == 1 and procedure.members is not None and (procedure.is_fixed_flag or not observer):
        _look_up_if_bound(point, builders[0], procedure.members, observer)


def _look_up_if_bound(point: Point, build: Builder, members: frozenset[Value], observer: Observer | None) -> None:
    """A query to a trait enters its rules only to list its objects."""
    after, search = point.next, point.step

    def step(frame: Frame) -> Outcome:
        value = resolve(build(frame))
        if type(value) is Variable:
            return search(frame)
        if observer:
            place = Place(point, frame)
            observer.query(place)
            (observer.found if value in members else observer.failed)(place)
        return (after, frame) if value in members else None

    point.step = step


def test(machine: Machine, point: Point, goal: model.Query) -> Test | None:
    """For a simple query to a trait."""
    procedure = machine.procedure(goal.predicate.name)
    if goal.multi or len(goal.args) != 1 or (members := procedure.listed_atoms) is None:
        return None
    if not members:
        return lambda frame: False
    build, unify = point.code.terms.builder(goal.args[0]), machine.heap.unify
    first = machine.constants.ground(procedure.rules[0].rule.head[0])

    def has_trait(frame: Frame) -> bool:
        value = resolve(build(frame))
        return value in members or (type(value) is Variable and unify(value, first))

    return has_trait


def _observe(machine: Machine, observer: Observer, point: Point, is_tail_call: bool) -> None:
    choices, step, retry = machine.choices, point.step, point.retry

    def entering(outcome: Outcome) -> Outcome:
        if outcome is not None:
            observer.enter(Place(*outcome))
        return outcome

    def observed_step(frame: Frame) -> Outcome:
        observer.query(Place(point, frame))
        if not is_tail_call:
            choices.append((point, frame, None, len(machine.heap.trail), machine.scope))
        return entering(step(frame))

    def observed_retry(frame: Frame, untried: Untried) -> Outcome:
        if untried is None:
            observer.failed(Place(point, frame))
        return entering(retry(frame, untried))

    point.step, point.retry = observed_step, observed_retry


def succeed(machine: Machine, point: Point) -> None:
    """The end of a rule."""
    choices, observer = machine.choices, machine.observer

    def step(frame: Frame) -> Outcome:
        del choices[frame[COMMIT] :]
        if observer:
            observer.found(Place(frame[QUERY], frame[CALLER]))
        return frame[QUERY].next, frame[CALLER]

    def give_solution(frame: Frame) -> Outcome:
        raise Paused(Pause("solution", Place(point, frame)))

    def run_out(frame: Frame, cursor: None) -> Outcome:
        raise Paused(Pause("no solution", Place(point, frame)))

    if point.code.name:
        point.step = step
    else:
        point.step, point.retry = give_solution, run_out
