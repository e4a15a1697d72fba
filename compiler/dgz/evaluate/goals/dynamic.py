"""Queries to flags, variables and the object tree, and (now)."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from dgz.evaluate.goals.shapes import Candidate, Generator, first_solution
from dgz.evaluate.observer import Place
from dgz.evaluate.points import Outcome, Point, Test
from dgz.evaluate.terms import Frame
from dgz.evaluate.values import (
    Object,
    Pair,
    RunTimeError,
    Value,
    Variable,
    resolve,
)
from dgz.evaluate.world import SET, Owner
from dgz.language.runtime_errors import ErrorCode
from dgz.program import model
from dgz.program.model import Kind

if TYPE_CHECKING:
    from dgz.evaluate.machine import Machine

_MOST_STORED: Final = 16_384  # pairs in one value; the largest long-term heap of a story has room for fewer


def test(machine: Machine, point: Point, goal: model.Query) -> Test | None:
    """None for a query that may leave a choice."""
    store, unify = machine.world.stores[goal.predicate.name], machine.heap.unify
    if store.kind is Kind.GLOBAL_FLAG:
        return lambda frame: None in store.values
    if store.kind is not Kind.GLOBAL_VARIABLE and goal.multi:
        return None
    if store.kind in (Kind.OBJECT_VARIABLE, Kind.PARENT):
        return first_solution(machine.heap, generator(machine, point, goal))
    argument = point.code.terms.builder(goal.args[0])

    def has_value(frame: Frame) -> bool:
        value = store.values.get(None)
        return value is not None and unify(argument(frame), value)

    def has_flag(frame: Frame) -> bool:
        subject = resolve(argument(frame))
        if type(subject) is not Variable:
            return subject in store.values
        first = store.first.get(SET)
        return first is not None and unify(subject, first)

    return has_value if store.kind is Kind.GLOBAL_VARIABLE else has_flag


def generator(machine: Machine, point: Point, goal: model.Query) -> Generator:
    """The cursor is the next object of a chain, which is fetched before the present one is given out.

    Where every object has to be tried, it is an index among them.
    """
    world, unify = machine.world, machine.heap.unify
    store = world.stores[goal.predicate.name]
    subject, wanted = point.code.terms.builder(goal.args[0]), point.code.terms.builder(goal.args[-1])

    def begin_flag(frame: Frame) -> Object | bool | None:
        owner = resolve(subject(frame))
        return store.first.get(SET) if type(owner) is Variable else owner in store.values

    def begin_variable(frame: Frame) -> Object | int | None:
        owner = resolve(subject(frame))
        if type(owner) is Object:
            value = store.values.get(owner)
            return value is not None and unify(wanted(frame), value)
        if type(owner) is not Variable:
            return False
        parent = resolve(wanted(frame))
        return store.first.get(parent) if store.kind is Kind.PARENT and type(parent) is not Variable else 0

    def advance(frame: Frame, cursor: Object | int) -> Candidate | None:
        if type(cursor) is Object:
            return subject(frame), cursor, store.following.get(cursor)
        assert type(cursor) is int
        for index in range(cursor, len(world.objects)):
            owner = world.objects[index]
            if (value := store.values.get(owner)) is not None:
                return Pair(subject(frame), wanted(frame)), Pair(owner, value), index + 1
        return None

    return Generator(begin_flag if store.kind is Kind.OBJECT_FLAG else begin_variable, advance)


def now(machine: Machine, point: Point, goal: model.Now) -> None:
    name, kind, observer, after = goal.predicate.name, goal.predicate.kind, machine.observer, point.next
    store = machine.store_for(goal.predicate)
    args = [point.code.terms.builder(arg) for arg in goal.args if arg is not None]
    is_global = kind in (Kind.GLOBAL_FLAG, Kind.GLOBAL_VARIABLE)
    is_flag = kind in (Kind.GLOBAL_FLAG, Kind.OBJECT_FLAG)

    def change(frame: Frame, owner: Owner, value: Value | None) -> Outcome:
        old = store.values.get(owner)
        store.change(owner, value)
        if observer and old is not value:
            observer.changed(Place(point, frame), name, owner, old, value)
        return after, frame

    def assign(frame: Frame) -> Outcome:
        owner = None if is_global else _object(args[0](frame))
        if is_flag:
            return change(frame, owner, SET)
        if kind is Kind.PARENT:
            return change(frame, owner, _object(args[1](frame)))
        value, is_bound = machine.heap.copy(args[-1](frame))
        if is_bound and (type(value) is not Pair or value.size <= _MOST_STORED):
            return change(frame, owner, value)
        change(frame, owner, None)
        raise RunTimeError(ErrorCode.LONG_TERM_HEAP_FULL if is_bound else ErrorCode.BOUND_VALUE_EXPECTED)

    def unset(frame: Frame) -> Outcome:
        if is_global:
            change(frame, None, None)
        elif goal.args[0] is None:
            for each in store.owners():
                change(frame, each, None)
        elif type(owner := resolve(args[0](frame))) is Object:
            change(frame, owner, None)
        return after, frame

    update = assign if goal.truth else unset

    def observed_update(frame: Frame) -> Outcome:
        assert observer is not None
        observer.now(Place(point, frame))
        return update(frame)

    point.step = observed_update if observer else update


def _object(value: Value) -> Object:
    value = resolve(value)
    if type(value) is not Object:
        raise RunTimeError(ErrorCode.OBJECT_EXPECTED)
    return value
