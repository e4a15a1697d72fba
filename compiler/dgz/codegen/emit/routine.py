"""Generates a routine for each variant that needs one, callees first, so that callers know what they can assume."""

from collections import Counter
from dataclasses import replace
from typing import Final

from dgz.codegen.abi.convention import (
    CHOICE,
    MOST_ARGUMENTS,
    Plan,
    Summary,
    Unit,
    further_input,
    has_ground_inputs,
    returns_terms,
)
from dgz.codegen.emit import arithmetic, construction, control, generators, queries, state, switches, terms
from dgz.codegen.emit.activation import run_frame
from dgz.codegen.emit.backtracking import BOUNDARY, HEAP, TRAIL, Choice, Level, Mark, Return, State, Version
from dgz.codegen.emit.builder import Emitter, Frame
from dgz.codegen.emit.output import operations
from dgz.codegen.emit.output.system import InputOutput
from dgz.codegen.plan.gc_points import (
    find_collecting_on_return,
    find_inheritors,
    find_leaving_frames,
    find_mere_builders,
)
from dgz.codegen.plan.inlining import LARGEST_TAIL_CYCLE
from dgz.codegen.plan.storage import Storage
from dgz.codegen.plan.tables import Data
from dgz.ir.nodes import Demand, Variant
from dgz.optimise.survey import ALLOCATES, BINDS, STOPS, Survey
from dgz.options import Options
from dgz.zcode.instructions import Code, Instr, Label, Operand, Routine, Symbol, Temp

# Importing these gives the emitter its handlers.
HANDLERS: Final = (arithmetic, construction, queries, control, generators, operations, switches, terms, state)
SMALLEST_WRAPPED: Final = 200  # a routine with so many ways out is sealed once, by another around it


class Routines:
    def __init__(self, options: Options, survey: Survey, io: InputOutput, data: Data, storage: Storage) -> None:
        self.unit = Unit(options, survey, io, data, storage, self.summary_of)
        self.unit.leaving_frames = find_leaving_frames(survey)
        if options.optimise:
            self.unit.mere_builders = find_mere_builders(survey)
            self.unit.collecting_on_return = find_collecting_on_return(survey)
            self.unit.inheritors = find_inheritors(self.unit.collecting_on_return)
        self.regions: dict[Routine, Temp] = {}
        self.routines: dict[Variant, Routine] = {}
        self.summaries: dict[Variant, Summary] = {}
        self.all: list[tuple[Routine, Summary]] = []
        self._promised: set[Variant] = set()
        self._names: Counter[str] = Counter()

    def summary_of(self, variant: Variant) -> Summary:
        if variant not in self.summaries:
            self.summaries[variant] = self._worst_case(variant)
            self._generate(variant)
        elif variant not in self.routines:
            self._promised.add(variant)
        return self.summaries[variant]

    def _worst_case(self, variant: Variant) -> Summary:
        """What holds of a routine that is still being generated."""
        name = f"({variant.predicate.name})"
        self._names[name] += 1
        if self._names[name] > 1:
            name += f" {self._names[name]}"
        facts = self.unit.survey.facts[variant]
        each = variant.demand is Demand.EACH
        effects = failing = facts.effects & ~STOPS | ALLOCATES * each
        if _is_sealed(variant) and not facts.tail_cycle:
            effects, failing = effects & ALLOCATES * returns_terms(variant), 0
        fails, stops = variant not in self.unit.survey.certain, bool(facts.effects & STOPS)
        worst = Summary(name, bool(variant.output_types), variant.succeeds, fails, stops, effects, failing, each, None)
        worst.reads_boundary = bool(facts.effects & BINDS) and not has_ground_inputs(variant)
        return worst

    def _generate(self, variant: Variant) -> None:
        worst = self.summaries[variant]
        facts = self.unit.survey.facts[variant]
        loop_effects: dict[Variant, int] = {}
        is_large = facts.size >= SMALLEST_WRAPPED and not facts.tail_cycle
        is_wrapped = is_large and _is_sealed(variant) and not returns_terms(variant)
        while True:
            summary = Summary(worst.name, worst.has_outputs)
            plan = Plan(summary, _is_sealed(variant) and not is_wrapped, loop_effects, LARGEST_TAIL_CYCLE * 2)
            routine = self._attempt(variant, plan)
            if not plan.is_wrong:
                break
        self.routines[variant] = routine
        self.all.append((routine, summary))
        if is_wrapped and summary.effects | summary.effects_of_failure:
            self.all.append(_wrapped(routine, summary))
        self.summaries[variant] = self.all[-1][1]
        assert variant not in self._promised or _keeps_to(self.summaries[variant], worst), "callers assumed too much"

    def _attempt(self, variant: Variant, plan: Plan) -> Routine:
        trail, heap = Level(Version()), Level(Version())
        variables = not has_ground_inputs(variant)
        root = Frame(variant, State(Choice(trail, heap, variables, None), trail, heap, variables), 0)
        root.results = [Temp() for _ in variant.output_types]
        e = Emitter(self.unit, plan, root, self.unit.survey.facts[variant].modes)
        params = [Temp() for _ in variant.params[:MOST_ARGUMENTS]]
        args: list[Operand] = [*params]
        args += (e.compute("move", further_input(index)) for index in range(len(params), len(variant.params)))
        if variant in self.unit.inheritors:
            root.region, given = Temp(), Label()
            params.append(root.region)
            e.branch("jz", root.region, to=given, when=False)
            e.move(HEAP, root.region)
            e.label(given)
        boundary = Mark(BOUNDARY)
        e.placeholder(boundary.code)
        marked = e.mark()
        failure = e.barrier = Return(marked.trail, marked.heap, plan.sealed, boundary if variables else None)
        root.entry = e.state = marked._replace(fail=failure)
        e.track(failure)
        run_frame(e, root, args)
        summary = plan.summary
        # Its callers may have been generated already, on the assumption that it suspends.
        summary.suspends |= variant.demand is Demand.EACH and variant in self._promised
        for clearing in plan.no_more_solutions if summary.suspends else ():
            clearing.append(Instr("move", (0,), CHOICE))
        with e.aside(Label()):
            e.placeholder(failure.code)
            e.leave("unreachable")
        code = e.finish()
        summary.reads_boundary = bool(boundary.code)
        summary.fails = failure.failed_to and variant not in self.unit.survey.certain
        summary.stops = bool(failure.effects & STOPS)
        summary.effects_of_failure |= failure.effects & (BINDS | ALLOCATES)
        routine = Routine(summary.name, code, params)
        if root.region is not None:
            self.regions[routine] = root.region
        return routine


def _keeps_to(actual: Summary, promised: Summary) -> bool:
    """Whether a routine does no more than was assumed by those of its callers that were generated before it."""
    return (
        actual.succeeds <= promised.succeeds
        and actual.stops <= promised.stops
        and not actual.effects & ~promised.effects
        and not actual.effects_of_failure & ~promised.effects_of_failure
    )


def _is_sealed(variant: Variant) -> bool:
    """Whether its routine drops what it added to the trail, and to the heap unless it returns a term."""
    return has_ground_inputs(variant) and variant.demand is not Demand.EACH


def _wrapped(inner: Routine, summary: Summary) -> tuple[Routine, Summary]:
    """Gives the routine's name to a new one that seals it."""
    effects = summary.effects | summary.effects_of_failure
    sealed = replace(summary, effects=0, effects_of_failure=0)
    inner.name = summary.name = f"{sealed.name} rules"
    params, result = [Temp() for _ in inner.params], Temp()
    saved = {register: Temp() for register, effect in ((TRAIL, BINDS), (HEAP, ALLOCATES)) if effects & effect}
    code: Code = [
        *(Instr("move", (register,), temp) for register, temp in saved.items()),
        Instr("call", (Symbol(inner.name), *params), result),
        *(Instr("move", (temp,), register) for register, temp in saved.items()),
        Instr("ret", (result,)),
    ]
    return Routine(sealed.name, code, params), sealed
