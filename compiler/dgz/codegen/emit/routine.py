"""Generates a routine for each variant that needs one, callees first, so that callers know what they can assume."""

from collections import Counter
from dataclasses import replace

from dgz.codegen.abi.convention import (
    BOUNDARY,
    CHOICE,
    MOST_ARGUMENTS,
    Summary,
    further_input,
    has_ground_inputs,
    returns_terms,
)
from dgz.codegen.abi.symbols import HEAP, TRAIL
from dgz.codegen.emit.activation import run_frame
from dgz.codegen.emit.attempt import Attempt
from dgz.codegen.emit.backtracking import Choice, Level, Mark, Return, State, Version
from dgz.codegen.emit.builder import Builder, Frame
from dgz.codegen.emit.dispatch import emit_node
from dgz.codegen.plan.inlining import LARGEST_TAIL_CYCLE, budget_for_hot_copies
from dgz.codegen.plan.remarks import Remarks
from dgz.codegen.plan.story import StoryPlan
from dgz.ir.effects import ALLOCATES, BINDS, STOPS, SideEffect
from dgz.ir.nodes import Demand, Variant
from dgz.zcode.instructions import Code, Instr, Label, Operand, Routine, Symbol, Temp


class Routines:
    """The routines that have been emitted for a story so far."""

    def __init__(self, plan: StoryPlan) -> None:
        self.plan = plan
        self.remarks = Remarks()
        self.made_to_order: dict[str, tuple[list[Temp], Code]] = {}  # small routines: their parameters and code
        self.regions: dict[Routine, Temp] = {}  # the parameter by which each may get its caller's region
        self.routines: dict[Variant, Routine] = {}
        self.summaries: dict[Variant, Summary] = {}
        self.all: list[tuple[Routine, Summary]] = []  # with the wrappers, which belong to no variant
        self.hot_copies_left = budget_for_hot_copies(plan.survey)
        self._assumed_by_callers: set[Variant] = set()
        self._names: Counter[str] = Counter()

    def generate_once(self, variant: Variant) -> Summary:
        """Generates the variant's routine, unless that has been done or is under way. Says what callers may assume."""
        if variant not in self.summaries:
            self.summaries[variant] = self._worst_case(variant)
            self._generate(variant)
        elif variant not in self.routines:
            self._assumed_by_callers.add(variant)
        return self.summaries[variant]

    def in_order(self) -> list[Routine]:
        """Those of the variants, callees first, and then those that were made to order."""
        routines = [routine for routine, _ in self.all]
        return routines + [Routine(name, code, params) for name, (params, code) in self.made_to_order.items()]

    def _worst_case(self, variant: Variant) -> Summary:
        """What holds of a routine that is still being generated."""
        name = f"({variant.predicate.name})"
        self._names[name] += 1
        if self._names[name] > 1:
            name += f" {self._names[name]}"
        facts = self.plan.survey.facts[variant]
        may_suspend = variant.demand is Demand.EACH
        effects = facts.effects & ~STOPS
        if may_suspend:
            effects |= ALLOCATES  # for its frame
        effects_of_failure = effects
        if _can_clean_up(variant) and not facts.tail_cycle:
            effects = effects & ALLOCATES if returns_terms(variant) else SideEffect.NONE
            effects_of_failure = SideEffect.NONE
        return Summary(
            name,
            has_outputs=bool(variant.output_types),
            succeeds=variant.succeeds,
            fails=not variant.never_fails,
            stops=STOPS in facts.effects,
            effects=effects,
            effects_of_failure=effects_of_failure,
            suspends=may_suspend,
            resumes_as=None,
            reads_boundary=BINDS in facts.effects and not has_ground_inputs(variant),
        )

    def _generate(self, variant: Variant) -> None:
        worst = self.summaries[variant]
        facts = self.plan.survey.facts[variant]
        loop_effects: dict[Variant, SideEffect] = {}
        is_large = facts.size >= self.plan.options.tuning.smallest_wrapped and not facts.tail_cycle
        is_wrapped = is_large and _can_clean_up(variant) and not returns_terms(variant)
        while True:
            summary = Summary(worst.name, worst.has_outputs)
            attempt = Attempt(
                summary=summary,
                cleans_up=_can_clean_up(variant) and not is_wrapped,
                loop_effects=loop_effects,
                cycle_budget=LARGEST_TAIL_CYCLE * 2,
            )
            routine = self._attempt(variant, attempt)
            if not attempt.is_wrong:
                break
            self.hot_copies_left += attempt.hot_copies
        self.routines[variant] = routine
        self.all.append((routine, summary))
        if is_wrapped and summary.effects | summary.effects_of_failure:
            self.all.append(_wrapped(routine, summary))
        self.summaries[variant] = self.all[-1][1]
        assert variant not in self._assumed_by_callers or _keeps_to(self.summaries[variant], worst), (
            "callers assumed too much"
        )

    def _attempt(self, variant: Variant, attempt: Attempt) -> Routine:
        trail, heap = Level(Version()), Level(Version())
        variables = not has_ground_inputs(variant)
        stand_in = Choice(trail, heap, variables, barrier=None)  # until the marks for the real one have been emitted
        root = Frame(variant, entry=State(stand_in, trail, heap, variables), cleanup_depth=0)
        root.heat = self.plan.survey.frequencies.heat[variant]
        root.results = [Temp() for _ in variant.output_types]
        builder = Builder(self, attempt, root, emit_node)
        params = [Temp() for _ in variant.params[:MOST_ARGUMENTS]]
        args: list[Operand] = [*params]
        args += (builder.compute("move", further_input(index)) for index in range(len(params), len(variant.params)))
        if variant in self.plan.gc_points.taking_region:
            root.region, given = Temp(), Label()
            params.append(root.region)
            builder.branch("jz", root.region, to=given, when=False)
            builder.move(HEAP, root.region)
            builder.label(given)
        boundary = Mark(BOUNDARY)
        builder.placeholder(boundary.code)
        marked = builder.mark()
        failure = builder.barrier = Return(
            marked.trail, marked.heap, cleans_up=attempt.cleans_up, inherited=boundary if variables else None
        )
        root.entry = builder.state = marked._replace(fail=failure)
        builder.track(failure)
        run_frame(builder, root, args)
        summary = attempt.summary
        # Its callers may have been generated already, on the assumption that it suspends.
        summary.suspends |= variant.demand is Demand.EACH and variant in self._assumed_by_callers
        if summary.suspends:
            for clearing in attempt.no_more_solutions:
                clearing.append(Instr("move", (0,), CHOICE))
        with builder.out_of_line(Label()):
            builder.placeholder(failure.code)
            builder.leave("unreachable")
        code = builder.finish()
        summary.reads_boundary = bool(boundary.code)
        summary.fails = failure.failed_to and not variant.never_fails
        summary.stops = bool(failure.effects & STOPS)
        summary.effects_of_failure |= failure.effects & (BINDS | ALLOCATES)
        routine = Routine(summary.name, code, params)
        if root.region is not None:
            self.regions[routine] = root.region
        return routine


def _keeps_to(actual: Summary, assumed: Summary) -> bool:
    """Whether a routine does no more than was assumed by those of its callers that were generated before it."""
    return (
        (assumed.succeeds or not actual.succeeds)
        and (assumed.stops or not actual.stops)
        and actual.effects in assumed.effects
        and actual.effects_of_failure in assumed.effects_of_failure
    )


def _can_clean_up(variant: Variant) -> bool:
    """Whether its routine drops what it added to the trail, and to the heap unless it returns a term."""
    return has_ground_inputs(variant) and variant.demand is not Demand.EACH


def _wrapped(inner: Routine, summary: Summary) -> tuple[Routine, Summary]:
    """Gives the routine's name to a new one that calls it and then cleans up."""
    effects = summary.effects | summary.effects_of_failure
    outer = replace(summary, effects=SideEffect.NONE, effects_of_failure=SideEffect.NONE)
    inner.name = summary.name = f"{outer.name} rules"
    params, result = [Temp() for _ in inner.params], Temp()
    saved = {register: Temp() for register, effect in ((TRAIL, BINDS), (HEAP, ALLOCATES)) if effects & effect}
    code: Code = [
        *(Instr("move", (register,), temp) for register, temp in saved.items()),
        Instr("call", (Symbol(inner.name), *params), result),
        *(Instr("move", (temp,), register) for register, temp in saved.items()),
        Instr("ret", (result,)),
    ]
    return Routine(outer.name, code, params), outer
