"""Queries to predicates that have rules."""

from collections.abc import Sequence
from itertools import compress

from dgz.ir import nodes, types
from dgz.ir.nodes import Demand
from dgz.lower.fixpoint import Variants
from dgz.lower.symbolic import Cons, Path, Unknown, Value
from dgz.program.model import Predicate


def call(
    variants: Variants,
    path: Path,
    predicate: Predicate,
    args: Sequence[Value],
    demand: Demand,
    *,
    has_work: bool = False,
) -> None:
    """Calls the variant that suits the arguments. `has_work` says that the rule goes on after this query."""
    if not predicate.rules:
        raise path.end()
    values = list(map(path.resolve, args))
    kinds = set(map(type, values))
    # A variable that is also inside another argument, or is passed twice, cannot be an output.
    if Cons in kinds:
        for arg in args:
            if isinstance(path.resolve(arg), Cons):
                path.operand(arg)
        values = list(map(path.resolve, args))
    is_output, given, wanted = (False,) * len(values), values, []
    if variants.optimise and Unknown in kinds:
        is_new = tuple([isinstance(value, Unknown) and values.count(value) == 1 for value in values])
        is_output = variants.outputs_among(predicate, is_new)
        given = [value for value, output in zip(values, is_output, strict=True) if not output]
        wanted = list(compress(values, is_output))
    inputs = tuple(map(path.operand, given))
    input_types = list(map(path.type_of, inputs)) if variants.optimise else [types.ANY] * len(inputs)
    variant = variants.request(predicate, demand, is_output, input_types)
    results = variants.results_of(variant)
    outputs = tuple(map(path.slot, results.output_types))
    keeps_caller = has_work and not results.succeeds and demand is not Demand.ALL
    node = nodes.Call(variant, inputs, outputs, keeps_caller)
    has_unwanted_solutions = demand is Demand.FIRST and variant.demand is Demand.EACH
    path.code.append(nodes.Once([node]) if has_unwanted_solutions else node)
    if not results.succeeds or demand is Demand.ALL:
        raise path.end()
    if wanted:
        path.bindings.update(zip(wanted, outputs, strict=True))
    if not types.union(input_types) & types.UNBOUND:
        return
    for value, operand, before, after in zip(given, inputs, input_types, results.types_after, strict=True):
        if before & types.UNBOUND and after != types.ANY:
            path.narrow(value, after | types.REFERENCES)
            path.narrow(operand, after | types.REFERENCES)
