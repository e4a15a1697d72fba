"""Gives back the frames of multi-queries whose other solutions have been dropped.

dialogc frees a choice when it drops it. Here a suspended query's frame lies among the terms, and would stay until the
routine returns. In a recursion that adds up, so there the heap is reset after a search that has made nothing to keep.
"""

from collections.abc import Sequence

from dgz.codegen.emit.backtracking import State
from dgz.codegen.emit.builder import Builder
from dgz.ir import nodes
from dgz.ir.effects import ALLOCATES, BINDS
from dgz.ir.nodes import Demand
from dgz.ir.operands import Operand


def before_search(builder: Builder, search: nodes.Block) -> State | None:
    """The state to come back to, if the search may leave frames where they would pile up."""
    return builder.mark() if _nests(builder) and _leaves_frames(builder, nodes.walk(search)) else None


def after_search(builder: Builder, search: nodes.Block, before: State | None) -> None:
    if before is not None:
        _reset_heap(builder, nodes.walk(search), before)


def after_just(builder: Builder, just: nodes.Just) -> None:
    """The search is all that the frame has done, unless earlier rounds of its loop have left something."""
    frame = builder.frame
    has_history = frame.at_head is not None and frame.at_head.changes_since(frame.entry.trail, frame.entry.heap)
    if _nests(builder) and not has_history and not frame.cut_flags:
        operations = nodes.walk(frame.variant.body)
        if just in operations and _leaves_frames(builder, search := operations[: operations.index(just)]):
            _reset_heap(builder, search, frame.entry)


def _nests(builder: Builder) -> bool:
    """Whether the routine may have many activations, and no collector to clean up after them."""
    variant = builder.root.variant
    facts = builder.survey.facts[variant]
    return facts.recursive and not facts.is_loop and variant not in builder.gc_points.collecting_on_return


def _leaves_frames(builder: Builder, search: Sequence[nodes.Node]) -> bool:
    callees = (node.variant for node in search if isinstance(node, nodes.Call))
    return any(callee.demand is Demand.EACH or callee in builder.gc_points.leaving_frames for callee in callees)


def _reset_heap(builder: Builder, search: Sequence[nodes.Node], before: State) -> None:
    if not builder.reachable or builder.state.fail is not before.fail:
        return
    effects = builder.state.changes_since(before.trail, before.heap)
    may_bind_older_variable = BINDS in effects and before.variables
    if ALLOCATES not in effects or may_bind_older_variable or _keeps_new_terms(builder, search):
        return
    if BINDS in effects:
        builder.extend([before.trail.marked().restore()])
    builder.extend([before.heap.marked().restore()])
    builder.state = before


def _keeps_new_terms(builder: Builder, search: Sequence[nodes.Node]) -> bool:
    """Whether anything outside the search reads a value that may lead to what the search has allocated."""
    new: set[Operand | None] = set()
    for node in search:
        only_passes_on = isinstance(node, nodes.Move | nodes.Deref | nodes.Load | nodes.Stem)
        if not only_passes_on or not new.isdisjoint(node.reads()):
            new.update(slot for slot in node.writes() if slot.on_heap)
    inside, readers = set(search), builder.survey.readers(builder.frame.variant)
    return any(not inside.issuperset(readers.get(slot, ())) for slot in new)
