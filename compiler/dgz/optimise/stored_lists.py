"""Spares a variable's list from being copied to the heap when it is read only to be compared with simple values.

Uncopied, a stored list or extended word is a handle into the long-term heap, which fails such a test as the term would.
"""

from itertools import pairwise

from dgz.ir import nodes, types
from dgz.ir.module import Module
from dgz.ir.operands import Slot


def read_lists_in_place(module: Module) -> None:
    for variant in module.variants:
        operations = nodes.walk(variant.body)
        reads = {node.target: node for node in operations if type(node) is nodes.Read and node.type & types.ON_HEAP}
        if not reads:
            continue
        needed_whole = {
            value
            for node in operations
            for value in node.reads()
            if value in reads and isinstance(value, Slot) and not _rejects_handles(node, value)
        }
        # No handle gets past a test that follows the read at once, whatever is done with the value later.
        for block in nodes.all_blocks(variant.body):
            for read, test in pairwise(block):
                if type(read) is nodes.Read and _rejects_handles(test, read.target):
                    needed_whole.discard(read.target)
        for value, read in reads.items():
            if value not in needed_whole:
                read.type &= types.SIMPLE_ATOMS


def _rejects_handles(test: nodes.Node, value: Slot) -> bool:
    kinds = _kinds_let_through(test, value)
    if not kinds or kinds & (types.PAIR | types.WORDS):
        return False
    if isinstance(test, nodes.IsKind | nodes.HasFlag):
        # A test of kinds rules out only what its type allows. With both of these, that includes every handle.
        return bool(test.type & types.PAIR and test.type & types.OBJECT)
    return True


def _kinds_let_through(test: nodes.Node, value: Slot) -> types.Type:
    if isinstance(test, nodes.IsKind) and test.value is value:
        return test.kinds
    if isinstance(test, nodes.OneOf) and test.value is value:
        return types.union(atom.type for atom in test.atoms)
    if isinstance(test, nodes.HasFlag) and test.object is value:
        return types.OBJECT
    if isinstance(test, nodes.Same) and test.first is not test.second:
        if test.first is value:
            return test.second_type
        if test.second is value:
            return test.first_type
    return types.NOTHING
