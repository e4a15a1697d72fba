"""All that is decided about a story before its first routine is emitted."""

from dataclasses import dataclass

from dgz.codegen.abi.features import Feature
from dgz.codegen.abi.values import ValueSpace
from dgz.codegen.emit.output.system import InputOutput
from dgz.codegen.plan.economy import Economy
from dgz.codegen.plan.gc_points import GcPoints, find_gc_points
from dgz.codegen.plan.storage import Storage, place_state
from dgz.codegen.plan.tables import StaticData
from dgz.codegen.plan.vocabulary import Vocabulary
from dgz.ir.module import Module
from dgz.optimise.survey import Survey
from dgz.options import HEAP_SIZES, Options
from dgz.program.model import Program
from dgz.program.usage import Usage
from dgz.zcode.errors import LimitError
from dgz.zcode.image import Image, Table
from dgz.zcode.instructions import Symbol


@dataclass(frozen=True, eq=False, slots=True, kw_only=True)
class Lowered:
    """What code generation starts from: a program with its optimised IR."""

    program: Program
    usage: Usage
    vocabulary: Vocabulary
    economy: Economy  # for which it was lowered
    module: Module
    survey: Survey


@dataclass(frozen=True, eq=False, slots=True, kw_only=True)
class StoryPlan:
    options: Options
    module: Module
    survey: Survey
    image: Image  # it has the heaps and the initial state; emitting adds the rest
    io: InputOutput
    data: StaticData
    storage: Storage
    gc_points: GcPoints


def plan_story(lowered: Lowered, options: Options) -> StoryPlan:
    program, module, economy = lowered.program, lowered.module, lowered.economy
    space = ValueSpace(
        objects=len(program.objects),
        words=len(lowered.vocabulary.dictionary),
        heap=options.heap,
        long_term=options.long_term,
    )
    image = _empty_image(program, options)
    io = InputOutput(program, options, image, lowered.vocabulary, used=lowered.usage.features)
    if options.heap > space.largest_heap and Feature.MAKES_WORDS in io.features:
        advice = "Each dictionary word lowers that limit by one."
        raise LimitError("the heap (-H) is too large", "words", options.heap, space.largest_heap, advice=advice)
    _add_heaps(image, space, options, economy)
    data = StaticData(
        image,
        space,
        module.constants,
        lowered.vocabulary.value,
        maps_in_code=economy.saves_memory,
        tuning=options.tuning,
    )
    storage = place_state(
        program, lowered.usage, lowered.survey, module.stored_types, data=data, image=image, tuning=options.tuning
    )
    return StoryPlan(
        options=options,
        module=module,
        survey=lowered.survey,
        image=image,
        io=io,
        data=data,
        storage=storage,
        gc_points=find_gc_points(lowered.survey, options.optimise),
    )


def _empty_image(program: Program, options: Options) -> Image:
    image = Image(version=5 if options.format == "z5" else 8, main="main", ifid=program.metadata.ifid)
    if program.metadata.release is not None:
        image.release = program.metadata.release
    if options.serial is not None:
        image.serial = options.serial
    return image


def _add_heaps(image: Image, space: ValueSpace, options: Options, economy: Economy) -> None:
    aux = options.aux
    if not options.optimise and not economy.saves_memory:
        # Without the analysis that keeps most variables off the trail, any word of the heap may be on it.
        aux = min(aux + options.heap, HEAP_SIZES["aux"][-1])
    # The word before the heap is where a loop hangs the list that it is building.
    image.tables["HEAP"] = Table("HEAP", bytes(2 + 2 * options.heap), "last dynamic", "heap")
    image.tables["AUX"] = Table("AUX", bytes(2 * aux), "dynamic", "auxiliary heap")
    image.tables["LONG_TERM"] = Table("LONG_TERM", bytes(2 * options.long_term), "dynamic", "long-term heap")
    image.constants.update(space.constants(), AUX_SIZE=aux, LONG_TERM_SIZE=options.long_term)
    image.constants.update({name: Symbol("HEAP", 2 + offset) for name, offset in space.bases().items()})
