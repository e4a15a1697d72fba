"""The instruction set (Standard 1.1, section 14), which the compiler and the interpreter share."""

from typing import Final, Literal, NamedTuple

Form = Literal["2OP", "1OP", "0OP", "VAR", "EXT"]


class Opcode(NamedTuple):
    form: Form
    number: int  # within its form
    name: str
    fewest: int  # operands
    most: int
    stores: bool = False
    branches: bool = False
    since: int = 1  # the first version that has it
    until: int = 8  # and the last


# The two bits that give the type of an operand (section 4.2).
LARGE_CONSTANT, SMALL_CONSTANT, VARIABLE_OPERAND, OMITTED = range(4)
EXTENDED_PREFIX: Final = 0xBE
FIRST_GLOBAL: Final = 16  # variable 0 is the stack, and 1 to 15 are the locals

# These have eight operand types, in two bytes.
WIDE_CALLS: Final = frozenset({"call_vs2", "call_vn2"})
RETURNS: Final = frozenset({"ret", "rtrue", "rfalse", "ret_popped", "print_ret"})
# Control never passes from these to the next instruction.
ENDS_FLOW: Final = RETURNS | {"jump", "throw", "quit", "restart"}

# Version 6 is left out. "read" is the Standard's sread and aread.
_TABLE: Final = (
    Opcode("2OP", 1, "je", 2, 4, branches=True),
    Opcode("2OP", 2, "jl", 2, 2, branches=True),
    Opcode("2OP", 3, "jg", 2, 2, branches=True),
    Opcode("2OP", 4, "dec_chk", 2, 2, branches=True),
    Opcode("2OP", 5, "inc_chk", 2, 2, branches=True),
    Opcode("2OP", 6, "jin", 2, 2, branches=True),
    Opcode("2OP", 7, "test", 2, 2, branches=True),
    Opcode("2OP", 8, "or", 2, 2, stores=True),
    Opcode("2OP", 9, "and", 2, 2, stores=True),
    Opcode("2OP", 10, "test_attr", 2, 2, branches=True),
    Opcode("2OP", 11, "set_attr", 2, 2),
    Opcode("2OP", 12, "clear_attr", 2, 2),
    Opcode("2OP", 13, "store", 2, 2),
    Opcode("2OP", 14, "insert_obj", 2, 2),
    Opcode("2OP", 15, "loadw", 2, 2, stores=True),
    Opcode("2OP", 16, "loadb", 2, 2, stores=True),
    Opcode("2OP", 17, "get_prop", 2, 2, stores=True),
    Opcode("2OP", 18, "get_prop_addr", 2, 2, stores=True),
    Opcode("2OP", 19, "get_next_prop", 2, 2, stores=True),
    Opcode("2OP", 20, "add", 2, 2, stores=True),
    Opcode("2OP", 21, "sub", 2, 2, stores=True),
    Opcode("2OP", 22, "mul", 2, 2, stores=True),
    Opcode("2OP", 23, "div", 2, 2, stores=True),
    Opcode("2OP", 24, "mod", 2, 2, stores=True),
    Opcode("2OP", 25, "call_2s", 2, 2, stores=True, since=4),
    Opcode("2OP", 26, "call_2n", 2, 2, since=5),
    Opcode("2OP", 27, "set_colour", 2, 2, since=5),
    Opcode("2OP", 28, "throw", 2, 2, since=5),
    Opcode("1OP", 0, "jz", 1, 1, branches=True),
    Opcode("1OP", 1, "get_sibling", 1, 1, stores=True, branches=True),
    Opcode("1OP", 2, "get_child", 1, 1, stores=True, branches=True),
    Opcode("1OP", 3, "get_parent", 1, 1, stores=True),
    Opcode("1OP", 4, "get_prop_len", 1, 1, stores=True),
    Opcode("1OP", 5, "inc", 1, 1),
    Opcode("1OP", 6, "dec", 1, 1),
    Opcode("1OP", 7, "print_addr", 1, 1),
    Opcode("1OP", 8, "call_1s", 1, 1, stores=True, since=4),
    Opcode("1OP", 9, "remove_obj", 1, 1),
    Opcode("1OP", 10, "print_obj", 1, 1),
    Opcode("1OP", 11, "ret", 1, 1),
    Opcode("1OP", 12, "jump", 1, 1),
    Opcode("1OP", 13, "print_paddr", 1, 1),
    Opcode("1OP", 14, "load", 1, 1, stores=True),
    Opcode("1OP", 15, "not", 1, 1, stores=True, until=4),
    Opcode("1OP", 15, "call_1n", 1, 1, since=5),
    Opcode("0OP", 0, "rtrue", 0, 0),
    Opcode("0OP", 1, "rfalse", 0, 0),
    Opcode("0OP", 2, "print", 0, 0),
    Opcode("0OP", 3, "print_ret", 0, 0),
    Opcode("0OP", 4, "nop", 0, 0),
    Opcode("0OP", 5, "save", 0, 0, branches=True, until=3),
    Opcode("0OP", 5, "save", 0, 0, stores=True, since=4, until=4),
    Opcode("0OP", 6, "restore", 0, 0, branches=True, until=3),
    Opcode("0OP", 6, "restore", 0, 0, stores=True, since=4, until=4),
    Opcode("0OP", 7, "restart", 0, 0),
    Opcode("0OP", 8, "ret_popped", 0, 0),
    Opcode("0OP", 9, "pop", 0, 0, until=4),
    Opcode("0OP", 9, "catch", 0, 0, stores=True, since=5),
    Opcode("0OP", 10, "quit", 0, 0),
    Opcode("0OP", 11, "new_line", 0, 0),
    Opcode("0OP", 12, "show_status", 0, 0, since=3, until=3),
    Opcode("0OP", 13, "verify", 0, 0, branches=True, since=3),
    Opcode("0OP", 15, "piracy", 0, 0, branches=True, since=5),
    Opcode("VAR", 0, "call_vs", 1, 4, stores=True),
    Opcode("VAR", 1, "storew", 3, 3),
    Opcode("VAR", 2, "storeb", 3, 3),
    Opcode("VAR", 3, "put_prop", 3, 3),
    Opcode("VAR", 4, "read", 1, 4, until=4),
    Opcode("VAR", 4, "read", 1, 4, stores=True, since=5),
    Opcode("VAR", 5, "print_char", 1, 1),
    Opcode("VAR", 6, "print_num", 1, 1),
    Opcode("VAR", 7, "random", 1, 1, stores=True),
    Opcode("VAR", 8, "push", 1, 1),
    Opcode("VAR", 9, "pull", 1, 1),
    Opcode("VAR", 10, "split_window", 1, 1, since=3),
    Opcode("VAR", 11, "set_window", 1, 1, since=3),
    Opcode("VAR", 12, "call_vs2", 1, 8, stores=True, since=4),
    Opcode("VAR", 13, "erase_window", 1, 1, since=4),
    Opcode("VAR", 14, "erase_line", 1, 1, since=4),
    Opcode("VAR", 15, "set_cursor", 2, 2, since=4),
    Opcode("VAR", 16, "get_cursor", 1, 1, since=4),
    Opcode("VAR", 17, "set_text_style", 1, 1, since=4),
    Opcode("VAR", 18, "buffer_mode", 1, 1, since=4),
    Opcode("VAR", 19, "output_stream", 1, 2, since=3),
    Opcode("VAR", 20, "input_stream", 1, 1, since=3),
    Opcode("VAR", 21, "sound_effect", 0, 4, since=3),
    Opcode("VAR", 22, "read_char", 1, 3, stores=True, since=4),
    Opcode("VAR", 23, "scan_table", 3, 4, stores=True, branches=True, since=4),
    Opcode("VAR", 24, "not", 1, 1, stores=True, since=5),
    Opcode("VAR", 25, "call_vn", 1, 4, since=5),
    Opcode("VAR", 26, "call_vn2", 1, 8, since=5),
    Opcode("VAR", 27, "tokenise", 2, 4, since=5),
    Opcode("VAR", 28, "encode_text", 4, 4, since=5),
    Opcode("VAR", 29, "copy_table", 3, 3, since=5),
    Opcode("VAR", 30, "print_table", 2, 4, since=5),
    Opcode("VAR", 31, "check_arg_count", 1, 1, branches=True, since=5),
    Opcode("EXT", 0, "save", 0, 4, stores=True, since=5),
    Opcode("EXT", 1, "restore", 0, 4, stores=True, since=5),
    Opcode("EXT", 2, "log_shift", 2, 2, stores=True, since=5),
    Opcode("EXT", 3, "art_shift", 2, 2, stores=True, since=5),
    Opcode("EXT", 4, "set_font", 1, 1, stores=True, since=5),
    Opcode("EXT", 9, "save_undo", 0, 0, stores=True, since=5),
    Opcode("EXT", 10, "restore_undo", 0, 0, stores=True, since=5),
    Opcode("EXT", 11, "print_unicode", 1, 1, since=5),
    Opcode("EXT", 12, "check_unicode", 1, 1, stores=True, since=5),
    Opcode("EXT", 13, "set_true_colour", 2, 2, since=5),
)

# Section 14.2 leaves EXT:128 and above to private use. Only a story built for the web has these: see docs/web.md.
PAGE_OPCODES: Final = (
    Opcode("EXT", 128, "open_area", 2, 2, since=5),
    Opcode("EXT", 129, "close_area", 0, 0, since=5),
    Opcode("EXT", 130, "close_areas", 0, 0, since=5),
    Opcode("EXT", 131, "clear_part", 1, 1, since=5),
    Opcode("EXT", 132, "set_body_class", 1, 1, since=5),
    Opcode("EXT", 133, "embed", 1, 1, since=5),
    Opcode("EXT", 134, "show_progress", 2, 2, since=5),
    Opcode("EXT", 135, "measure_area", 1, 1, stores=True, since=5),
    Opcode("EXT", 136, "drop_emphasis", 0, 0, since=5),
    Opcode("EXT", 137, "begin_target", 0, 0, since=5),
    Opcode("EXT", 138, "print_astral", 2, 2, since=5),
)


def opcodes_of(version: int) -> list[Opcode]:
    return [opcode for opcode in _TABLE if opcode.since <= version <= opcode.until]
