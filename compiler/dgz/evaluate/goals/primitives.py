"""The built-in predicates on values, numbers, lists and words."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Final

from dgz.evaluate.goals.shapes import Candidate, Generator, first_solution
from dgz.evaluate.points import Point, Test
from dgz.evaluate.terms import Builder, Frame
from dgz.evaluate.values import (
    MOST_PAIRS,
    NIL,
    Heap,
    Nil,
    Object,
    Pair,
    RunTimeError,
    Value,
    Variable,
    Word,
    list_of,
    resolve,
)
from dgz.language.limits import MAX_NUMBER
from dgz.language.runtime_errors import ErrorCode
from dgz.program import model

if TYPE_CHECKING:
    from dgz.evaluate.machine import Machine

_TYPES: Final[dict[str, frozenset[type]]] = {
    "number $": frozenset({int}),
    "word $": frozenset({Word}),
    "empty $": frozenset({Nil}),
    "nonempty $": frozenset({Pair}),
    "list $": frozenset({Nil, Pair}),
    "bound $": frozenset({int, Word, Object, Nil, Pair}),
}
_COMPARISONS: Final = {"$ < $": operator.lt, "$ > $": operator.gt}
# A result that is no Dialog number makes the query fail.
_ARITHMETIC: Final[dict[str, Callable[[int, int], int]]] = {
    "$ plus $ into $": operator.add,
    "$ minus $ into $": operator.sub,
    "$ times $ into $": lambda a, b: a * b % (MAX_NUMBER + 1),
    "$ divided by $ into $": lambda a, b: a // b if b else -1,
    "$ modulo $ into $": lambda a, b: a % b if b else -1,
}


def test(machine: Machine, point: Point, goal: model.Builtin) -> Test | None:
    """For a query to a built-in of this module that never leaves a choice."""
    name, heap = goal.name, machine.heap
    args = [point.code.terms.builder(arg) for arg in goal.args]
    if name in _TYPES:
        types, subject = _TYPES[name], args[0]
        return lambda frame: type(resolve(subject(frame))) in types
    if name in _COMPARISONS:
        return _comparison(_COMPARISONS[name], *args)
    if name in _ARITHMETIC:
        return _arithmetic(heap, _ARITHMETIC[name], *args)
    match name:
        case "fail":
            return lambda frame: False
        case "$ = $":
            left, right = args
            return lambda frame: heap.unify(left(frame), right(frame))
        case "fully bound $":
            return lambda frame: heap.is_fully_bound(args[0](frame))
        case "unknown word $":
            return lambda frame: type(word := resolve(args[0](frame))) is Word and not word.is_known
        case "random from $ to $ into $":
            draw = machine.host.draw
            return _arithmetic(heap, lambda low, high: low + draw(high - low + 1) if low <= high else -1, *args)
        case "append $ $ $":
            return _append(heap, *args)
        case "split word $ into $":
            return _split_word(machine, *args)
        case "join words $ into $":
            return _join_words(machine, *args)
    search = None if goal.multi else generator(machine, point, goal)
    return search and first_solution(heap, search)


def generator(machine: Machine, point: Point, goal: model.Builtin) -> Generator | None:
    args = [point.code.terms.builder(arg) for arg in goal.args]
    match goal.name:
        case "repeat forever":
            return Generator(lambda frame: NIL, lambda frame, cursor: (NIL, NIL, NIL))
        case "object $":
            return _objects(machine, *args)
        case "$ is one of $":
            return _member(machine.heap, *args)
        case "split $ by $ into $ and $":
            return _split(machine.heap, *args)
    return None


def _comparison(holds: Callable[[int, int], bool], first: Builder, second: Builder) -> Test:
    def compare(frame: Frame) -> bool:
        a, b = resolve(first(frame)), resolve(second(frame))
        return type(a) is int and type(b) is int and holds(a, b)

    return compare


def _arithmetic(heap: Heap, operate: Callable[[int, int], int], first: Builder, second: Builder, into: Builder) -> Test:
    def calculate(frame: Frame) -> bool:
        a, b = resolve(first(frame)), resolve(second(frame))
        if type(a) is not int or type(b) is not int:
            return False
        result = operate(a, b)
        return 0 <= result <= MAX_NUMBER and heap.unify(into(frame), result)

    return calculate


def _append(heap: Heap, front: Builder, back: Builder, whole: Builder) -> Test:
    def append(frame: Frame) -> bool:
        items, tail = heap.elements(front(frame))
        return tail is NIL and heap.unify(whole(frame), list_of(items, back(frame)))

    return append


def _split_word(machine: Machine, word: Builder, into: Builder) -> Test:
    def split(frame: Frame) -> bool:
        characters = machine.lexicon.split(resolve(word(frame)))
        return characters is not None and machine.heap.unify(into(frame), list_of(characters))

    return split


def _join_words(machine: Machine, words: Builder, into: Builder) -> Test:
    def join(frame: Frame) -> bool:
        parts: list[Value] = []
        rest = resolve(words(frame))
        while type(rest) is Pair and len(parts) <= machine.lexicon.longest_joined:
            parts.append(resolve(rest.head))
            rest = resolve(rest.tail)
        joined = machine.lexicon.join(parts) if rest is NIL else None
        return joined is not None and machine.heap.unify(into(frame), joined)

    return join


def _objects(machine: Machine, subject: Builder) -> Generator:
    world = machine.world

    def begin(frame: Frame) -> int:
        value = resolve(subject(frame))
        return 0 if type(value) is Variable else type(value) is Object

    def advance(frame: Frame, index: int) -> Candidate | None:
        if index >= len(world.objects):
            return None
        return subject(frame), world.objects[index], index + 1 if index + 1 < len(world.objects) else None

    return Generator(begin, advance)


def _as_pair(heap: Heap, rest: Value) -> Pair | None:
    """The next pair of a list that is being searched. An unbound tail grows one."""
    rest = resolve(rest)
    if type(rest) is Variable:
        heap.bind(rest, pair := Pair(Variable(), Variable()))
        return pair
    return rest if type(rest) is Pair else None


def _member(heap: Heap, item: Builder, among: Builder) -> Generator:
    """The cursor is the rest of the list."""

    def begin(frame: Frame) -> Value | None:
        whole = resolve(among(frame))
        return whole if type(whole) is Pair else None

    def advance(frame: Frame, rest: Value) -> Candidate | None:
        pair = rest if type(rest) is Pair else _as_pair(heap, rest)
        if pair is None:
            return None
        return item(frame), pair.head, None if resolve(pair.tail) is NIL else pair.tail

    return Generator(begin, advance)


def _split(heap: Heap, whole: Builder, keywords: Builder, left: Builder, right: Builder) -> Generator:
    """The cursor is the whole list, and the part that has not been searched."""

    def begin(frame: Frame) -> tuple[Value, Value] | None:
        start = resolve(whole(frame))
        return (start, start) if type(start) is Pair and type(resolve(keywords(frame))) is not Variable else None

    def advance(frame: Frame, cursor: tuple[Pair, Value]) -> Candidate | None:
        (start, rest), wanted = cursor, resolve(keywords(frame))
        for _ in range(MOST_PAIRS):
            pair = _as_pair(heap, rest)
            is_keyword = None if pair is None else _is_keyword(heap, pair.head, wanted)
            if pair is None or is_keyword is None:
                return None
            rest = pair.tail
            if is_keyword:
                return Pair(right(frame), left(frame)), Pair(rest, _before(heap, start, pair)), (start, rest)
        raise RunTimeError(ErrorCode.HEAP_FULL)

    return Generator(begin, advance)


def _is_keyword(heap: Heap, item: Value, keywords: Value) -> bool | None:
    """None if the list of keywords turns out to be improper."""
    if type(keywords) is not Pair:
        return heap.would_unify(item, keywords)
    rest: Value = keywords
    for _ in range(MOST_PAIRS):
        pair = _as_pair(heap, rest)
        if pair is None:
            return False if resolve(rest) is NIL else None
        if heap.would_unify(item, pair.head):
            return True
        rest = pair.tail
    raise RunTimeError(ErrorCode.HEAP_FULL)


def _before(heap: Heap, start: Value, end: Pair) -> Value:
    items = []
    while start is not end and type(start) is Pair:
        items.append(start.head)
        start = resolve(start.tail)
    heap.work += len(items)
    return list_of(items)
