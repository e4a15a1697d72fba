"""The cost model: how large an operation is, and what the dear ones take in cycles.

The cycles are those of a 6502 under Ozmoo, rounded. A plain instruction takes 300 to 600.
"""

from typing import Final

from dgz.ir import nodes

CALL_CYCLES: Final = 1600  # with its arguments, its return, and the test of its result
SUSPENSION_CYCLES: Final = 10_000  # to save a query's frame after a solution, and to resume it for the next
SCANNED_ENTRY_CYCLES: Final = 200
BYTES_PER_INSTRUCTION: Final = 4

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
    """Roughly, in instructions, apart from the blocks within it."""
    if type(node) in _SIZES:
        return _SIZES[type(node)]
    if isinstance(node, nodes.Text):
        return 2 + len(node.goal.text) // _CHARACTERS_PER_INSTRUCTION
    if isinstance(node, (nodes.Switch, nodes.Select)):
        return len(node.blocks())
    if isinstance(node, nodes.OneOf):
        return (len(node.atoms) + _ATOMS_PER_COMPARISON - 1) // _ATOMS_PER_COMPARISON
    return _USUAL_SIZE
