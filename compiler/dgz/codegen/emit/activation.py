"""Enters a variant, goes round it again for a tail call, and leaves it with a solution.

These are also the places where memory is given back. With no choice left inside a frame, only the values that it
passes on and the variables of its inputs can lead to what it allocated.
"""

from collections.abc import Sequence
from enum import Enum
from typing import Final

from dgz.codegen.abi import support
from dgz.codegen.abi.convention import SOLUTION, further_output, has_ground_inputs, returns_terms
from dgz.codegen.abi.symbols import COLLECT_BELOW, HEAD, HEAP, HEAP_FLOOR, TAIL, TRAIL
from dgz.codegen.emit.backtracking import Mark, State
from dgz.codegen.emit.builder import Builder, Frame
from dgz.codegen.emit.spent_choices import if_choices_are_spent, may_be_spent
from dgz.ir import nodes, types
from dgz.ir.effects import ALLOCATES, BINDS, SideEffect
from dgz.ir.nodes import Demand, TailCall
from dgz.ir.operands import Constant
from dgz.lower.sections import Section
from dgz.optimise.survey import VariantFacts
from dgz.zcode.instructions import Code, Instr, Label, Operand, Symbol, Temp

MOST_ROOTS: Final = 16


class Occasion(Enum):
    """For a collection. The value is the support routine, which decides whether one is worth its while."""

    ROUND = support.COLLECT_GARBAGE
    RETURN = support.COLLECT_RESULTS
    NOW = support.RECLAIM


def run_frame(builder: Builder, frame: Frame, args: Sequence[Operand]) -> None:
    """Emits the variant's body. `frame.entry` must be marked."""
    variant = frame.variant
    facts = builder.survey.facts[variant]
    outer, builder.frame = builder.frame, frame
    for arg, type in zip(args, variant.input_types, strict=True):
        if type & types.UNBOUND:
            frame.open_inputs.append(Mark(arg))
            builder.placeholder(frame.open_inputs[-1].code)
    if facts.calls_itself or facts.tail_cycle:
        for slot, arg in zip(variant.params, args, strict=True):
            builder.move(arg, builder.target(slot))
        _begin_loop(builder, frame, facts)
    else:
        frame.operands.update(zip(variant.params, args, strict=True))
    builder.block(variant.body)
    builder.frame = outer


def _begin_loop(builder: Builder, frame: Frame, facts: VariantFacts) -> None:
    variant = frame.variant
    if builder.options.optimise:
        for hole in facts.holes:
            frame.holes[hole] = _open_list(builder, frame)
    effects = builder.attempt.loop_effects.get(variant, SideEffect.NONE)
    if frame.holes:
        effects |= ALLOCATES
    builder.changed(effects)
    if not has_ground_inputs(variant):
        builder.made_variables()
    elif not effects & ALLOCATES:
        frame.older.update(variant.params)
    frame.head, frame.at_head = Label(), builder.state
    builder.label(frame.head)


def _open_list(builder: Builder, frame: Frame) -> tuple[Operand, Temp]:
    """A list that is built from the front hangs from the tail of a pair that comes before its first."""
    first: Operand
    if frame.variant in builder.gc_points.list_building_loops:
        first = builder.space.first_pair - 2  # its tail is the spare word below the heap
    else:
        first = Temp()
        builder.call(support.CONS, builder.space.nil, builder.space.nil, store=first)
    return first, builder.compute("move", first)


def _uses_spare_word(frame: Frame) -> bool:
    return any(not isinstance(first, Temp) for first, _ in frame.holes.values())


def before_real_call(builder: Builder) -> None:
    """The callee may use the spare word too, so a list that hangs from it must be given a pair of its own."""
    for frame in filter(_uses_spare_word, builder.frame.and_enclosing()):
        builder.gc_points.list_building_loops.discard(frame.variant)
        builder.attempt.is_wrong = True


def jump_to_loop_head(builder: Builder, frame: Frame, call: nodes.Call, tail: TailCall) -> None:
    """A tail call to `frame`, which is the present one or encloses it."""
    assert frame.head is not None and frame.at_head is not None
    variant = frame.variant
    leaves_garbage = _may_leave_garbage(builder, frame, call)
    builder.block(tail.hoisted)
    for hole, heads in tail.heads.items():
        last = frame.holes[hole][1]
        for head in heads:
            builder.emit("sub", HEAP, 2, store=HEAP)
            builder.branch("jl", HEAP, HEAP_FLOOR, to=builder.overflow(support.HEAP_FULL))
            item = builder.compute("add", HEAP, Symbol("TO_REFERENCE")) if head is None else builder.operand(head)
            builder.emit("storew", HEAD, HEAP, item)
            builder.emit("storew", TAIL, last, HEAP)
            builder.move(HEAP, last)
    args = [builder.compute("move", builder.operand(arg)) for arg in call.inputs]
    params = [frame.operands[slot] for slot in variant.params]
    for arg, param in zip(args, params, strict=True):
        assert isinstance(param, Temp)
        builder.move(arg, param)
    effects = builder.state.changes_since(frame.at_head.trail, frame.at_head.heap)
    if effects & BINDS and has_ground_inputs(variant):
        builder.extend([frame.entry.trail.marked().restore()])
        effects &= ~BINDS
    known = builder.attempt.loop_effects.get(variant, SideEffect.NONE)
    if effects == ALLOCATES and not known & BINDS and not any(_may_be_new(frame, call)) and not frame.holes:
        builder.extend([frame.entry.heap.marked().restore()])
        effects = SideEffect.NONE
    elif leaves_garbage:
        terms = [param for param, type in zip(params, variant.input_types, strict=True) if type & types.ON_HEAP]
        _safe_point(builder, frame, [each for each in terms if isinstance(each, Temp)], Occasion.ROUND)
        builder.remarks.add(variant, "its loop collects garbage when the heap runs low")
    expected = known | ALLOCATES if frame.holes else known
    if effects not in expected:
        builder.attempt.loop_effects[variant] = known | effects
        builder.attempt.is_wrong = True
    builder.remarks.add(variant, "it builds its result from the front, in a loop" if tail.heads else "it is a loop")
    builder.jump(frame.head)


def _may_leave_garbage(builder: Builder, frame: Frame, call: nodes.Call) -> bool:
    """Not if all that this round allocated are pairs put in front of lists that it passes on."""
    assert frame.at_head is not None
    version = builder.state.heap.version
    growing: dict[object, object] = dict(zip(call.inputs, frame.variant.params, strict=True))
    while version is not frame.at_head.heap.version:
        if version.before is None or growing.get(version.pair) is not version.tail:
            return True
        version = version.before
    return False


def region_top(frame: Frame) -> Temp:
    return frame.region or frame.entry.heap.marked().saved()


def can_hand_over_region(builder: Builder, call: nodes.Call) -> bool:
    """Whether all that the routine needs of the heap goes into this call, so the callee may collect the rest."""
    root, frame = builder.root, builder.frame
    return (
        call.variant in builder.gc_points.taking_region
        and (root.region is not None or root.variant in builder.gc_points.collecting_on_return)
        and has_ground_inputs(root.variant)
        and frame.owns_region
        and not frame.holes
        and (frame is root or frame.head is None)
        and call in builder.survey.keep_no_terms
        and builder.state.fail is root.entry.fail
        and builder.state.trail.version is root.entry.trail.version
    )


def _has_bound(builder: Builder, frame: Frame) -> bool:
    return builder.state.trail.version is not frame.entry.trail.version


def _safe_point(builder: Builder, frame: Frame, values: list[Temp], occasion: Occasion) -> None:
    in_loop = occasion is Occasion.ROUND
    holes = list(frame.holes.values()) if in_loop else []
    roots = values + [pair for hole in holes for pair in hole if isinstance(pair, Temp)]
    inputs = frame.open_inputs if _has_bound(builder, frame) else []
    if max(len(roots), len(inputs)) > MOST_ROOTS or _uses_spare_word(frame):
        return
    done = Label()
    if in_loop:
        builder.branch("jl", HEAP, COLLECT_BELOW, to=done, when=False)
    for _, last in holes:
        builder.emit("storew", TAIL, last, builder.space.nil)
    top = region_top(frame)
    mark = TRAIL if has_ground_inputs(frame.variant) else frame.entry.trail.marked().saved()
    for index, given in enumerate(inputs):
        builder.emit("storew", Symbol("OPEN_INPUTS"), index, given.saved())
    counted = [len(inputs)] if inputs else []
    if len(roots) == 1 and occasion is not Occasion.NOW:
        collect = support.COLLECT_AROUND if in_loop else support.COLLECT_AROUND_RESULT
        builder.call(collect, top, mark, *roots, *counted, store=roots[0])
    else:
        for index, root in enumerate(roots):
            builder.emit("storew", Symbol("ROOTS"), index, root)
        builder.call(occasion.value, top, mark, len(roots), *counted)
        for index, root in enumerate(roots):
            builder.emit("loadw", Symbol("ROOTS"), index, store=root)
    builder.label(done)


def emit_exit(builder: Builder, node: nodes.Exit) -> None:
    leave_frame(builder, builder.frame, [builder.operand(output) for output in node.outputs])


def leave_frame(builder: Builder, frame: Frame, outputs: list[Operand]) -> None:
    for hole, (first, last) in frame.holes.items():
        builder.emit("storew", TAIL, last, outputs[hole])
        outputs[hole] = builder.compute("loadw", TAIL, first)
    if frame.variant.demand is Demand.FIRST:
        builder.commit(frame.entry.fail)
    if frame.parent is None:
        _return(builder, frame, outputs)
    elif frame.is_tail:
        leave_frame(builder, frame.parent, outputs)
    else:
        for output, result in zip(outputs, frame.results, strict=True):
            builder.move(output, result)
        builder.pause(frame.exits, frame.entry.fail if frame.commits else None)


def drop_before_leaving(builder: Builder, call: nodes.Call, args: list[Operand]) -> None:
    """Before a tail call that closes a cycle of routines, which have no common safe point, gives back what it can.

    That is all that this one has allocated, if the callee is to get none of it. Otherwise only the frames of
    multi-queries are worth a collection in every round, which may move the terms in `args`.
    """
    root = builder.root
    if builder.state.fail is not root.entry.fail or not is_last(builder.frame):
        return
    effects = builder.state.changes_since(root.entry.trail, root.entry.heap)
    terms = [index for index, is_new in enumerate(_may_be_new(root, call)) if is_new]
    if not terms and (has_ground_inputs(root.variant) or not effects & BINDS):
        _drop(builder, effects)
        builder.state = root.entry
    elif effects & ALLOCATES and root.variant in builder.gc_points.leaving_frames:
        roots = [builder.compute("move", args[index]) for index in terms]
        for index, copy in zip(terms, roots, strict=True):
            args[index] = copy
        _safe_point(builder, root, roots, Occasion.NOW)


def _may_be_new(frame: Frame, call: nodes.Call) -> list[bool]:
    """For each input, whether it may lead to something that was allocated since the frame began."""
    return [
        bool(type & types.ON_HEAP) and not isinstance(arg, Constant) and arg not in frame.older
        for arg, type in zip(call.inputs, call.variant.input_types, strict=True)
    ]


def _drop(builder: Builder, effects: SideEffect) -> None:
    for level, effect in ((builder.root.entry.trail, BINDS), (builder.root.entry.heap, ALLOCATES)):
        if effects & effect:
            builder.extend([level.marked().restore()])


def is_last(frame: Frame) -> bool:
    """Whether a solution of this frame is, as it stands, a solution of the routine."""
    return not any(each.holes or (each.parent and not each.is_tail) for each in frame.and_enclosing())


def effects_to_drop(builder: Builder, state: State) -> SideEffect:
    """What the routine undoes before it returns a solution from this state."""
    root = builder.root
    effects = state.changes_since(root.entry.trail, root.entry.heap)
    if not builder.attempt.cleans_up or root.variant.demand is not Demand.FIRST:
        return SideEffect.NONE
    return effects & BINDS if returns_terms(root.variant) else effects


def _return(builder: Builder, root: Frame, outputs: list[Operand]) -> None:
    summary, entry = builder.attempt.summary, root.entry
    dropped = effects_to_drop(builder, builder.state)
    effects = builder.state.changes_since(entry.trail, entry.heap) & ~dropped
    summary.succeeds = True
    summary.effects |= effects
    suspends = builder.state.fail is not entry.fail
    collects = bool(effects & ALLOCATES) and root.variant in builder.gc_points.collecting_on_return
    if suspends:
        if isinstance(root.variant.predicate, Section) and may_be_spent(builder.state.fail, entry.fail):
            # Without a frame, a long conjunction takes memory only for the choices that really are open.
            with if_choices_are_spent(builder, entry.fail):
                _return_last_solution(builder, root, outputs)
        _yield(builder, outputs)
        return
    if not dropped and not collects:
        _return_last_solution(builder, root, outputs)
        return
    for output, result in zip(outputs, root.results, strict=True):
        builder.move(output, result)

    def clean_up_and_return() -> None:
        _drop(builder, dropped)
        if collects:
            pairs = zip(root.results, root.variant.output_types, strict=True)
            _safe_point(builder, root, [result for result, type in pairs if type & types.ON_HEAP], Occasion.RETURN)
        _return_last_solution(builder, root, root.results)

    keeps_bindings = collects and _has_bound(builder, root)
    builder.jump(builder.shared((dropped, collects, keeps_bindings), clean_up_and_return))


def _return_last_solution(builder: Builder, root: Frame, outputs: Sequence[Operand]) -> None:
    _pass_outputs(builder, outputs)
    if root.variant.demand is Demand.EACH:
        clearing: Code = []
        builder.attempt.no_more_solutions.append(clearing)
        builder.placeholder(clearing)
    builder.leave("ret", outputs[0] if outputs else 1)


def _pass_outputs(builder: Builder, outputs: Sequence[Operand]) -> None:
    for index, output in enumerate(outputs[1:], 1):
        builder.move(output, further_output(index))


def _yield(builder: Builder, outputs: Sequence[Operand]) -> None:
    summary = builder.attempt.summary
    summary.suspends = True
    summary.effects |= ALLOCATES
    _pass_outputs(builder, outputs)
    if outputs:
        builder.move(outputs[0], SOLUTION)
    result = SOLUTION if outputs else 1
    builder.extend([Instr("yield", (result,), target=builder.state.failure(), note=builder.present_heat)])
    builder.reachable = False
