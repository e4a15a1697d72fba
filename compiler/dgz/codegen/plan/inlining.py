"""Decides which queries are compiled in line. Sizes are roughly in instructions."""

from typing import Final

from dgz.codegen.emit.builder import Builder
from dgz.ir import nodes
from dgz.ir.nodes import Demand
from dgz.lower.sections import Section
from dgz.optimise.costs import BYTES_PER_INSTRUCTION, CALL_CYCLES, SUSPENSION_CYCLES
from dgz.optimise.survey import Survey, VariantFacts
from dgz.tuning import Tuning

SMALL_GENERATOR: Final = 8  # in line it needs no frame, and its caller no code to resume it
LARGEST_TAIL_CYCLE: Final = 100
SHARE_OF_RESUMPTIONS: Final = 0.4  # among the calls to a generator
DEEPEST: Final = 12
DEEPEST_COPY: Final = 2  # of generators within generators, which multiply
# The budgets of one routine, in operations of the intermediate form. Copies are paid for by the code that is not one.
COPIES_PER_OPERATION: Final = 4
FREE_COPIES: Final = 40
# The budget of the whole story, for copies that are made because they run often.
HOT_SHARE: Final = 0.05
FREE_HOT_COPIES: Final = 300


def is_small_cycle(survey: Survey, facts: VariantFacts, tuning: Tuning) -> bool:
    """Whether a variant is one of a few that call each other last. Inlining makes one loop of those."""
    cycle = facts.tail_cycle
    return (
        0 < len(cycle) <= tuning.most_in_tail_cycle
        and sum(survey.facts[each].size for each in cycle) <= LARGEST_TAIL_CYCLE
    )


def joins_loop(builder: Builder, call: nodes.Call) -> bool:
    """Whether a last query is to another member of the routine's own small cycle, and its budget has room for that."""
    facts = builder.survey.facts[call.variant]
    is_member = builder.root.variant in facts.tail_cycle and is_small_cycle(
        builder.survey, facts, builder.options.tuning
    )
    is_open = any(frame.variant is call.variant for frame in builder.frame.and_enclosing())
    return is_member and not is_open and builder.attempt.cycle_budget >= facts.size


def budget_for_hot_copies(survey: Survey) -> int:
    return FREE_HOT_COPIES + int(HOT_SHARE * sum(facts.operations for facts in survey.facts.values()))


def should_inline(builder: Builder, call: nodes.Call, is_tail: bool) -> bool:
    survey, variant = builder.survey, call.variant
    facts, tuning = survey.facts[variant], builder.options.tuning
    enclosing = [frame.variant for frame in builder.frame.and_enclosing()]
    if variant in enclosing or len(enclosing) > DEEPEST:
        return False
    if is_tail and builder.root.variant in facts.tail_cycle and is_small_cycle(survey, facts, tuning):
        builder.attempt.cycle_budget -= facts.size
        return builder.attempt.cycle_budget >= 0
    if not builder.options.optimise or variant in builder.gc_points.collecting_on_return:
        return False
    if isinstance(variant.predicate, Section):
        return False
    if variant.demand is Demand.EACH and builder.state.fail.depth >= tuning.most_open_choices:
        return False
    # In a frame that is itself a copy, the only call is no longer the only one.
    only_use = facts.sites == 1 and all(survey.facts[each].sites == 1 for each in enclosing[:-1])
    if facts.size <= tuning.size_of_a_call and not facts.recursive:
        return _spend(builder, facts, only_use)
    if (facts.calls_itself and not facts.is_loop) or is_small_cycle(survey, facts, tuning):
        return False
    locals_needed = builder.frame.outer_locals + survey.live_across[call] + facts.width
    copies = sum(each.demand is Demand.EACH and survey.facts[each].sites > 1 for each in enclosing[:-1])
    may_copy = not only_use and copies < DEEPEST_COPY and locals_needed <= _most_hot_locals(builder)
    if may_copy and _copy_pays(builder, call) and _spend_on_hot_copy(builder, facts):
        return True
    if locals_needed > tuning.most_inlined_locals:
        return False
    if variant.demand is Demand.EACH and facts.size <= SMALL_GENERATOR:
        return copies < DEEPEST_COPY and _spend(builder, facts, only_use)
    is_worth_it = only_use and (is_tail or facts.size <= tuning.largest_only_use or variant.demand is Demand.EACH)
    return is_worth_it and _spend(builder, facts, only_use)


def _most_hot_locals(builder: Builder) -> int:
    """The frames of a recursion pile up, and if they outgrow the stack that costs far more than a copy saves."""
    facts, tuning = builder.survey.facts[builder.root.variant], builder.options.tuning
    if facts.recursive and not facts.is_loop:
        return min(facts.width, tuning.most_hot_locals)
    return tuning.most_hot_locals


def _copy_pays(builder: Builder, call: nodes.Call) -> bool:
    survey, variant = builder.survey, call.variant
    cycles: float = CALL_CYCLES
    if variant.demand is Demand.EACH and not builder.commits:
        is_counted = survey.frequencies.counted is not None  # then each resumption is among the calls
        cycles += SUSPENSION_CYCLES * (SHARE_OF_RESUMPTIONS if is_counted else survey.frequencies.solutions[variant])
    added = survey.facts[variant].size_with_helpers * BYTES_PER_INSTRUCTION
    return builder.pays(call, cycles_saved=cycles, bytes_added=added)


def _spend_on_hot_copy(builder: Builder, facts: VariantFacts) -> bool:
    fits = facts.operations <= builder.routines.hot_copies_left
    if fits:
        builder.routines.hot_copies_left -= facts.operations
        builder.attempt.hot_copies += facts.operations
    return fits


def _spend(builder: Builder, facts: VariantFacts, only_use: bool) -> bool:
    """Takes a variant's operations from the routine's budget, if there are enough."""
    attempt = builder.attempt
    if only_use:
        fits = attempt.moved_in + facts.operations <= builder.options.tuning.most_moved_in
        if fits:
            attempt.moved_in += facts.operations
    else:
        own = builder.survey.facts[builder.root.variant].operations + attempt.moved_in
        fits = attempt.copied + facts.operations <= COPIES_PER_OPERATION * own + FREE_COPIES
        if fits:
            attempt.copied += facts.operations
    return fits
