"""(collect $), (collect words), (accumulate $) and (determine object $)."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Final

from dgz.evaluate.observer import Place
from dgz.evaluate.points import Outcome, Point
from dgz.evaluate.terms import Constants, Frame
from dgz.evaluate.values import (
    MOST_PAIRS,
    NIL,
    Heap,
    Object,
    Pair,
    RunTimeError,
    Value,
    Variable,
    list_of,
    resolve,
)
from dgz.language.limits import MAX_NUMBER
from dgz.language.runtime_errors import ErrorCode
from dgz.program import model

if TYPE_CHECKING:
    from dgz.evaluate.machine import Machine

_NO_SUM: Final = MAX_NUMBER + 1


def add_to(collection: list[Value], value: Value, heap: Heap) -> None:
    if len(collection) >= MOST_PAIRS:
        raise RunTimeError(ErrorCode.AUX_HEAP_FULL)
    collection.append(heap.copy(value)[0])


def collect(machine: Machine, point: Point, goal: model.Collect) -> None:
    """The goal's choice, which is taken when its statement has no more solutions, holds what has been found."""
    heap, kind = machine.heap, goal.kind
    template, into = point.code.terms.builder(goal.template), point.code.terms.builder(goal.into)

    def step(frame: Frame) -> Outcome:
        found: list[Value] = [0] if kind == "sum" else []
        scope = machine.open_scope(point, frame, found)
        # Inside (collect words), what is printed goes to the innermost list.
        if kind == "words" or (kind == "values" and scope.words is not None):
            scope.words = found
        return point.bodies[0], frame

    def keep(frame: Frame) -> Outcome:
        found = machine.scope.found
        assert found is not None
        if kind == "values":
            add_to(found, template(frame), heap)
        elif kind == "sum":
            total, number = found[0], resolve(template(frame))
            found[0] = total + number if type(total) is int and type(number) is int else _NO_SUM
        return None

    def finish(frame: Frame, found: list[Value]) -> Outcome:
        result = found[0] if kind == "sum" else list_of(found)
        if type(result) is int and result > MAX_NUMBER:
            return None
        return (point.next, frame) if heap.unify(into(frame), result) else None

    point.step, point.end.step, point.retry = step, keep, finish


def determine_object(machine: Machine, point: Point, goal: model.DetermineObject) -> None:
    """Its choices hold either the candidates that are still to try, or the words of one of them."""
    heap, terms, observer = machine.heap, point.code.terms, machine.observer
    subject, given = terms.builder(goal.object), terms.builder(goal.input)
    generator, describer = point.bodies
    candidates_for = _word_map(goal.word_map, terms.constants)

    def step(frame: Frame) -> Outcome:
        candidates = candidates_for(heap.elements(given(frame))[0])
        return (generator, frame) if candidates is None else try_candidate(frame, list_of(candidates))

    def try_candidate(frame: Frame, candidates: Value) -> Outcome:
        if type(candidates) is not Pair:
            return None
        if candidates.tail is not NIL:
            machine.leave_choice(point, frame, candidates.tail)
        if observer and type(candidates.head) is Object:
            observer.candidate(Place(point, frame), candidates.head)
        return (generator, frame) if heap.unify(subject(frame), candidates.head) else None

    def collect_words(frame: Frame) -> Outcome:
        words: list[Value] = []
        machine.open_scope(point, frame, words).words = words
        return describer, frame

    def compare(frame: Frame, words: list[Value]) -> Outcome:
        wanted, tail = heap.elements(given(frame))
        for word in wanted:
            if word not in words and not any(heap.would_unify(word, each) for each in words):
                return None
        return (point.next, frame) if tail is NIL else None

    def retry(frame: Frame, cursor: list[Value] | Value) -> Outcome:
        return compare(frame, cursor) if isinstance(cursor, list) else try_candidate(frame, cursor)

    point.step, point.end.step, point.retry = step, collect_words, retry


def _word_map(word_map: model.WordMap, constants: Constants) -> Callable[[list[Value]], list[Object] | None]:
    """Gives the objects that can have all of some words, or None if the words rule out none."""
    if word_map.always is None:
        return lambda words: None
    always = word_map.always
    numbers_of: dict[Value, tuple[int, ...] | None] = {}
    for text, numbers in word_map.objects_of.items():
        word = constants.lexicon.word(text)
        earlier = numbers_of.get(word, ())  # words that are cut short can be alike
        numbers_of[word] = None if numbers is None or earlier is None else tuple(dict.fromkeys(earlier + numbers))

    def candidates(words: list[Value]) -> list[Object] | None:
        found = None
        for word in words:
            listed = None if isinstance(word, int | Variable) else numbers_of.get(word, ())
            if listed is not None:
                listed += always
                found = listed if found is None else tuple([number for number in found if number in listed])
        return None if found is None else [constants.objects[number - 1] for number in found]

    return candidates
