"""One way through a rule: the code so far, and what is known about the variables at its end.

Nothing is put on the heap until something needs it there. Until then a new variable is an `Unknown`, which
unification binds at compile time, and a list is a `Cons`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import islice
from typing import final

from dgz.ir import nodes, types
from dgz.ir.nodes import HEAD, TAIL
from dgz.ir.operands import Constant, Constants, Operand, Slot
from dgz.ir.types import Type
from dgz.program import model
from dgz.tuning import Tuning


@final
class Unknown:
    """A variable that exists only at compile time so far."""

    __slots__ = ()


@final
class Cons:
    """A pair that exists only at compile time so far."""

    __slots__ = ("parts",)

    def __init__(self, head: Value, tail: Value) -> None:
        self.parts = head, tail


Value = Unknown | Cons | Slot | Constant


class DeadEnd(Exception):
    """Raised when a path cannot go on. Its code has been finished off."""


def instantiate(term: model.Term, variables: Mapping[int, Unknown], constants: Constants) -> Value:
    if type(term) is model.Var:
        return variables[term.index]
    if type(term) is not model.List:
        return constants.atom(term)
    result = instantiate(term.tail, variables, constants)
    for item in reversed(term.items):
        head = instantiate(item, variables, constants)
        if type(head) is Constant and type(result) is Constant and constants.uses_tables:
            result = constants.pair(head, result)
        else:
            result = Cons(head, result)
    return result


class Path:
    __slots__ = ("among", "bindings", "code", "constants", "made", "pairs_left", "parts", "tuning", "types")

    def __init__(self, constants: Constants, tuning: Tuning, code: nodes.Block, parent: Path | None = None) -> None:
        self.tuning = tuning
        self.constants = constants
        self.code = code
        # Also from a slot to a better name for its value.
        self.bindings: dict[Value, Value] = parent.bindings.copy() if parent else {}
        self.types: dict[Slot, Type] = parent.types.copy() if parent else {}
        # The heap copy of a Cons, or the stem of a slot.
        self.made: dict[Value, Slot] = parent.made.copy() if parent else {}
        # The heads and tails that have been loaded.
        self.parts: dict[tuple[Slot, int], Slot] = parent.parts.copy() if parent else {}
        # Atoms, one of which a slot is known to unify with.
        self.among: dict[Slot, tuple[Constant, ...]] = parent.among.copy() if parent else {}
        self.pairs_left = 0  # for the present walk

    def fork(self, code: nodes.Block) -> Path:
        """A path that knows what this one does, and writes to another block."""
        return Path(self.constants, self.tuning, code, self)

    def adopt(self, other: Path) -> None:
        self.bindings, self.types, self.made = other.bindings, other.types, other.made
        self.parts, self.among = other.parts, other.among

    @contextmanager
    def inside(self, scope: nodes.Once | nodes.Area) -> Iterator[None]:
        """Appends an operation, and goes on in its body for a while."""
        outer = self.code
        outer.append(scope)
        self.code = scope.body
        try:
            yield
        finally:
            self.code = outer

    def solving(self, demand: nodes.Demand) -> AbstractContextManager[None]:
        """Commits to the first solution of what is generated meanwhile, if that is all that is wanted."""
        return self.inside(nodes.Once([])) if demand is nodes.Demand.FIRST else nullcontext()

    def end(self, last: nodes.Node | None = None) -> DeadEnd:
        """Finishes the code, by default with failure, and gives the exception to raise."""
        self.code.append(last or nodes.Fail())
        return DeadEnd()

    def slot(self, type: Type) -> Slot:
        slot = Slot(type)
        self.types[slot] = type
        return slot

    def resolve(self, value: Value) -> Value:
        """Follows the bindings that have been made at compile time."""
        while value in self.bindings:
            value = self.bindings[value]
        return value

    def type_of(self, value: Value) -> Type:
        while value in self.bindings:
            value = self.bindings[value]
        if type(value) is Slot:
            return self.types[value]
        if type(value) is Constant:
            return value.type
        self.pairs_left = self.tuning.most_pairs_walked
        return self._type_of(value)

    def known_type(self, slot: Slot) -> Type:
        """The type of this very slot, with whatever has been learnt through its other names."""
        self.pairs_left = self.tuning.most_pairs_walked
        return self._known_type(slot)

    def narrow(self, value: Value, type: Type) -> None:
        """Learns that a value is within `type`."""
        self.pairs_left = self.tuning.most_pairs_walked
        self._narrow(value, type)

    def _may_enter_pair(self) -> bool:
        self.pairs_left -= 1
        return self.pairs_left >= 0

    def _type_of(self, value: Value) -> Type:
        if value in self.bindings:
            value = self.resolve(value)
        if type(value) is Slot:
            return self.types[value]
        if type(value) is Constant:
            return value.type
        if type(value) is not Cons:
            return types.ANY
        if not self._may_enter_pair():
            return self.types[self.made[value]] if value in self.made else types.ANY_PAIR
        head, tail = value.parts
        return types.pair(self._type_of(head), self._type_of(tail))

    def _known_type(self, slot: Slot) -> Type:
        type = self.types[slot]
        if slot in self.bindings:
            name = self.resolve(slot)
            better = self._known_type(name) if isinstance(name, Slot) else self._type_of(name)
            return types.meet(type, types.unifiable(better))
        if (
            type & types.UNBOUND
            and (slot, HEAD) in self.parts
            and (slot, TAIL) in self.parts
            and self._may_enter_pair()
        ):
            whole = types.pair(self._known_type(self.parts[slot, HEAD]), self._known_type(self.parts[slot, TAIL]))
            return types.meet(type, whole | types.REFERENCES)
        return type

    def _narrow(self, value: Value, type: Type) -> None:
        if value in self.bindings:
            value = self.resolve(value)
        if isinstance(value, Slot):
            narrowed = self.types[value] = types.meet(self.types[value], type)
            if not narrowed & types.KINDS:
                raise self.end()
        elif isinstance(value, Cons):
            if not type & types.PAIR:
                raise self.end()
            if self._may_enter_pair():
                self._narrow(value.parts[HEAD], types.element(type) | types.REFERENCES)
                self._narrow(value.parts[TAIL], types.tail(type) | types.REFERENCES)

    def leaves(self, values: Iterable[Value]) -> list[Unknown]:
        """The variables within some values that exist only at compile time so far."""
        found: dict[Unknown, None] = {}
        seen: set[Cons] = set()
        pending = list(values)
        while pending:
            value = self.resolve(pending.pop())
            if isinstance(value, Unknown):
                found[value] = None
            elif isinstance(value, Cons) and value not in seen and value not in self.made:
                seen.add(value)
                pending += value.parts
        return list(found)

    def operand(self, value: Value) -> Operand:
        """Gives a value a run-time form. It is dereferenced if it is surely bound."""
        if value in self.bindings:
            value = self.resolve(value)
        if type(value) is Slot:
            is_bound_reference = self.types[value] & (types.FREE | types.REFERENCE) == types.REFERENCE
            return self.dereferenced(value) if is_bound_reference else value
        return value if type(value) is Constant else self.raw(value)

    def raw(self, value: Value) -> Operand:
        """Gives a value a run-time form, which may be a reference."""
        if value in self.bindings:
            value = self.resolve(value)
        if type(value) is Unknown:
            slot = self.bindings[value] = self.slot(types.ANY)
            self.code.append(nodes.MakeVariable(slot))
            return slot
        return self._built(value) if type(value) is Cons else value

    def dereferenced(self, value: Value) -> Operand:
        """A value as it is now. If it is still unbound, it must be dereferenced again before its next use."""
        source = self.raw(value)
        if isinstance(source, Constant) or not self.types[source] & types.REFERENCE:
            return source
        type = self.types[source]
        slot = self.bindings[source] = self.slot(type if type & types.FREE else type & ~types.REFERENCE)
        self.code.append(nodes.Deref(slot, source))
        return slot

    def stem(self, slot: Slot) -> Slot:
        """What to compare with dictionary words, for a slot that is bound and dereferenced."""
        type = self.types[slot]
        if not type & types.EXTENDED:
            return slot
        if slot not in self.made:
            self.made[slot] = self.slot(type | types.WORD)
            self.code.append(nodes.Stem(self.made[slot], slot, type))
        return self.made[slot]

    def part(self, pair: Slot, part: int) -> Slot:
        """The head or tail of a pair, loaded at most once."""
        slot = self.parts.get((pair, part))
        if slot is None:
            whole = self.types[pair]
            slot = self.parts[pair, part] = self.slot(types.element(whole) if part == HEAD else types.tail(whole))
            self.code.append(nodes.Load(slot, pair, part))
        return slot

    def require(self, value: Value, kinds: Type) -> Operand:
        """Goes on only if a value is bound to one of `kinds`, and gives it dereferenced."""
        if isinstance(self.resolve(value), Unknown) or not self.type_of(value) & kinds:
            raise self.end()
        operand = self.dereferenced(value)
        if isinstance(operand, Slot):
            type = self.types[operand]
            if type & (types.KINDS | types.FREE) & ~kinds:
                self.code.append(nodes.IsKind(operand, type, kinds))
                self.types[operand] = types.only(type, kinds) & ~types.REFERENCE
        return operand

    def _built(self, cons: Cons) -> Operand:
        if slot := self.made.get(cons):
            self.types[slot] = types.meet(self.types[slot], self.type_of(cons) | types.INNER_REFERENCE)
            return slot
        head, tail = self.operand(cons.parts[HEAD]), self.operand(cons.parts[TAIL])
        if isinstance(head, Constant) and isinstance(tail, Constant) and self.constants.uses_tables:
            constant = self.bindings[cons] = self.constants.pair(head, tail)
            return constant
        slot = self.made[cons] = self.slot(types.pair(self.type_of(head), self.type_of(tail)))
        self.code.append(nodes.MakePair(slot, head, tail))
        return slot


def needs_heap_variable(ends: list[Path], open_variables: list[Unknown]) -> bool:
    """Whether joining these paths would put a variable on the heap that one of them has not bound."""
    changed = _changed(ends, open_variables)
    return any(end.leaves(changed) for end in ends)


def join(start: Path, ends: list[Path], open_variables: list[Unknown]) -> None:
    """Makes `start` the path on from where `ends`, which forked from it, meet.

    `open_variables` were unbound at the fork and are needed later.
    """
    if len(ends) == 1:
        start.adopt(ends[0])
        return
    merged: dict[Unknown, Operand] = {}
    merged_types: dict[Slot, Type] = {}
    # Building one variable's value can put another on the heap, which then needs merging too.
    while changed := [variable for variable in _changed(ends, open_variables) if variable not in merged]:
        for variable in changed:
            operands = [end.operand(variable) for end in ends]
            if all(operand is operands[0] for operand in operands):
                merged[variable] = operands[0]
                continue
            slot = merged[variable] = Slot()
            merged_types[slot] = types.NOTHING
            for end, operand in zip(ends, operands, strict=True):
                end.code.append(nodes.Move(slot, operand))
                merged_types[slot] |= end.type_of(operand)
    joined: dict[Slot, Type] = {}
    # The ends may share a slot that was made after the fork, but before they parted from each other.
    shared = (operand for operand in merged.values() if isinstance(operand, Slot) and operand not in merged_types)
    for slot in (*islice(reversed(start.types), start.tuning.most_slots_joined), *shared):
        type = types.NOTHING
        for end in ends:
            type |= end.known_type(slot)
        joined[slot] = type
    start.types = start.types | joined | merged_types
    for slot, type in merged_types.items():
        slot.on_heap = bool(type & types.ON_HEAP)
    for variable, operand in merged.items():
        start.bindings[variable] = operand


def _changed(ends: list[Path], variables: list[Unknown]) -> list[Unknown]:
    return [variable for variable in variables if any(variable in end.bindings for end in ends)]
