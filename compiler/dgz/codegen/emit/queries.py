"""Code for a query: a jump back, the variant's body in line, or a call to its routine."""

from typing import Final

from dgz.codegen.abi.convention import (
    BOUNDARY,
    CHOICE,
    KEEPS_FRAME,
    MOST_ARGUMENTS,
    Summary,
    further_input,
    further_output,
)
from dgz.codegen.abi.symbols import HEAD
from dgz.codegen.emit.activation import (
    before_real_call,
    can_hand_over_region,
    drop_before_leaving,
    effects_to_drop,
    is_last,
    jump_to_loop_head,
    region_top,
    run_frame,
)
from dgz.codegen.emit.builder import Builder, Frame
from dgz.codegen.emit.dead_frames import after_search, before_search
from dgz.codegen.emit.spent_choices import if_choices_are_spent, may_be_spent
from dgz.codegen.plan.inlining import joins_loop, should_inline
from dgz.ir import nodes, types
from dgz.ir.effects import ALLOCATES, STOPS
from dgz.ir.nodes import Demand, TailCall
from dgz.zcode.instructions import Instr, Label, Operand, Symbol, Temp

RESUMING: Final = 0  # in place of the first argument, which no value can be


def emit_call(builder: Builder, call: nodes.Call) -> None:
    frame = _frame_held_by_choices(builder, call)
    if frame is None:
        before = before_search(builder, [call]) if call.variant.demand is Demand.FIRST and not call.tail else None
        _emit_query(builder, call)
        after_search(builder, [call], before)
        return
    ends = builder.junction()
    with if_choices_are_spent(builder, frame.entry.fail):
        _emit_query(builder, call)
        builder.pause(ends)
    _emit_query(builder, call)
    builder.pause(ends)
    builder.join(ends)


def _frame_held_by_choices(builder: Builder, call: nodes.Call) -> Frame | None:
    """The frame that a last query on a cycle could give up, but for choices that may turn out to be spent."""
    tail = call.tail
    if tail is None:
        return None
    frame = _frame_to_repeat(builder, call, tail)
    if frame is not None:
        is_held = not call.variant.never_fails or not call.variant.succeeds
    else:
        frame = builder.root
        is_plain = not tail.heads and not tail.hoisted and is_last(builder.frame)
        is_held = is_plain and _closes_cycle(builder, call) and not joins_loop(builder, call)
    return frame if is_held and may_be_spent(builder.state.fail, frame.entry.fail) else None


def _emit_query(builder: Builder, call: nodes.Call) -> None:
    tail = call.tail
    if not call.variant.succeeds and builder.state.fail is not builder.frame.entry.fail:
        tail = None
    if tail is not None and (frame := _frame_to_repeat(builder, call, tail)):
        if builder.state.fail is frame.entry.fail or call.variant.never_fails:
            jump_to_loop_head(builder, frame, call, tail)
            return
        builder.remarks.missed_loops.add(call.variant)
    is_tail = tail is not None and not tail.heads and not tail.hoisted
    args = [builder.operand(arg) for arg in call.inputs]
    if should_inline(builder, call, is_tail):
        _inline(builder, call, args, is_tail)
        return
    before_real_call(builder)
    callee = builder.routines.generate_once(call.variant)
    if is_tail and _closes_cycle(builder, call):
        drop_before_leaving(builder, call, args)
    for index, arg in enumerate(args[MOST_ARGUMENTS:], MOST_ARGUMENTS):
        builder.move(arg, further_input(index))
    if callee.reads_boundary:
        builder.move(builder.state.boundary(), BOUNDARY)
    result = builder.target(call.outputs[0]) if call.outputs else Temp()
    if can_hand_over_region(builder, call):
        args.append(region_top(builder.root))
    instr = Instr("call", (Symbol(callee.name), *args[:MOST_ARGUMENTS]), result)
    if not callee.succeeds and (call.keeps_caller or any(each.keeps_frame for each in builder.frame.and_enclosing())):
        instr.note = KEEPS_FRAME
    builder.extend([instr])
    if not (is_tail and _return_at_once(builder, call, callee, result)):
        _receive(builder, call, callee, result)


def _closes_cycle(builder: Builder, call: nodes.Call) -> bool:
    return builder.root.variant in builder.survey.facts[call.variant].tail_cycle


def _frame_to_repeat(builder: Builder, call: nodes.Call, tail: TailCall) -> Frame | None:
    for frame in builder.frame.and_enclosing():
        if frame.variant is call.variant:
            if frame.head is None or not tail.heads.keys() <= frame.holes.keys():
                return None
            return frame
        if not frame.is_tail or frame.holes or tail.heads:
            return None
    return None


def _inline(builder: Builder, call: nodes.Call, args: list[Operand], is_tail: bool) -> None:
    caller, variant = builder.frame, call.variant
    outer_locals = caller.outer_locals + builder.survey.live_across[call]
    if builder.survey.facts[caller.variant].is_loop:
        outer_locals += 1
    is_plain = not caller.holes and (caller is builder.root or caller.head is None)
    frame = Frame(
        variant,
        entry=builder.mark(),
        cleanup_depth=len(builder.cleanups),
        parent=caller,
        is_tail=is_tail,
        keeps_frame=call.keeps_caller,
        owns_region=caller.owns_region and is_plain and call in builder.survey.keep_no_terms,
        commits=builder.commits,
        outer_locals=outer_locals,
        heat=builder.heat(call),
        origin=builder.origin,
        results=[builder.target(output) for output in call.outputs],
        exits=builder.junction(),
    )
    builder.remarks.inlined.setdefault(variant, set()).add(caller.variant.predicate.name)
    run_frame(builder, frame, args)
    builder.join(frame.exits)
    _note_variables(builder, call)


def _note_variables(builder: Builder, call: nodes.Call) -> None:
    if types.union(call.variant.output_types) & types.UNBOUND:
        builder.made_variables()


def _return_at_once(builder: Builder, call: nodes.Call, callee: Summary, result: Temp) -> bool:
    """Makes it a real tail call, if the routine would have nothing more to do whatever the outcome."""
    root, summary, before = builder.root, builder.attempt.summary, builder.state
    if not is_last(builder.frame):
        return False
    each = root.variant.demand is Demand.EACH
    if each and callee.succeeds and not callee.suspends:
        return False
    if before.fail is not root.entry.fail and (callee.fails or each or not callee.succeeds):
        return False
    if root.variant in builder.gc_points.collecting_on_return:
        return False
    own = before.changes_since(root.entry.trail, root.entry.heap)
    builder.changed(callee.effects)
    cleans_up_on_success = bool(effects_to_drop(builder, builder.state))
    cleans_up_on_failure = builder.attempt.cleans_up and callee.fails and bool(own | callee.effects_of_failure)
    builder.state = before
    # Cleaning up would make a loop of several routines grow the stack, so that is left to their caller.
    if (cleans_up_on_success or cleans_up_on_failure) and not _closes_cycle(builder, call):
        return False
    if callee.fails:
        root.entry.failure()
        summary.effects_of_failure |= own | callee.effects_of_failure
    if callee.stops:
        builder.stop_label()
    if callee.succeeds:
        summary.succeeds = True
        summary.effects |= own | callee.effects
    if callee.suspends and summary.resumes_as is not None:
        summary.suspends = True
        summary.resumes_as.add(callee.name)
    if not callee.succeeds:
        builder.leave("ret", 0)
    else:
        builder.leave("ret", result if call.outputs or callee.fails or callee.stops else 1)
    return True


def _receive(builder: Builder, call: nodes.Call, callee: Summary, result: Temp) -> None:
    failure = None
    if callee.fails:
        effects = callee.effects_of_failure
        if callee.stops:
            effects |= STOPS
        failure = builder.state.failure(effects)
    elif callee.stops:
        failure = builder.stop_label()
    if not callee.succeeds:
        if failure is None:
            builder.leave("unreachable")
        else:
            builder.jump(failure)
        return
    builder.changed(callee.effects)
    _note_variables(builder, call)
    if callee.suspends and not builder.commits:
        _receive_each(builder, call, callee, result, failure)
        return
    if failure is not None:
        builder.branch("jz", result, to=failure)
    _take_outputs(builder, call)


def _receive_each(builder: Builder, call: nodes.Call, callee: Summary, result: Temp, failure: Label | None) -> None:
    """The caller undoes its own bindings before it asks for more. The callee takes the heap back to its frame."""
    frame, returned, done = Temp(), Label(), Label()
    builder.label(returned)
    if failure is not None:
        builder.branch("jz", result, to=failure)
    builder.move(CHOICE, frame)
    _take_outputs(builder, call)
    builder.changed(ALLOCATES)
    choice, before = builder.push_choice()
    choice.restores_heap = False
    builder.last_solution_if(before, "jz", frame)
    with builder.out_of_line(done):
        builder.placeholder(choice.code)
        builder.branch("jz", frame, to=before.failure())
        if callee.resumes_as == set():
            builder.emit("call", Symbol(callee.name), RESUMING, frame, store=result)
        else:
            routine = builder.compute("loadw", HEAD, frame)
            builder.extend([Instr("call", (routine, RESUMING, frame), result, note=Symbol(callee.name))])
        builder.jump(returned)


def _take_outputs(builder: Builder, call: nodes.Call) -> None:
    for index, output in enumerate(call.outputs[1:], 1):
        builder.move(further_output(index), builder.target(output))
