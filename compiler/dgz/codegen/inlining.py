"""Decides which queries are compiled in line. Sizes are roughly in instructions."""

from typing import Final

from dgz.analysis.survey import Facts, Survey
from dgz.codegen.emitter import Emitter
from dgz.ir import nodes
from dgz.ir.nodes import Demand

NO_LARGER_THAN_A_CALL: Final = 2
SMALL_GENERATOR: Final = 10  # in line it needs no frame, and its caller no code to resume it
LARGEST_ONLY_USE: Final = 60  # in a larger routine, branches outgrow their short form
LARGEST_TAIL_CYCLE: Final = 400
MOST_IN_TAIL_CYCLE: Final = 8
MOST_LOCALS: Final = 11  # of 15, which leaves some for marks and counters
DEEPEST: Final = 12


def is_small_cycle(survey: Survey, facts: Facts) -> bool:
    """Whether a variant is one of a few that call each other last. Inlining makes one loop of those."""
    cycle = facts.tail_cycle
    return 0 < len(cycle) <= MOST_IN_TAIL_CYCLE and sum(survey.facts[each].size for each in cycle) <= LARGEST_TAIL_CYCLE


def should_inline(e: Emitter, call: nodes.Call, is_tail: bool) -> bool:
    survey, variant = e.unit.survey, call.variant
    facts = survey.facts[variant]
    lineage = [frame.variant for frame in e.frame.lineage()]
    if variant in lineage or len(lineage) > DEEPEST:
        return False
    if is_tail and e.root.variant in facts.tail_cycle and is_small_cycle(survey, facts):
        e.plan.cycle_budget -= facts.size
        return e.plan.cycle_budget >= 0
    if not e.unit.options.optimise or variant in e.unit.collecting_on_return:
        return False
    if facts.size <= NO_LARGER_THAN_A_CALL and not facts.recursive:
        return True
    if facts.calls_itself and not facts.is_loop or is_small_cycle(survey, facts):
        return False
    if e.frame.pressure + survey.live_across[call] + facts.width > MOST_LOCALS:
        return False
    if variant.demand is Demand.EACH and facts.size <= SMALL_GENERATOR:
        return True
    # In a frame that is itself a copy, the only call is no longer the only one.
    only_use = facts.sites == 1 and all(survey.facts[each].sites == 1 for each in lineage[:-1])
    return only_use and (is_tail or facts.size <= LARGEST_ONLY_USE or variant.demand is Demand.EACH)
