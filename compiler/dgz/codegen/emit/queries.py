"""Code for a query: a jump back, the variant's body in line, or a call to its routine."""

from typing import Final

from dgz.codegen.abi.convention import AWAITED, CHOICE, MOST_ARGUMENTS, Summary, further_input, further_output
from dgz.codegen.emit.activation import (
    HEAD,
    before_real_call,
    can_hand_over_region,
    drop_before_leaving,
    effects_to_drop,
    go_round,
    is_last,
    region_top,
    run_frame,
)
from dgz.codegen.emit.backtracking import BOUNDARY
from dgz.codegen.emit.builder import Emitter, Frame
from dgz.codegen.plan.inlining import should_inline
from dgz.ir import nodes, types
from dgz.ir.nodes import Demand
from dgz.optimise.survey import ALLOCATES, STOPS
from dgz.optimise.tail_calls import TailCall
from dgz.zcode.instructions import Instr, Label, Operand, Symbol, Temp

RESUMING: Final = 0  # in place of the first argument, which no value can be


@Emitter.handles(nodes.Call)
def _query(e: Emitter, call: nodes.Call) -> None:
    tail = e.unit.survey.tails.get(call)
    if not call.variant.succeeds and e.state.fail is not e.frame.entry.fail:
        tail = None
    if tail is not None and (frame := _frame_to_repeat(e, call, tail)):
        go_round(e, frame, call, tail)
        return
    is_tail = tail is not None and not tail.heads and not tail.hoisted
    args = [e.operand(arg) for arg in call.inputs]
    if should_inline(e, call, is_tail):
        _inline(e, call, args, is_tail)
        return
    before_real_call(e)
    callee = e.unit.summary_of(call.variant)
    if is_tail and _closes_cycle(e, call):
        drop_before_leaving(e, call, args)
    for index, arg in enumerate(args[MOST_ARGUMENTS:], MOST_ARGUMENTS):
        e.move(arg, further_input(index))
    if callee.reads_boundary:
        e.move(e.state.boundary(), BOUNDARY)
    result = e.target(call.outputs[0]) if call.outputs else Temp()
    if can_hand_over_region(e, call):
        args.append(region_top(e.root))
    awaited = not callee.succeeds and (call.awaited or any(frame.awaited for frame in e.frame.lineage()))
    e.extend([Instr("call", (Symbol(callee.name), *args[:MOST_ARGUMENTS]), result, note=AWAITED if awaited else None)])
    if not (is_tail and _return_at_once(e, call, callee, result)):
        _receive(e, call, callee, result)


def _closes_cycle(e: Emitter, call: nodes.Call) -> bool:
    return e.root.variant in e.unit.survey.facts[call.variant].tail_cycle


def _frame_to_repeat(e: Emitter, call: nodes.Call, tail: TailCall) -> Frame | None:
    for frame in e.frame.lineage():
        if frame.variant is call.variant:
            if frame.head is None or not tail.heads.keys() <= frame.holes.keys():
                return None
            if e.state.fail is frame.entry.fail or call.variant in e.unit.survey.certain:
                return frame
            e.unit.missed_loops.add(call.variant)
            return None
        if not frame.is_tail or frame.holes or tail.heads:
            return None
    return None


def _inline(e: Emitter, call: nodes.Call, args: list[Operand], is_tail: bool) -> None:
    caller, variant = e.frame, call.variant
    frame = Frame(variant, e.mark(), len(e.tidying), caller, is_tail, origin=e.origin)
    frame.pressure = caller.pressure + e.unit.survey.live_across[call] + e.unit.survey.facts[caller.variant].is_loop
    frame.exits = e.junction()
    is_plain = not caller.holes and (caller is e.root or caller.head is None)
    frame.owns_region = caller.owns_region and is_plain and call in e.unit.survey.keep_no_terms
    frame.commits, frame.awaited = e.commits, call.awaited
    frame.results = [e.target(output) for output in call.outputs]
    e.unit.inlined.setdefault(variant, set()).add(caller.variant.predicate.name)
    run_frame(e, frame, args)
    e.join(frame.exits)
    _note_variables(e, call)


def _note_variables(e: Emitter, call: nodes.Call) -> None:
    if types.union(call.variant.output_types) & types.UNBOUND:
        e.made_variables()


def _return_at_once(e: Emitter, call: nodes.Call, callee: Summary, result: Temp) -> bool:
    """Makes it a real tail call, if the routine would have nothing more to do whatever the outcome."""
    root, summary, before = e.root, e.plan.summary, e.state
    if not is_last(e.frame):
        return False
    each = root.variant.demand is Demand.EACH
    if each and callee.succeeds and not callee.suspends:
        return False
    if before.fail is not root.entry.fail and (callee.fails or each or not callee.succeeds):
        return False
    if root.variant in e.unit.collecting_on_return:
        return False
    own = before.changes_since(root.entry.trail, root.entry.heap)
    e.changed(callee.effects)
    needs_tidying = effects_to_drop(e, e.state) or (e.plan.sealed and callee.fails and own | callee.effects_of_failure)
    e.state = before
    # Tidying up would make a loop of several routines grow the stack, so that is left to their caller.
    if needs_tidying and not _closes_cycle(e, call):
        return False
    if callee.fails:
        root.entry.failure()
        summary.effects_of_failure |= own | callee.effects_of_failure
    if callee.stops:
        e.stop_label()
    if callee.succeeds:
        summary.succeeds = True
        summary.effects |= own | callee.effects
    if callee.suspends and summary.resumes_as is not None:
        summary.suspends = True
        summary.resumes_as.add(callee.name)
    if not callee.succeeds:
        e.leave("ret", 0)
    else:
        e.leave("ret", result if call.outputs or callee.fails or callee.stops else 1)
    return True


def _receive(e: Emitter, call: nodes.Call, callee: Summary, result: Temp) -> None:
    failure = None
    if callee.fails:
        failure = e.state.failure(callee.effects_of_failure | STOPS * callee.stops)
    elif callee.stops:
        failure = e.stop_label()
    if not callee.succeeds:
        if failure is None:
            e.leave("unreachable")
        else:
            e.jump(failure)
        return
    e.changed(callee.effects)
    _note_variables(e, call)
    if callee.suspends and not e.commits:
        _receive_each(e, call, callee, result, failure)
        return
    if failure is not None:
        e.branch("jz", result, to=failure)
    _take_outputs(e, call)


def _receive_each(e: Emitter, call: nodes.Call, callee: Summary, result: Temp, failure: Label | None) -> None:
    """The caller undoes its own bindings before it asks for more. The callee takes the heap back to its frame."""
    frame, returned, done = Temp(), Label(), Label()
    e.label(returned)
    if failure is not None:
        e.branch("jz", result, to=failure)
    e.move(CHOICE, frame)
    _take_outputs(e, call)
    e.changed(ALLOCATES)
    choice, before = e.push_choice()
    choice.restores_heap = False
    e.last_solution_if(before, "jz", frame)
    choice.passes_on = frame, {0: before.fail}
    with e.aside(done):
        e.placeholder(choice.code)
        e.branch("jz", frame, to=before.failure())
        if callee.resumes_as == set():
            e.call(callee.name, RESUMING, frame, store=result)
        else:
            routine = e.compute("loadw", HEAD, frame)
            e.extend([Instr("call", (routine, RESUMING, frame), result, note=Symbol(callee.name))])
        e.jump(returned)


def _take_outputs(e: Emitter, call: nodes.Call) -> None:
    for index, output in enumerate(call.outputs[1:], 1):
        e.move(further_output(index), e.target(output))
