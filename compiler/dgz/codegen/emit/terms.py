"""Code that takes terms apart and compares them."""

from itertools import groupby
from typing import Final

from dgz.codegen.abi import support
from dgz.codegen.abi.symbols import HEAD, TAIL
from dgz.codegen.abi.values import FIRST_EXTENDED, LARGEST_VALUE, ZERO, ValueSpace
from dgz.codegen.emit.builder import Builder
from dgz.ir import nodes, primitives, types
from dgz.ir.effects import SideEffect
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
    primitives.COPY_PREFIX: support.COPY_UNTIL,
    primitives.LOOK_UP_WORDS: support.CANDIDATES,
}


def emit_is_kind(builder: Builder, node: nodes.IsKind) -> None:
    require_kinds(builder, builder.operand(node.value), node.type, node.kinds)


def require_kinds(builder: Builder, value: Operand, type: types.Type, kinds: types.Type) -> None:
    """Fails unless a dereferenced value of `type` is of one of `kinds`."""
    ranges = [(kind, low, high) for kind, low, high in _ranges(builder.space) if kind & type and low <= high]
    runs = [(wanted, list(run)) for wanted, run in groupby(ranges, lambda each: bool(each[0] & kinds))]
    if len(runs) <= 1:
        if not runs or not runs[0][0]:
            builder.fail()
        return
    for wanted in (True, False):
        chosen = [each for each in ranges if bool(each[0] & kinds) == wanted]
        if len(chosen) == 1 and chosen[0][1] == chosen[0][2]:
            builder.fail_if("je", value, chosen[0][1], when=not wanted)
            return
    passed = Label()
    for index, ((wanted, run), (_, following)) in enumerate(zip(runs, runs[1:], strict=False)):
        border = _cheapest(run[-1][2] + 1, following[0][1])
        if index == len(runs) - 2:
            builder.fail_if("jl", value, border, when=not wanted)
        else:
            builder.branch("jl", value, border, to=passed if wanted else builder.state.failure())
    builder.label(passed)


def _ranges(space: ValueSpace) -> list[tuple[types.Type, int, int]]:
    return [
        (types.EXTENDED, FIRST_EXTENDED, space.first_word - 1),
        (types.WORD, space.first_word, ZERO - 1),
        (types.NUMBER, ZERO, -1),
        (types.OBJECT, 1, space.objects),
        (types.NIL, space.nil, space.nil),
        (types.PAIR, space.first_pair, space.first_reference - 1),
        (types.FREE, space.first_reference, LARGEST_VALUE),
    ]


def _cheapest(low: int, high: int) -> int:
    """Of the borders that would do, the one that is likeliest to fit in a byte or to be used elsewhere."""
    if low <= 0 <= high:
        return 0
    return ZERO if low <= ZERO <= high else low


def emit_same(builder: Builder, node: nodes.Same) -> None:
    first, second = builder.operand(node.first), builder.operand(node.second)
    one, other = node.first_type, node.second_type
    words = (one | other) & types.EXTENDED and one & types.WORDS and other & types.WORDS
    if not words and not one & other & types.PAIR:
        builder.fail_if("je", first, second, when=False)
        return
    same, result = Label(), Temp()
    if one & other & types.ATOMS:
        builder.branch("je", first, second, to=same)
    builder.call(support.ALIKE if one & other & types.ATOMS else support.UNIFY, first, second, store=result)
    builder.fail_if("jz", result)
    builder.label(same)
