"""What operations work on: slots, which are written once, and constants."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Final, NamedTuple, final

from dgz.ir import types
from dgz.program import model

Atom = model.Number | model.Object | model.Word | model.Nil


@final
class Slot:
    """A value that is computed at run time."""

    __slots__ = ("on_heap", "type")

    def __init__(self, type: types.Type = types.ANY) -> None:
        self.type = type  # when it is written; a test may tell more of it later
        self.on_heap = bool(type & types.ON_HEAP)  # whether it may point there


@final
class Constant:
    """An `atom`, or a pair of constants with its `parts`, or with neither a blank. Equal ones are identical.

    A word that is too long for the dictionary is an extended word. It has an `ending`, and is compared as its `key`.
    """

    __slots__ = ("atom", "ending", "key", "parts", "type")

    def __init__(
        self, type: types.Type, atom: Atom | None = None, parts: tuple[Constant, Constant] | None = None
    ) -> None:
        self.type = type
        self.atom = atom
        self.parts = parts
        self.key = self
        self.ending: Constant | None = None

    @property
    def number(self) -> int:
        assert isinstance(self.atom, model.Number)
        return self.atom.value

    def items(self) -> Iterator[Constant]:
        rest = self
        while rest.parts:
            head, rest = rest.parts
            yield head


Operand = Slot | Constant


class WordCutting(NamedTuple):
    """How a target's dictionary cuts words short."""

    key_of: Callable[[str], Hashable]  # equal for the words that it cannot tell apart
    ending_of: Callable[[str], str]  # what it has no room for


WHOLE_WORDS: Final = WordCutting(key_of=lambda word: word, ending_of=lambda word: "")


class Constants:
    """Makes the constants of one program.

    Unless it `uses_tables`, constants take no addressable memory: the lists that rules spell out are built on the
    heap each time, and facts and sets of atoms are code.
    """

    def __init__(self, cutting: WordCutting = WHOLE_WORDS, uses_tables: bool = True) -> None:
        self.uses_tables = uses_tables
        self._cutting = cutting
        self._objects: dict[int, Constant] = {}
        self._words: dict[str, Constant] = {}
        self._numbers: dict[int, Constant] = {}
        self._word_keys: dict[Hashable, Constant] = {}
        self._pairs: dict[tuple[Constant, Constant], Constant] = {}
        # By identity, since hashing a list walks its shared parts again. The list is kept so that its id stays unique.
        self._lists: dict[int, tuple[model.List, Constant]] = {}
        self.nil = Constant(types.NIL, model.NIL)
        self.blank = Constant(types.ANY)  # in a constant list, the place for a new variable
        self.zero = self.number(0)

    def atom(self, term: Atom) -> Constant:
        if type(term) is model.Object:
            return self._objects.get(term.number) or self._objects.setdefault(term.number, Constant(types.OBJECT, term))
        if type(term) is model.Word:
            return self._words.get(term.text) or self._words.setdefault(term.text, self._word(term))
        if type(term) is model.Number:
            return self._numbers.get(term.value) or self._numbers.setdefault(term.value, Constant(types.NUMBER, term))
        assert type(term) is model.Nil
        return self.nil

    def _word(self, word: model.Word) -> Constant:
        """The first word that has a key spells that key."""
        key = self._word_keys.setdefault(self._cutting.key_of(word.text), Constant(types.WORD, word))
        ending = self._cutting.ending_of(word.text)
        if not ending:
            return key
        extended = Constant(types.EXTENDED, word)
        extended.key = key
        extended.ending = self.list([self.atom(model.Word(character)) for character in ending])
        return extended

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
