"""The instruction set of each version (section 14 of the Standard)."""

from functools import cache
from typing import NamedTuple

TWO, ONE, ZERO, VAR, EXT = 0, 128, 176, 224, 256

# How the processor treats an instruction.
OPERATION = 0  # calls the operation of its name
CALL = 1
RETURN = 2
JUMP = 3
VARIABLE = 4  # its first operand names a variable
FRAME = 5  # reads or unwinds the call stack
REQUEST = 6  # stops the processor, for the machine to carry out


class Opcode(NamedTuple):
    name: str
    kind: int
    fewest: int  # operands; missing ones count as 0
    most: int
    stores: bool
    branches: bool


class Row(NamedTuple):
    number: int
    name: str
    kind: int
    operands: int | tuple[int, int]  # a count or a range, including any that the decoder supplies
    results: str  # "s" if it stores, "b" if it branches
    first_version: int = 1
    last_version: int = 8


_TABLE = [
    Row(TWO + 1, "je", OPERATION, (1, 4), "b"),
    Row(TWO + 2, "jl", OPERATION, 2, "b"),
    Row(TWO + 3, "jg", OPERATION, 2, "b"),
    Row(TWO + 4, "dec_chk", VARIABLE, 2, "b"),
    Row(TWO + 5, "inc_chk", VARIABLE, 2, "b"),
    Row(TWO + 6, "jin", OPERATION, 2, "b"),
    Row(TWO + 7, "test", OPERATION, 2, "b"),
    Row(TWO + 8, "or", OPERATION, 2, "s"),
    Row(TWO + 9, "and", OPERATION, 2, "s"),
    Row(TWO + 10, "test_attr", OPERATION, 2, "b"),
    Row(TWO + 11, "set_attr", OPERATION, 2, ""),
    Row(TWO + 12, "clear_attr", OPERATION, 2, ""),
    Row(TWO + 13, "store", VARIABLE, 2, ""),
    Row(TWO + 14, "insert_obj", OPERATION, 2, ""),
    Row(TWO + 15, "loadw", OPERATION, 2, "s"),
    Row(TWO + 16, "loadb", OPERATION, 2, "s"),
    Row(TWO + 17, "get_prop", OPERATION, 2, "s"),
    Row(TWO + 18, "get_prop_addr", OPERATION, 2, "s"),
    Row(TWO + 19, "get_next_prop", OPERATION, 2, "s"),
    Row(TWO + 20, "add", OPERATION, 2, "s"),
    Row(TWO + 21, "sub", OPERATION, 2, "s"),
    Row(TWO + 22, "mul", OPERATION, 2, "s"),
    Row(TWO + 23, "div", OPERATION, 2, "s"),
    Row(TWO + 24, "mod", OPERATION, 2, "s"),
    Row(TWO + 25, "call_2s", CALL, (1, 4), "s", 4),
    Row(TWO + 26, "call_2n", CALL, (1, 4), "", 5),
    Row(TWO + 27, "set_colour", OPERATION, 2, "", 5),
    Row(TWO + 28, "throw", FRAME, 2, "", 5),
    Row(ONE + 0, "jz", OPERATION, 1, "b"),
    Row(ONE + 1, "get_sibling", OPERATION, 1, "sb"),
    Row(ONE + 2, "get_child", OPERATION, 1, "sb"),
    Row(ONE + 3, "get_parent", OPERATION, 1, "s"),
    Row(ONE + 4, "get_prop_len", OPERATION, 1, "s"),
    Row(ONE + 5, "inc", VARIABLE, 1, ""),
    Row(ONE + 6, "dec", VARIABLE, 1, ""),
    Row(ONE + 7, "print_addr", OPERATION, 1, ""),
    Row(ONE + 8, "call_1s", CALL, 1, "s", 4),
    Row(ONE + 9, "remove_obj", OPERATION, 1, ""),
    Row(ONE + 10, "print_obj", OPERATION, 1, ""),
    Row(ONE + 11, "ret", RETURN, 1, ""),
    Row(ONE + 12, "jump", JUMP, 1, ""),
    Row(ONE + 13, "print_paddr", OPERATION, 1, ""),
    Row(ONE + 14, "load", VARIABLE, 1, "s"),
    Row(ONE + 15, "not", OPERATION, 1, "s", 1, 4),
    Row(ONE + 15, "call_1n", CALL, 1, "", 5),
    Row(ZERO + 0, "rtrue", RETURN, 1, ""),
    Row(ZERO + 1, "rfalse", RETURN, 1, ""),
    Row(ZERO + 2, "print", OPERATION, 1, ""),
    Row(ZERO + 3, "print_ret", OPERATION, 1, ""),
    Row(ZERO + 4, "nop", OPERATION, 0, ""),
    Row(ZERO + 5, "save", REQUEST, 0, "b", 1, 3),
    Row(ZERO + 5, "save", REQUEST, 0, "s", 4, 4),
    Row(ZERO + 6, "restore", REQUEST, 0, "b", 1, 3),
    Row(ZERO + 6, "restore", REQUEST, 0, "s", 4, 4),
    Row(ZERO + 7, "restart", REQUEST, 0, ""),
    Row(ZERO + 8, "ret_popped", RETURN, 1, ""),
    Row(ZERO + 9, "pop", OPERATION, 1, "", 1, 4),
    Row(ZERO + 9, "catch", FRAME, 0, "s", 5),
    Row(ZERO + 10, "quit", REQUEST, 0, ""),
    Row(ZERO + 11, "new_line", OPERATION, 0, ""),
    Row(ZERO + 12, "show_status", OPERATION, 0, "", 3),
    Row(ZERO + 13, "verify", OPERATION, 0, "b", 3),
    Row(ZERO + 15, "piracy", OPERATION, 0, "b", 5),
    Row(VAR + 0, "call_vs", CALL, (1, 4), "s"),
    Row(VAR + 1, "storew", OPERATION, 3, ""),
    Row(VAR + 2, "storeb", OPERATION, 3, ""),
    Row(VAR + 3, "put_prop", OPERATION, 3, ""),
    Row(VAR + 4, "read", REQUEST, 4, "", 1, 4),
    Row(VAR + 4, "read", REQUEST, 4, "s", 5),
    Row(VAR + 5, "print_char", OPERATION, 1, ""),
    Row(VAR + 6, "print_num", OPERATION, 1, ""),
    Row(VAR + 7, "random", OPERATION, 1, "s"),
    Row(VAR + 8, "push", OPERATION, 1, ""),
    Row(VAR + 9, "pull", VARIABLE, 1, ""),
    Row(VAR + 10, "split_window", OPERATION, 1, "", 3),
    Row(VAR + 11, "set_window", OPERATION, 1, "", 3),
    Row(VAR + 12, "call_vs2", CALL, (1, 8), "s", 4),
    Row(VAR + 13, "erase_window", OPERATION, 1, "", 4),
    Row(VAR + 14, "erase_line", OPERATION, 1, "", 4),
    Row(VAR + 15, "set_cursor", OPERATION, 2, "", 4),
    Row(VAR + 16, "get_cursor", OPERATION, 1, "", 4),
    Row(VAR + 17, "set_text_style", OPERATION, 1, "", 4),
    Row(VAR + 18, "buffer_mode", OPERATION, 1, "", 4),
    Row(VAR + 19, "output_stream", OPERATION, 2, "", 3),
    Row(VAR + 20, "input_stream", REQUEST, 1, "", 3),
    Row(VAR + 21, "sound_effect", OPERATION, (0, 4), "", 3),
    Row(VAR + 22, "read_char", REQUEST, 3, "s", 4),
    Row(VAR + 23, "scan_table", OPERATION, (3, 4), "sb", 4),
    Row(VAR + 24, "not", OPERATION, 1, "s", 5),
    Row(VAR + 25, "call_vn", CALL, (1, 4), "", 5),
    Row(VAR + 26, "call_vn2", CALL, (1, 8), "", 5),
    Row(VAR + 27, "tokenise", OPERATION, 4, "", 5),
    Row(VAR + 28, "encode_text", OPERATION, 4, "", 5),
    Row(VAR + 29, "copy_table", OPERATION, 3, "", 5),
    Row(VAR + 30, "print_table", OPERATION, (2, 4), "", 5),
    Row(VAR + 31, "check_arg_count", FRAME, 1, "b", 5),
    Row(EXT + 0, "save", REQUEST, (0, 4), "s", 5),
    Row(EXT + 1, "restore", REQUEST, (0, 4), "s", 5),
    Row(EXT + 2, "log_shift", OPERATION, 2, "s", 5),
    Row(EXT + 3, "art_shift", OPERATION, 2, "s", 5),
    Row(EXT + 4, "set_font", OPERATION, 1, "s", 5),
    Row(EXT + 9, "save_undo", REQUEST, 0, "s", 5),
    Row(EXT + 10, "restore_undo", REQUEST, 0, "s", 5),
    Row(EXT + 11, "print_unicode", OPERATION, 1, "", 5),
    Row(EXT + 12, "check_unicode", OPERATION, 1, "s", 5),
    Row(EXT + 13, "set_true_colour", OPERATION, 2, "", 5),
    # Section 14.2.1: extended opcodes beyond the Standard's are ignored.
    *(Row(EXT + number, "nop", OPERATION, (0, 4), "", 5) for number in range(30, 256)),
]


@cache
def opcodes(version: int) -> dict[int, Opcode]:
    table = {}
    for number, name, kind, operands, results, first_version, last_version in _TABLE:
        if first_version <= version <= last_version:
            fewest, most = (operands, operands) if isinstance(operands, int) else operands
            table[number] = Opcode(name, kind, fewest, most, "s" in results, "b" in results)
    return table
