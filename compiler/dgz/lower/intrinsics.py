"""Queries to built-in predicates."""

from collections.abc import Callable, Sequence
from typing import Final

from dgz.ir import nodes, primitives, types
from dgz.ir.nodes import Demand
from dgz.ir.operands import Constant, Slot
from dgz.language.builtins import APPEND, BUILTINS, IS_ONE_OF, SPLIT, SYSTEM_BUILTINS, Operator, calculate
from dgz.lower import dynamic, lists
from dgz.lower.fixpoint import Variants
from dgz.lower.symbolic import Cons, Path, Unknown, Value
from dgz.lower.unification import unify

_KIND_TESTS: Final = {
    "number $": types.NUMBER,
    "word $": types.WORDS,
    "nonempty $": types.PAIR,
    "empty $": types.NIL,
    "list $": types.LIST,
    "bound $": types.KINDS,
}
_ON_LISTS: Final[dict[str, Callable[[Variants, Path, Sequence[Value], Demand], None]]] = {
    IS_ONE_OF: lists.member,
    APPEND: lists.append,
    SPLIT: lists.split,
    "find $ in $ at $": lists.find_keyword,
    "copy $ until $ into $": lists.copy_until,
}
_WORD_OR_NUMBER: Final = types.WORDS | types.NUMBER
_YIELDED: Final = {"number": types.NUMBER, "word": _WORD_OR_NUMBER, "words": types.list_of(_WORD_OR_NUMBER)}


def builtin(variants: Variants, path: Path, name: str, args: Sequence[Value], demand: Demand) -> None:
    if name in _KIND_TESTS:
        _test_kind(path, args[0], _KIND_TESTS[name])
    elif name in BUILTINS and (operator := BUILTINS[name].operator):
        _arithmetic(path, operator, args)
    elif name in _ON_LISTS:
        _ON_LISTS[name](variants, path, args, demand)
    elif name in SYSTEM_BUILTINS:
        _system(path, name, args)
    else:
        match name:
            case "$ = $":
                unify(path, args[0], args[1])
            case "fail":
                raise path.end()
            case "stop":
                raise path.end(nodes.Stop())
            case "just":
                path.code.append(nodes.Just())
            case "repeat forever":
                if demand is not Demand.FIRST:
                    path.code.append(nodes.Repeat())
            case "object $":
                dynamic.any_object(variants, path, args[0], demand)
            case "fully bound $":
                _require_fully_bound(path, args[0])
            case "$ < $":
                _less(path, args[0], args[1])
            case "$ > $":
                _less(path, args[1], args[0])
            case _:
                raise AssertionError(f"({name}) is no built-in predicate")


def _test_kind(path: Path, value: Value, kinds: types.Type) -> None:
    if isinstance(path.resolve(value), Cons):
        if not kinds & types.PAIR:
            raise path.end()
    elif path.type_of(value) & (types.KINDS | types.FREE) & ~kinds:
        operand = path.require(value, kinds)
        if kinds == types.NIL and isinstance(operand, Slot):
            path.bindings[operand] = path.constants.nil


def _require_fully_bound(path: Path, value: Value) -> None:
    value = path.resolve(value)
    if isinstance(value, Unknown):
        raise path.end()
    if isinstance(value, Cons):
        for part in value.parts:
            _require_fully_bound(path, part)
    elif isinstance(value, Slot) and path.types[value] & types.UNBOUND:
        path.code.append(nodes.Apply(primitives.IS_GROUND, (value,)))
        path.narrow(value, types.GROUND)


def _less(path: Path, first: Value, second: Value) -> None:
    low, high = path.require(first, types.NUMBER), path.require(second, types.NUMBER)
    if not isinstance(low, Constant) or not isinstance(high, Constant):
        path.code.append(nodes.Less(low, high))
    elif low.number >= high.number:
        raise path.end()


def _arithmetic(path: Path, operator: Operator, args: Sequence[Value]) -> None:
    first, second = path.require(args[0], types.NUMBER), path.require(args[1], types.NUMBER)
    if operator in ("divided", "modulo") and second is path.constants.zero:
        raise path.end()
    if isinstance(first, Constant) and isinstance(second, Constant) and operator != "random":
        number = calculate(operator, first.number, second.number)
        if number is None:
            raise path.end()
        unify(path, args[2], path.constants.number(number))
    else:
        result = path.slot(types.NUMBER)
        path.code.append(nodes.Arithmetic(operator, result, first, second))
        unify(path, args[2], result)


def _system(path: Path, name: str, args: Sequence[Value]) -> None:
    facts = SYSTEM_BUILTINS[name]
    inputs = tuple(path.dereferenced(arg) for arg in args[: facts.inputs])
    result = path.slot(_YIELDED[facts.yields]) if facts.yields else None
    if facts.result == "never":
        raise path.end(nodes.System(name, inputs, None))
    path.code.append(nodes.System(name, inputs, result))
    if result is not None:
        unify(path, args[facts.inputs], result)
