"""All that is decided about a story before its first routine is emitted."""

from dataclasses import dataclass

from dgz.codegen.emit.output.system import InputOutput
from dgz.codegen.plan.gc_points import GcPoints
from dgz.codegen.plan.storage import Storage
from dgz.codegen.plan.tables import StaticData
from dgz.optimise.survey import Survey
from dgz.options import Options
from dgz.zcode.image import Image


@dataclass(frozen=True, eq=False, slots=True, kw_only=True)
class StoryPlan:
    options: Options
    survey: Survey
    image: Image  # it has the heaps and the initial state; emitting adds the rest
    io: InputOutput
    data: StaticData
    storage: Storage
    gc_points: GcPoints
