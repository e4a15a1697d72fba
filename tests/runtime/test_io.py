"""Input, the streams, the windows and the header."""

import pytest

from dgzvm import Machine
from tests.runtime.assembler import assemble, build, encode, words
from tests.runtime.tiers import MemoryFiles, run

PARSED = """
    loadb parse 1 -> l1 ; add parse 2 -> l2
    next: ; dec_chk &l1 0 ?rtrue ; loadw l2 0 -> l3 ; jz l3 ?unknown ; print_addr l3 ; unknown: ; print ":"
    loadb l2 3 -> sp ; loadb l2 2 -> sp ; show sp sp ; add l2 4 -> l2 ; jump next
"""
ECHO = "read text 0 -> l1 ; loadb text 1 -> l2 ; add text 2 -> sp ; print_table sp l2"


@pytest.mark.parametrize(
    ("version", "expected"),
    [
        (1, "take:4 1 ,:1 5 lanter:8 8 :3 17"),
        (3, "take:4 1 ,:1 5 lanter:8 8 :3 17"),
        (4, "take:4 1 ,:1 5 :8 8 :3 17"),
        (5, "take:4 2 ,:1 6 :8 9 :3 18"),
    ],
)
def test_read_splits_a_line_and_looks_up_its_words(version, expected):
    line = "TAKE,  lanterns now box"
    assert run(f"read text parse {'-> l1' * (version >= 5)}\n{PARSED}", version, line) == f"{line}\n{expected}"


def test_tokenise_with_an_unsorted_dictionary_keeps_what_it_does_not_know():
    mine = b"\0\6" + words(-2) + encode("zip", length=9) + encode("ant", length=9)
    source = f"read text parse -> l1 ; tokenise text parse mine 1\n{PARSED}"
    assert run(source, script="ant box", data={"mine": mine}) == "ant box\nant:3 2 box:3 6"


def test_a_line_is_lowered_composed_and_cut_to_fit():
    assert Machine(assemble(ECHO)).send("ÄE\u0301\t中" + "x" * 99) == "äé ?" + "x" * 26


def test_a_line_that_the_story_has_begun():
    assert Machine(assemble(ECHO, data={"text": b"\x09\3get" + bytes(8)})).send(" it") == "get it"


@pytest.mark.parametrize("table", [bytes([129, 133, 0]), bytes([255, 0])])
def test_terminating_characters(table):
    machine = Machine(assemble(ECHO + " ; show l1", data={"keys": table}, header={0x2E: "keys"}))
    assert machine.send("go", "f1") == "go133 "
    assert machine.transcript == "gogo133 "


def test_read_char():
    machine = Machine(assemble("again: ; read_char 1 -> sp ; show sp ; jump again"))
    assert [machine.press(key) for key in ("A", "é", "up", "enter", "escape")] == ["65 ", "170 ", "129 ", "13 ", "27 "]
    assert [machine.send("xyz"), machine.send("")] == ["120 ", "13 "]


@pytest.mark.parametrize("read", ["read text 0", "read_char 1"])
def test_timed_input(read):
    source = (
        f'push 4 ; {read} 10 clock -> sp ; show sp sp ; rtrue ; routine clock 0 ; print "tick " ; inc_chk &g0 2 ?rtrue'
    )
    machine = Machine(assemble(source + " ; rfalse"))
    assert [machine.tick() for _ in range(3)] == ["tick ", "tick ", "tick 0 4 "]
    machine = Machine(assemble(source + " ; rfalse"))
    assert machine.tick() + machine.send("") == "tick 13 4 "


def test_an_interrupt_routine_may_read_or_quit_but_not_save():
    source = (
        "read_char 1 1 clock -> sp ; rtrue ; routine clock 0 ; save_undo -> sp ; read_char 1 -> sp ; show sp sp ; quit"
    )
    machine = Machine(assemble(source))
    assert machine.tick() + machine.press("A") == "65 0 "
    assert machine.finished


def test_stream_3_nests_and_hides_text_from_the_screen():
    source = """
        output_stream 3 scratch ; print "a^" ; output_stream 3 text ; print "inner" ; output_stream -3
        print_unicode 0xe4 ; print_unicode 0x4e2d ; output_stream -3
        loadw text 0 -> sp ; loadw scratch 0 -> l1 ; show l1 sp ; add scratch 2 -> sp ; print_table sp l1
    """
    assert run(source) == "4 5 a\nä?"


def test_stream_1_can_be_switched_off():
    assert run('print "a" ; output_stream -1 ; print "b" ; output_stream 1 ; print "c"') == "ac"


@pytest.mark.parametrize(("on", "off"), [("output_stream 2", "output_stream -2"), ("storew 0 8 1", "storeb 0 17 0")])
def test_the_transcript_stream_takes_the_main_window_and_the_input(on, off):
    source = f"""
        print "a" ; {on} ; print "b" ; split_window 1 ; set_window 1 ; print "up" ; set_window 0 ; read text 0 -> l1
        {off} ; print "c" ; {on} ; loadw 0 8 -> sp ; show sp
    """
    files = MemoryFiles()
    assert Machine(assemble(source), files=files).play("Go") == "abGo\nc1 "
    assert files.files["TRANSCRIPT"] == b"bGo\n1 "


def test_a_transcript_that_cannot_start_clears_its_flag():
    assert run("output_stream 2 ; loadw 0 8 -> sp ; show sp") == "0"


def test_recorded_commands_replay():
    reads = f"{ECHO} ; read_char 1 -> sp ; show sp ; {ECHO}"
    files = MemoryFiles()
    machine = Machine(assemble(f"output_stream 4 ; {reads}"), files=files)
    assert machine.send("one") + machine.press("left") + machine.send(" [2]") == "one131 one [2]"
    assert files.files["COMMANDS"] == b"one\n[131]\n [2][13]\n"
    assert Machine(assemble(f"input_stream 1 ; {reads}"), files=files).start() == "one\none131  [2]\none [2]"


@pytest.mark.parametrize(
    ("source", "status"),
    [
        ('set_cursor 2 3 ; print "ab"', "\n  ab"),
        ('print "abcdef" ; set_cursor 1 3 ; erase_line 1 ; print "^x"', "ab\nx"),
        ('print "ab" ; erase_window 1 ; print "c"', "c\n"),
        ('print "ab" ; erase_window -1', ""),
        ('print "ab" ; erase_window -2', "\n"),
        ('set_cursor 1 79 ; print "abcd"', " " * 78 + "ab\n"),
        ("set_cursor 1 2 ; print_table letters 2 2", " ab\n cd"),
        (
            "set_cursor 2 5 ; get_cursor scratch ; loadw scratch 1 -> sp ; loadw scratch 0 -> sp ; show sp sp",
            "\n    2 5",
        ),
    ],
)
def test_the_upper_window(source, status):
    machine = Machine(assemble(f"split_window 2 ; set_window 1 ; {source}", data={"letters": b"abcd"}))
    assert (machine.start(), machine.status) == ("", status)


def test_a_box_outlasts_its_window_until_the_next_input():
    machine = Machine(assemble('split_window 2 ; set_window 1 ; print "a^b" ; split_window 1 ; read_char 1 -> l1'))
    machine.start()
    assert machine.status == "a\nb"
    machine.press("x")
    assert machine.status == "a"


@pytest.mark.parametrize(("flags", "right"), [(0, "Score: 13  Moves: 5"), (2, "Time: 1:05 pm")])
@pytest.mark.parametrize("cause", ["show_status", "read text parse"])
def test_the_status_line_of_version_3(flags, right, cause):
    machine = Machine(assemble(f"store &g0 1 ; store &g1 13 ; store &g2 5 ; {cause}", 3, header={0: 0x300 + flags}))
    machine.start()
    assert machine.status == " room".ljust(79 - len(right)) + right


def test_the_header_describes_the_interpreter_and_restart_keeps_the_players_flags():
    source = """
        loadw 0 8 -> sp ; loadw 0 25 -> sp ; loadb 0 33 -> sp ; loadb 0 1 -> sp ; show sp sp sp sp g0
        read_char 1 -> g0 ; storeb 0 17 2 ; storeb 0 33 0 ; restart
    """
    assert run(source, script="a", header={0x10: 0xB8}) == "28 80 257 16 0 a\n28 80 257 18 0"


def test_control_characters_never_reach_the_screen():
    codes = [7, 8, 27, 127, 0x9B, 0xD800]
    source = (
        " ; ".join(f"print_unicode {code}" for code in codes) + " ; print_char 27 ; print_char 8 ; read text 0 -> l1"
    )
    assert Machine(build(source)[0]).play("\x1b[2J") == "?" * 8 + "?[2J\n"
