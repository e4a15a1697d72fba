"""The steps from the IR to all that the linker needs, in order: plan, emit, tidy, allocate, complete and shrink."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

from dgz.codegen.abi.features import Feature
from dgz.codegen.abi.library import RARELY_USED, support_library
from dgz.codegen.emit.builder import UNDEFINED
from dgz.codegen.emit.routine import Routines
from dgz.codegen.passes.spacing.simplify import simplify_spacing
from dgz.codegen.passes.spilled_locals import Spills
from dgz.codegen.passes.stack_spill import bound_the_stack
from dgz.codegen.passes.yields import expand_yields
from dgz.codegen.plan.economy import Economy
from dgz.codegen.plan.story import Lowered, StoryPlan, plan_story
from dgz.options import Options
from dgz.program.model import Program
from dgz.zcode.errors import LimitError
from dgz.zcode.image import Image
from dgz.zcode.instructions import STACK, Instr, Label, Routine, Symbol
from dgz.zcode.link.memory import MOST_ADDRESSABLE, MOST_OBJECTS, OBJECT_BYTES
from dgz.zcode.opt.passes import optimise
from dgz.zcode.regalloc.allocate import allocate
from dgz.zcode.text.dictionary import ENTRY_BYTES
from dgz.zcode.verify import verify_image


@dataclass(eq=False)
class Generated:
    image: Image
    routines: Routines

    def explain(self, name: str, with_code: bool = False) -> str:
        """How the predicate with this signature was compiled; `with_code` adds its intermediate form."""
        from dgz.codegen.explain import explain

        return explain(name, self.routines, with_code)


def check_object_count(program: Program) -> None:
    if len(program.objects) > MOST_OBJECTS:
        raise LimitError("too many objects", "objects", len(program.objects), MOST_OBJECTS)


def generate(lowered: Lowered, options: Options) -> Generated | None:
    """Returns None if memory is short, and the next Economy should be tried. Raises LimitError if nothing can help."""
    plan = plan_story(lowered, options)
    emitted = _emit(plan, lowered.economy)

    # Objects and pairs share a range of values, so the very largest heaps give up a word for each object.
    lacking = plan.data.words_lacking()
    if 0 < lacking <= min(len(lowered.program.objects) + 2, options.heap // 2):
        plan = plan_story(lowered, replace(options, heap=options.heap - lacking))
        emitted = _emit(plan, lowered.economy)
    if lowered.economy is not Economy.TABLES_IN_CODE and _is_short_of_memory(plan):
        return None
    plan.data.check()

    routines = emitted.in_order()
    features = _features(plan, lowered.economy)
    if options.optimise:
        _tidy_spacing(routines, plan, features)
    _tidy(routines, emitted)
    _allocate(routines, emitted)
    _complete(emitted, features)
    if options.optimise and not options.serves_tools:
        from dgz.zcode.shrink.passes import shrink

        plan.image.rare.update(RARELY_USED)
        plan.image.prose.update(routine.name for routine in routines)
        shrink(plan.image, options.verify, options.counts, options.tuning)
    return Generated(plan.image, emitted)


def _emit(plan: StoryPlan, economy: Economy) -> Routines:
    """Writes a routine for each variant that the entries reach, unless it is compiled in line."""
    emitted = Routines(plan)
    for symbol, variant in (("PROGRAM_ENTRY", plan.module.entry), ("ERROR_ENTRY", plan.module.error_entry)):
        plan.image.constants[symbol] = Symbol(emitted.generate_once(variant).name)
    plan.io.finish(names_in_code=economy.saves_memory)
    return emitted


def _is_short_of_memory(plan: StoryPlan) -> bool:
    image = plan.image
    size = plan.options.tuning.other_memory + OBJECT_BYTES * len(image.objects) + ENTRY_BYTES * plan.data.space.words
    size += sum(table.size for table in image.tables.values())
    return size > MOST_ADDRESSABLE or plan.data.words_lacking() > 0


def _features(plan: StoryPlan, economy: Economy) -> set[Feature]:
    features = set(plan.io.features)
    if economy.saves_memory:
        features.add(Feature.MAPS_IN_CODE)
    if plan.options.collect_always:
        features.add(Feature.COLLECT_ALWAYS)
    if plan.storage.wide_counters:
        features.add(Feature.WIDE_COUNTERS)
    return features


def _tidy_spacing(routines: list[Routine], plan: StoryPlan, features: set[Feature]) -> None:
    library = support_library(features)

    def find(name: str) -> Routine | None:
        if name in plan.image.routines:
            return plan.image.routines[name]
        return library.routine(name) if name in library else None

    simplify_spacing(routines, find, plan.io.charset, plan.options.tuning)


def _tidy(routines: list[Routine], emitted: Routines) -> None:
    """Runs the optimisations that know nothing of Dialog."""
    truth_only = {routine for routine, summary in emitted.all if not summary.has_outputs}
    options = emitted.plan.options
    for routine in routines:
        optimise(
            routine,
            quick=not options.optimise,
            truth_only=routine in truth_only,
            verify=options.verify,
            tuning=options.tuning,
        )


def _allocate(routines: list[Routine], emitted: Routines) -> None:
    """Gives each temporary a local. Only then is it known what a routine must save when it is suspended."""
    image, options = emitted.plan.image, emitted.plan.options
    spills = Spills(image, emitted)
    for routine in routines:
        spiller = partial(spills.place, routine)
        allocate(routine, spiller, quick=not options.optimise, verify=options.verify, tuning=options.tuning)
        routine.code = [item for item in routine.code if not _only_bounds_a_lifetime(item)]
        expand_yields(routine, image)
        image.routines[routine.name] = routine


def _complete(emitted: Routines, features: set[Feature]) -> None:
    """Adds the code that bounds the call stack, and the support routines that the story uses."""
    plan = emitted.plan
    summaries = {summary.name: summary for _, summary in emitted.all}
    options = plan.options
    shares_code = options.optimise and not options.debug
    fewest_gated = options.tuning.fewest_calls_gated if shares_code else None
    counts_in_line = options.tuning.counts_calls_in_line or not shares_code
    for group in bound_the_stack(plan.image, summaries, options.stack, fewest_gated, counts_in_line):
        emitted.remarks.recursive.update(group.members)
    support_library(features).supply(plan.image)
    if plan.options.verify:
        verify_image(plan.image, "expanding yields and bounding the stack")


def _only_bounds_a_lifetime(item: Instr | Label) -> bool:
    """A temporary that has been spilled is written by `storew`."""
    if not isinstance(item, Instr) or item.op not in ("move", "storew"):
        return False
    return item.args[-1] == UNDEFINED and item.store is not STACK and STACK not in item.args
