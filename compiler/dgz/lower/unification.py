"""Unification, done at compile time as far as the types allow."""

from dataclasses import dataclass, field

from dgz.ir import nodes, primitives, types
from dgz.ir.nodes import HEAD, TAIL
from dgz.ir.operands import Constant, Slot
from dgz.ir.types import Type
from dgz.lower.symbolic import Cons, Path, Unknown, Value


@dataclass(slots=True)
class _Seen:
    """What one unification has been through, so that it need not walk a shared part again."""

    unified: set[tuple[Value, Value]] = field(default_factory=set)
    patterns: set[Value] = field(default_factory=set)  # that a run-time value has been taken apart for
    pairs_taken_apart: int = 0


def unify(path: Path, first: Value, second: Value, seen: _Seen | None = None) -> None:
    if first in path.bindings:
        first = path.resolve(first)
    if second in path.bindings:
        second = path.resolve(second)
    if first is second:
        return
    if type(first) is Unknown:
        _bind(path, first, second)
    elif type(second) is Unknown:
        _bind(path, second, first)
    elif type(first) is Slot:
        _unify_slot(path, first, second, seen)
    elif type(second) is Slot:
        _unify_slot(path, second, first, seen)
    else:
        if isinstance(first, Constant) and isinstance(second, Constant) and first.key is second.key:
            return
        if not first.parts or not second.parts:
            raise path.end()
        seen = seen or _Seen()
        if (first, second) not in seen.unified:
            seen.unified.add((first, second))
            unify(path, first.parts[HEAD], second.parts[HEAD], seen)
            unify(path, first.parts[TAIL], second.parts[TAIL], seen)


def require_one_of(path: Path, value: Value, atoms: tuple[Constant, ...]) -> None:
    """Goes on only if a bound value unifies with one of some atoms."""
    possible = types.unifiable(path.type_of(value))
    atoms = tuple(dict.fromkeys([atom.key for atom in atoms if atom.type & possible]))
    resolved = path.resolve(value)
    may_match = isinstance(resolved, Slot) or (isinstance(resolved, Constant) and resolved.key in atoms)
    if not atoms or not may_match:
        raise path.end()
    slot = path.dereferenced(resolved)
    if isinstance(slot, Slot):
        if known := path.among.get(slot):
            atoms = tuple(atom for atom in atoms if atom in known)
            if not atoms:
                raise path.end()
            if len(set(atoms)) == len(known):
                return
        has_word = any(atom.type == types.WORD for atom in atoms)
        path.code.append(nodes.OneOf(path.stem(slot) if has_word else slot, atoms))
        learn_one_of(path, slot, atoms)


def learn_one_of(path: Path, slot: Slot, atoms: tuple[Constant, ...]) -> None:
    path.narrow(slot, types.unifiable(types.union([atom.type for atom in atoms])))
    if len(atoms) == 1 and not path.types[slot] & types.EXTENDED:
        path.bindings[slot] = atoms[0]
    else:
        path.among[slot] = atoms


def as_pair(path: Path, value: Value) -> Slot:
    """Goes on only if a run-time value is a pair, making it one if it is unbound."""
    if not path.type_of(value) & types.FREE:
        pair = path.require(value, types.PAIR)
        assert isinstance(pair, Slot)
        return pair
    source = path.raw(value)
    pair = path.bindings[source] = path.slot(types.ANY_PAIR)
    path.code.append(nodes.Apply(primitives.UNIFY_WITH_PAIR, (source,), pair))
    return pair


def _bind(path: Path, variable: Unknown, value: Value) -> None:
    if type(value) is Cons and variable in path.leaves([value]):
        # A cyclic term can only exist on the heap.
        path.code.append(nodes.Apply(primitives.UNIFY, (path.raw(variable), path.raw(value))))
    else:
        path.bindings[variable] = value


def _unify_slot(path: Path, slot: Slot, other: Value, seen: _Seen | None) -> None:
    own_type, other_type = path.types[slot], path.type_of(other)
    if not types.meet(own_type, types.unifiable(other_type)) & types.KINDS:
        raise path.end()
    if isinstance(other, Constant) and not other.parts:
        if own_type & types.FREE:
            primitive = primitives.UNIFY if other.ending else primitives.UNIFY_WITH_ATOM
            path.code.append(nodes.Apply(primitive, (slot, other)))
            learn_one_of(path, slot, (other.key,))
        else:
            require_one_of(path, slot, (other,))
    elif (
        isinstance(other, (Cons, Constant)) and other.parts and _worth_taking_apart(path, slot, other, other_type, seen)
    ):
        seen = seen or _Seen()
        seen.patterns.add(other)
        seen.pairs_taken_apart += 1
        pair = as_pair(path, slot)
        head = path.part(pair, HEAD)
        unify(path, other.parts[HEAD], head, seen)
        tail = path.part(pair, TAIL)
        unify(path, other.parts[TAIL], tail, seen)
        path.narrow(pair, types.pair(path.known_type(head), path.known_type(tail)) | types.REFERENCES)
    else:
        _unify_at_run_time(path, slot, other)


def _worth_taking_apart(path: Path, slot: Slot, pattern: Cons | Constant, type: Type, seen: _Seen | None) -> bool:
    if seen and pattern in seen.patterns and seen.pairs_taken_apart > path.tuning.most_pairs_walked:
        return False
    if isinstance(pattern, Cons):
        return bool(type & types.UNBOUND or not path.types[slot] & types.FREE)
    # A switch has been through its head, and all that is left to compare is one more atom.
    return (slot, HEAD) in path.parts and not any(part.parts for part in pattern.parts or ())


def _unify_at_run_time(path: Path, first: Value, second: Value) -> None:
    first_is_open, second_is_open = (path.type_of(value) & types.UNBOUND for value in (first, second))
    if first_is_open and not second_is_open:
        first, second = second, first
    left = path.operand(first)
    if first_is_open or second_is_open:
        right = path.raw(second)
        if path.type_of(left) & (types.PAIR | types.EXTENDED):
            path.code.append(nodes.Apply(primitives.UNIFY, (left, right)))
        else:
            path.code.append(nodes.Apply(primitives.UNIFY_WITH_ATOM, (right, left)))
    else:
        right = path.operand(second)
        path.code.append(nodes.Same(left, path.type_of(left), right, path.type_of(right)))
    for value in (first, left):
        path.narrow(value, types.unifiable(path.type_of(right)))
    for value in (second, right):
        path.narrow(value, types.unifiable(path.type_of(left)))
    # The side that needs no dereferencing is the better name for both.
    type = path.type_of(left)
    interchangeable = not type & types.UNBOUND and not types.has_words(type)
    if interchangeable and isinstance(right, Slot) and right is not left and path.types[right] & types.REFERENCE:
        path.bindings[right] = left
