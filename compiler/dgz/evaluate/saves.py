"""A snapshot as bytes, for (save $) and (restore).

It is JSON: a table of nodes, which refer to each other by their places in it. A rule is named by its predicate and
its position there, so a save suits only a program whose rules have the same shapes. Reading runs nothing.
"""

from __future__ import annotations

import json
import zlib
from typing import TYPE_CHECKING, Any, Final

from dgz.evaluate.points import OUTERMOST, Point, Scope
from dgz.evaluate.procedure import RuleCode
from dgz.evaluate.snapshots import Computation, Snapshot
from dgz.evaluate.values import NIL, Object, Pair, Variable, Word
from dgz.evaluate.world import Contents, WorldState
from dgz.program import walk
from dgz.program.model import Kind

if TYPE_CHECKING:
    from dgz.evaluate.machine import Machine

_MAGIC: Final = b"dgz evaluator save 1\n"
_SHARED: Final = (None, NIL, OUTERMOST, *Kind)  # the first nodes
_TUPLES: Final[dict[str, Any]] = {each.__name__: each for each in (Computation, Contents, WorldState)}
_FIELDS: Final[dict[type, tuple[str, ...]]] = {Variable: ("value",), Pair: Pair.__slots__, Scope: Scope.__slots__}
_CLASSES: Final = {each.__name__: each for each in _FIELDS}


class BadSave(Exception):
    pass


def write_snapshot(machine: Machine, snapshot: Snapshot) -> bytes:
    things: list[Any] = [*_SHARED, [snapshot.computation, snapshot.world]]
    places = {id(thing): place for place, thing in enumerate(things)}

    def refer(thing: object) -> int:
        if id(thing) not in places:
            places[id(thing)] = len(things)
            things.append(thing)
        return places[id(thing)]

    nodes: list[Any] = []
    while len(_SHARED) + len(nodes) < len(things):
        kind, plain, parts = _node(things[len(_SHARED) + len(nodes)])
        nodes.append([kind, plain, [refer(part) for part in parts]])
    body = json.dumps([_shape(machine), nodes, snapshot.output, snapshot.can_undo]).encode()
    return _MAGIC + b"%08x" % zlib.crc32(body) + body


def _node(thing: Any) -> tuple[str, Any, Any]:
    """Its kind, what JSON can hold of it, and its other parts."""
    kind = type(thing)
    if kind in _FIELDS:
        return kind.__name__, None, [getattr(thing, field) for field in _FIELDS[kind]]
    match thing:
        case Word():
            return "Word", [str(thing), thing.stem, thing.ending, thing.is_known], ()
        case int() | str():
            return "plain", thing, ()
        case Object():
            return "Object", thing.name, ()
        case RuleCode():
            return "RuleCode", [thing.name, thing.position], ()
        case Point():
            return "Point", [thing.code.name, thing.code.position, thing.number], ()
        case dict():
            return "dict", None, [*thing, *thing.values()]
    return kind.__name__, None, thing


def _shape(machine: Machine) -> int:
    """A checksum of what frames and points depend on."""
    shapes = [
        (predicate.name, rule.variables, [(type(goal).__name__, walk.terms(goal)) for goal in walk.walk(rule.body)])
        for predicate in machine.program.predicates
        for rule in predicate.rules
    ]
    return zlib.crc32(repr(shapes).encode())


def read_snapshot(machine: Machine, data: bytes) -> Snapshot:
    if not data.startswith(_MAGIC):
        raise BadSave("it was not saved by `dgz debug`")
    checksum, body = data[len(_MAGIC) :][:8], data[len(_MAGIC) + 8 :]
    if checksum != b"%08x" % zlib.crc32(body):
        raise BadSave("it is damaged")
    try:
        shape, nodes, output, can_undo = json.loads(body)
        if shape != _shape(machine):
            raise BadSave("it was saved from another version of the program")
        computation, world = _build(machine, nodes)
    except (ValueError, TypeError, LookupError) as problem:
        raise BadSave("it was saved in rules that have since been edited") from problem
    return Snapshot(computation, None, world, output, can_undo, edition=0)


def _build(machine: Machine, nodes: list[Any]) -> Any:
    """Tuples are made last, and all else is made empty and filled afterwards, since nodes can form cycles."""
    things: list[Any] = [*_SHARED, *(_empty(machine, kind, plain) for kind, plain, _ in nodes)]

    def thing_at(place: int) -> Any:
        if things[place] is None and place >= len(_SHARED):
            kind, _, parts = nodes[place - len(_SHARED)]
            items = [thing_at(part) for part in parts]
            things[place] = tuple(items) if kind == "tuple" else _TUPLES[kind](*items)
        return things[place]

    for place, (kind, _, parts) in enumerate(nodes, len(_SHARED)):
        thing, items = thing_at(place), [thing_at(part) for part in parts]
        if kind == "list":
            thing += items
        elif kind == "dict":
            thing.update(zip(items[: len(items) // 2], items[len(items) // 2 :], strict=True))
        elif kind in _CLASSES:
            for field, item in zip(_FIELDS[_CLASSES[kind]], items, strict=True):
                setattr(thing, field, item)
    return things[len(_SHARED)]


def _empty(machine: Machine, kind: str, plain: Any) -> Any:
    match kind:
        case "plain":
            return plain
        case "Word":
            return Word(*plain)
        case "Object":
            return machine.world.object(plain)
        case "RuleCode" | "Point":
            code = (machine.procedure(plain[0]).rules if plain[0] else machine.entries)[plain[1]]
            return code if kind == "RuleCode" else code.first.code.points[plain[2]]
        case "list":
            return []
        case "dict":
            return {}
    return object.__new__(_CLASSES[kind]) if kind in _CLASSES else None
