"""Code that takes terms apart and compares them."""

from functools import lru_cache
from itertools import pairwise
from typing import Final, NamedTuple

from dgz.codegen.abi import support
from dgz.codegen.abi.symbols import HEAD, TAIL
from dgz.codegen.abi.values import FIRST_EXTENDED, LARGEST_VALUE, ZERO, ValueSpace
from dgz.codegen.emit.builder import Builder
from dgz.ir import nodes, primitives, types
from dgz.ir.effects import SideEffect
from dgz.ir.operands import Constant
from dgz.ir.operands import Operand as Value
from dgz.zcode.instructions import Label, Operand, Temp

PARTS: Final = (HEAD, TAIL)


def emit_move(builder: Builder, node: nodes.Move) -> None:
    builder.move(builder.operand(node.source), builder.target(node.target))


def emit_deref(builder: Builder, node: nodes.Deref) -> None:
    dereference(builder, builder.operand(node.source), builder.target(node.target))
    if node.source in builder.frame.older:
        builder.frame.older.add(node.target)


def dereference(builder: Builder, source: Operand, target: Temp) -> None:
    if not builder.options.optimise:
        builder.call(support.DEREF, source, store=target)
        return
    done = Label()
    builder.move(source, target)
    builder.branch("jl", target, builder.space.first_reference, to=done)
    builder.call(support.DEREF, target, store=target)
    builder.label(done)


def emit_stem(builder: Builder, node: nodes.Stem) -> None:
    target, done = builder.target(node.target), Label()
    builder.move(builder.operand(node.source), target)
    builder.branch("jl", target, builder.space.first_word, to=done, when=False)
    builder.call(support.STEM, target, store=target)
    builder.label(done)


def emit_load(builder: Builder, node: nodes.Load) -> None:
    builder.emit("loadw", PARTS[node.part], builder.operand(node.pair), store=builder.target(node.target))
    if node.pair in builder.frame.older:
        builder.frame.older.add(node.target)


def emit_apply(builder: Builder, node: nodes.Apply) -> None:
    primitive = node.primitive
    args: list[Operand] = [] if node.word_map is None else [builder.data.word_map(node.word_map)]
    args += [builder.operand(arg) for arg in node.args]
    result = Temp() if node.target is None else builder.target(node.target)
    routine = _ROUTINES[primitive]
    if "boundary" in routine.parameters:
        args += builder.boundary_argument()
    builder.call(routine, *args, store=result)
    if primitive.can_fail:
        to_undo = SideEffect.NONE if routine.fails_cleanly else node.effects()
        builder.branch("jz", result, to=builder.state.failure(to_undo))
    builder.changed(node.effects())
    if primitive is primitives.INSTANTIATE:
        builder.made_variables()


_ROUTINES: Final = {
    primitives.UNIFY: support.UNIFY,
    primitives.UNIFY_WITH_ATOM: support.UNIFY_ATOM,
    primitives.UNIFY_WITH_PAIR: support.AS_PAIR,
    primitives.IS_GROUND: support.FULLY_BOUND,
    primitives.CHECK_OBJECT: support.EXPECT_OBJECT,
    primitives.INSTANTIATE: support.FILL_BLANKS,
    primitives.MEMBER: support.MEMBER,
    primitives.ATOM_MEMBER: support.MEMBER_ATOM,
    primitives.IDENTICAL_MEMBER: support.MEMBER_PLAIN,
    primitives.APPEND: support.APPEND_COPY,
    primitives.FIND_KEYWORD: support.SPLIT_AT,
    **dict.fromkeys(primitives.FIND_ATOMS.values(), support.FIND_ATOMS),
    primitives.COPY_PREFIX: support.COPY_UNTIL,
    primitives.LOOK_UP_WORDS: support.CANDIDATES,
}


def emit_is_kind(builder: Builder, node: nodes.IsKind) -> None:
    require_kinds(builder, builder.operand(node.value), node.type, node.kinds)


class _Range(NamedTuple):
    kind: types.Type
    low: int
    high: int


def require_kinds(builder: Builder, value: Operand, type: types.Type, kinds: types.Type) -> None:
    """Fails unless a dereferenced value of `type` is of one of `kinds`."""

    def is_wanted(each: _Range) -> bool:
        return bool(each.kind & kinds)

    possible = [each for each in _ranges(builder.space) if each.kind & type and each.low <= each.high]
    if not any(map(is_wanted, possible)):
        builder.fail()
        return
    if all(map(is_wanted, possible)):
        return
    for wanted in (True, False):
        chosen = [each for each in possible if is_wanted(each) == wanted]
        if len(chosen) == 1 and chosen[0].low == chosen[0].high:
            builder.fail_if("je", value, chosen[0].low, when=not wanted)
            return
    # One comparison for each border between wanted values and others, from the lowest up.
    borders = [(below, above) for below, above in pairwise(possible) if is_wanted(below) != is_wanted(above)]
    passed = Label()
    for below, above in borders[:-1]:
        target = passed if is_wanted(below) else builder.state.failure()
        builder.branch("jl", value, _cheapest(below.high + 1, above.low), to=target)
    below, above = borders[-1]
    builder.fail_if("jl", value, _cheapest(below.high + 1, above.low), when=not is_wanted(below))
    builder.label(passed)


@lru_cache(maxsize=1)
def _ranges(space: ValueSpace) -> list[_Range]:
    return [
        _Range(types.EXTENDED, FIRST_EXTENDED, space.first_word - 1),
        _Range(types.WORD, space.first_word, ZERO - 1),
        _Range(types.NUMBER, ZERO, -1),
        _Range(types.OBJECT, 1, space.objects),
        _Range(types.NIL, space.nil, space.nil),
        _Range(types.PAIR, space.first_pair, space.first_reference - 1),
        _Range(types.FREE, space.first_reference, LARGEST_VALUE),
    ]


def _cheapest(low: int, high: int) -> int:
    """Of the borders that would do, the one that is likeliest to fit in a byte or to be used elsewhere."""
    if low <= 0 <= high:
        return 0
    return ZERO if low <= ZERO <= high else low


def _is_flat_list(value: Value) -> bool:
    """Whether it is a proper, constant list of simple atoms."""
    if not isinstance(value, Constant) or not value.parts or value.type & types.IMPROPER:
        return False
    return types.is_within(types.element(value.type), types.SIMPLE_ATOMS)


def emit_same(builder: Builder, node: nodes.Same) -> None:
    first, second = builder.operand(node.first), builder.operand(node.second)
    one, other = node.first_type, node.second_type
    if types.unify_only_if_identical(one, other):
        builder.fail_if("je", first, second, when=False)
        return
    same, result = Label(), Temp()
    for value, type, constant in ((first, one, node.second), (second, other, node.first)):
        if _is_flat_list(constant) and not type & types.REFERENCES:
            builder.call(support.MATCHES_ATOMS, value, builder.operand(constant), store=result)
            builder.fail_if("jz", result)
            return
    if one & other & types.ATOMS:
        builder.branch("je", first, second, to=same)
    builder.call(support.ALIKE if one & other & types.ATOMS else support.UNIFY, first, second, store=result)
    builder.fail_if("jz", result)
    builder.label(same)
