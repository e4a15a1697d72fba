"""What the routines of one story share while they are generated."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Final

from dgz.codegen.emit.output.system import InputOutput
from dgz.codegen.plan.storage import Storage
from dgz.codegen.plan.tables import Data
from dgz.ir import types
from dgz.ir.nodes import Demand, Variant
from dgz.optimise.survey import Survey
from dgz.options import Options
from dgz.zcode.instructions import Code, Global, Temp

# The calling convention. A routine returns 0 for failure, else its first output or any other value. One that may
# have more solutions leaves in CHOICE the frame to resume it from, or 0 if it has none.
MOST_ARGUMENTS: Final = 6
CHOICE: Final = Global("choice")
# The note on a call that never succeeds and is no tail call. Its frame is kept, so an endless recursion fills the heap.
AWAITED: Final = "awaited"
SOLUTION: Final = Global("solution")  # the first output, while the routine saves that frame


def further_input(index: int) -> Global:
    return Global(f"passed_{index - MOST_ARGUMENTS}")


def further_output(index: int) -> Global:
    return Global(f"passed_{index - 1}")


@dataclass(eq=False, slots=True)
class Summary:
    """What a caller may assume of a routine."""

    name: str
    has_outputs: bool
    succeeds: bool = False
    fails: bool = False
    stops: bool = False
    effects: int = 0  # on the heap and the trail, when it succeeds
    effects_of_failure: int = 0
    suspends: bool = False  # it sets CHOICE
    resumes_as: set[str] | None = field(default_factory=set)  # routines to which it passes on; None if not yet known
    reads_boundary: bool = False  # its caller must set BOUNDARY


@dataclass(eq=False, slots=True)
class Plan:
    """The guesses on which a routine is being generated. If one proves wrong, it is changed for another attempt."""

    summary: Summary
    sealed: bool
    loop_effects: dict[Variant, int]  # what a round of each loop may leave on the heap and the trail
    cycle_budget: int  # for inlining a cycle of tail calls
    is_wrong: bool = False
    copied: int = 0  # operations inlined from variants that are also used elsewhere
    moved_in: int = 0  # and from those that are not
    no_more_solutions: list[Code] = field(default_factory=list)  # the places that must clear CHOICE if it suspends


@dataclass(eq=False, slots=True)
class Unit:
    options: Options
    survey: Survey
    io: InputOutput
    data: Data
    storage: Storage
    summary_of: Callable[[Variant], Summary]
    made_routines: dict[str, tuple[list[Temp], Code]] = field(default_factory=dict)  # small ones, made to order
    mere_builders: set[Variant] = field(default_factory=set)
    collecting_on_return: set[Variant] = field(default_factory=set)
    inheritors: set[Variant] = field(default_factory=set)  # a further argument may give these a region to collect
    leaving_frames: set[Variant] = field(default_factory=set)  # may drop a multi-query that has more solutions
    recursive: set[str] = field(default_factory=set)  # routines whose frames may move to the heap
    missed_loops: set[Variant] = field(default_factory=set)
    inlined: dict[Variant, set[str]] = field(default_factory=dict)  # into which predicates
    remarks: dict[Variant, set[str]] = field(default_factory=dict)  # for --explain

    def remark(self, variant: Variant, text: str) -> None:
        self.remarks.setdefault(variant, set()).add(text)


def has_ground_inputs(variant: Variant) -> bool:
    """If so, it can bind only variables that it made itself, and nothing ever has to undo that."""
    return not any(type & types.UNBOUND for type in variant.input_types)


def returns_terms(variant: Variant) -> bool:
    return variant.demand is not Demand.ALL and any(type & types.ON_HEAP for type in variant.output_types)
