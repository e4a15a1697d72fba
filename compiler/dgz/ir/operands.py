"""What operations work on: slots, which are written once, and constants."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from dgz.ir import types
from dgz.program import model


class Slot:
    """A value that is computed at run time."""

    __slots__ = ("maybe_unbound", "on_heap")

    def __init__(self, type: types.Type = types.ANY) -> None:
        self.on_heap = bool(type & types.ON_HEAP)  # whether it may point there
        self.maybe_unbound = bool(type & types.FREE)  # when it is written


class Constant:
    """An atom with its run-time `value`, or a list of constants with its `parts`. Equal ones are identical.

    A word that is too long for the dictionary is an extended word. It has an `ending`, and is compared as its `key`.
    """

    __slots__ = ("ending", "key", "parts", "type", "value")

    def __init__(self, type: types.Type, value: int = 0, parts: tuple[Constant, Constant] | None = None) -> None:
        self.type = type
        self.value = value
        self.parts = parts
        self.key = self
        self.ending: Constant | None = None

    def items(self) -> Iterator[Constant]:
        rest = self
        while rest.parts:
            head, rest = rest.parts
            yield head


Operand = Slot | Constant
Atom = model.Number | model.Object | model.Word | model.Nil
_KINDS = {model.Number: types.NUMBER, model.Object: types.OBJECT, model.Word: types.WORD, model.Nil: types.NIL}


class Constants:
    """Makes the constants of one program. `encode` gives the run-time value of an atom, without a word's ending.

    Unless it `uses_tables`, constants take no addressable memory: the lists that rules spell out are built on the
    heap each time, and facts and sets of atoms are code.
    """

    def __init__(self, encode: Callable[[Atom], int], ending_of: Callable[[str], str], uses_tables: bool) -> None:
        self.uses_tables = uses_tables
        self._encode = encode
        self._ending_of = ending_of
        self._by_term: dict[Atom, Constant] = {}
        self._by_value: dict[int, Constant] = {}
        self._pairs: dict[tuple[Constant, Constant], Constant] = {}
        # By identity, since hashing a list walks its shared parts again. The list is kept so that its id stays unique.
        self._lists: dict[int, tuple[model.List, Constant]] = {}
        self.nil = self.atom(model.NIL)
        self.blank = Constant(types.ANY)  # in a constant list, the place for a new variable
        self.zero = self.number(0)

    def atom(self, term: Atom) -> Constant:
        constant = self._by_term.get(term)
        if constant is None:
            value = self._encode(term)
            constant = self._by_value.setdefault(value, Constant(_KINDS[type(term)], value))
            if isinstance(term, model.Word) and (ending := self._ending_of(term.text)):
                key, constant = constant, Constant(types.EXTENDED, value)
                constant.key = key
                constant.ending = self.list([self.atom(model.Word(character)) for character in ending])
            self._by_term[term] = constant
        return constant

    def spelling(self, word: Constant) -> str:
        terms = (term for term, each in self._by_term.items() if word in (each, each.key))
        return next(term.text for term in terms if isinstance(term, model.Word))

    def number(self, value: int) -> Constant:
        return self.atom(model.Number(value))

    def pair(self, head: Constant, tail: Constant) -> Constant:
        constant = self._pairs.get((head, tail))
        if constant is None:
            constant = self._pairs[head, tail] = Constant(types.pair(head.type, tail.type), parts=(head, tail))
        return constant

    def list(self, items: Sequence[Constant], tail: Constant | None = None) -> Constant:
        result = tail or self.nil
        for item in reversed(items):
            result = self.pair(item, result)
        return result

    def of(self, term: model.Term) -> Constant:
        """The constant for a term without variables."""
        assert not isinstance(term, model.Var)
        if not isinstance(term, model.List):
            return self.atom(term)
        if id(term) not in self._lists:
            self._lists[id(term)] = term, self.list([self.of(item) for item in term.items], self.of(term.tail))
        return self._lists[id(term)][1]
