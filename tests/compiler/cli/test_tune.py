from pathlib import Path

import pytest

from dgz import Options
from dgz.diagnostics import Report, Span
from dgz.workbench.measure.counting import counts_for
from dgzvm import Machine

STORY = """
(program entry point) Ready. (line) *(repeat forever) (get input $Words) (answer $Words) (line) (fail)
(answer [count $N]) (count down from $N) Done.
(answer [hello]) Hello to you too, and welcome to a story that says very little. (count down from 1)
(answer [overflow]) (grow [])
(answer $) What?
(count down from 0)
(count down from $N) ($N minus 1 into $M) (count down from $M) $N
(grow $List) (grow [a | $List]) $List
"""
COMMANDS = "count 3\nhello\ncount 3\n"


@pytest.fixture(autouse=True)
def story(source):
    source(STORY)
    Path("a.in").write_text(COMMANDS)


def built(dgz, flags):
    run = dgz(f"build a.dg --override-serial 2026-01-01 {flags}")
    assert (run.status, run.err) == (0, "")
    return Path("a.z8").read_bytes()


def test_the_counts_are_by_turn():
    counts = counts_for([Path("a.dg")], Options(), [Path("a.in")], Report())
    first, hello, overflow = (Span("elsewhere/a.dg", line, 1) for line in (2, 3, 4))
    assert counts.turns == 4
    assert counts.calls("answer $", first, "count down from $") == 2 / 4
    assert counts.calls("answer $", hello, "count down from $") == 1 / 4
    assert counts.calls("answer $", overflow, "grow $") == counts.queries("grow $") == 0
    assert counts.queries("count down from $") == (4 + 2 + 4) / 4
    assert counts.tries("count down from $", Span("a.dg", 7, 1)) == (3 + 1 + 3) / 4
    assert counts.instructions("count down from $") > counts.queries("count down from $")


def test_the_text_is_the_same_on_other_commands(dgz):
    commands = "xyzzy\ncount 9\nhello\noverflow\nhello"
    assert Machine(built(dgz, "--tune a.in")).play(commands) == Machine(built(dgz, "")).play(commands)


def test_scripts_a_folder_and_saved_counts_give_the_same_bytes(dgz):
    Path("tests/more").mkdir(parents=True)
    Path("tests/1.in").write_text(COMMANDS)
    Path("tests/more/2.in").write_bytes("hello\r\nhello".encode("utf-16"))
    Path("tests/1.gold").write_text("overflow\n")
    story = built(dgz, "--tune tests/1.in --tune tests/more/2.in --save-counts a.dgcounts")
    assert built(dgz, "--tune tests") == built(dgz, "--tune a.dgcounts") == story


def test_counts_of_another_story_do_no_harm(dgz, source):
    built(dgz, "--tune a.in --save-counts a.dgcounts")
    source(STORY.replace("What?", "(if) (count down from 2) (then) Eh? (endif)"))
    assert Machine(built(dgz, "--tune a.dgcounts")).play("xyzzy").endswith("1 2 Eh?\n")


def test_a_script_that_meets_an_error_gives_a_warning(dgz):
    Path("a.in").write_text("hello\noverflow\nhello\n")
    run = dgz("build a.dg --tune a.in")
    assert run.status == 0 and Path("a.z8").exists()
    assert run.err.count("warning") == 1
    assert 'warning: --tune: at a.in:2, "overflow": run-time error 1: the main heap is full' in run.err
    assert dgz("build a.dg --tune a.in --strict").status == 1


def test_a_turn_that_never_ends_gives_a_warning(dgz, source, monkeypatch):
    monkeypatch.setattr("dgz.workbench.measure.counting.TURN_LIMIT", 1000)
    source("(program entry point) *(repeat forever) (fail)")
    run = dgz("build a.dg --tune a.in")
    assert (
        run.status == 0 and "before the first command: the turn was still going after 1,000 instructions\n" in run.err
    )


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--tune missing.in", "cannot read missing.in: No such file"),
        ("--tune empty", "the folder empty has no scripts"),
        ("--tune a.dg", "a.dg is a source file"),
        ("--tune binary.in", "binary.in is not"),
        ("--tune bad.dgcounts", "bad.dgcounts is damaged"),
        ("--tune later.dgcounts", "later.dgcounts has version 99"),
        ("--tune bad.dgcounts --tune a.in", "must be the only one"),
        ("--tune a.in -o a.in", "is also a source file"),
        ("--save-counts a.dgcounts", "needs --tune"),
        ("--tune a.in --save-counts a.dg", "ends in .dgcounts"),
    ],
)
def test_bad_input_is_an_error(dgz, flags, message):
    Path("empty").mkdir()
    Path("binary.in").write_bytes(bytes(range(256)) * 3)
    Path("bad.dgcounts").write_text('{"format":"dgz counts","version":1,"turns":1,"events":{"a":-1},"blocks":{}}')
    Path("later.dgcounts").write_text('{"format":"dgz counts","version":99}')
    run = dgz(f"build a.dg {flags}")
    assert run.status == 1 and message in run.err
    assert not Path("a.z8").exists() and Path("a.in").read_text() == COMMANDS


def test_an_error_in_the_source_is_reported_once(dgz, source):
    source("(program entry point) (oops")
    run = dgz("build a.dg --tune a.in")
    assert run.status == 1 and run.err == dgz("build a.dg").err


def test_the_short_forms_of_turn_limit_still_work(dgz):
    assert "after 5 instructions" in dgz("profile a.dg --tu 5").err
