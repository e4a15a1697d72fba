"""Enters a variant, goes round it again for a tail call, and leaves it with a solution.

These are also the places where memory is given back. With no choice left inside a frame, only the values that it
passes on and the variables of its inputs can lead to what it allocated.
"""

from collections.abc import Sequence
from enum import Enum
from typing import Final

from dgz.codegen.abi.convention import SOLUTION, further_output, has_ground_inputs, returns_terms
from dgz.codegen.emit.backtracking import HEAP, HEAP_FLOOR, TRAIL, Choice, Mark, State
from dgz.codegen.emit.builder import Emitter, Frame
from dgz.codegen.emit.terms import PARTS
from dgz.ir import nodes, types
from dgz.ir.nodes import Demand
from dgz.ir.operands import Constant
from dgz.lower.sections import Section
from dgz.optimise.survey import ALLOCATES, BINDS, Facts
from dgz.optimise.tail_calls import TailCall
from dgz.zcode.instructions import Code, Global, Label, Operand, Symbol, Temp

HEAD, TAIL = PARTS
COLLECT_BELOW: Final = Global("collect_below")
MOST_ROOTS: Final = 16


class Occasion(Enum):
    """For a collection. The value is the support routine, which decides whether one is worth its while."""

    ROUND = "collect_garbage"
    RETURN = "collect_results"
    NOW = "reclaim"


def run_frame(e: Emitter, frame: Frame, args: Sequence[Operand]) -> None:
    """Emits the variant's body. `frame.entry` must be marked."""
    variant = frame.variant
    facts = e.unit.survey.facts[variant]
    outer, e.frame = e.frame, frame
    for arg, type in zip(args, variant.input_types, strict=True):
        if type & types.UNBOUND:
            frame.open_inputs.append(Mark(arg))
            e.placeholder(frame.open_inputs[-1].code)
    if facts.calls_itself or facts.tail_cycle:
        for slot, arg in zip(variant.params, args, strict=True):
            e.move(arg, e.target(slot))
        _begin_loop(e, frame, facts)
    else:
        frame.operands.update(zip(variant.params, args, strict=True))
    e.block(variant.body)
    e.frame = outer


def _begin_loop(e: Emitter, frame: Frame, facts: Facts) -> None:
    variant = frame.variant
    for hole in facts.holes if e.unit.options.optimise else ():
        frame.holes[hole] = _open_list(e, frame)
    effects = e.plan.loop_effects.get(variant, 0) | ALLOCATES * bool(frame.holes)
    e.changed(effects)
    if not has_ground_inputs(variant):
        e.made_variables()
    elif not effects & ALLOCATES:
        frame.older.update(variant.params)
    frame.head, frame.at_head = Label(), e.state
    e.label(frame.head)


def _open_list(e: Emitter, frame: Frame) -> tuple[Operand, Temp]:
    """A list that is built from the front hangs from the tail of a pair that comes before its first."""
    first: Operand
    if frame.variant in e.unit.mere_builders:
        first = e.unit.data.space.first_pair - 2  # its tail is the spare word below the heap
    else:
        first = Temp()
        e.call("cons", e.unit.data.space.nil, e.unit.data.space.nil, store=first)
    return first, e.compute("move", first)


def _uses_spare_word(frame: Frame) -> bool:
    return any(not isinstance(first, Temp) for first, _ in frame.holes.values())


def before_real_call(e: Emitter) -> None:
    """The callee may use the spare word too, so a list that hangs from it must be given a pair of its own."""
    for frame in filter(_uses_spare_word, e.frame.lineage()):
        e.unit.mere_builders.discard(frame.variant)
        e.plan.is_wrong = True


def go_round(e: Emitter, frame: Frame, call: nodes.Call, tail: TailCall) -> None:
    """A tail call to `frame`, which is the present one or encloses it."""
    assert frame.head is not None and frame.at_head is not None
    variant = frame.variant
    leaves_garbage = _may_leave_garbage(e, frame, call)
    e.block(tail.hoisted)
    for hole, heads in tail.heads.items():
        last = frame.holes[hole][1]
        for head in heads:
            e.emit("sub", HEAP, 2, store=HEAP)
            e.branch("jl", HEAP, HEAP_FLOOR, to=e.overflow("heap_full"))
            item = e.compute("add", HEAP, Symbol("TO_REFERENCE")) if head is None else e.operand(head)
            e.emit("storew", HEAD, HEAP, item)
            e.emit("storew", TAIL, last, HEAP)
            e.move(HEAP, last)
    args = [e.compute("move", e.operand(arg)) for arg in call.inputs]
    params = [frame.operands[slot] for slot in variant.params]
    for arg, param in zip(args, params, strict=True):
        assert isinstance(param, Temp)
        e.move(arg, param)
    effects = e.state.changes_since(frame.at_head.trail, frame.at_head.heap)
    if effects & BINDS and has_ground_inputs(variant):
        e.extend([frame.entry.trail.marked().restore()])
        effects &= ~BINDS
    known = e.plan.loop_effects.get(variant, 0)
    if effects == ALLOCATES and not known & BINDS and not any(_may_be_new(frame, call)) and not frame.holes:
        e.extend([frame.entry.heap.marked().restore()])
        effects = 0
    elif leaves_garbage:
        terms = [param for param, type in zip(params, variant.input_types, strict=True) if type & types.ON_HEAP]
        _safe_point(e, frame, [each for each in terms if isinstance(each, Temp)], Occasion.ROUND)
        e.unit.remark(variant, "its loop collects garbage when the heap runs low")
    if effects & ~known & ~(ALLOCATES * bool(frame.holes)):
        e.plan.loop_effects[variant] = known | effects
        e.plan.is_wrong = True
    e.unit.remark(variant, "it builds its result from the front, in a loop" if tail.heads else "it is a loop")
    e.jump(frame.head)


def _may_leave_garbage(e: Emitter, frame: Frame, call: nodes.Call) -> bool:
    """Not if all that this round allocated are pairs put in front of lists that it passes on."""
    assert frame.at_head is not None
    version = e.state.heap.version
    growing: dict[object, object] = dict(zip(call.inputs, frame.variant.params, strict=True))
    while version is not frame.at_head.heap.version:
        if version.before is None or growing.get(version.pair) is not version.tail:
            return True
        version = version.before
    return False


def region_top(frame: Frame) -> Temp:
    return frame.region or frame.entry.heap.marked().saved()


def can_hand_over_region(e: Emitter, call: nodes.Call) -> bool:
    """Whether all that the routine needs of the heap goes into this call, so the callee may collect the rest."""
    root, frame = e.root, e.frame
    return (
        call.variant in e.unit.inheritors
        and (root.region is not None or root.variant in e.unit.collecting_on_return)
        and has_ground_inputs(root.variant)
        and frame.owns_region
        and not frame.holes
        and (frame is root or frame.head is None)
        and call in e.unit.survey.keep_no_terms
        and e.state.fail is root.entry.fail
        and e.state.trail.version is root.entry.trail.version
    )


def _has_bound(e: Emitter, frame: Frame) -> bool:
    return e.state.trail.version is not frame.entry.trail.version


def _safe_point(e: Emitter, frame: Frame, values: list[Temp], occasion: Occasion) -> None:
    in_loop = occasion is Occasion.ROUND
    holes = list(frame.holes.values()) if in_loop else []
    roots = values + [pair for hole in holes for pair in hole if isinstance(pair, Temp)]
    inputs = frame.open_inputs if _has_bound(e, frame) else []
    if max(len(roots), len(inputs)) > MOST_ROOTS or _uses_spare_word(frame):
        return
    done = Label()
    if in_loop:
        e.branch("jl", HEAP, COLLECT_BELOW, to=done, when=False)
    for _, last in holes:
        e.emit("storew", TAIL, last, e.unit.data.space.nil)
    top = region_top(frame)
    mark = TRAIL if has_ground_inputs(frame.variant) else frame.entry.trail.marked().saved()
    for index, given in enumerate(inputs):
        e.emit("storew", Symbol("OPEN_INPUTS"), index, given.saved())
    counted = [len(inputs)] if inputs else []
    if len(roots) == 1 and occasion is not Occasion.NOW:
        e.call("collect_around" if in_loop else "collect_around_result", top, mark, *roots, *counted, store=roots[0])
    else:
        for index, root in enumerate(roots):
            e.emit("storew", Symbol("ROOTS"), index, root)
        e.call(occasion.value, top, mark, len(roots), *counted)
        for index, root in enumerate(roots):
            e.emit("loadw", Symbol("ROOTS"), index, store=root)
    e.label(done)


@Emitter.handles(nodes.Exit)
def _exit(e: Emitter, node: nodes.Exit) -> None:
    leave_frame(e, e.frame, [e.operand(output) for output in node.outputs])


def leave_frame(e: Emitter, frame: Frame, outputs: list[Operand]) -> None:
    for hole, (first, last) in frame.holes.items():
        e.emit("storew", TAIL, last, outputs[hole])
        outputs[hole] = e.compute("loadw", TAIL, first)
    if frame.variant.demand is Demand.FIRST:
        e.commit(frame.entry.fail)
    if frame.parent is None:
        _return(e, frame, outputs)
    elif frame.is_tail:
        leave_frame(e, frame.parent, outputs)
    else:
        for output, result in zip(outputs, frame.results, strict=True):
            e.move(output, result)
        e.pause(frame.exits, frame.entry.fail if frame.commits else None)


def drop_before_leaving(e: Emitter, call: nodes.Call, args: list[Operand]) -> None:
    """Before a tail call that closes a cycle of routines, which have no common safe point, gives back what it can.

    That is all that this one has allocated, if the callee is to get none of it. Otherwise only the frames of
    multi-queries are worth a collection in every round, which may move the terms in `args`.
    """
    root = e.root
    if e.state.fail is not root.entry.fail or not is_last(e.frame):
        return
    effects = e.state.changes_since(root.entry.trail, root.entry.heap)
    terms = [index for index, is_new in enumerate(_may_be_new(root, call)) if is_new]
    if not terms and (has_ground_inputs(root.variant) or not effects & BINDS):
        _drop(e, effects)
        e.state = root.entry
    elif effects & ALLOCATES and root.variant in e.unit.leaving_frames:
        roots = [e.compute("move", args[index]) for index in terms]
        for index, copy in zip(terms, roots, strict=True):
            args[index] = copy
        _safe_point(e, root, roots, Occasion.NOW)


def _may_be_new(frame: Frame, call: nodes.Call) -> list[bool]:
    """For each input, whether it may lead to something that was allocated since the frame began."""
    return [
        bool(type & types.ON_HEAP) and not isinstance(arg, Constant) and arg not in frame.older
        for arg, type in zip(call.inputs, call.variant.input_types, strict=True)
    ]


def _drop(e: Emitter, effects: int) -> None:
    for level, effect in ((e.root.entry.trail, BINDS), (e.root.entry.heap, ALLOCATES)):
        if effects & effect:
            e.extend([level.marked().restore()])


def is_last(frame: Frame) -> bool:
    """Whether a solution of this frame is, as it stands, a solution of the routine."""
    return not any(each.holes or (each.parent and not each.is_tail) for each in frame.lineage())


def effects_to_drop(e: Emitter, state: State) -> int:
    """What the routine undoes before it returns a solution from this state."""
    root = e.root
    effects = state.changes_since(root.entry.trail, root.entry.heap)
    if not e.plan.sealed or root.variant.demand is not Demand.FIRST:
        return 0
    return effects & BINDS if returns_terms(root.variant) else effects


def _return(e: Emitter, root: Frame, outputs: list[Operand]) -> None:
    summary, entry = e.plan.summary, root.entry
    dropped = effects_to_drop(e, e.state)
    effects = e.state.changes_since(entry.trail, entry.heap) & ~dropped
    summary.succeeds = True
    summary.effects |= effects
    suspends = e.state.fail is not entry.fail
    collects = bool(effects & ALLOCATES) and root.variant in e.unit.collecting_on_return
    if suspends:
        if isinstance(root.variant.predicate, Section):
            _return_if_no_choice_is_left(e, root, outputs)
        _yield(e, outputs)
        return
    if not dropped and not collects:
        _hand_over(e, root, outputs)
        return
    for output, result in zip(outputs, root.results, strict=True):
        e.move(output, result)

    def tidy_and_return() -> None:
        _drop(e, dropped)
        if collects:
            pairs = zip(root.results, root.variant.output_types, strict=True)
            _safe_point(e, root, [result for result, type in pairs if type & types.ON_HEAP], Occasion.RETURN)
        _hand_over(e, root, root.results)

    e.jump(e.shared((dropped, collects, collects and _has_bound(e, root)), tidy_and_return))


def _return_if_no_choice_is_left(e: Emitter, root: Frame, outputs: list[Operand]) -> None:
    """Spares the frame, so that a long conjunction takes memory only for the choices that really are open."""
    some_left = Label()
    labels: dict[Choice, Label] = {root.entry.fail: Label(), e.state.fail: Label()}
    choices = [e.state.fail]
    for choice in choices:
        e.label(labels[choice])
        if choice.passes_on is not None:
            temp, onward = choice.passes_on
            for number, earlier in onward.items():
                if earlier not in labels:
                    labels[earlier] = Label()
                    choices.append(earlier)
                e.branch("je", temp, number, to=labels[earlier])
        e.jump(some_left)
    e.label(labels[root.entry.fail])
    _hand_over(e, root, outputs)
    e.label(some_left)
    e.alive = True


def _hand_over(e: Emitter, root: Frame, outputs: Sequence[Operand]) -> None:
    _pass_outputs(e, outputs)
    if root.variant.demand is Demand.EACH:
        clearing: Code = []
        e.plan.no_more_solutions.append(clearing)
        e.placeholder(clearing)
    e.leave("ret", outputs[0] if outputs else 1)


def _pass_outputs(e: Emitter, outputs: Sequence[Operand]) -> None:
    for index, output in enumerate(outputs[1:], 1):
        e.move(output, further_output(index))


def _yield(e: Emitter, outputs: Sequence[Operand]) -> None:
    summary = e.plan.summary
    summary.suspends = True
    summary.effects |= ALLOCATES
    _pass_outputs(e, outputs)
    if outputs:
        e.move(outputs[0], SOLUTION)
    e.branch("yield", SOLUTION if outputs else 1, to=e.state.failure())
    e.alive = False
