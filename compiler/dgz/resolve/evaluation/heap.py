"""Values and unification for queries that run at compile time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from dgz.program.model import NIL, List, Nil, Number, Object, Term, Var, Word
from dgz.program.terms import make_list
from dgz.syntax.limits import MAX_NESTING

MAX_STEPS: Final = 200_000  # of one query
MAX_PROGRAM_STEPS: Final = 2_000_000


class TooLong(Exception):
    """The computation has used up its steps."""


class Cell:
    __slots__ = ("value",)

    def __init__(self) -> None:
        self.value: Value | None = None


class Pair:
    __slots__ = ("head", "tail")

    def __init__(self, head: Value, tail: Value) -> None:
        self.head = head
        self.tail = tail


Value = Cell | Pair | Number | Object | Word | Nil


def chain(items: Sequence[Value], tail: Value = NIL) -> Value:
    for item in reversed(items):
        tail = Pair(item, tail)
    return tail


class Heap:
    """Every operation counts its steps, since a value can be cyclic."""

    def __init__(self) -> None:
        self.trail: list[Cell] = []
        self.steps = 0
        self._limit = 0

    def begin(self) -> None:
        self._limit = min(self.steps + MAX_STEPS, MAX_PROGRAM_STEPS)

    def step(self, count: int = 1) -> None:
        self.steps += count
        if self.steps > self._limit:
            raise TooLong

    def undo(self, mark: int) -> None:
        while len(self.trail) > mark:
            self.trail.pop().value = None

    def resolve(self, value: Value) -> Value:
        while type(value) is Cell and value.value is not None:
            self.steps += 1
            value = value.value
        return value

    def build(self, term: Term, cells: list[Cell]) -> Value:
        if isinstance(term, Var):
            return self.resolve(cells[term.index])
        if isinstance(term, List):
            self.steps += len(term.items)
            return chain([self.build(item, cells) for item in term.items], self.build(term.tail, cells))
        return term

    def unify(self, left: Value, right: Value) -> bool:
        pending = [(left, right)]
        seen: set[tuple[Pair, Pair]] = set()
        while pending:
            self.step()
            left, right = map(self.resolve, pending.pop())
            if left is right:
                continue
            if isinstance(left, Cell):
                left.value = right
                self.trail.append(left)
            elif isinstance(right, Cell):
                right.value = left
                self.trail.append(right)
            elif isinstance(left, Pair) and isinstance(right, Pair):
                if (left, right) not in seen:
                    seen.add((left, right))
                    pending += (left.tail, right.tail), (left.head, right.head)
            elif left != right:
                return False
        return True

    def items(self, value: Value) -> tuple[list[Value], Value]:
        """The elements of a list, and what ends it."""
        items = []
        while isinstance(value := self.resolve(value), Pair):
            self.step()
            items.append(self.resolve(value.head))
            value = value.tail
        return items, value

    def copy(self, value: Value) -> Value:
        """As (collect) copies: each unbound variable becomes a new one. Parts without any stay shared."""
        return self._copy(value, {}, set())[0]

    def _copy(self, value: Value, ground: dict[Pair, Value], open_pairs: set[Pair]) -> tuple[Value, bool]:
        """Also says whether the copy is ground. `ground` has the copies of such pairs so far."""
        spine: list[Pair] = []
        while isinstance(value := self.resolve(value), Pair) and value not in ground:
            self.step()
            spine.append(value)
            value = value.tail
        is_ground = not isinstance(value, Cell)
        result = ground[value] if isinstance(value, Pair) else value if is_ground else Cell()
        for pair in reversed(spine):
            if pair in open_pairs:
                raise TooLong
            open_pairs.add(pair)
            head, head_is_ground = self._copy(pair.head, ground, open_pairs)
            open_pairs.remove(pair)
            result = Pair(head, result)
            is_ground = is_ground and head_is_ground
            if is_ground:
                ground[pair] = result
        return result, is_ground

    def ground(self, value: Value) -> Term | None:
        """None if there is an unbound variable in it. Elements that are shared stay shared."""
        return self._ground(self.resolve(value), 0, {})

    def _ground(self, value: Value, depth: int, known: dict[Value, Term | None]) -> Term | None:
        if not isinstance(value, Pair):
            return None if isinstance(value, Cell) else value
        if depth > MAX_NESTING:
            raise TooLong
        if value not in known:
            items, tail = self.items(value)
            terms = [term for item in items if (term := self._ground(item, depth + 1, known)) is not None]
            is_ground = len(terms) == len(items)
            known[value] = make_list(tuple(terms), tail) if is_ground and not isinstance(tail, Cell | Pair) else None
        return known[value]
