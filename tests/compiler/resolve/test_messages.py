"""Each mistake gets one message, at its place, with the words that put it right."""

import json
from pathlib import Path

import pytest

from dgz.diagnostics.render import render
from tests.compiler.resolve.sources import load, load_files

MISTAKES = Path(__file__).with_name("mistakes")
EXPECTED = json.loads((MISTAKES / "expected.json").read_text(encoding="utf-8"))
MAIN = "\n(program entry point) "
GLOBAL = "(global variable (v $))\n"

# `»` marks the place.
ERRORS = {
    MAIN + "»(p *)\n(p $)": "none yet",
    MAIN + "(p »(q 1))\n(p $)\n(q $)": "only be nested",
    MAIN + "(p 1»/2)\n(p $)": "is one of",
    "(p 1»/$X) $X" + MAIN + "(p 1)": "objects, words, numbers",
    "(p »(q 1))\n(q $)" + MAIN + "(p 1)": "must be a variable",
    MAIN + "»~(if) x": "cannot be negated",
    MAIN + "(div @a) { »(just) }": "not allowed inside (div $)",
    MAIN + "»(span $) x": "dictionary word",
    MAIN + "»(determine object $) (from words) (matching all of [])": "named variable",
    MAIN + "»(global variable $)": "left margin",
    "»(line) x" + MAIN: "built in",
    "(a)" + MAIN + "\n»(par) (a)": "indent it",
    "@»(fail) (stop)" + MAIN: "built in",
    "(interface »(p $ $ $ $ $ $ $ $ $ $ $ $ $))" + MAIN: "at most 12",
    MAIN + "(now) »word": "followed by a query",
    MAIN + "(now) »(line)": "built-in",
    MAIN + "(now) »*(a)": "multi-query",
    "(a 1 2 3)" + MAIN + "(now) »(a 1 2 3)": "at most two",
    GLOBAL + MAIN + "(now) »~(v 1)": "bare `$`",
    "@(p) (a) (b)\n(a)\n(b)" + MAIN + "(now) »~(p)": "several queries",
    "@(p 1) (line)" + MAIN + "»(p 2)": "no definition",
    "@»(p $X $X) (line)" + MAIN: "more than once",
    "@(p) »text" + MAIN: "only hold queries",
    "@(p $X) (p [$X])" + MAIN + "»(p 1)": "never stops expanding",
    "@(p $X) (p [$X $X])\n»(p 1)" + MAIN: "never stops expanding",
    "»(global variable 3)" + MAIN: "malformed",
    "»(generate @many (m $))" + MAIN: "(generate 10",
    "(generate 16000 (m $))\n»(generate 16000 (m $))" + MAIN: "16,383 objects",
    "(global variable »(space $))" + MAIN: "built in",
    "(interface (p $))\n(interface »(p $))" + MAIN: "already has an interface",
    "(interface »(p 1))" + MAIN: "must be a variable",
    "»(story release @x)" + MAIN: "(story release 1)",
    "(removable word endings) »(line)" + MAIN: "plain words",
    "(define resource @a) »(bold)" + MAIN: "plain text",
    GLOBAL + "»(v $)" + MAIN: "unbound variable",
    GLOBAL + "»(v 1) Hello" + MAIN: "prints text",
    GLOBAL + "»(v $X) (get key $X)" + MAIN: "queries (get key $)",
    "(a) (b)" + MAIN + "(now) »(a) (now) (b)": "depends on (b)",
    GLOBAL + "»(v $X) (deep $X)\n(deep $X) (deep $X) (deep $X)" + MAIN: "does not end",
    GLOBAL + "»(v $X) ($X = [1 | $X])" + MAIN: "does not end",
    GLOBAL + "»(v 1) *($N is one of [1 | $]) ([" + " $N" * 300 + "] = [])" + MAIN: "does not end",
    "#a\n#b\n»(#a has parent #b) *(repeat forever)" + MAIN: "does not end",
    "#a\n#b\n(#a has parent #b)\n»(#b has parent #a)" + MAIN: "#b inside itself",
    "#a\n»(#a has parent 1)" + MAIN: "not an object",
    "#a\n»($ has parent #a)" + MAIN: "only an object",
}
WARNINGS = {
    MAIN + "»(lien)": "did you mean (line)?",
    MAIN + "(if) (fail) (then) »(els) (endif)": "did you mean (else)?",
    MAIN + "He left »(quietly).": "\\(",
    "#lamp\n(show $)" + MAIN + "(show #lamp) »(show lamp)": "did you mean (show $)?",
    "»(program entry piont) Hi": "did you mean (program entry point)?",
    "(a $Total) $Total" + MAIN + "(a »$Totla) $Total": "did you mean $Total?",
    MAIN + "Room »#5": "\\#5",
    MAIN + "($Count = 1) $Count »$count": "did you mean $Count?",
    MAIN + "(now) »(door opne) (if) (door open) (then) x (endif)": "did you mean (door open)?",
    "»(score 0)" + MAIN + "(score $S) (now) (score $S)": "(global variable (score $))",
    GLOBAL + "(global variable »(v 1))" + MAIN: "more than once",
    GLOBAL + MAIN + "(now) »(v [$])": "can be unbound",
    "#a" + MAIN + "(now) (#a w 1) »($ w 1)": "loops over all objects",
    MAIN + "»(repeat forever)": "*(repeat forever)",
    "(interface (p $<X))\n(p $)" + MAIN + "»(p $)": "parameter 1",
    "(interface (p $ $>X))\n»(p $ $)" + MAIN + "(p 1 $)": "parameter 2",
    "@(p) (a)\n»~(p)" + MAIN + "(p)": "no effect",
    "»(story ifid) 1234" + MAIN: "IFID is ignored",
    "(story title) »(bold) X" + MAIN: "left out",
    "(style class @a) display: none;" + MAIN + "»(span @a) x (span @a) y": "invisible span",
    "#fff\n(style class @a) »color: #fff;" + MAIN + "(div @a) x": "backslash",
    "(a 1)\n\tOne.\n »(a 2)\n\tTwo." + MAIN + "(a 2)": "indent",
    "(a)\n\tOne.\n\n\t»(b)\n\t\tTwo." + MAIN + "(a) (b)": "indent",
    "#x\n(a *)\n »(b *)\n(b $)\n\tx" + MAIN + "(a #x)": "indent",
    "#x\n(a *)\n\tOne.\n\n »#x\n(a *)" + MAIN + "(a #x)": "the topic #x",
}
CLEAN = [
    "(a $)\n\tx\n(program entry point)\n (a 1)\n (a 2)",
    "(a $)\n\tx\n(b $X)\n (a $X)\n(program entry point)\n\t(b 1)",
    "(a $)\n\tx\n(b 1)\n (a 2)\n(program entry point)\n\t(b 1)",
    "@(twice $X) ($X = 1) ($X = 1)" + MAIN + "(twice $Once)",
    MAIN + "(query { ($Own = 1) $Own })",
    MAIN + "(log) $X ($X = 1)",
    "(interface (later))" + MAIN + "(later)",
    "(a)\n  (b)\n\n  (b)\n(b)\n\tx\n(c)\n\t(a)" + MAIN + "(c)",
    MAIN + "(div @plain) x",
    GLOBAL + MAIN + "{ ($X = 1) (or) (stop) } (now) (v $X)",
]


@pytest.mark.parametrize("name", EXPECTED)
def test_sample_mistake(name):
    expected = EXPECTED[name]
    program, report = load_files([MISTAKES / name])
    assert (program is None) == (expected["severity"] == "error")
    assert [found.span.line for found in report.diagnostics if found.severity == expected["severity"]] == expected[
        "lines"
    ]
    said = render(report, "dialogc")
    assert [word for word in expected["mentions"] if word not in said] == []


@pytest.mark.parametrize(
    "severity, marked, words",
    [(severity, *case) for severity, cases in (("error", ERRORS), ("warning", WARNINGS)) for case in cases.items()],
)
def test_message(severity, marked, words):
    before = marked[: marked.index("»")].split("\n")
    _, report = load(marked.replace("»", ""))
    assert [(found.severity, *found.span[1:3]) for found in report.diagnostics] == [
        (severity, len(before), len(before[-1]) + 1)
    ]
    assert words in render(report)


@pytest.mark.parametrize("source", CLEAN)
def test_no_false_alarm(source):
    assert load(source)[1].diagnostics == []


def test_independent_errors_come_in_one_run_in_source_order():
    _, report = load("(a) (now) (line)\n(b) [\n(c) 99999 (99999 = 1)\n(d) (span 1) x" + MAIN + "(a) (b) (c) (d)")
    assert [(found.severity, found.span.line) for found in report.diagnostics] == [("error", n) for n in (1, 2, 3, 4)]


def test_a_library_is_expected_and_expected_last(tmp_path):
    story, library = tmp_path / "story.dg", tmp_path / "library.dg"
    story.write_text("(program entry point) #x")
    library.write_text("(library version)")
    assert "no library" in render(load_files([story])[1])
    assert "should be the last" in render(load_files([library, story])[1])
    assert "#x is never declared" in render(load_files([story, library])[1])
    assert load_files([story, library], warn_not_topic=False)[1].diagnostics == []


def test_a_story_of_some_length_should_have_metadata(tmp_path):
    story, library = tmp_path / "story.dg", tmp_path / "library.dg"
    story.write_text("(story title) T\n(program entry point)" + "\n" * 100)
    library.write_text("(library version)")
    messages = [found.message for found in load_files([story, library])[1].diagnostics]
    assert messages == ["no IFID is declared", "no author is declared", "no release number is declared"]


def test_a_story_without_an_entry_point():
    assert "(program entry point)" in render(load("")[1])
