"""Turns the terms of a rule into closures that build values, or match them."""

from __future__ import annotations

from collections.abc import Callable
from operator import itemgetter
from typing import Any

from dgz.evaluate.values import NIL, Heap, Object, Pair, Value, Variable, list_of
from dgz.evaluate.words import Lexicon
from dgz.program import model
from dgz.program.model import Term

Frame = list[Any]  # `points` describes it
Builder = Callable[[Frame], Value]
Matcher = Callable[[Value, Frame], bool]


class Constants:
    """The values of one program's terms."""

    def __init__(self, objects: list[Object], lexicon: Lexicon, closure_numbers: dict[int, int]) -> None:
        self.objects = objects
        self.closures_met: set[int] = set()
        self._closure_numbers = closure_numbers
        self.lexicon = lexicon
        # By identity, since the lists of initial values can share parts. Keeping the term keeps its id unique.
        self._lists: dict[int, tuple[model.List, Value | None]] = {}

    def value(self, term: Term) -> Value | None:
        """None if the term has a variable in it."""
        if type(term) is model.Object:
            return self.objects[term.number - 1]
        if type(term) is model.Word:
            return self.lexicon.word(term.text)
        if type(term) is model.Number:
            return self._closure(term.value) if term.names_closure else term.value
        if type(term) is not model.List:
            return NIL if type(term) is model.Nil else None
        if id(term) not in self._lists:
            parts = [value for part in (*term.items, term.tail) if (value := self.value(part)) is not None]
            self._lists[id(term)] = term, list_of(parts[:-1], parts[-1]) if len(parts) > len(term.items) else None
        return self._lists[id(term)][1]

    def _closure(self, number: int) -> int:
        self.closures_met.add(number)
        return self._closure_numbers.get(number, number)

    def ground(self, term: Term) -> Value:
        value = self.value(term)
        assert value is not None
        return value


class Terms:
    """Those of one rule. `slots` says where in the frame each of its variables is."""

    def __init__(self, constants: Constants, heap: Heap, slots: list[int]) -> None:
        self.constants = constants
        self._heap = heap
        self._slots = slots

    def builder(self, term: Term) -> Builder:
        if type(term) is model.Var:
            return itemgetter(self._slots[term.index])
        constant = self.constants.value(term)
        if constant is not None:
            return lambda frame: constant
        assert type(term) is model.List
        last_first, build_tail = [self.builder(item) for item in reversed(term.items)], self.builder(term.tail)

        heap, length = self._heap, len(last_first)

        def build_list(frame: Frame) -> Value:
            heap.work += length
            rest = build_tail(frame)
            for build in last_first:
                rest = Pair(build(frame), rest)
            return rest

        return build_list

    def matcher(self, term: Term, filled: set[int]) -> Matcher:
        """For a head. `filled` has the variables that have a value so far; any other takes what it meets."""
        unify = self._heap.unify
        if type(term) is model.Var:
            slot = self._slots[term.index]
            if term.index in filled:
                return lambda value, frame: unify(value, frame[slot])
            filled.add(term.index)

            def fill(value: Value, frame: Frame) -> bool:
                frame[slot] = value
                return True

            return fill
        constant = self.constants.value(term)
        if constant is not None:
            return lambda value, frame: value is constant or unify(value, constant)
        assert type(term) is model.List
        return self._list_matcher([self.matcher(item, filled) for item in term.items], self.matcher(term.tail, filled))

    def _list_matcher(self, items: list[Matcher], match_tail: Matcher) -> Matcher:
        heap, length = self._heap, len(items)

        def match_list(value: Value, frame: Frame) -> bool:
            heap.work += length
            for match in items:
                while type(value) is Variable:
                    if value.value is None:
                        heap.bind(value, Pair(Variable(), Variable()))
                    value = value.value  # type: ignore[assignment]
                if type(value) is not Pair or not match(value.head, frame):
                    return False
                value = value.tail
            return match_tail(value, frame)

        return match_list
