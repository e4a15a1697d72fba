"""Translates what a program can reach into the IR."""

from dataclasses import replace

from dgz.ir import nodes, types
from dgz.ir.module import Module, call_graph
from dgz.ir.nodes import Demand
from dgz.ir.operands import Constants
from dgz.ir.verify import verify
from dgz.lower.fixpoint import Variants
from dgz.lower.indexing import Indexer
from dgz.options import Options
from dgz.program.model import Kind, Program
from dgz.program.usage import Usage


def lower(program: Program, usage: Usage, constants: Constants, options: Options) -> Module:
    variants = Variants(usage, constants, options, Indexer().translate)
    entry = variants.request(program.entry, Demand.FIRST, is_output=(), inputs=())
    error_entry = variants.request(program.error_entry, Demand.FIRST, is_output=(False,), inputs=(types.NUMBER,))
    variants.settle()
    module = Module(
        entry=entry,
        error_entry=error_entry,
        calls=call_graph([entry, error_entry]),
        constants=constants,
        stored_types=variants.stored_types,
        object_names=program.objects,
    )
    if options.verify:
        verify(module, after="lowering")
    return module


def spare_flag_lists(program: Program, usage: Usage, constants: Constants, options: Options) -> None:
    """Without modes, every flag needs a list of its objects. This lets the modes decide that after all."""
    module = lower(program, usage, constants, replace(options, optimise=True))
    usage.never_searched = {predicate for predicate in program.predicates if predicate.kind is Kind.OBJECT_FLAG}
    for variant in module.variants:
        for node in nodes.walk(variant.body):
            if isinstance(node, nodes.EachFlagged | nodes.ClearAll):
                usage.never_searched.discard(node.predicate)
