"""Decides which variants need the garbage collector, apart from loops, and which cannot leave garbage."""

from dataclasses import dataclass, field

from dgz.codegen.abi.convention import MOST_ARGUMENTS, has_ground_inputs, returns_terms
from dgz.ir import nodes, types
from dgz.ir.effects import ALLOCATES
from dgz.ir.nodes import Demand, Variant
from dgz.optimise.survey import Survey

_MAKING = nodes.MakePair | nodes.MakeList


@dataclass(eq=False, slots=True)
class GcPoints:
    """Each set is described at the function that finds it."""

    leaving_frames: set[Variant]
    list_building_loops: set[Variant] = field(default_factory=set)
    collecting_on_return: set[Variant] = field(default_factory=set)
    taking_region: set[Variant] = field(default_factory=set)


def find_gc_points(survey: Survey, optimise: bool) -> GcPoints:
    points = GcPoints(_find_leaving_frames(survey))
    if optimise:
        points.list_building_loops = _find_list_building_loops(survey)
        points.collecting_on_return = _find_collecting_on_return(survey)
        points.taking_region = _find_taking_region(points.collecting_on_return)
    return points


def _find_list_building_loops(survey: Survey) -> set[Variant]:
    """Loops that call nothing, and allocate only the one list that they return.

    Only the emitter knows where a choice is open, and so whether each last query really becomes a jump. It strikes
    out those for which one does not: see `activation.before_real_call`.
    """
    found = set()
    for variant, facts in survey.facts.items():
        if variant.demand is Demand.FIRST and len(facts.holes) == 1 and facts.is_loop and not facts.makes_terms:
            only_itself = all(call.variant is variant for call in facts.calls)
            if only_itself and not _pairs_before_calls(variant.body):
                found.add(variant)
    return found


def _find_collecting_on_return(survey: Survey) -> set[Variant]:
    """Those that return a term after building any number of others, which would stay for as long as it does."""
    unbounded: set[Variant] = set()
    found = set()
    for variant in survey.callees_first:
        facts = survey.facts[variant]
        if variant.demand is not Demand.FIRST or not returns_terms(variant):
            continue
        unbounded_calls = sum(call.variant in unbounded for call in facts.calls if call.variant is not variant)
        if unbounded_calls or (facts.calls_itself and facts.effects & ALLOCATES):
            unbounded.add(variant)
        sources_of_garbage = unbounded_calls + 1 if facts.is_loop else unbounded_calls
        if sources_of_garbage > 1 and not facts.tail_cycle and facts.is_loop == facts.calls_itself:
            found.add(variant)
    return found


def _find_taking_region(collecting_on_return: set[Variant]) -> set[Variant]:
    """Those that turn one term into another by way of much garbage. Their inputs may soon be garbage too.

    So a caller may pass its own region as a further argument, for the callee to collect with its own.
    """
    return {
        variant
        for variant in collecting_on_return
        if has_ground_inputs(variant)
        and len(variant.params) < MOST_ARGUMENTS
        and any(type & types.PAIR for type in variant.input_types)
    }


def _find_leaving_frames(survey: Survey) -> set[Variant]:
    """Those after whose queries the frame of a suspended multi-query may lie on the heap.

    A callee that starts from ground inputs and returns no term gives back all that it has allocated.
    """
    callers: dict[Variant, list[Variant]] = {variant: [] for variant in survey.facts}
    pending = []
    for variant, facts in survey.facts.items():
        for call in facts.calls:
            callee = call.variant
            if callee.demand is Demand.EACH and not call.tail:
                pending.append(variant)
            elif survey.facts[callee].tail_cycle or returns_terms(callee) or not has_ground_inputs(callee):
                callers[callee].append(variant)
    found = set()
    while pending:
        variant = pending.pop()
        if variant not in found:
            found.add(variant)
            pending += callers[variant]
    return found


def _pairs_before_calls(block: nodes.Block) -> bool:
    """Whether a pair is made anywhere but on the way out."""
    for index, node in enumerate(block):
        if isinstance(node, _MAKING):
            on_the_way = all(isinstance(later, _MAKING | nodes.Deref) for later in block[index:-1])
            return not on_the_way or not isinstance(block[-1], nodes.Exit)
        if any(map(_pairs_before_calls, node.blocks())):
            return True
    return False
