"""Translates what a program can reach into the intermediate form."""

from dataclasses import dataclass

from dgz.analysis.matching import Matcher
from dgz.analysis.usage import Usage
from dgz.analysis.variants import Variants
from dgz.ir import types
from dgz.ir.nodes import Demand, Variant
from dgz.ir.operands import Constants
from dgz.program.model import Predicate, Program


@dataclass(eq=False, slots=True)
class Lowered:
    entry: Variant
    error_entry: Variant
    stored_types: dict[Predicate | None, types.Type]  # of the variables that are read or written


def lower(program: Program, usage: Usage, constants: Constants, optimise: bool) -> Lowered:
    variants = Variants(usage, constants, optimise, Matcher().translate)
    entry = variants.request(program.entry, Demand.FIRST, (), ())
    error_entry = variants.request(program.error_entry, Demand.FIRST, (False,), (types.NUMBER,))
    variants.settle()
    return Lowered(entry, error_entry, variants.stored_types)
