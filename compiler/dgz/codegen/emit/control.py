"""Code for alternatives, conditions, (just), (stop), areas and collections."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

from dgz.codegen.abi import support
from dgz.codegen.abi.symbols import AUX, COLLECTING_DEPTH, STOPPING, TRAIL
from dgz.codegen.abi.values import ZERO
from dgz.codegen.emit.backtracking import Choice
from dgz.codegen.emit.builder import Builder
from dgz.codegen.emit.dead_frames import after_just, after_search, before_search
from dgz.codegen.emit.origin import Origin
from dgz.ir import nodes, types
from dgz.optimise.survey import COLLECTING
from dgz.zcode.instructions import Code, Instr, Label, Operand, Symbol, Temp

_TOO_LARGE: Final = 0  # a sum that has gone wrong is this or more, and stays so


def emit_enter_rule(builder: Builder, node: nodes.EnterRule) -> None:
    if not node.span.line:
        return
    if not node.matched:
        builder.origin = Origin(builder.frame.variant.predicate.name, node.span, builder.frame.origin)
    elif builder.options.debug:
        builder.emit("nop")


def emit_fail(builder: Builder, node: nodes.Fail) -> None:
    builder.fail()


def emit_error(builder: Builder, node: nodes.Error) -> None:
    builder.call(support.RUNTIME_ERROR, node.code)
    builder.leave("unreachable")


def emit_stop(builder: Builder, node: nodes.Stop) -> None:
    builder.move(1, STOPPING)
    builder.jump(builder.stop_label())


def emit_just(builder: Builder, node: nodes.Just) -> None:
    entry = builder.frame.entry
    builder.frame.loop_counters.clear()
    for flag in builder.frame.cut_flags:
        builder.move(1, flag)
    crossed = builder.cleanups[builder.frame.cleanup_depth :]
    if not crossed:
        builder.commit(entry.fail)
        after_just(builder, node)
        return
    # From here a failure leaves areas, collections or a (stoppable) behind, while (stop) still ends at them.
    cleanup = [instr for code in reversed(crossed) for instr in code]
    choice, before = builder.push_choice()
    with builder.out_of_line(Label()):
        builder.placeholder(choice.code)
        builder.extend(cleanup)
        builder.state = before._replace(fail=entry.fail)
        builder.fail()


def emit_or(builder: Builder, node: nodes.Or) -> None:
    commits, outer = builder.commits, builder.state.fail
    ends = builder.junction()
    for branch in node.branches[:-1]:
        choice, before = builder.push_choice()
        builder.block(branch, commits)
        builder.pause(ends, outer if commits else None)
        builder.take(choice, before)
        if not builder.reachable:
            break
    else:
        builder.block(node.branches[-1] if node.branches else [nodes.Fail()], commits)
        builder.pause(ends, outer if commits else None)
    builder.join(ends)


def emit_if(builder: Builder, node: nodes.If) -> None:
    commits, outer = builder.commits, builder.state.fail
    if len(node.otherwise) == 1 and isinstance(node.otherwise[0], nodes.Fail):
        _first_solution(builder, node.condition, outer)
        builder.block(node.then, commits)
        return
    ends = builder.junction()
    choice, before = builder.push_choice()
    _first_solution(builder, node.condition, outer)
    builder.block(node.then, commits)
    builder.pause(ends, outer if commits else None)
    builder.take(choice, before)
    builder.block(node.otherwise, commits)
    builder.pause(ends, outer if commits else None)
    builder.join(ends)


def emit_once(builder: Builder, node: nodes.Once) -> None:
    _first_solution(builder, node.body, builder.state.fail)


def _first_solution(builder: Builder, block: nodes.Block, outer: Choice) -> None:
    """Drops the choices made since `outer`, without bringing back any that a (just) in the block has dropped."""
    if not any(isinstance(node, nodes.Just) for node in nodes.walk(block)):
        before = before_search(builder, block)
        builder.block(block, commits=True)
        builder.commit(outer)
        after_search(builder, block, before and before._replace(fail=outer))
        return
    has_cut, uncut = Temp(), Label()
    builder.move(0, has_cut)
    builder.frame.cut_flags.append(has_cut)
    builder.block(block, commits=True)
    builder.frame.cut_flags.pop()
    if not builder.reachable:
        return
    builder.commit(outer)
    ends, state = builder.junction(), builder.state
    builder.branch("jz", has_cut, to=uncut)
    emit_just(builder, nodes.Just())
    builder.pause(ends)
    builder.label(uncut)
    builder.state, builder.reachable = state, True
    builder.pause(ends)
    builder.join(ends)


def emit_stoppable(builder: Builder, node: nodes.Stoppable) -> None:
    choice, before = builder.push_choice(catches_stop=True)
    with _within(builder, choice, []):
        builder.block(node.body, commits=True)
    if builder.reachable:
        builder.commit(choice)
        builder.fail()
    builder.take(choice, before)


def emit_area(builder: Builder, node: nodes.Area) -> None:
    io, outer = builder.io, builder.state.fail
    argument = None if node.argument is None else builder.operand(node.argument)
    enter = io.enter(node.goal, argument, builder.collecting) if builder.printing else []
    if not enter:
        builder.block(node.body, commits=True)
        builder.commit(outer)
        return
    builder.extend(enter)
    closing = builder.relay([builder.state], io.leave(node.goal, builder.collecting))
    builder.commit(closing)
    with _within(builder, closing, io.leave(node.goal, builder.collecting)):
        builder.block(node.body, commits=True)
    if builder.reachable:
        builder.extend(io.leave(node.goal, builder.collecting))
        builder.commit(outer)


def emit_collect(builder: Builder, node: nodes.Collect) -> None:
    if node.kind == "sum":
        _accumulate(builder, node)
        return
    start = builder.compute("move", AUX)
    for_words = node.kind != "values"
    leave: Code = [Instr("dec", (COLLECTING_DEPTH,))] if for_words else []
    abandon = [*leave, Instr("move", (start,), AUX)]
    modes, outer_sum = builder.modes, builder.sum
    if for_words:
        builder.emit("inc", COLLECTING_DEPTH)
        builder.modes = COLLECTING
    builder.sum = None
    if builder.collecting and node.input is None:
        assert not builder.survey.printed_kinds(node.body) & ~node.type, "a collection's type lacks its words"
    with _within(builder, builder.relay([builder.state._replace(fail=builder.barrier)], abandon), abandon):
        _exhaust(builder, node.body)
    builder.modes, builder.sum = modes, outer_sum
    if not builder.reachable:
        return
    builder.extend(leave)
    if node.input is not None:
        matches = Temp()
        builder.call(support.WORDS_MATCH, start, builder.operand(node.input), store=matches)
        builder.fail_if("jz", matches)
        return
    collect = support.COLLECT_LIST if node.type & types.ON_HEAP else support.COLLECT_ATOMS
    builder.call_with_effects(collect, start, store=builder.target(node.target))
    if node.type & types.UNBOUND:
        builder.made_variables()


def _accumulate(builder: Builder, node: nodes.Collect) -> None:
    outer_sum, total = builder.sum, builder.target(node.target)
    builder.sum = total
    builder.move(ZERO, total)
    _exhaust(builder, node.body)
    builder.sum = outer_sum
    if builder.reachable:
        builder.fail_if("jl", total, _TOO_LARGE, when=False)


def _exhaust(builder: Builder, body: nodes.Block) -> None:
    choice, before = builder.push_choice()
    builder.block(body)
    builder.take(choice, before)


def emit_keep(builder: Builder, node: nodes.Keep) -> None:
    value = builder.operand(node.value)
    if builder.sum is not None:
        _add_up(builder, builder.sum, value, node.type)
    elif node.type & types.ON_HEAP:
        builder.call(support.COLLECT_PUSH, value)
    else:
        builder.branch("inc_chk", AUX, TRAIL, to=builder.overflow(support.AUX_FULL))
        builder.emit("storew", Symbol("AUX", -2), AUX, value)


def _add_up(builder: Builder, total: Temp, value: Operand, type: types.Type) -> None:
    done = Label()
    builder.branch("jl", total, _TOO_LARGE, to=done, when=False)
    if type != types.NUMBER:
        number = Label()
        builder.branch("test", value, ZERO, to=number)  # only numbers have both of its bits
        builder.move(_TOO_LARGE, total)
        builder.branch("jump", to=done)
        builder.label(number)
    builder.emit("add", total, builder.compute("sub", value, ZERO), store=total)
    builder.label(done)


@contextmanager
def _within(builder: Builder, barrier: Choice, cleanup: Code) -> Iterator[None]:
    outer, builder.barrier = builder.barrier, barrier
    builder.cleanups.append(cleanup)
    yield
    builder.cleanups.pop()
    builder.barrier = outer
