"""Decides which queries are compiled in line. Sizes are roughly in instructions."""

from typing import Final

from dgz.codegen.emit.builder import Builder
from dgz.ir import nodes
from dgz.ir.nodes import Demand
from dgz.lower.sections import Section
from dgz.optimise.survey import Survey, VariantFacts

NO_LARGER_THAN_A_CALL: Final = 2
SMALL_GENERATOR: Final = 10  # in line it needs no frame, and its caller no code to resume it
LARGEST_ONLY_USE: Final = 60  # in a larger routine, branches outgrow their short form
LARGEST_TAIL_CYCLE: Final = 400
MOST_IN_TAIL_CYCLE: Final = 8
MOST_LOCALS: Final = 11  # of 15, which leaves some for marks and counters
DEEPEST: Final = 12
MOST_OPEN_CHOICES: Final = 10  # around a generator that is inlined, since each keeps locals
DEEPEST_COPY: Final = 2  # of generators within generators, which multiply
# The budgets of one routine, in operations of the intermediate form. Copies are paid for by the code that is not one.
COPIES_PER_OPERATION: Final = 4
FREE_COPIES: Final = 40
MOST_MOVED_IN: Final = 4000


def is_small_cycle(survey: Survey, facts: VariantFacts) -> bool:
    """Whether a variant is one of a few that call each other last. Inlining makes one loop of those."""
    cycle = facts.tail_cycle
    return 0 < len(cycle) <= MOST_IN_TAIL_CYCLE and sum(survey.facts[each].size for each in cycle) <= LARGEST_TAIL_CYCLE


def should_inline(builder: Builder, call: nodes.Call, is_tail: bool) -> bool:
    survey, variant = builder.survey, call.variant
    facts = survey.facts[variant]
    enclosing = [frame.variant for frame in builder.frame.and_enclosing()]
    if variant in enclosing or len(enclosing) > DEEPEST:
        return False
    if is_tail and builder.root.variant in facts.tail_cycle and is_small_cycle(survey, facts):
        builder.attempt.cycle_budget -= facts.size
        return builder.attempt.cycle_budget >= 0
    if not builder.options.optimise or variant in builder.gc_points.collecting_on_return:
        return False
    if isinstance(variant.predicate, Section):
        return False
    if variant.demand is Demand.EACH and builder.state.fail.depth >= MOST_OPEN_CHOICES:
        return False
    # In a frame that is itself a copy, the only call is no longer the only one.
    only_use = facts.sites == 1 and all(survey.facts[each].sites == 1 for each in enclosing[:-1])
    if facts.size <= NO_LARGER_THAN_A_CALL and not facts.recursive:
        return _spend(builder, facts, only_use)
    if (facts.calls_itself and not facts.is_loop) or is_small_cycle(survey, facts):
        return False
    if builder.frame.outer_locals + survey.live_across[call] + facts.width > MOST_LOCALS:
        return False
    if variant.demand is Demand.EACH and facts.size <= SMALL_GENERATOR:
        copies = sum(each.demand is Demand.EACH and survey.facts[each].sites > 1 for each in enclosing[:-1])
        return copies < DEEPEST_COPY and _spend(builder, facts, only_use)
    is_worth_it = only_use and (is_tail or facts.size <= LARGEST_ONLY_USE or variant.demand is Demand.EACH)
    return is_worth_it and _spend(builder, facts, only_use)


def _spend(builder: Builder, facts: VariantFacts, only_use: bool) -> bool:
    """Takes a variant's operations from the routine's budget, if there are enough."""
    attempt = builder.attempt
    if only_use:
        fits = attempt.moved_in + facts.operations <= MOST_MOVED_IN
        if fits:
            attempt.moved_in += facts.operations
    else:
        own = builder.survey.facts[builder.root.variant].operations + attempt.moved_in
        fits = attempt.copied + facts.operations <= COPIES_PER_OPERATION * own + FREE_COPIES
        if fits:
            attempt.copied += facts.operations
    return fits
