"""The two shapes of a goal that enters no rule: a test, and a generator of solutions."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from dgz.evaluate.points import Outcome, Point, Test
from dgz.evaluate.terms import Frame
from dgz.evaluate.values import MOST_PAIRS, RunTimeError, Value
from dgz.language.runtime_errors import ErrorCode

if TYPE_CHECKING:
    from dgz.evaluate.machine import Machine

Candidate = tuple[Value, Value, Any]  # two values to unify, and the cursor for the next candidate or None


class Generator(NamedTuple):
    """Its place among the solutions is a cursor, which is plain data so that a choice can be saved."""

    begin: Callable[[Frame], Any]  # the first cursor; or True or False, if there is nothing to search for
    advance: Callable[[Frame, Any], Candidate | None]


def run_test(point: Point, test: Test) -> None:
    after = point.next
    point.step = lambda frame: (after, frame) if test(frame) else None


def run_generator(machine: Machine, point: Point, generator: Generator, multi: bool) -> None:
    after, heap, choices = point.next, machine.heap, machine.choices
    trail, unify = heap.trail, heap.unify
    begin, advance = generator

    def step(frame: Frame) -> Outcome:
        cursor = begin(frame)
        if cursor is True:
            return after, frame
        return None if cursor is False else retry(frame, cursor)

    def retry(frame: Frame, cursor: Any) -> Outcome:
        for _ in range(MOST_PAIRS):
            candidate = None if cursor is None else advance(frame, cursor)
            if candidate is None:
                return None
            left, right, cursor = candidate
            mark = len(trail)
            if unify(left, right):
                if multi and cursor is not None:
                    choices.append((point, frame, cursor, mark, machine.scope))
                return after, frame
            heap.work += 1
            if len(trail) > mark:
                heap.undo(mark)
        raise RunTimeError(ErrorCode.HEAP_FULL)  # the list contains itself

    point.step, point.retry = step, retry
