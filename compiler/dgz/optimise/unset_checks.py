"""Drops the check that a variable is set, where the comparison that follows would fail on an unset one anyway."""

from itertools import pairwise

from dgz.ir import nodes, types
from dgz.ir.module import Module


def merge_unset_checks(module: Module) -> None:
    for variant in module.variants:
        for block in nodes.all_blocks(variant.body):
            for read, test in pairwise(block):
                if type(read) is nodes.Read and not read.type & types.ON_HEAP:
                    read.checks_if_set = not nodes.tests_identity(test, read.target)
