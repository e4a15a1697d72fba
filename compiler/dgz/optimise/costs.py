"""Estimates of how many instructions an operation takes."""

from typing import Final

from dgz.ir import nodes

_CHARACTERS_PER_INSTRUCTION: Final = 6
_ATOMS_PER_COMPARISON: Final = 3
_USUAL_SIZE: Final = 1
_SIZES: Final[dict[type[nodes.Node], int]] = {
    nodes.Exit: 0,
    nodes.Move: 0,
    nodes.Fail: 0,
    nodes.Just: 0,
    nodes.Or: 0,
    nodes.If: 0,
    nodes.Once: 0,
    nodes.Call: 2,
    nodes.Read: 2,
    nodes.Deref: 2,
    nodes.Stem: 2,
    nodes.Apply: 2,
    nodes.Arithmetic: 2,
    nodes.Area: 4,
    nodes.Collect: 5,
    nodes.EachRow: 3,
    nodes.EachMatch: 6,
    nodes.EachChild: 4,
    nodes.EachFlagged: 4,
    nodes.EachIfUnbound: 6,
}


def size_of(node: nodes.Node) -> int:
    """Apart from the blocks within it."""
    if isinstance(node, nodes.Text):
        return 2 + len(node.goal.text) // _CHARACTERS_PER_INSTRUCTION
    if isinstance(node, (nodes.Switch, nodes.Select)):
        return len(node.blocks())
    if isinstance(node, nodes.OneOf):
        return (len(node.atoms) + _ATOMS_PER_COMPARISON - 1) // _ATOMS_PER_COMPARISON
    return _SIZES.get(type(node), _USUAL_SIZE)
