"""Numbers the closures. A closure is the list of its number and the variables that it shares with its rule."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Final

from dgz.program.model import Object
from dgz.syntax import tree

PARAMETER: Final = "_"


@dataclass(eq=False, slots=True)
class Closure:
    number: int
    shared: tuple[str, ...]  # in the order in which they stand in the list
    mentions: list[str]  # the same names, and twice if they are written more than once
    topic: Object | None  # None unless it uses one
    source: tree.Closure


class Closures:
    def __init__(self) -> None:
        self.all: list[Closure] = []
        self._known: dict[tuple[tree.Body, Object | None], Closure] = {}
        self._by_place: dict[tuple[int, Object | None], Closure] = {}

    def find(self, source: tree.Closure, topic: Object | None) -> Closure:
        """Closures that are written alike are one closure, so they unify and share the state of a (select)."""
        place = id(source), topic
        if place not in self._by_place:
            self._by_place[place] = self._identify(source, topic)
        return self._by_place[place]

    def _identify(self, source: tree.Closure, topic: Object | None) -> Closure:
        scan = _Scan(self, topic)
        scan.body(source.body)
        key = source.body, topic if scan.uses_topic else None
        closure = self._known.get(key)
        if closure is None:
            counts = Counter(name for name in scan.names if name not in ("", PARAMETER))
            shared = tuple(reversed(counts))
            mentions = [name for name, count in counts.items() for _ in range(min(count, 2))]
            closure = self._known[key] = Closure(len(self.all), shared, mentions, key[1], source)
            self.all.append(closure)
        return closure


class _Scan:
    def __init__(self, closures: Closures, topic: Object | None) -> None:
        self._closures = closures
        self._topic = topic
        self.names: list[str] = []
        self.uses_topic = False

    def body(self, body: tree.Body) -> None:
        for statement in body:
            for value in statement.values if isinstance(statement, tree.Prose) else statement.args:
                self._value(value)
            if isinstance(statement, tree.Compound):
                for inner in statement.bodies:
                    self.body(inner)

    def _value(self, value: tree.Value) -> None:
        if not value.sugar:
            self.names += value.variables
        elif isinstance(value, tree.Topic):
            self.uses_topic = True
        elif isinstance(value, tree.List):
            for part in value.parts:
                self._value(part)
        elif isinstance(value, tree.Closure):
            inner = self._closures.find(value, self._topic)
            self.names += reversed(inner.mentions)
            self.uses_topic |= inner.topic is not None
