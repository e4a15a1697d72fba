"""The instruction set of versions 5 and 8 (Standard 1.1, section 14), and what the passes know about it."""

from __future__ import annotations

from typing import Final, NamedTuple


class Opcode(NamedTuple):
    name: str
    form: str
    number: int
    fewest: int
    most: int
    stores: bool
    branches: bool


# number name operands [s: stores, b: branches]
_FORMS: Final = {
    "2OP": """1 je 2-4 b, 2 jl 2 b, 3 jg 2 b, 4 dec_chk 2 b, 5 inc_chk 2 b, 6 jin 2 b, 7 test 2 b, 8 or 2 s, 9 and 2 s,
        10 test_attr 2 b, 11 set_attr 2, 12 clear_attr 2, 13 store 2, 14 insert_obj 2, 15 loadw 2 s, 16 loadb 2 s,
        17 get_prop 2 s, 18 get_prop_addr 2 s, 19 get_next_prop 2 s, 20 add 2 s, 21 sub 2 s, 22 mul 2 s, 23 div 2 s,
        24 mod 2 s, 25 call_2s 2 s, 26 call_2n 2, 27 set_colour 2, 28 throw 2""",
    "1OP": """0 jz 1 b, 1 get_sibling 1 sb, 2 get_child 1 sb, 3 get_parent 1 s, 4 get_prop_len 1 s, 5 inc 1, 6 dec 1,
        7 print_addr 1, 8 call_1s 1 s, 9 remove_obj 1, 10 print_obj 1, 11 ret 1, 12 jump 1, 13 print_paddr 1,
        14 load 1 s, 15 call_1n 1""",
    "0OP": """0 rtrue 0, 1 rfalse 0, 2 print 0, 3 print_ret 0, 4 nop 0, 7 restart 0, 8 ret_popped 0, 9 catch 0 s,
        10 quit 0, 11 new_line 0, 13 verify 0 b, 15 piracy 0 b""",
    "VAR": """0 call_vs 1-4 s, 1 storew 3, 2 storeb 3, 3 put_prop 3, 4 aread 1-4 s, 5 print_char 1, 6 print_num 1,
        7 random 1 s, 8 push 1, 9 pull 1, 10 split_window 1, 11 set_window 1, 12 call_vs2 1-8 s, 13 erase_window 1,
        14 erase_line 1, 15 set_cursor 2, 16 get_cursor 1, 17 set_text_style 1, 18 buffer_mode 1,
        19 output_stream 1-2, 20 input_stream 1, 21 sound_effect 0-4, 22 read_char 1-3 s, 23 scan_table 3-4 sb,
        24 not 1 s, 25 call_vn 1-4, 26 call_vn2 1-8, 27 tokenise 2-4, 28 encode_text 4, 29 copy_table 3,
        30 print_table 2-4, 31 check_arg_count 1 b""",
    "EXT": """0 save 0-4 s, 1 restore 0-4 s, 2 log_shift 2 s, 3 art_shift 2 s, 4 set_font 1 s, 9 save_undo 0 s,
        10 restore_undo 0 s, 11 print_unicode 1, 12 check_unicode 1 s, 13 set_true_colour 2""",
}


def _parse(form: str, entry: str) -> Opcode:
    number, name, operands, flags = [*entry.split(), ""][:4]
    return Opcode(name, form, int(number), int(operands[0]), int(operands[-1]), "s" in flags, "b" in flags)


OPCODES: Final = {
    opcode.name: opcode
    for form, entries in _FORMS.items()
    for opcode in (_parse(form, entry) for entry in entries.split(","))
}
OPCODES["read"] = OPCODES["aread"]

# These read and write their first operand.
UPDATES: Final = frozenset({"inc", "dec", "inc_chk", "dec_chk"})
# The first operand of these is encoded as the number of a variable.
BY_REFERENCE: Final = UPDATES | {"load", "store", "pull"}
RETURNS: Final = frozenset({"ret", "rtrue", "rfalse", "ret_popped", "print_ret"})
# Control never passes from these to the next instruction.
ENDS_FLOW: Final = RETURNS | {"jump", "yield", "unreachable", "throw", "quit", "restart"}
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
    {"call", "yield", "read", "aread", "read_char", "sound_effect", "save", "restore", "save_undo", "restore_undo"}
)
# These have eight operand types, in two bytes.
WIDE_CALLS: Final = frozenset({"call_vs2", "call_vn2"})


def signed(value: int) -> int:
    return (value + 0x8000 & 0xFFFF) - 0x8000
