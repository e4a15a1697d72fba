"""Basic blocks, which are what is counted, and the name under which a routine's counts are kept."""

from __future__ import annotations

import zlib

from dgz.zcode.instructions import Code, Instr, Routine
from dgz.zcode.opcodes import ENDS_FLOW


def basic_blocks(code: Code) -> list[range]:
    """The positions of each run of instructions that is entered only at its top, and left only at its bottom."""
    blocks = []
    start = 0
    for position, instr in enumerate(code):
        if type(instr) is not Instr:
            if start < position:
                blocks.append(range(start, position))
            start = position + 1
        elif instr.target is not None or instr.op in ENDS_FLOW:
            blocks.append(range(start, position + 1))
            start = position + 1
    return blocks


def fingerprint(routine: Routine) -> str:
    """It changes with the routine's branches, but not with its texts or the addresses in it."""
    branches = " ".join([instr.op for instr in routine.code if type(instr) is Instr and instr.target is not None])
    return f"{routine.name} {zlib.crc32(branches.encode()):08x}"
