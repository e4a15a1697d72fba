"""Values while a program runs, and unification.

Two atoms (numbers, words, objects and the empty list) unify if they are `==`, so atoms can be keys of dictionaries.
Nothing here recurses, and every walk is bounded, since a list can be very deep or contain itself.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final, final

from dgz.language.runtime_errors import ErrorCode

MOST_PAIRS: Final = 100_000  # in one value; a story's heap has room for far fewer
_SMALL: Final = 1000  # pairs that are walked before it is worth looking for cycles and shared parts


class RunTimeError(Exception):
    """One of Dialog's own, which restarts the program at (error $ entry point)."""

    def __init__(self, code: ErrorCode) -> None:
        self.code = int(code)


@final
class Word(str):
    """A dictionary word. As a string it is only a key, which is the same for all the words that unify."""

    __slots__ = ("ending", "is_known", "stem")
    stem: str  # the essential part
    ending: str  # the optional part, which is printed but not compared
    is_known: bool

    def __new__(cls, key: str, stem: str, ending: str = "", is_known: bool = True) -> Word:
        word = super().__new__(cls, key)
        word.stem, word.ending, word.is_known = stem, ending, is_known
        return word

    def with_ending(self, ending: str) -> Word:
        return Word(self, self.stem, ending) if ending else self

    @property
    def is_character(self) -> bool:
        return len(self.stem) == 1 and not self.ending


@final
class Object:
    """There is one for each name: see `World.object`."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name


@final
class Nil:
    __slots__ = ()


@final
class Pair:
    __slots__ = ("head", "size", "tail")

    def __init__(self, head: Value, tail: Value) -> None:
        self.head = head
        self.tail = tail
        self.size = 0  # once `Heap.copy` has found no variable in it, bound or not: its pairs, shared or not


@final
class Variable:
    value: Value | None = None  # a default of the class, so that making a variable runs no Python code


Value = int | Word | Object | Nil | Pair | Variable
NIL: Final = Nil()


def resolve(value: Value) -> Value:
    """Follows bindings. The result is a variable only if that is unbound."""
    while type(value) is Variable and (held := value.value) is not None:
        value = held
    return value


def list_of(items: Sequence[Value], tail: Value = NIL) -> Value:
    for item in reversed(items):
        tail = Pair(item, tail)
    return tail


def elements(value: Value) -> tuple[list[Value], Value]:
    """The elements of a list and what ends it, all resolved."""
    items: list[Value] = []
    value = resolve(value)
    while type(value) is Pair:
        if len(items) == MOST_PAIRS:
            raise RunTimeError(ErrorCode.HEAP_FULL)
        items.append(resolve(value.head))
        value = resolve(value.tail)
    return items, value


class Heap:
    """The trail of bindings, and the operations whose cost depends on the size of a value."""

    def __init__(self) -> None:
        self.trail: list[Variable] = []
        self.work = 0  # pairs walked, which the machine counts among its steps

    def bind(self, variable: Variable, value: Value) -> None:
        variable.value = value
        self.trail.append(variable)

    def undo(self, mark: int) -> None:
        trail = self.trail
        while len(trail) > mark:
            trail.pop().value = None

    def unify(self, left: Value, right: Value) -> bool:
        """After a failure, some bindings may be left for `undo`."""
        while type(left) is Variable and (held := left.value) is not None:
            left = held
        while type(right) is Variable and (held := right.value) is not None:
            right = held
        if left is right:
            return True
        if type(left) is Variable:
            left.value = right
            self.trail.append(left)
        elif type(right) is Variable:
            right.value = left
            self.trail.append(right)
        elif type(left) is Pair and type(right) is Pair:
            return self._compare_lists(left, right, binds=True)
        else:
            return left == right
        return True

    def would_unify(self, left: Value, right: Value) -> bool:
        """Here an unbound variable matches anything, each time that it occurs, and stays unbound."""
        left, right = resolve(left), resolve(right)
        if type(left) is Pair and type(right) is Pair:
            return self._compare_lists(left, right, binds=False)
        return left == right or type(left) is Variable or type(right) is Variable

    def _compare_lists(self, first: Pair, second: Pair, binds: bool) -> bool:
        pending: list[tuple[Value, Value]] = [(first, second)]
        compared: set[tuple[Pair, Pair]] = set()
        count, are_alike = 0, True
        while pending and are_alike:
            left, right = pending.pop()
            left, right = resolve(left), resolve(right)
            if type(left) is not Pair or type(right) is not Pair:
                are_alike = self.unify(left, right) if binds else self.would_unify(left, right)
            elif left is not right:
                count += 1
                if count > _SMALL:
                    if (left, right) in compared:
                        continue
                    compared.add((left, right))
                pending += (left.tail, right.tail), (left.head, right.head)
        self.work += count
        if count > _SMALL:
            self.copy(first)  # lists that go round in step have no answer, and this finds them
        return are_alike

    def elements(self, value: Value) -> tuple[list[Value], Value]:
        items, tail = elements(value)
        self.work += len(items)
        return items, tail

    def copy(self, value: Value) -> tuple[Value, bool]:
        """A copy that backtracking cannot change, and whether it is fully bound.

        Each occurrence of an unbound variable becomes a new one. Parts that have none stay shared.
        """
        value = resolve(value)
        if type(value) is not Pair or value.size:
            return (Variable(), False) if type(value) is Variable else (value, True)
        copies: list[tuple[Value, int]] = []  # each with its size, or -1 if it is not fully bound
        ground: dict[Pair, Pair] = {}
        entered: set[Pair] = set()
        pending: list[tuple[Value, bool]] = [(value, False)]
        count = 0
        while pending:
            part, has_both_sides = pending.pop()
            if type(part) is not Pair:
                copies.append((Variable(), -1) if type(part) is Variable else (part, 0))
            elif has_both_sides:
                (tail, tail_size), (head, head_size) = copies.pop(), copies.pop()
                pair = part if head is part.head and tail is part.tail else Pair(head, tail)
                if head_size >= 0 and tail_size >= 0:
                    pair.size = min(head_size + tail_size + 1, MOST_PAIRS)
                    ground[part] = pair
                copies.append((pair, pair.size or -1))
                entered.remove(part)
            elif (pair := ground.get(part, part)).size:
                copies.append((pair, pair.size))
            else:
                count += 1
                if part in entered or count > MOST_PAIRS:
                    raise RunTimeError(ErrorCode.HEAP_FULL)
                entered.add(part)
                pending += (part, True), (resolve(part.tail), False), (resolve(part.head), False)
        self.work += count
        return copies[0][0], copies[0][1] > 0

    def is_fully_bound(self, value: Value) -> bool:
        pending = [value]
        for _ in range(_SMALL):
            part = resolve(pending.pop())
            if type(part) is Variable:
                return False
            if type(part) is Pair and not part.size:
                pending += part.tail, part.head
            elif not pending:
                return True
        return self.copy(value)[1]
