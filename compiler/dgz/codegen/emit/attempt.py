"""One try at generating a routine."""

from dataclasses import dataclass, field

from dgz.codegen.abi.convention import Summary
from dgz.ir.effects import SideEffect
from dgz.ir.nodes import Variant
from dgz.zcode.instructions import Code


@dataclass(eq=False, slots=True, kw_only=True)
class Attempt:
    """The guesses on which a routine is being generated. If one proves wrong, it is changed for another attempt."""

    summary: Summary
    cleans_up: bool  # before it returns, it drops what it added to the heap and the trail
    loop_effects: dict[Variant, SideEffect]  # what a round of each loop may leave on the heap and the trail
    cycle_budget: int  # for inlining a cycle of tail calls
    is_wrong: bool = False
    copied: int = 0  # operations inlined from variants that are also used elsewhere
    moved_in: int = 0  # and from those that are not
    no_more_solutions: list[Code] = field(default_factory=list)  # the places that must clear CHOICE if it suspends
    hot_copies: int = 0  # operations that were copied because they run often
