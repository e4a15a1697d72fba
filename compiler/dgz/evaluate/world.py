"""The dynamic state: flags, variables, the object tree and the counters of (select).

All of it is keyed by names. When an edited program is loaded, what play has changed is kept, and the rest takes the
new initial values.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Final, NamedTuple

from dgz.evaluate.values import NIL, Object, Value
from dgz.program.model import Kind

SET: Final = NIL  # the value of a flag that is set
Owner = Object | None  # None for a global flag or variable


class Contents(NamedTuple):
    kind: Kind
    values: dict[Owner, Value]
    changed: dict[Owner, None]
    first: dict[Value, Object | None]
    following: dict[Object, Object | None]


class Store:
    """One dynamic predicate.

    The objects that have a flag, and the children of a parent, are chained with the latest first. That is the order
    of a multi-query, and it decides what one finds when the chain changes on its way.
    """

    def __init__(self, kind: Kind) -> None:
        self.kind = kind
        self.values: dict[Owner, Value] = {}
        self.changed: dict[Owner, None] = {}  # by (now), in the order of their latest changes
        self.first: dict[Value, Object | None] = {}  # by the value: SET, or the parent
        self.following: dict[Object, Object | None] = {}
        self._preceding: dict[Object | None, Object] = {}  # it is out of date for the first of a chain
        self._kept: Contents | None = None  # until the next change, every snapshot shares this
        self._is_chained = kind in (Kind.OBJECT_FLAG, Kind.PARENT)

    def change(self, owner: Owner, value: Value | None) -> None:
        """None unsets it."""
        changed, old = self.changed, self.values.get(owner)
        if owner in changed:
            if old is value and (value is None or self.kind is not Kind.PARENT):
                return
            del changed[owner]
        changed[owner] = None
        self._kept = None
        if old is not value or self.kind is Kind.PARENT:  # a child that is given the same parent moves to the front
            self._put(owner, value)

    def _put(self, owner: Owner, value: Value | None) -> None:
        old = self.values.pop(owner, None)
        if value is not None:
            self.values[owner] = value
        if self._is_chained and owner is not None:
            if old is not None:
                self._unchain(owner, old)
            if value is not None:
                second = self.following[owner] = self.first.get(value)
                self.first[value] = self._preceding[second] = owner

    def _unchain(self, member: Object, chain: Value) -> None:
        after = self.following[member]
        if self.first[chain] is member:
            self.first[chain] = after
        else:
            before = self._preceding[after] = self._preceding[member]
            self.following[before] = after
        if self.kind is Kind.PARENT:  # an object that loses a flag still leads on to the rest of that chain
            self.following[member] = None

    def owners(self) -> list[Owner]:
        """Those that have a value. For a flag, they are in the order of a multi-query."""
        return list(reversed(self.values))

    def start(self, rows: list[tuple[Owner, Value]], objects: Iterable[Object]) -> None:
        """Takes initial values, given in the order of a multi-query, and then makes play's changes again."""
        living = {None, *objects} if self.changed else set()
        kept = [(owner, self.values.get(owner)) for owner in self.changed if owner in living]
        self.load(Contents(self.kind, {}, {}, {}, {}))
        for owner, initial in reversed(rows):
            self._put(owner, initial)
        for owner, value in kept:
            self.change(owner, None if type(value) is Object and value not in living else value)

    def contents(self) -> Contents:
        if self._kept is None:
            parts = self.values.copy(), self.changed.copy(), self.first.copy(), self.following.copy()
            self._kept = Contents(self.kind, *parts)
        return self._kept

    def load(self, contents: Contents) -> None:
        self.values, self.changed = contents.values.copy(), contents.changed.copy()
        self.first, self.following = contents.first.copy(), contents.following.copy()
        self._preceding = {after: each for each, after in self.following.items() if each in self.values}
        self._kept = None


class WorldState(NamedTuple):
    stores: dict[str, Contents]
    counters: dict[str, int]


class World:
    def __init__(self) -> None:
        self.objects: list[Object] = []  # of the present program, in its order
        self.stores: dict[str, Store] = {}  # by the name of the predicate
        self.counters: dict[str, int] = {}  # by `RuleCode.select_name`
        self._by_name: dict[str, Object] = {}

    def object(self, name: str) -> Object:
        return self._by_name.get(name) or self._by_name.setdefault(name, Object(name))

    def store(self, name: str, kind: Kind) -> Store:
        if name not in self.stores or self.stores[name].kind is not kind:
            self.stores[name] = Store(kind)
        return self.stores[name]

    def state(self) -> WorldState:
        return WorldState({name: store.contents() for name, store in self.stores.items()}, self.counters.copy())

    def load(self, state: WorldState) -> None:
        for name, store in self.stores.items():
            contents = state.stores.get(name)
            store.load(contents if contents and contents.kind is store.kind else Store(store.kind).contents())
        self.counters = state.counters.copy()
