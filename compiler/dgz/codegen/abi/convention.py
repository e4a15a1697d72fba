"""How the routines that are generated from rules call each other."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Final

from dgz.ir import types
from dgz.ir.effects import SideEffect
from dgz.ir.nodes import Demand, Variant
from dgz.zcode.instructions import Global

# A routine returns 0 for failure, else its first output or any other value. One that may
# have more solutions leaves in CHOICE the frame to resume it from, or 0 if it has none.
MOST_ARGUMENTS: Final = 6
CHOICE: Final = Global("choice")
# The note on a call that never succeeds and is no tail call. Its frame is kept, so an endless recursion fills the heap.
KEEPS_FRAME: Final = "keeps frame"
BOUNDARY: Final = Global("boundary")  # a hidden argument of the routines that may bind their callers' variables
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
    effects: SideEffect = SideEffect.NONE  # on the heap and the trail, when it succeeds
    effects_of_failure: SideEffect = SideEffect.NONE
    suspends: bool = False  # it sets CHOICE
    resumes_as: set[str] | None = field(default_factory=set)  # routines to which it passes on; None if not yet known
    reads_boundary: bool = False  # its caller must set BOUNDARY


def has_ground_inputs(variant: Variant) -> bool:
    """If so, it can bind only variables that it made itself, and nothing ever has to undo that."""
    return not any(type & types.UNBOUND for type in variant.input_types)


def returns_terms(variant: Variant) -> bool:
    return variant.demand is not Demand.ALL and any(type & types.ON_HEAP for type in variant.output_types)
