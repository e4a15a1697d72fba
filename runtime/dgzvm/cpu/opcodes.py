"""How the processor treats each opcode, and how far it lets a story stray from the Standard."""

from functools import cache
from typing import NamedTuple

from dgzvm.formats.opcodes import PAGE_OPCODES, Opcode, opcodes_of

# The Standard numbers the opcodes of each form from these, which makes one range of them all.
TWO, ONE, ZERO, VAR, EXT = 0, 128, 176, 224, 256
_FIRST_OF_FORM = {"2OP": TWO, "1OP": ONE, "0OP": ZERO, "VAR": VAR, "EXT": EXT}

# The kinds of instruction.
OPERATION = 0  # calls the operation of its name
CALL = 1
RETURN = 2
JUMP = 3
VARIABLE = 4  # its first operand names a variable
FRAME = 5  # reads or unwinds the call stack
REQUEST = 6  # stops the processor, for the machine to carry out

_NAMES_BY_KIND = {
    VARIABLE: ("dec_chk", "inc_chk", "store", "inc", "dec", "load", "pull"),
    CALL: ("call_2s", "call_2n", "call_1s", "call_1n", "call_vs", "call_vs2", "call_vn", "call_vn2"),
    FRAME: ("throw", "catch", "check_arg_count"),
    RETURN: ("ret", "rtrue", "rfalse", "ret_popped"),
    JUMP: ("jump",),
    REQUEST: ("save", "restore", "restart", "quit", "read", "input_stream", "read_char", "save_undo", "restore_undo"),
}
_KINDS = {name: kind for kind, names in _NAMES_BY_KIND.items() for name in names}

# The fewest and most operands after decoding, where those differ from the Standard's.
_OPERAND_COUNTS = {
    # Any number that the encoding can hold has a clear meaning.
    **dict.fromkeys(("je", "call_2s", "call_2n"), (1, 4)),
    # The decoder supplies the one that is implied.
    **dict.fromkeys(("rtrue", "rfalse", "ret_popped", "pop", "print", "print_ret"), (1, 1)),
    # The optional ones are filled in.
    "read": (4, 4),
    "tokenise": (4, 4),
    "read_char": (3, 3),
    "output_stream": (2, 2),
}
# Section 14.2.1: extended opcodes beyond the Standard's are ignored.
_UNASSIGNED_EXTENDED = range(30, 256)


class Decoding(NamedTuple):
    name: str
    kind: int
    fewest: int  # operands; missing ones count as 0
    most: int
    stores: bool
    branches: bool


@cache
def opcodes(version: int) -> dict[int, Decoding]:
    accepted = opcodes_of(version)
    if version > 3:  # Section 15: a later story may hold a show_status by accident.
        accepted += [opcode for opcode in opcodes_of(3) if opcode.name == "show_status"]
    if version >= 5:
        accepted += [Opcode("EXT", number, "nop", 0, 4) for number in _UNASSIGNED_EXTENDED]
        accepted += PAGE_OPCODES
    return {_FIRST_OF_FORM[opcode.form] + opcode.number: _decoding(opcode) for opcode in accepted}


def _decoding(opcode: Opcode) -> Decoding:
    fewest, most = _OPERAND_COUNTS.get(opcode.name, (opcode.fewest, opcode.most))
    return Decoding(opcode.name, _KINDS.get(opcode.name, OPERATION), fewest, most, opcode.stores, opcode.branches)
