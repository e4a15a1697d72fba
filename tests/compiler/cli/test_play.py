import io
import os
import re
import sys
from contextlib import redirect_stdout
from pathlib import Path
from unittest.mock import patch

import pytest

from dgzvm.player.replayed_folder import History
from dgzvm.player.sitting import Sitting

STORY = """
(program entry point)
    *(repeat forever) > (get input [$Word]) (do $Word) (line) (fail)
(error $Code entry point) Recovered from $Code.
(do @deep) (depth 5000 $N) $N
(do @ping) (ping)
(do @big) (churn 300 [] $Kept) (count 3000 $List) $Kept $List
(do @type) (dive 300) never
(do @unbound) (now) (kept [1 $])
(do @long) (count 100 $A) (now) (#box holds $A) (count 350 $B) (now) (kept $B) (kept $C) (#box holds $D) $C $D
(do @aux) (collect $X) *(repeat forever) (random from 1 to 4 into $X) (into $L) $L
(do @span) (span @a) (div @a) x
(do @loop) *(repeat forever) (fail)
(depth 0 0)
(depth $N $D) ($N minus 1 into $M) (depth $M $E) ($E plus 1 into $D)
(ping) (pong) ping
(pong) (ping) pong
(count 0 [])
(count $N [$N | $Rest]) ($N minus 1 into $M) (count $M $Rest)
(churn 0 $L $L)
(churn $N $L $Out)
    (count 5 $Junk) ($Junk = [$H | $]) ($N minus 1 into $M)
    (if) ($N modulo 10 into 0) (then) (churn $M [$H | $L] $Out) (else) (churn $M $L $Out) (endif)
(dive 0) (just) (mark 7)
(dive $N) ($N minus 1 into $M) (dive $M) up
(mark $X) (now) ($X is marked) ($X is marked) yes
(do $Word) You said $Word.
(global variable (kept $))
(style class @a) font-weight: bold;
#box
"""


@pytest.fixture(autouse=True)
def story(source):
    source(STORY)


def backtrace(report):
    return re.search(r"innermost first:\n((?:  .*\n)+)", report)[1].replace("  ", "").splitlines()


def holders(report):
    return [" ".join(line.split()) for line in re.findall(r"(?m)^ +[\d,]+  words .*", report)]


def test_it_plays_and_writes_nothing(dgz):
    assert dgz("play a.dg", keys="hello\n")[:2] == (0, "> hello\nYou said hello.\n> ")
    assert os.listdir() == ["a.dg"]


@pytest.mark.parametrize("level", ["-O1", "-O1 --stack 320", "-O1 --stack 1024", "-O0 -H 8000"])
def test_a_backtrace_includes_the_calls_that_moved_to_the_heap(dgz, level):
    status, _, report = dgz(f"play a.dg --seed 9 {level}", keys="type\n")
    assert status == 1 and "run-time error 3: an object was expected" in report and "seed was 9" in report
    assert backtrace(report) == [
        "a.dg:25: (mark $)",
        "a.dg:23: (dive $)",
        "a.dg:24: (dive $)",
        "... this rule 299 more times",
        "a.dg:7: (do $)",
        "a.dg:2: (program entry point)",
    ]


@pytest.mark.parametrize(
    ("command", "cause", "line"),
    [
        ("deep", "1: the main heap is full (-H 1000)", 14),
        ("aux", "2: the auxiliary heap is full (-A 500)", 10),
        ("unbound", "4: a bound value was expected", 8),
        ("long", "6: the long-term heap is full (-L 400)", 9),
        ("span", "7: invalid output state", 11),
        ("loop", "limit of 300000 instructions", 12),
    ],
)
def test_each_error_is_put_in_words_and_placed(dgz, command, cause, line):
    status, _, report = dgz("play a.dg -L 400 --limit 300000", keys=f"{command}\n")
    assert status == 1 and cause in report and backtrace(report)[0].startswith(f"a.dg:{line}: ")


def test_a_cycle_of_rules_is_shown_once(dgz):
    report = dgz("play a.dg", keys="ping\n").err
    first, second, rest, *_ = backtrace(report)
    assert {first, second} == {"a.dg:15: (ping)", "a.dg:16: (pong)"} and rest.startswith("... these 2 rules")
    assert re.match(r"\d{3} words queries in progress a.dg:1[56]", holders(report)[0])


@pytest.mark.parametrize("flags", ["", "--collect-always"])
def test_the_owners_of_the_heap_survive_collections(dgz, flags):
    first, second, *_ = holders(dgz(f"play a.dg {flags}", keys="big\n").err)
    assert first.endswith("a.dg:18: (count $ $)")
    assert second == "60 words terms and choices a.dg:20: (churn $ $ $)"


def test_the_owners_of_the_auxiliary_heap(dgz, source):
    assert holders(dgz("play a.dg", keys="aux\n").err) == ["500 words values being collected"]
    source("""
(program entry point) (blanks 600 $List) { (fill $List) (or) } $List (fail)
(blanks 0 []) (just)
(blanks $N [$ | $Rest]) ($N minus 1 into $M) (blanks $M $Rest)
(fill [])
(fill [1 | $Rest]) (fill $Rest)
""")
    assert holders(dgz("play a.dg -H 2000").err) == ["500 words bindings that may be undone"]
    assert dgz("play a.dg -H 2000 -A 600").status == 0


def test_the_owners_of_the_long_term_heap(dgz):
    assert "103 words ($ holds $)" in holders(dgz("play a.dg -L 400", keys="long\n").err)


def test_the_story_may_be_left_to_recover(dgz):
    status, text, report = dgz("play a.dg --keep-going", keys="unbound\n")
    assert status == 0 and "Recovered from 4." in text and "a.dg:8: (do $)" in report


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("screen", [["--plain"], []])
def test_watching_replays_after_each_change(screen):
    import pexpect

    def edit(old, new):
        Path("a.dg").write_text(Path("a.dg").read_text().replace(old, new))

    command = ["-m", "dgz", "play", "a.dg", "--watch", *screen]
    with pexpect.spawn(sys.executable, command, env=os.environ | {"TERM": "xterm"}, timeout=30) as child:
        if not screen:
            child.expect("(?s)warning.*Press Return to play")
            child.send("\r")
        child.expect_exact(">")
        child.send("first\r")
        child.expect_exact("said")
        edit("You said", "(if) Whispered")
        child.expect_exact("a.dg:26:")
        edit("(if) Whispered", "Whispered")
        child.expect("Whispered.*first")
        child.send("unbound\r")
        child.expect("(?s)run-time error 4.*Ctrl-C to leave")
        edit("(now) (kept [1 $])", "Mended.")
        child.expect_exact("Mended.")
        child.sendeof()
        child.expect(pexpect.EOF)
        assert child.wait() == 0


@pytest.mark.parametrize(("value", "status"), [("1", 1), ("0", 0), ("256", 255), ("#box", 0), ("[3]", 0), ("$", 0)])
@pytest.mark.parametrize("level", ["-O0", "-O1"])
def test_the_story_sets_the_exit_status(dgz, source, value, status, level):
    source(f"(program entry point) Done. (line) (quit {value}) Never.\n#box")
    assert dgz(f"play a.dg {level}")[:2] == (status, "Done.\n")


def test_an_exit_status_may_be_computed(dgz, source):
    source("(program entry point) (get input [$N]) (quit $N)")
    assert dgz("play a.dg", keys="7\n").status == 7


SAVING = """
(program entry point) Old. *(repeat forever) > (get input [$Word]) (do $Word) (line) (fail)
(do @save) (if) (save $Back) (then) Saved $Back. (else) Failed. (endif)
(do @restore) (restore) Not restored.
(do $Word) Typed $Word.
"""


def test_a_replay_asks_for_no_file_and_writes_none(dgz, source):
    def play(text, keys):
        source(text)
        assert dgz("build a.dg").status == 0
        with patch("sys.stdin", io.StringIO(keys)), redirect_stdout(io.StringIO()) as out:
            Sitting(Path("a.z8"), "a", history=history).play()
        return re.findall(r"Saved \d|Failed|Not restored|Typed \w+|Save as|Restore from", out.getvalue())

    history = History()
    play(SAVING, "a\nsave\ns1\nsave\ns1\nno\nrestore\ns1\nb\nsave\ns2\n")
    saves = {path: path.read_bytes() for path in Path().glob("*.qzl")}
    replayed = ["Typed a", "Saved 0", "Failed", "Saved 1", "Typed b", "Saved 0"]
    assert play(SAVING.replace("Old", "New"), "restore\ns2\n") == [*replayed, "Restore from", "Saved 1"]
    assert len(saves) == 2 and {path: path.read_bytes() for path in Path().glob("*.qzl")} == saves
