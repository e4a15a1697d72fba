"""The tests that a project may have besides plain scripts: skeins, unit tests and scripts with queries."""

import json
import re
from pathlib import Path

import pytest

from dgz.workbench.testing.comparing import differences, word_differences
from tests.compiler.cli.test_projects import write

STORY = r"""
(library version)
(story release 3)
(style class @bar) height: 1em;
(global variable (score 0))
(program entry point)
    Tale (line) Release (story release $N) $N. Serial number (serial number). (line) (compiler version). (par)
    *(repeat forever) (score $Score) (status bar @bar) { Score $Score }
    (line) > (get input [$Word]) (do $Word) (fail)
(do @win) (score $Old) ($Old plus 1 into $New) (now) (score $New) A hard-won point makes $New.
(do @roll) (random from 1 to 1000 into $N) $N
(do @ask) Sure? (get key $Key) (if) ($Key = @\n) (then) Return. (else) Key $Key. (endif)
(do @quit) (quit)
(do @loop) *(repeat forever) (fail)
(do @boom) (heat 3)
(heat $X) (now) ($X is hot) (#cup is hot)
#cup
"""
BANNER = (
    "\x1b[1mTale\x1b[0m\nRelease 1. Serial number DEBUG.\nDialog Interactive Debugger (dgdebug) version\n0m/03.\n\n"
)
START = (None, "", BANNER)
RULE = "-" * 80


def skein(*knots, header="seed: 42"):
    """Each knot is its parent's number, its command and its response."""
    text = f"{header}\n"
    for number, (parent, command, response) in enumerate(knots):
        fields = "" if parent is None else f"parent-id: {parent}\ncommand: {command}\n"
        text += f"{RULE}\nid: {number}\n{fields}{RULE}\n{response}"
    return text


def point(parent, score):
    return parent, "win", f"> win\nA hard-\nwon point\nmakes {score}.\n\n"


@pytest.fixture(autouse=True)
def project():
    sources = {"main": ["story.dg"], "debug": ["debug.dg"], "test": ["unit"]}
    write({"story.dg": STORY, "debug.dg": "(do @cheat) You win.\n", "dialog.json": json.dumps({"sources": sources})})


# The numbers are those of `dgdebug -s 42` and `dfrotz -s 42`.
@pytest.mark.parametrize("engine", ["", "engine: :dgdebug\n", "engine: frotz\n", "engine: :frotz-release\n"])
def test_each_branch_goes_on_from_its_parent_with_the_random_numbers_of_the_engine(dgz, engine):
    rolls = [(1, "roll", "> roll\n545\n"), (4, "roll", "> roll\n57\n"), (0, "roll", "> roll\n545\n")]
    keys = [(0, "ask", "> ask\nSure? \n"), (7, "enter", "Return.\n"), (7, "y", "Key y.\n")]
    cheat = (0, "cheat", "> cheat\n" + ("" if "release" in engine else "You win.\n"))
    knots = [START, point(0, 1), point(1, 2), point(1, 2), *rolls, *keys, cheat]
    write({"default.skein": skein(*knots, header=f"{engine}seed: 42")})
    assert dgz("test -O0")[:2] == (0, "ok      default.skein\n\n1 passed, 0 failed\n")


def test_a_skein_may_have_queries(dgz):
    now, ask = "(now) (score 7)", "(score $)"
    knots = [(0, now, f"> {now}\n"), point(1, 8), (0, ask, f"> {ask}\nQuery succeeded: (score 0)\n")]
    write({"tests/deep/a.skein": skein(START, *knots).replace("\n", " \r\n")})
    assert dgz("test").status == 0


def test_a_difference_names_its_knot_and_is_accepted_on_request(dgz):
    unaccepted = (0, "cheat", "<" * 80 + "\n> cheat\nYou win.\n")
    before = skein(START, point(0, 1), point(1, 5), unaccepted, point(0, 1))
    write({"default.skein": before})
    status, report, _ = dgz("test")
    assert status == 1 and Path("default.skein").read_text() == before
    assert "2 of 5 responses differ" in report and "no response has been accepted" in report
    assert (
        "@@ default.skein:21, after > win\n    - > win A hard-won point makes 5.\n    + > win A hard-won point makes 2."
        in report
    )
    assert dgz("test default.skein --update").out.endswith("1 updated\n")
    accepted = [(1, "win", "> win\nA hard-won point makes 2.\n"), (0, "cheat", "> cheat\nYou win.\n")]
    assert Path("default.skein").read_text() == skein(START, point(0, 1), *accepted, point(0, 1))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("look\n", "not a skein"),
        (skein(START, header="seed: many"), "must be a number"),
        (skein(START, header="engine: :glulxe"), "engine is glulxe"),
        (skein(START, point(7, 1)), "default.skein:11: this knot's parent-id"),
        (skein(START, point(1, 1)), "default.skein:11: this knot's parent-id"),
        (skein(START, point(0, 1)).replace("id: 1", "id: 0"), "same id"),
        (skein(START, (0, "quit", "> quit\n"), point(1, 1)), "the story has ended"),
        (skein(START, (0, "loop", "> loop\n")), "still going"),
        (skein(START, (0, "boom", "> boom\nFine.\n")), "run-time error 3"),
    ],
    ids=range(9),
)
def test_what_no_update_can_mend(dgz, text, words):
    write({"default.skein": text})
    status, report, _ = dgz("test --update --turn-limit 20000")
    assert status == 1 and words in report and Path("default.skein").read_text() == text


@pytest.mark.parametrize(("ending", "status"), [("(quit 0)", 0), ("(quit 1)", 1), ("(heat 3)", 1), ("(do @loop)", 1)])
def test_unit_tests_pass_by_their_exit_status(dgz, ending, status):
    write({"unit/unit.dg": f"(program entry point) Testing. (do @cheat) {ending}\n"})
    write({"story.dg": STORY.replace("(program entry point)", "(never run)")})
    for line in ("test", "test unit/unit.dg debug.dg story.dg"):
        outcome = dgz(f"{line} --turn-limit 20000")
        assert outcome.status == status and "unit tests" in outcome.out
        assert ("Testing. You win." in outcome.out) == (ending != "(do @loop)")


def test_a_script_with_queries_runs_in_the_debugger(dgz):
    write({"tests/a.in": "(now) (score 7)\nwin\n*(score $)\n"})
    assert [dgz(f"test {flag}").status for flag in ("", "--update", "")] == [1, 0, 0]
    assert re.search(
        r"point makes 8\.\s+> \*\(score \$\)\nQuery succeeded: \(score 8\)", Path("tests/a.gold").read_text()
    )
    write({"story.dg": STORY.replace("plus 1", "plus 2")})
    assert dgz("test").status == 1


def test_a_gold_file_may_show_the_parser_reading_a_query(dgz):
    write({"a.dg": "(program entry point) > (get input $Words) I read $Words.\n(library version)"})
    write({"tests/a.in": "(hi)\n", "tests/a.gold": "> (hi)\nI read [( hi+ )].\n"})
    assert dgz("test a.dg --update").out.endswith("1 passed, 0 failed, 0 updated\n")


def test_a_gold_file_of_dgdebug_keeps_its_random_numbers(dgz):
    greeting = "Dialog Interactive Debugger (dgdebug) version 0m/03.\nType @help at the game prompt for help.\n\n"
    write({"tests/a.in": "roll\nwin\n", "tests/a.gold": f"{greeting}{BANNER}> roll\n545\n{point(0, 1)[2]}"})
    assert [dgz(f"test --seed {seed}").status for seed in (42, 43)] == [0, 1]
    write({"a.dg": "(program entry point) (random from 1 to 1000 into $N) $N\n(library version)"})
    write({"tests/a.in": "", "tests/a.gold": "545"})
    assert [dgz(f"test a.dg --seed 42 {flag}").status for flag in ("--in-debugger", "-O0")] == [0, 1]


def test_a_new_release_serial_or_compiler_fails_no_test(dgz, monkeypatch):
    write({"tests/a.in": "win\n"})
    dgz("test -O0 --update")
    gold = Path("tests/a.gold")
    gold.write_text(re.sub(r"dgz version \S+\.", "dgz version 0.0.9.", gold.read_text()))
    write({"story.dg": STORY.replace("release 3", "release 14")})
    assert dgz("test -O0 --override-serial 2031-12-31").status == 0
    write({"story.dg": STORY.replace("Serial number", "Serial")})
    assert dgz("test -O0").status == 1


def test_the_status_bar_is_recorded_if_there_is_a_file_for_it(dgz):
    write({"tests/a.in": "win\ncheat\n", "tests/a.status": ""})
    assert dgz("test -O0 --update").status == 0
    assert Path("tests/a.status").read_text() == "[Score 0]\n> win\n[Score 1]\n> cheat\n"
    write({"story.dg": STORY.replace("{ Score", "{ Points")})
    status, report, _ = dgz("test -O0")
    assert status == 1 and "+ [Points 1]" in report


def test_coverage_adds_up_every_kind_of_test_and_shows_heads_as_written(dgz):
    write({"story.dg": STORY + "(do @sing/@hum %% either\n\t) La.\n#cup\n(do *) Sip.\n"})
    write({"default.skein": skein(START, point(0, 1)), "tests/a.in": "roll\n", "tests/b.in": "(do @ask)\ny\nquit\n"})
    report = dgz("test -O0 --update --coverage").out
    heads = ["(do @loop)", "(do @boom)", "(heat $X)", "(do @sing/@hum )", "(do *)"]
    assert re.findall(r"(?m)^  story\.dg:\d+: (\(.*?\))", report) == heads and "debug.dg:1" not in report


def test_a_project_says_where_its_tests_are(dgz):
    assert "has no tests" in dgz("test").err
    write({"old.skein": "stale", "checks/a.in": "win\n"})
    write({"dialog.json": '{"sources": {"main": ["story.dg"]}, "dgz": {"tests": ["checks"]}}'})
    assert dgz("test -O0 --update").out == "updated checks/a.in\n\n0 passed, 0 failed, 1 updated\n"
    Path("checks/a.in").unlink()
    assert "dialog.json:1:55: there is no script or skein at checks" in dgz("test").err


def test_an_update_records_styles_as_the_skein_tools_do(dgz):
    story = STORY.replace("Tale (line)", "(bold) Tale (roman) (line)") + "(do @shout) (bold) Hey (roman) you. (typo)"
    write({"story.dg": story.replace(" (typo)", ""), "default.skein": skein((None, "", ""), (0, "shout", ""))})
    assert [dgz(f"test {flag}").status for flag in ("--update", "")] == [0, 0]
    recorded = Path("default.skein").read_text()
    assert "\x1b[1mTale\x1b[0m\n" in recorded
    assert recorded.endswith("> shout\n\x1b[0m\x1b[1mHey\x1b[0m you.\n")
    write({"story.dg": story})  # the debugger now begins with a warning, in colour
    assert dgz("test").status == 0


@pytest.mark.parametrize("name", ["tests/a.in", "tests/a.gold"])
@pytest.mark.parametrize(("first", "second", "words"), [("utf-8", "cp1252", "1 is UTF-8"), ("cp1252", "utf-8", "3 is")])
def test_a_file_in_two_encodings_is_refused(dgz, name, first, second, words):
    write({"tests/a.in": "win\n", name: "café\nwin\n".encode(first) + "café\n".encode(second)})
    status, report, messages = dgz("test -O0")
    assert status == 1 and f"{name} is not readable as text: line {words}" in report + messages


def test_a_folder_may_be_named_as_a_script_is(dgz):
    write({"tests/a.in": "win\n", "tests/slow/b.in": "win\n"})
    assert dgz("test tests/slow --update -O0").out == "updated tests/slow/b.in\n\n0 passed, 0 failed, 1 updated\n"


@pytest.mark.parametrize(
    ("recorded", "now", "passes"),
    [
        ("Ausgabe 2 / Seriennummer 240229", "Ausgabe 3 / Seriennummer 000101", True),
        ("Tale, release 2.", "Tale, release 3.", True),
        ("Release 2 of 240229, code 110101", "Release 3 of 000101, code 110101", True),
        ("You release 2 doves.", "You release 3 doves.", False),
        ("2 lamps show 110101.", "3 lamps show 110101.", False),
        ("2 lamps show 110101.", "2 lamps show 100101.", False),
        ("110101", "100101", False),
    ],
)
@pytest.mark.parametrize("compare", [differences, word_differences])
def test_only_a_banner_is_masked(compare, recorded, now, passes):
    assert (compare(recorded, now, "000101") == []) == passes
