"""From a resolved program to everything that the linker needs."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import Final

from dgz.codegen.abi.features import Feature
from dgz.codegen.abi.library import support_library
from dgz.codegen.emit.builder import UNDEFINED
from dgz.codegen.emit.output.system import InputOutput
from dgz.codegen.emit.routine import Routines
from dgz.codegen.passes.spilled_locals import Spills
from dgz.codegen.passes.stack_spill import bound_the_stack
from dgz.codegen.passes.yields import expand_yields
from dgz.codegen.plan.gc_points import find_gc_points
from dgz.codegen.plan.storage import Storage
from dgz.codegen.plan.story import StoryPlan
from dgz.codegen.plan.tables import StaticData
from dgz.ir.operands import Constants, WordCutting
from dgz.lower.entry import lower, spare_flag_lists
from dgz.optimise.passes import optimise as optimise_ir
from dgz.options import HEAP_SIZES, Options
from dgz.program import model
from dgz.program.usage import find_usage
from dgz.zcode.errors import LimitError
from dgz.zcode.image import Image, Table
from dgz.zcode.instructions import STACK, Instr, Label, Routine, Symbol
from dgz.zcode.link.memory import MOST_ADDRESSABLE, MOST_OBJECTS, OBJECT_BYTES
from dgz.zcode.opt.passes import optimise
from dgz.zcode.regalloc.allocate import allocate
from dgz.zcode.text.charset import Charset
from dgz.zcode.text.dictionary import ENTRY_BYTES

OTHER_MEMORY: Final = 1800  # an allowance for the header, the globals, abbreviations and the support tables


@dataclass(eq=False)
class Generated:
    image: Image
    charset: Charset
    program: model.Program
    routines: Routines

    def explain(self, name: str, with_code: bool = False) -> str:
        """How the predicate with this signature was compiled; `with_code` adds its intermediate form."""
        from dgz.codegen.explain import explain

        return explain(name, self.program, self.routines, with_code)


def generate(program: model.Program, options: Options) -> Generated:
    """Raises LimitError if the program cannot fit."""
    if len(program.objects) > MOST_OBJECTS:
        raise LimitError("too many objects", "objects", len(program.objects), MOST_OBJECTS)
    builder = _start(program, options)
    if builder.is_crowded():
        builder = _start(program, options, frugal=True)
    if builder.is_crowded():
        builder = _start(program, options, frugal=True, uses_tables=False)
    return builder.finish()


def _start(program: model.Program, options: Options, frugal: bool = False, uses_tables: bool = True) -> _Builder:
    """Objects and pairs share a range of values, so the very largest heaps give up a word for each object."""
    builder = _Builder(program, options, frugal, uses_tables)
    lacking = builder.values_lacking()
    if 0 < lacking <= min(len(program.objects) + 2, options.heap // 2):
        return _Builder(program, replace(options, heap=options.heap - lacking), frugal, uses_tables)
    return builder


class _Builder:
    """A `frugal` build keeps object names and word maps in code, which is larger but needs no addressable memory.

    At -O0 it also takes no more memory than an optimised one, at some cost in time.
    """

    def __init__(self, program: model.Program, options: Options, frugal: bool, uses_tables: bool) -> None:
        self._program = program
        self._options = options
        metadata = program.metadata
        self._image = image = Image(5 if options.format == "z5" else 8, "main")
        image.release = 1 if metadata.release is None else metadata.release
        image.serial = options.serial or image.serial
        image.ifid = metadata.ifid
        usage = find_usage(program)
        self._io = InputOutput(program, options, image, usage.features)
        self._io.features |= {Feature.MAPS_IN_CODE} if frugal else set()
        self._add_heaps(frugal)
        constants = Constants(WordCutting(key_of=self._io.word, ending_of=self._io.optional_part), uses_tables)
        if frugal and not options.optimise:
            spare_flag_lists(program, usage, constants, options)
        lowered = lower(program, usage, constants, options)
        survey = optimise_ir(lowered, options)
        self._data = StaticData(image, self._io.space, constants, self._io.word, maps_in_code=frugal)
        self._storage = Storage(program, usage, survey, lowered.stored_types, self._data, image)
        self._routines = Routines(
            StoryPlan(
                options=options,
                survey=survey,
                image=image,
                io=self._io,
                data=self._data,
                storage=self._storage,
                gc_points=find_gc_points(survey, options.optimise),
            )
        )
        image.constants["PROGRAM_ENTRY"] = Symbol(self._routines.generate_once(lowered.entry).name)
        image.constants["ERROR_ENTRY"] = Symbol(self._routines.generate_once(lowered.error_entry).name)
        self._io.finish(names_in_code=frugal)

    def is_crowded(self) -> bool:
        """Whether the tables may not fit in addressable memory."""
        image = self._image
        tables = sum(len(table.data) * (1 if isinstance(table.data, bytes) else 2) for table in image.tables.values())
        size = tables + OBJECT_BYTES * len(image.objects) + ENTRY_BYTES * self._io.space.words + OTHER_MEMORY
        return size > MOST_ADDRESSABLE or self.values_lacking() > 0

    def values_lacking(self) -> int:
        """By how many words the constant lists outrun the values that can point at them."""
        return len(self._image.tables["CONSTANT_LISTS"].data) - self._data.room

    def finish(self) -> Generated:
        image, options = self._image, self._options
        self._data.check()
        summaries = {summary.name: summary for _, summary in self._routines.all}
        routines = [routine for routine, _ in self._routines.all]
        routines += (Routine(name, code, params) for name, (params, code) in self._routines.made_to_order.items())
        if options.optimise:
            self._io.tidy(routines)
        spills = Spills(image, self._routines)
        for routine in routines:
            truth_only = routine.name in summaries and not summaries[routine.name].has_outputs
            optimise(routine, quick=not options.optimise, truth_only=truth_only)
            allocate(routine, partial(spills.place, routine), quick=not options.optimise)
            routine.code = [item for item in routine.code if not _is_undefining(item)]
            expand_yields(routine, image)
            image.routines[routine.name] = routine
        for region in bound_the_stack(image, summaries, options.stack):
            self._routines.remarks.recursive.update(region.members)
        features = set(self._io.features)
        features |= {Feature.COLLECT_ALWAYS} if options.collect_always else set()
        features |= {Feature.WIDE_COUNTERS} if self._storage.wide_counters else set()
        support_library(features).supply(image)
        if options.optimise and not options.serves_tools:
            from dgz.zcode.shrink.passes import shrink

            shrink(image)
        return Generated(image, self._io.charset, self._program, self._routines)

    def _add_heaps(self, frugal: bool) -> None:
        image, options, space = self._image, self._options, self._io.space
        if options.heap > space.largest_heap and Feature.MAKES_WORDS in self._io.features:
            advice = "Each dictionary word lowers that limit by one."
            raise LimitError("the heap (-H) is too large", "words", options.heap, space.largest_heap, advice=advice)
        # Without the analysis that keeps most variables off the trail, any word of the heap may be on it.
        aux = options.aux if options.optimise or frugal else min(options.aux + options.heap, HEAP_SIZES["aux"][-1])
        # The word before the heap is where a loop hangs the list that it is building.
        image.tables["HEAP"] = Table("HEAP", bytes(2 + 2 * options.heap), "last dynamic", "heap")
        image.tables["AUX"] = Table("AUX", bytes(2 * aux), "dynamic", "auxiliary heap")
        image.tables["LONG_TERM"] = Table("LONG_TERM", bytes(2 * options.long_term), "dynamic", "long-term heap")
        image.constants.update(space.constants(), AUX_SIZE=aux, LONG_TERM_SIZE=options.long_term)
        image.constants.update({name: Symbol("HEAP", 2 + offset) for name, offset in space.bases().items()})


def _is_undefining(item: Instr | Label) -> bool:
    return isinstance(item, Instr) and item.op == "move" and item.args[0] == UNDEFINED and item.store is not STACK
