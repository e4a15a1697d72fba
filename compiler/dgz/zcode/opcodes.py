"""The instruction set of versions 5 and 8, and what the passes know about it."""

from __future__ import annotations

from typing import Final, NamedTuple

from dgzvm.formats import opcodes as standard

OPCODES: Final = {opcode.name: opcode for opcode in (*standard.opcodes_of(5), *standard.PAGE_OPCODES)}


class Shape(NamedTuple):
    """What an `Instr` must have."""

    fewest: int  # operands
    most: int
    stores: bool | None = False  # None: it may
    branches: bool = False


SHAPES: Final = {
    **{name: Shape(opcode.fewest, opcode.most, opcode.stores, opcode.branches) for name, opcode in OPCODES.items()},
    # The pseudo-instructions, which `Instr` describes.
    "call": Shape(1, 8, stores=None),
    "move": Shape(1, 1, stores=True),
    "jump": Shape(0, 0, branches=True),
    "yield": Shape(1, 1, branches=True),
    "unreachable": Shape(0, 0),
}

# These read and write their first operand.
UPDATES: Final = frozenset({"inc", "dec", "inc_chk", "dec_chk"})
# The first operand of these is encoded as the number of a variable.
BY_REFERENCE: Final = UPDATES | {"load", "store", "pull"}
RETURNS: Final = standard.RETURNS
# Control never passes from these to the next instruction.
ENDS_FLOW: Final = standard.ENDS_FLOW | {"yield", "unreachable"}
# The result of these depends on the operands alone, and they have no other effect.
ARITHMETIC: Final = frozenset({"add", "sub", "mul", "div", "mod", "and", "or", "not", "log_shift", "art_shift"})
COMPARISONS: Final = frozenset({"je", "jz", "jl", "jg", "test"})
# The result of these depends on memory too.
LOADS: Final = frozenset({"loadw", "loadb", "get_parent", "get_prop", "get_prop_addr", "get_next_prop"})
OBJECT_TESTS: Final = frozenset({"jin", "test_attr"})
TESTS: Final = COMPARISONS | OBJECT_TESTS
SEARCHES: Final = frozenset({"get_child", "get_sibling", "scan_table"})  # they both store and branch
WITHOUT_EFFECT: Final = ARITHMETIC | LOADS | TESTS | SEARCHES | {"move"}
# Other code runs, or another state comes back, so any global may change.
RUNS_CODE: Final = frozenset(
    {"call", "yield", "read", "read_char", "sound_effect", "save", "restore", "save_undo", "restore_undo"}
)


def signed(value: int) -> int:
    """The low 16 bits, as a number from -32768 to 32767."""
    return ((value + 0x8000) & 0xFFFF) - 0x8000
