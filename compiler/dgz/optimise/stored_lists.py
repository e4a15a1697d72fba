"""Spares a variable's list from being copied to the heap when it is read only to be compared with simple values."""

from dgz.ir import nodes, types
from dgz.ir.operands import Slot


def read_in_place(block: nodes.Block) -> None:
    """A stored list or extended word is a negative handle, which fails such a test as the term itself would."""
    for index, node in enumerate(block):
        if isinstance(node, nodes.Read) and node.type & types.ON_HEAP and index + 1 < len(block):
            kinds = _kinds_let_through(block[index + 1], node.target)
            if kinds and not kinds & (types.PAIR | types.WORDS) and _fails_on_handles(block[index + 1]):
                node.type &= types.ATOMS & ~types.EXTENDED
        for inner in node.blocks():
            read_in_place(inner)


def _kinds_let_through(test: nodes.Node, value: Slot) -> types.Type:
    if isinstance(test, nodes.IsKind) and test.value is value:
        return test.kinds
    if isinstance(test, nodes.OneOf) and test.value is value:
        return types.union(atom.type for atom in test.atoms)
    if isinstance(test, nodes.HasFlag) and test.object is value:
        return types.OBJECT
    if isinstance(test, nodes.Same) and (test.first is value) != (test.second is value):
        return test.second_type if test.first is value else test.first_type
    return 0


def _fails_on_handles(test: nodes.Node) -> bool:
    """A test for kinds rules out only what the type allows, so negative values must be among that."""
    return not isinstance(test, nodes.IsKind | nodes.HasFlag) or bool(
        test.type & types.PAIR and test.type & types.OBJECT
    )
