"""Each opcode, against values taken from section 15 of the Standard."""

import re
from pathlib import Path

import pytest

from dgzvm.cpu.opcodes import opcodes
from tests.runtime.assembler import encode, pack, words
from tests.runtime.tiers import run

VERSIONS = [1, 2, 3, 4, 5, 7, 8]
ARITHMETIC = {
    "add": [(3, 4, 7), (32767, 1, -32768), (-1, -1, -2), (0, 9, 9)],
    "sub": [(3, 4, -1), (-32768, 1, 32767), (5, -5, 10), (7, 0, 7)],
    "mul": [(-3, 4, -12), (256, 256, 0), (-1, -1, 1)],
    "div": [(11, 2, 5), (-11, 2, -5), (-11, -2, 5), (11, -2, -5), (-32768, -1, -32768)],
    "mod": [(13, 5, 3), (-13, 5, -3), (13, -5, 3), (-13, -5, -3)],
    "or": [(12, 10, 14), (-32768, 1, -32767)],
    "and": [(12, 10, 8), (-1, 77, 77)],
    "log_shift": [(1, 15, -32768), (-1, -1, 32767), (3, 0, 3), (-1, -15, 1), (1, 16, 0), (-1, -16, 0)],
    "art_shift": [(-1, 1, -2), (-8, -2, -2), (8, -2, 2), (-1, -15, -1)],
}
COMPARISONS = {
    "je": [(5, 5, "yes"), (5, -5, "no")],
    "jl": [(-1, 0, "yes"), (0, 0, "no"), (4, 5, "yes"), (5, -4, "no"), (-32768, 32767, "yes"), (-2, -1, "yes")],
    "jg": [(-1, 0, "no"), (1, 0, "yes"), (5, 5, "no"), (5, -4, "yes"), (32767, -32768, "yes"), (0, -1, "yes")],
    "test": [(7, 5, "yes"), (6, 5, "no"), (-1, -32768, "yes"), (1, -32768, "no"), (6, 2, "yes"), (6, 0, "yes")],
}
FORMS = ["{0} {1}", "l1 {1}", "{0} g1", "l1 g1", "sp sp"]


def in_every_form(template, name, left, right):
    prepare = f"store &l1 {left} ; store &g1 {right} ; push {right} ; push {left}\n"
    return run(prepare + "\n".join(template.format(name, form.format(left, right)) for form in FORMS)).split()


@pytest.mark.parametrize("name", ARITHMETIC)
def test_arithmetic(name):
    for left, right, result in ARITHMETIC[name]:
        assert in_every_form("{} {} -> l2 ; show l2", name, left, right) == [str(result)] * len(FORMS)


@pytest.mark.parametrize("name", COMPARISONS)
def test_comparison(name):
    for left, right, result in COMPARISONS[name]:
        assert in_every_form("holds {} {}", name, left, right) == [result] * len(FORMS)


EVERY_VERSION = [
    ("store &l1 3 ; holds je l1 1 2 3 ; holds je l1 1 2 ; holds je 3 l2 l1 ; holds je l1", "yes no yes no"),
    ("holds jz l1 ; holds jz 1", "yes no"),
    ("store &l1 5 ; not l1 -> sp ; show sp ; not 0 -> sp ; show sp", "-6 -1"),
    ("store &g0 32767 ; inc &g0 ; dec &l1 ; show g0 l1", "-32768 -1"),
    ("holds inc_chk &l1 1 ; holds inc_chk &l1 1 ; holds dec_chk &l1 1 ; holds dec_chk &l1 1", "no yes no yes"),
    ("holds inc_chk &l1 l1 ; holds dec_chk &g0 g0", "yes yes"),
    ("push 1 ; push 2 ; store &sp 7 ; inc &sp ; load &sp -> l1 ; show l1 sp sp", "8 8 1"),
    ("push 1 ; push 2 ; push 3 ; pull &sp ; pull &l1 ; show l1 sp", "3 1"),
    ("store &l1 17 ; store l1 9 ; load l1 -> sp ; inc l1 ; show sp g1", "9 10"),
    ("store &l1 2 ; store l1 9 ; load l1 -> sp ; show sp l2", "9 9"),
    ('jump over ; print "no" ; over: ; nop ; print "yes"', "yes"),
    ('push 5 ; jump sp ; print "no" ; print "yes"', "yes"),
    ("again: ; show l1 ; inc_chk &l1 2 ?~again", "0 1 2"),
    ("storew scratch 1 0x1234 ; loadb scratch 2 -> sp ; loadb scratch 3 -> sp ; show sp sp", "52 18"),
    ("storeb scratch 1 0x101 ; storeb scratch 2 2 ; add scratch 1 -> l1 ; loadw l1 0 -> sp ; show sp", "258"),
    (
        "add scratch 5 -> l1 ; store &l2 -1 ; storew l1 l2 258 ; loadb l1 l2 -> sp ; loadw l1 -1 -> sp ; show sp sp",
        "258 2",
    ),
    ("store &l1 2 ; storew scratch l1 77 ; loadw scratch l1 -> sp ; loadb scratch l1 -> sp ; show sp sp", "0 77"),
    ("store &g2 5 ; loadw 0 6 -> l1 ; loadw l1 2 -> sp ; storew l1 3 6 ; show sp g3", "5 6"),
    (
        "call_vs twice 4 5 6 -> sp ; call_vs 0 1 -> sp ; show sp sp ; rtrue ; routine twice 1\n"
        "add l1 l1 -> sp ; ret_popped",
        "0 8",
    ),
    ("call_vs a -> sp ; call_vs b -> sp ; show sp sp ; rtrue ; routine a 0 ; rfalse ; routine b 0 ; ret -7", "-7 0"),
    ("call_vs a 0 -> sp ; call_vs a 1 -> sp ; show sp sp ; rtrue ; routine a 1 ; jz l1 ?rtrue ; jz l1 ?~rfalse", "0 1"),
    ('call_vs a -> sp ; show sp ; rtrue ; routine a 0 ; print_ret "Hi!"', "Hi!\n1"),
    ("print_char 65 ; print_char 0 ; new_line ; print_num -32768 ; print_addr abbreviation", "A\n-32768the"),
    ('print "a" ; quit ; print "b"', "a"),
    ("get_parent 2 -> sp ; show sp ; holds jin 3 1 ; holds jin 1 3 ; print_obj 3", "1 yes no lamp"),
    (
        "store &l1 1 ; holds get_child l1 -> l1 ; holds get_sibling l1 -> l1 ; holds get_child l1 -> l2 ; show l1 l2",
        "yes yes no 3 0",
    ),
    (
        "remove_obj 3 ; holds get_sibling 2 -> l1 ; get_parent 3 -> sp ; holds get_sibling 3 -> l2 ; show l1 sp",
        "yes no 4 0",
    ),
    (
        "insert_obj 4 1 ; insert_obj 3 1 ; insert_obj 2 3 ; holds get_sibling 4 -> l1\n"
        "holds get_child 1 -> l1 ; show l1",
        "no yes 3",
    ),
    (
        "holds test_attr 2 31 ; clear_attr 2 31 ; set_attr 2 8 ; holds test_attr 2 31 ; holds test_attr 2 8",
        "yes no yes",
    ),
    (
        "store &l1 17 ; set_attr 3 l1 ; holds test_attr 3 17 ; holds test_attr 3 l1\n"
        "clear_attr 3 l1 ; holds test_attr 3 l1",
        "yes yes no",
    ),
    ("get_prop 1 7 -> sp ; get_prop 1 5 -> sp ; get_prop 1 2 -> sp ; show sp sp sp", "102 86 4660"),
    ("put_prop 1 5 -1 ; put_prop 1 7 -1 ; get_prop 1 7 -> sp ; get_prop 1 5 -> sp ; show sp sp", "255 -1"),
    ("get_prop_addr 1 3 -> l1 ; get_prop_len l1 -> sp ; loadb l1 3 -> sp ; show sp sp", "100 4"),
    ("get_prop_addr 1 4 -> l1 ; get_prop_len l1 -> sp ; show l1 sp", "0 0"),
    ("get_next_prop 1 0 -> sp ; get_next_prop 1 7 -> sp ; get_next_prop 1 3 -> sp ; show sp sp sp", "0 5 7"),
    ("holds get_child l1 -> l2 ; set_attr l1 1 ; holds test_attr l1 1 ; insert_obj 2 l1 ; holds jin 2 1", "no no yes"),
    ("random -5 -> l1 ; random 999 -> l2 ; random -5 -> l1 ; random 999 -> sp ; holds je sp l2 ; show l1", "yes 0"),
]


@pytest.mark.parametrize(("source", "expected"), EVERY_VERSION)
@pytest.mark.parametrize("version", [3, 5])
def test_opcodes_of_every_version(source, expected, version):
    assert run(source, version) == expected


SUM = "\nrtrue ; routine sum 7 ; add l1 l7 -> sp ; show sp ; ret 9"
LATER_VERSIONS = [
    ("call_1s sum -> sp ; call_2s sum 2 -> sp ; call_vs2 sum 1 2 3 4 5 6 7 -> sp ; show sp sp sp" + SUM, "0 2 8 9 9 9"),
    (
        "push 5 ; call_1n sum ; call_2n sum 2 ; call_vn sum 3 0 ; call_vn2 sum 1 2 3 4 5 6 7 ; show sp" + SUM,
        "0 2 3 8 5",
    ),
    ("store &g0 sum ; call_2n g0 4 ; call_2s l1 4 -> sp ; show sp" + SUM, "4 0"),
    ("call_vn a 1 2 ; rtrue ; routine a 3 ; holds check_arg_count 2 ; holds check_arg_count 3", "yes no"),
    ("catch -> l1 ; call_2n a l1 ; rtrue ; routine a 1 ; catch -> sp ; show l1 sp", "1 2"),
    (
        "push 3 ; call_1s a -> sp ; show sp sp ; rtrue ; routine a 0 ; catch -> g0 ; call_1n b\n"
        'print "no" ; routine b 0\n'
        'push 1 ; call_1s c -> sp ; print "no" ; routine c 0 ; throw -4 g0',
        "-4 3",
    ),
    ("call_1s a -> sp ; show sp ; rtrue ; routine a 0 ; catch -> sp ; throw 6 sp", "6"),
    ("set_attr 4 47 ; holds test_attr 4 47 ; get_parent 4 -> sp ; show sp", "yes 1"),
    ("holds verify ; holds piracy", "yes yes"),
    ("storew scratch 2 9 ; holds scan_table 9 scratch 3 -> l1 ; sub l1 scratch -> sp ; show sp", "yes 4"),
    ("storew scratch 2 9 ; holds scan_table 9 scratch 2 -> l1 ; show l1", "no 0"),
    ("storeb scratch 6 9 ; holds scan_table 9 scratch 3 3 -> l1 ; sub l1 scratch -> sp ; show sp", "yes 6"),
    ("print_unicode 0x3b1 ; check_unicode 0x3b1 -> sp ; check_unicode 27 -> sp ; show sp sp", "α0 1"),
    ("check_unicode 0xe9 -> sp ; check_unicode 97 -> sp ; show sp sp", "3 3"),
    ("loadb 0 0x1e -> sp ; show sp", "2"),
    ("set_font 4 -> sp ; set_font 3 -> sp ; set_font 0 -> sp ; show sp sp sp", "4 0 1"),
    ('set_text_style 2 ; set_colour 3 4 ; set_true_colour 1 2 ; buffer_mode 0 ; sound_effect 1 ; print "a"', "a"),
    ('bytes 190 30 255 ; print "ignored"', "ignored"),
]


@pytest.mark.parametrize(("source", "expected"), LATER_VERSIONS)
def test_opcodes_of_later_versions(source, expected):
    assert run(source) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("copy_table letters l1 5", "ababcdeh"),
        ("copy_table letters l1 -5", "abababah"),
        ("copy_table l1 letters 5", "cdefgfgh"),
        ("copy_table l1 0 4", "abgh"),
    ],
)
def test_copy_table(source, expected):
    assert run(f"add letters 2 -> l1 ; {source} ; print_table letters 8", data={"letters": b"abcdefgh"}) == expected


def test_print_table_skips_between_rows():
    assert run("print_table letters 2 3 1", data={"letters": b"abcdefgh"}) == "ab\nde\ngh"


def test_encode_text_makes_a_dictionary_word():
    source = "encode_text letters 4 1 scratch ; loadw scratch 0 -> sp ; loadw scratch 2 -> sp ; show sp sp"
    assert run(source, data={"letters": b"-take-"}) == f"{0x94A5 - 0x10000} {25 << 10 | 6 << 5 | 16}"


def test_early_versions_pop_and_give_locals_values():
    source = "push 1 ; push 2 ; pop ; call_vs a sp -> sp ; rtrue ; routine a 3 7 8 9 ; show l1 l2 l3"
    assert run(source, 4) == "1 8 9"


@pytest.mark.parametrize("version", VERSIONS)
def test_packed_addresses(version):
    source = "call_vs a -> sp ; rtrue ; routine a 0 ; print_paddr hello"
    assert run(source, version, strings={"hello": encode("Hello, you", version)}) == "Hello, you"


@pytest.mark.parametrize(
    ("version", "codes", "expected"),
    [
        (1, [2, 6, 6, 4, 6, 7, 5, 6, 1, 3, 27], "AaABa\n<"),
        (2, [1, 0, 5, 8, 9, 2, 6, 4, 6], "the 01aa"),
        (3, [4, 6, 6, 3, 31, 5, 7, 5, 6, 4, 27], "Aathe \nä"),
        (5, [6, 6, 6, 5, 6, 1], "aaa"),
    ],
)
def test_shifts_abbreviations_and_escapes(version, codes, expected):
    assert run("print_paddr it", version, strings={"it": pack(codes)}) == expected


def test_a_story_may_have_its_own_alphabet_and_extra_characters():
    data = {
        "alphabet": bytes([155, 156]) + b"x" * 76,
        "extras": b"\2" + words(0x416, 0x1B),
        "extension": lambda symbols: words(3, 0, 0, symbols["extras"]),
    }
    assert run('print "abc" ; print_char 157', data=data, header={0x34: "alphabet", 0x36: "extension"}) == "Ж?x?"


def test_text_in_dynamic_memory_may_change():
    source = f"print_addr it ; storew it 0 0x{encode('xyz').hex()} ; print_addr it"
    assert run(source, data={"it": encode("abc")}) == "abcxyz"


def test_verify_notices_a_wrong_checksum():
    assert run("holds verify", header={0x1C: 1}) == "no"


def test_every_opcode_is_used_by_some_test():
    used = set(re.findall(r"\w+", "".join(path.read_text("utf-8") for path in Path(__file__).parent.glob("test_*.py"))))
    assert {opcode.name for version in VERSIONS for opcode in opcodes(version).values()} <= used
