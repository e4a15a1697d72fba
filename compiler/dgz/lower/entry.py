"""Translates what a program can reach into the intermediate form."""

from dataclasses import dataclass

from dgz.ir import types
from dgz.ir.nodes import Demand, Variant
from dgz.ir.operands import Constants
from dgz.lower.fixpoint import Variants
from dgz.lower.indexing import Matcher
from dgz.optimise.survey import Survey
from dgz.program.model import Kind, Predicate, Program
from dgz.program.usage import Usage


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


def spare_flag_lists(program: Program, usage: Usage, constants: Constants) -> None:
    """Without modes, every flag needs a list of its objects. This lets the modes decide that after all."""
    flags = {predicate for predicate in program.predicates if predicate.kind is Kind.OBJECT_FLAG}
    lowered = lower(program, usage, constants, True)
    usage.never_searched = flags - Survey([lowered.entry, lowered.error_entry], False).enumerated
