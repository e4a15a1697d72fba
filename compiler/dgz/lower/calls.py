"""Queries to predicates that have rules."""

from collections.abc import Sequence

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
    # A variable that is also inside another argument, or is passed twice, cannot be an output.
    for arg in args:
        if isinstance(path.resolve(arg), Cons):
            path.operand(arg)
    values = [path.resolve(arg) for arg in args]
    is_new = tuple(variants.optimise and isinstance(value, Unknown) and values.count(value) == 1 for value in values)
    is_output = variants.outputs_among(predicate, is_new)
    given = [value for value, output in zip(values, is_output, strict=True) if not output]
    inputs = tuple(map(path.operand, given))
    input_types = [path.type_of(operand) if variants.optimise else types.ANY for operand in inputs]
    variant = variants.request(predicate, demand, is_output, input_types)
    results = variants.results_of(variant)
    outputs = tuple(path.slot(type) for type in results.output_types)
    keeps_caller = has_work and not results.succeeds and demand is not Demand.ALL
    node = nodes.Call(variant, inputs, outputs, keeps_caller=keeps_caller)
    has_unwanted_solutions = demand is Demand.FIRST and variant.demand is Demand.EACH
    path.code.append(nodes.Once([node]) if has_unwanted_solutions else node)
    if not results.succeeds or demand is Demand.ALL:
        raise path.end()
    wanted = (value for value, output in zip(values, is_output, strict=True) if output)
    path.bindings.update(zip(wanted, outputs, strict=True))
    for value, operand, before, after in zip(given, inputs, input_types, results.types_after, strict=True):
        if before & types.UNBOUND and after != types.ANY:
            path.narrow(value, after | types.REFERENCES)
            path.narrow(operand, after | types.REFERENCES)
