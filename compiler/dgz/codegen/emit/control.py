"""Code for alternatives, conditions, (just), (stop), areas and collections."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

from dgz.codegen.abi.values import ZERO
from dgz.codegen.emit.backtracking import STOPPING, TRAIL, Choice
from dgz.codegen.emit.builder import Emitter
from dgz.codegen.emit.origin import Origin
from dgz.codegen.emit.output.calls import COLLECTING as COLLECTING_DEPTH
from dgz.ir import nodes, types
from dgz.optimise.survey import ALLOCATES, COLLECTING
from dgz.zcode.instructions import Code, Global, Instr, Label, Operand, Symbol, Temp

AUX: Final = Global("aux")
_TOO_LARGE: Final = 0  # a sum that has gone wrong is this or more, and stays so


@Emitter.handles(nodes.EnterRule)
def _enter_rule(e: Emitter, node: nodes.EnterRule) -> None:
    if not node.span.line:
        return
    if not node.matched:
        e.origin = Origin(e.frame.variant.predicate.name, node.span, e.frame.origin)
    elif e.unit.options.debug:
        e.emit("nop")


@Emitter.handles(nodes.Fail)
def _fail(e: Emitter, node: nodes.Fail) -> None:
    e.fail()


@Emitter.handles(nodes.Error)
def _error(e: Emitter, node: nodes.Error) -> None:
    e.call("runtime_error", node.code)
    e.leave("unreachable")


@Emitter.handles(nodes.Stop)
def _stop(e: Emitter, node: nodes.Stop) -> None:
    e.move(1, STOPPING)
    e.jump(e.stop_label())


@Emitter.handles(nodes.Just)
def _just(e: Emitter, node: nodes.Just) -> None:
    entry = e.frame.entry
    for flag in e.frame.cut_flags:
        e.move(1, flag)
    crossed = e.tidying[e.frame.tidy_depth :]
    if not crossed:
        e.commit(entry.fail)
        return
    # From here a failure leaves areas, collections or a (stoppable) behind, while (stop) still ends at them.
    tidy = [instr for code in reversed(crossed) for instr in code]
    choice, before = e.push_choice()
    with e.aside(Label()):
        e.placeholder(choice.code)
        e.extend(tidy)
        e.state = before._replace(fail=entry.fail)
        e.fail()


@Emitter.handles(nodes.Or)
def _or(e: Emitter, node: nodes.Or) -> None:
    commits, outer = e.commits, e.state.fail
    ends = e.junction()
    for branch in node.branches[:-1]:
        choice, before = e.push_choice()
        e.block(branch, commits)
        e.pause(ends, outer if commits else None)
        e.take(choice, before)
        if not e.alive:
            break
    else:
        e.block(node.branches[-1] if node.branches else [nodes.Fail()], commits)
        e.pause(ends, outer if commits else None)
    e.join(ends)


@Emitter.handles(nodes.If)
def _if(e: Emitter, node: nodes.If) -> None:
    commits, outer = e.commits, e.state.fail
    if len(node.otherwise) == 1 and isinstance(node.otherwise[0], nodes.Fail):
        _first_solution(e, node.condition, outer)
        e.block(node.then, commits)
        return
    ends = e.junction()
    choice, before = e.push_choice()
    _first_solution(e, node.condition, outer)
    e.block(node.then, commits)
    e.pause(ends, outer if commits else None)
    e.take(choice, before)
    e.block(node.otherwise, commits)
    e.pause(ends, outer if commits else None)
    e.join(ends)


@Emitter.handles(nodes.Once)
def _once(e: Emitter, node: nodes.Once) -> None:
    _first_solution(e, node.body, e.state.fail)


def _first_solution(e: Emitter, block: nodes.Block, outer: Choice) -> None:
    """Drops the choices made since `outer`, without bringing back any that a (just) in the block has dropped."""
    if not any(isinstance(node, nodes.Just) for node in nodes.walk(block)):
        e.block(block, True)
        e.commit(outer)
        return
    has_cut, uncut = Temp(), Label()
    e.move(0, has_cut)
    e.frame.cut_flags.append(has_cut)
    e.block(block, True)
    e.frame.cut_flags.pop()
    if not e.alive:
        return
    e.commit(outer)
    ends, state = e.junction(), e.state
    e.branch("jz", has_cut, to=uncut)
    _just(e, nodes.Just())
    e.pause(ends)
    e.label(uncut)
    e.state, e.alive = state, True
    e.pause(ends)
    e.join(ends)


@Emitter.handles(nodes.Stoppable)
def _stoppable(e: Emitter, node: nodes.Stoppable) -> None:
    choice, before = e.push_choice(catches_stop=True)
    with _within(e, choice, []):
        e.block(node.body, True)
    if e.alive:
        e.commit(choice)
        e.fail()
    e.take(choice, before)


@Emitter.handles(nodes.Area)
def _area(e: Emitter, node: nodes.Area) -> None:
    io, outer = e.unit.io, e.state.fail
    height = None if node.height is None else e.operand(node.height)
    enter = io.enter(node.goal, height, e.collecting) if e.printing else []
    if not enter:
        e.block(node.body, True)
        e.commit(outer)
        return
    e.extend(enter)
    closing = e.relay([e.state], io.leave(node.goal, e.collecting))
    e.commit(closing)
    with _within(e, closing, io.leave(node.goal, e.collecting)):
        e.block(node.body, True)
    if e.alive:
        e.extend(io.leave(node.goal, e.collecting))
        e.commit(outer)


@Emitter.handles(nodes.Collect)
def _collect(e: Emitter, node: nodes.Collect) -> None:
    if node.kind == "sum":
        _accumulate(e, node)
        return
    start = e.compute("move", AUX)
    for_words = node.kind != "values"
    leave: Code = [Instr("dec", (COLLECTING_DEPTH,))] if for_words else []
    abandon = [*leave, Instr("move", (start,), AUX)]
    modes, outer_sum = e.modes, e.sum
    if for_words:
        e.emit("inc", COLLECTING_DEPTH)
        e.modes = COLLECTING
    e.sum = None
    if e.collecting and node.input is None:
        assert not e.unit.survey.printed_kinds(node.body) & ~node.type, "a collection's type lacks its words"
    with _within(e, e.relay([e.state._replace(fail=e.barrier)], abandon), abandon):
        _exhaust(e, node.body)
    e.modes, e.sum = modes, outer_sum
    if not e.alive:
        return
    e.extend(leave)
    if node.input is not None:
        e.fail_if("jz", e.compute("call", Symbol("words_match"), start, e.operand(node.input)))
        return
    e.call("collect_list" if node.type & types.ON_HEAP else "collect_atoms", start, store=e.target(node.target))
    e.changed(ALLOCATES)
    if node.type & types.UNBOUND:
        e.made_variables()


def _accumulate(e: Emitter, node: nodes.Collect) -> None:
    outer_sum, total = e.sum, e.target(node.target)
    e.sum = total
    e.move(ZERO, total)
    _exhaust(e, node.body)
    e.sum = outer_sum
    if e.alive:
        e.fail_if("jl", total, _TOO_LARGE, when=False)


def _exhaust(e: Emitter, body: nodes.Block) -> None:
    choice, before = e.push_choice()
    e.block(body)
    e.take(choice, before)


@Emitter.handles(nodes.Keep)
def _keep(e: Emitter, node: nodes.Keep) -> None:
    value = e.operand(node.value)
    if e.sum is not None:
        _add_up(e, e.sum, value, node.type)
    elif node.type & types.ON_HEAP:
        e.call("collect_push", value)
    else:
        e.branch("inc_chk", AUX, TRAIL, to=e.overflow("aux_full"))
        e.emit("storew", Symbol("AUX", -2), AUX, value)


def _add_up(e: Emitter, total: Temp, value: Operand, type: types.Type) -> None:
    done = Label()
    e.branch("jl", total, _TOO_LARGE, to=done, when=False)
    if type != types.NUMBER:
        number = Label()
        e.branch("test", value, ZERO, to=number)  # only numbers have both of its bits
        e.move(_TOO_LARGE, total)
        e.branch("jump", to=done)
        e.label(number)
    e.emit("add", total, e.compute("sub", value, ZERO), store=total)
    e.label(done)


@contextmanager
def _within(e: Emitter, barrier: Choice, tidy: Code) -> Iterator[None]:
    outer, e.barrier = e.barrier, barrier
    e.tidying.append(tidy)
    yield
    e.tidying.pop()
    e.barrier = outer
