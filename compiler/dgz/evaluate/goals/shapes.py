"""The two shapes of a goal that enters no rule: a test, and a generator of solutions."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Final, NamedTuple

from dgz.evaluate.points import Outcome, Point, Test
from dgz.evaluate.terms import Frame
from dgz.evaluate.values import MOST_PAIRS, Heap, RunTimeError, Value
from dgz.language.runtime_errors import ErrorCode

if TYPE_CHECKING:
    from dgz.evaluate.machine import Machine

_LONGEST_SEARCH: Final = 3 * MOST_PAIRS  # in candidates, and pairs compared

Candidate = tuple[Value, Value, Any]  # two values to unify, and the cursor for the next candidate or None
Advance = Callable[[Frame, Any], Candidate | None]


class Generator(NamedTuple):
    """Its place among the solutions is a cursor, which is plain data so that a choice can be saved."""

    begin: Callable[[Frame], Any]  # the first cursor; or True or False, if there is nothing to search for
    advance: Advance


def run_test(point: Point, test: Test) -> None:
    after = point.next
    point.step = lambda frame: (after, frame) if test(frame) else None


def run_generator(machine: Machine, point: Point, generator: Generator) -> None:
    """For a multi-query."""
    after, heap, choices = point.next, machine.heap, machine.choices
    begin, advance = generator

    def step(frame: Frame) -> Outcome:
        cursor = begin(frame)
        if cursor is True:
            return after, frame
        return None if cursor is False else retry(frame, cursor)

    def retry(frame: Frame, cursor: Any) -> Outcome:
        found = _search(heap, advance, frame, cursor)
        if found is None:
            return None
        cursor, mark = found
        if cursor is not None:
            choices.append((point, frame, cursor, mark, machine.scope))
        return after, frame

    point.step, point.retry = step, retry


def first_solution(heap: Heap, generator: Generator) -> Test:
    """For a plain query."""
    begin, advance = generator

    def test(frame: Frame) -> bool:
        cursor = begin(frame)
        return cursor if type(cursor) is bool else _search(heap, advance, frame, cursor) is not None

    return test


def _search(heap: Heap, advance: Advance, frame: Frame, cursor: Any) -> tuple[Any, int] | None:
    """Unifies the next candidate that fits, and gives the cursor after it and the length of the trail before it."""
    trail, most_work = heap.trail, heap.work + _LONGEST_SEARCH
    while heap.work < most_work:
        candidate = None if cursor is None else advance(frame, cursor)
        if candidate is None:
            return None
        left, right, cursor = candidate
        mark = len(trail)
        if heap.unify(left, right):
            return cursor, mark
        heap.work += 1
        if len(trail) > mark:
            heap.undo(mark)
    raise RunTimeError(ErrorCode.HEAP_FULL)  # the list contains itself
