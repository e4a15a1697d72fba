"""Keeping a computation to come back to, and finding out how much of it is alive."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from dgz.evaluate.pauses import Pause
from dgz.evaluate.points import Choice, Point, Scope
from dgz.evaluate.terms import Frame
from dgz.evaluate.values import Pair, Value, Variable
from dgz.evaluate.world import WorldState


class Computation(NamedTuple):
    """Where a program is. It shares its frames and values with the machine, and notes all that can change in them."""

    point: Point
    frame: Frame
    scope: Scope
    choices: list[Choice]
    trail: list[Variable]
    bindings: list[tuple[Variable, Value | None]]
    collections: list[tuple[list[Value], list[Value]]]  # each list, and what it held


class Snapshot(NamedTuple):
    """All that undo goes back to. It can be restored any number of times."""

    computation: Computation
    pause: Pause | None
    world: WorldState
    output: Any  # from `Host.state`
    can_undo: bool
    edition: int  # how many programs had been loaded


class Census:
    """Finds all that can be reached from some frames, scopes and choices."""

    def __init__(self) -> None:
        self.variables: list[Variable] = []
        self.collections: list[list[Value]] = []
        self.seen: set[int] = set()  # by id

    def visit(self, roots: Iterable[object]) -> None:
        seen = self.seen
        pending: list[Any] = list(roots)
        while pending:
            item = pending.pop()
            kind = type(item)
            if kind not in _HOLDERS or id(item) in seen:
                continue
            seen.add(id(item))
            if kind is Variable:
                self.variables.append(item)
                pending.append(item.value)
            elif kind is Pair:
                pending += item.head, item.tail
            elif kind is Scope:
                pending += item.outer, item.found
                if item.found is not None:
                    self.collections.append(item.found)
            else:
                pending += item


_HOLDERS = frozenset({Variable, Pair, Scope, list, tuple})


def tidy_trail(trail: list[Variable], choices: list[Choice], roots: Iterable[object]) -> int:
    """Drops the bindings that no choice could see undone, and returns how many things are alive.

    Every binding is trailed, so without this a loop would keep all the variables that it ever made.
    """
    census = Census()
    kept: list[Variable] = []
    ends = [choice[3] for choice in choices[1:]] + [len(trail)]
    for index, end in enumerate(ends if choices else ()):
        point, frame, cursor, start, scope = choices[index]
        census.visit((frame, cursor, scope))
        if start != len(kept):
            choices[index] = point, frame, cursor, len(kept), scope
        kept += [variable for variable in trail[start:end] if id(variable) in census.seen]
    trail[:] = kept
    census.visit(roots)
    return len(census.seen) + len(choices)
