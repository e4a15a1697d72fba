"""Queries and updates of flags, variables and the object tree."""

from collections.abc import Sequence
from typing import Final

from dgz.ir import nodes, primitives, types
from dgz.ir.nodes import Demand
from dgz.ir.operands import Constant, Operand
from dgz.language.runtime_errors import ErrorCode
from dgz.lower.calls import call
from dgz.lower.fixpoint import Variants
from dgz.lower.symbolic import Path, Unknown, Value
from dgz.lower.unification import require_one_of, unify
from dgz.program.model import Kind, Object, Predicate

MOST_COMPARED: Final = 3  # a set of objects that one instruction can test


def query(variants: Variants, path: Path, predicate: Predicate, args: Sequence[Value], demand: Demand) -> None:
    """Also for a predicate that only lists objects."""
    if predicate.kind is Kind.GLOBAL_FLAG:
        path.code.append(nodes.HasFlag(predicate, None, types.NOTHING))
    elif predicate.kind is Kind.GLOBAL_VARIABLE:
        _read(variants, path, predicate, None, args[0])
    elif isinstance(path.resolve(args[0]), Unknown):
        _search(variants, path, predicate, args, demand)
    elif path.type_of(args[0]) & types.FREE:
        call(variants, path, variants.prelude.either_way(predicate, position=0), args, demand)
    elif predicate.arity == 1:
        _test_flag(variants, path, predicate, args[0])
    else:
        subject = path.require(args[0], types.OBJECT)
        if predicate.kind is Kind.PARENT and path.type_of(args[1]) & ~types.REFERENCE == types.OBJECT:
            path.code.append(nodes.HasParent(subject, path.operand(args[1])))
        else:
            _read(variants, path, predicate, subject, args[1])


def any_object(variants: Variants, path: Path, value: Value, demand: Demand) -> None:
    if isinstance(path.resolve(value), Unknown):
        with path.solving(demand):
            _each_object(path, value)
    elif path.type_of(value) & types.FREE:
        call(variants, path, variants.prelude.either_way(None, position=0), [value], demand)
    else:
        path.require(value, types.OBJECT)


def each_row(path: Path, values: Sequence[Value], rows: list[tuple[Constant, ...]], demand: Demand) -> None:
    """Unifies the values with each row in turn."""
    if not rows:
        raise path.end()
    row: Sequence[Value] = rows[0]
    any_row_unifies = len(values) == 1 and isinstance(path.resolve(values[0]), Unknown)
    first_row_will_do = len(rows) == 1 or (any_row_unifies and demand is Demand.FIRST)
    with path.solving(demand):
        if not first_row_will_do:
            targets = tuple(path.slot(types.union(cell.type for cell in column)) for column in zip(*rows, strict=True))
            path.code.append(nodes.EachRow(targets, rows))
            row = targets
        for value, cell in zip(values, row, strict=True):
            unify(path, value, cell)


def update(variants: Variants, path: Path, predicate: Predicate, args: Sequence[Value | None], truth: bool) -> None:
    """A (now). None among the arguments stands for every object, or any value."""
    if predicate.kind is Kind.GLOBAL_FLAG:
        path.code.append(nodes.SetFlag(predicate, None, truth))
    elif predicate.kind is Kind.GLOBAL_VARIABLE:
        path.code.append(_write(variants, path, predicate, None, args[0]))
    elif args[0] is None:
        path.code.append(nodes.ClearAll(predicate))
    elif truth:
        subject = _insist_on_object(path, args[0])
        if predicate.arity == 1:
            path.code.append(nodes.SetFlag(predicate, subject, truth=True))
        else:
            path.code.append(_write(variants, path, predicate, subject, args[1]))
    elif not isinstance(path.resolve(args[0]), Unknown) and path.type_of(args[0]) & types.OBJECT:
        subject = path.dereferenced(args[0])
        change: nodes.Node = nodes.SetFlag(predicate, subject, truth=False)
        if predicate.arity == 2:
            change = _write(variants, path, predicate, subject, None)
        if not isinstance(subject, Constant) and (type := path.types[subject]) != types.OBJECT:
            change = nodes.If([nodes.IsKind(subject, type, types.OBJECT)], [change], [])
        path.code.append(change)


def _test_flag(variants: Variants, path: Path, predicate: Predicate, value: Value) -> None:
    members = variants.usage.object_sets.get(predicate)
    if members is not None and (len(members) <= MOST_COMPARED or isinstance(path.resolve(value), Constant)):
        require_one_of(path, value, tuple(variants.constants.atom(Object(number)) for number in members))
        return
    if not path.type_of(value) & types.OBJECT:
        raise path.end()
    subject = path.operand(value)
    path.code.append(nodes.HasFlag(predicate, subject, path.type_of(subject)))
    path.narrow(subject, types.OBJECT)


def _search(variants: Variants, path: Path, predicate: Predicate, args: Sequence[Value], demand: Demand) -> None:
    """The object is a new variable."""
    if predicate.kind is Kind.RULES:
        members = variants.usage.object_sets[predicate]
        each_row(path, args, [(variants.constants.atom(Object(number)),) for number in members], demand)
        return
    if predicate in variants.usage.never_searched:
        raise path.end()
    by_parent = predicate.kind is Kind.PARENT and not isinstance(path.resolve(args[1]), Unknown)
    if by_parent and path.type_of(args[1]) & types.FREE:
        call(variants, path, variants.prelude.either_way(predicate, position=1), args, demand)
        return
    with path.solving(demand):
        if predicate.arity == 1 or by_parent:
            found = path.slot(types.OBJECT)
            if by_parent:
                path.code.append(nodes.EachChild(found, path.require(args[1], types.OBJECT)))
            else:
                path.code.append(nodes.EachFlagged(found, predicate))
            unify(path, args[0], found)
        else:
            query(variants, path, predicate, [_each_object(path, args[0]), args[1]], demand)


def _each_object(path: Path, variable: Value) -> Value:
    found = path.slot(types.OBJECT)
    path.code.append(nodes.EachObject(found))
    unify(path, variable, found)
    return found


def _read(variants: Variants, path: Path, predicate: Predicate, subject: Operand | None, into: Value) -> None:
    type = types.OBJECT if predicate.kind is Kind.PARENT else variants.stored_type(predicate)
    if not type:
        raise path.end()
    value = path.slot(type)
    path.code.append(nodes.Read(value, predicate, subject, type))
    unify(path, into, value)


def _write(
    variants: Variants, path: Path, predicate: Predicate, subject: Operand | None, value: Value | None
) -> nodes.Write:
    if value is None:
        return nodes.Write(predicate, subject, None, types.NOTHING)
    if predicate.kind is Kind.PARENT:
        return nodes.Write(predicate, subject, _insist_on_object(path, value), types.OBJECT)
    operand = path.operand(value)
    type = path.type_of(operand)
    variants.store(predicate, type & types.GROUND & ~types.REFERENCES)
    return nodes.Write(predicate, subject, operand, type)


def _insist_on_object(path: Path, value: Value) -> Operand:
    """Anything else is a run-time error."""
    type = path.type_of(value)
    if isinstance(path.resolve(value), Unknown) or not type & types.OBJECT:
        raise path.end(nodes.Error(ErrorCode.OBJECT_EXPECTED))
    if type & ~types.REFERENCE == types.OBJECT:
        return path.operand(value)
    source = path.raw(value)
    checked = path.slot(types.OBJECT)
    path.code.append(nodes.Apply(primitives.CHECK_OBJECT, (source,), checked))
    path.bindings[source] = checked
    return checked
