"""Code that takes terms apart and compares them."""

from itertools import groupby
from typing import Final

from dgz.codegen.abi.values import FIRST_EXTENDED, LARGEST_VALUE, ZERO, ValueSpace
from dgz.codegen.emit.builder import Emitter
from dgz.ir import nodes, types
from dgz.optimise.survey import ALLOCATES, BINDS
from dgz.program.model import WordMap
from dgz.zcode.instructions import Label, Operand, Symbol, Temp

PARTS: Final = (Symbol("HEAD"), Symbol("TAIL"))


@Emitter.handles(nodes.Move)
def _move(e: Emitter, node: nodes.Move) -> None:
    e.move(e.operand(node.source), e.target(node.target))


@Emitter.handles(nodes.Deref)
def _deref(e: Emitter, node: nodes.Deref) -> None:
    dereference(e, e.operand(node.source), e.target(node.target))
    if node.source in e.frame.older:
        e.frame.older.add(node.target)


def dereference(e: Emitter, source: Operand, target: Temp) -> None:
    if not e.unit.options.optimise:
        e.call("deref", source, store=target)
        return
    done = Label()
    e.move(source, target)
    e.branch("jl", target, e.unit.data.space.first_reference, to=done)
    e.call("deref", target, store=target)
    e.label(done)


@Emitter.handles(nodes.Stem)
def _stem(e: Emitter, node: nodes.Stem) -> None:
    target, done = e.target(node.target), Label()
    e.move(e.operand(node.source), target)
    e.branch("jl", target, e.unit.data.space.first_word, to=done, when=False)
    e.call("stem", target, store=target)
    e.label(done)


@Emitter.handles(nodes.Load)
def _load(e: Emitter, node: nodes.Load) -> None:
    e.emit("loadw", PARTS[node.part], e.operand(node.pair), store=e.target(node.target))
    if node.pair in e.frame.older:
        e.frame.older.add(node.target)


@Emitter.handles(nodes.Helper)
def _helper(e: Emitter, node: nodes.Helper) -> None:
    args = [e.unit.data.word_map(arg) if isinstance(arg, WordMap) else e.operand(arg) for arg in node.args]
    result = Temp() if node.target is None else e.target(node.target)
    if node.routine in _TAKE_BOUNDARY:
        args += e.boundary_argument()
    e.call(node.routine, *args, store=result)
    effects = BINDS * node.binds | ALLOCATES * node.allocates
    if node.fails:
        e.branch("jz", result, to=e.state.failure(0 if node.routine in _FAIL_CLEANLY else effects))
    e.changed(effects)
    if node.routine == "fill_blanks":
        e.made_variables()


_TAKE_BOUNDARY: Final = frozenset({"unify", "unify_atom", "as_pair"})
_FAIL_CLEANLY: Final = frozenset({"unify_atom", "as_pair", "append_copy", "candidates"})


@Emitter.handles(nodes.IsKind)
def _is_kind(e: Emitter, node: nodes.IsKind) -> None:
    require_kinds(e, e.operand(node.value), node.type, node.kinds)


def require_kinds(e: Emitter, value: Operand, type: types.Type, kinds: types.Type) -> None:
    """Fails unless a dereferenced value of `type` is of one of `kinds`."""
    ranges = [(kind, low, high) for kind, low, high in _ranges(e.unit.data.space) if kind & type and low <= high]
    runs = [(wanted, list(run)) for wanted, run in groupby(ranges, lambda each: bool(each[0] & kinds))]
    if len(runs) <= 1:
        if not runs or not runs[0][0]:
            e.fail()
        return
    for wanted in (True, False):
        chosen = [each for each in ranges if bool(each[0] & kinds) == wanted]
        if len(chosen) == 1 and chosen[0][1] == chosen[0][2]:
            e.fail_if("je", value, chosen[0][1], when=not wanted)
            return
    passed = Label()
    for index, ((wanted, run), (_, following)) in enumerate(zip(runs, runs[1:], strict=False)):
        border = _cheapest(run[-1][2] + 1, following[0][1])
        if index == len(runs) - 2:
            e.fail_if("jl", value, border, when=not wanted)
        else:
            e.branch("jl", value, border, to=passed if wanted else e.state.failure())
    e.label(passed)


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


@Emitter.handles(nodes.Same)
def _same(e: Emitter, node: nodes.Same) -> None:
    first, second = e.operand(node.first), e.operand(node.second)
    one, other = node.first_type, node.second_type
    words = (one | other) & types.EXTENDED and one & types.WORDS and other & types.WORDS
    if not words and not one & other & types.PAIR:
        e.fail_if("je", first, second, when=False)
        return
    same, result = Label(), Temp()
    if one & other & types.ATOMS:
        e.branch("je", first, second, to=same)
    e.call("alike" if one & other & types.ATOMS else "unify", first, second, store=result)
    e.fail_if("jz", result)
    e.label(same)
