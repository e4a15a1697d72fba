"""Notes on likely slips. A line that must get one ends in `%% NOTE: words of its message or help`."""

import re

import pytest

from dgz.cli.main import main
from dgz.diagnostics import Edit
from tests.compiler.resolve.sources import load, load_files

# Its names are not the standard library's, since the checks must not depend on those.
LIBRARY = """(library version) Deeds 1.0
(interface (aliases $<Words)) (interface (veto $<Deed)) (interface (later $<Deed)) (interface (blurb $<Thing))
(program entry point) (get input $Words) (read $Words as $Deed) (attempt $Deed) (blurb #box)
(read [inspect | $] as [inspect #box])
(read [stow | $] as [stow $Thing #within $Holder]) ($Thing = #box) ($Holder = #hall)
(read $Words as $Words) (aliases $Words)
(attempt $Deed) ~(veto $Deed) (later $Deed)
(veto [stow $ #within #box]) No.
(veto [stwo #box]) A library's own rules get no notes.
(blurb $) Nothing special.
""".replace(") (interface", ")\n(interface")

WITH_THE_LIBRARY = [
    "(veto [inpsect #box]) No.  %% NOTE: did you mean inspect",
    "(later [inpsect $]) Done.  %% NOTE: did you mean inspect",
    "(veto [inspect/inpsect #box]) No.  %% NOTE: did you mean inspect",
    "(veto [stow #box #hall]) No.  %% NOTE: like [stow $ #within $]",
    "(veto [inspect #box #hall]) No.  %% NOTE: like [inspect #box]",
    "(veto [stow #box within #hall]) No.  %% NOTE: did you mean #within",
    "(veto [stow box #within #hall]) No.  %% NOTE: did you mean #box\n(veto [stow #box #within $]) No.",
    "(veto [stow box #within #hall]) Nothing shows that a word cannot come here.",
    "(veto [stow box #within #hall]) No.\n(veto [stow #box #within $]) No.\n(veto [stow all #within $]) Words come.",
    "(veto [inspect box]) No.  %% NOTE: did you mean #box",
    "(veto [juggle #box]) Nothing is near it.",
    "(veto [stow | $]) No.",
    "(read [inpsect | $] as [inspect #hall])",
    "(aliases [inspect]) (later [inspect]) What is typed can go on as it is.".replace(") (later", ")\n(later"),
    "(blurb $) A story may replace the library's default.",
    "(blurb #box) One.\n(blurb #box) Two.  %% NOTE: never runs",
    "(blurb $) One.\n(blurb #box) Two.  %% NOTE: never runs",
    "(blurb #box) One.\n(blurb $) Two.",
]

ALONE = [
    "(go) (mood @happy)\n(mood @happy) Yes.\n(mood @hapy) No.  %% NOTE: did you mean happy",
    "(go) *($M is one of [happy sad]) (mood $M)\n(mood @hapy) No.  %% NOTE: did you mean happy",
    "(go) (get input [$M]) (mood $M) (mood @happy)\n(mood @hapy) The player can type it.",
    "(go) (join words [hap y] into $M) (now) (#a feels $M) (#a feels $N) (mood $N) (mood @happy)\n(mood @hapy) Made.",
    "(go) (mood $M) $M (mood @happy)\n(mood @hapy)",
    "(go) *($V is one of [push pull]) (do [$V #a]) (do [pull])\n(do [pull #a]) Built from its parts.",
    "(go) (p #a)\n(p #a/#b) One.\n(p #b) Two.  %% NOTE: never runs",
    "(go) (p #a)\n(p #a) One.\n(p #a/#b) Two.",
    "(go) (p #a)\n(p #a) (say) (select) A (or) B (cycling)\n(p #a) Two.  %% NOTE: never runs\n(say) Hello (line)",
    "(go) (p #a)\n(p #a) (say) One.\n(p #a) Two.\n~(say) (random from 1 to 2 into 1)\n(say) Hello",
    "(go) (p #a)\n(p #a) (if) (on) (then) (fail) (endif)\n(p #a) (now) (on)",
    "(go) (p #a)\n(p (big $)) One.\n(p (big $)) Two.  %% NOTE: never runs\n(big #a)",
    "(go) (p #a)\n(p (big $)) One.\n(p #a) Two.  %% NOTE: never runs\n(p #b) Three.\n(big #a)",
    "(go) (p #a)\n(p (big $)) One.\n(p #b) Two.  %% NOTE: never runs\n(big *(huge $))\n(huge #a/#b)",
    "(go) (p #a)\n(p (big $)) One.\n(p #a) Two.\n~(big #a)\n(big *(huge $))\n(huge #a/#b)",
    "(go) (p #a)\n(p (big $)) One.\n(p #a) Two.\n~(big (huge $))\n(big #a)  %% NOTE: for (big $)\n(huge #a)",
    "(go) (p #a)\n(p (big $)) One.\n(p #a) (now) ~(big #a)\n(big #a)",
    "(go) (p #a)\n(p ~(big $)) One.\n(p #a) Two.\n(big #a)",
    "(go) (p #a)\n(p $) (toss) One.\n(p $) (toss) Two.\n(toss) (random from 1 to 2 into 1)",
    "(go) (p #a #b)\n(p $X $X) Same.\n(p $ $) Not the same.",
    "(go) (exhaust) *(p #a)\n(p #a) One.\n(p #a) Two.",
    "(go) (exhaust) *(p #a)\n(p #a) One. (stop)\n(p #a) Two.  %% NOTE: never runs",
    "(go) *(p #a)\n~(p #a)\n(p #a)  %% NOTE: never runs",
    "(go) (p #a)\n(p #a)\n(p #a)",
    "(go) (#a has parent $P) $P\n(#a has parent #b)\n(#a has parent #c)  %% NOTE: is ignored",
    "(go) (#a has parent $P) $P\n(#a has parent #b)\n(#a has parent #b)",
    "(go) (now) (#a weighs 3)\n(#a/#b weighs 1)\n(#b weighs 2)  %% NOTE: is ignored\n(#c weighs 2)\n($ weighs 0)",
    "(go) (score $S) $S\n(global variable (score 1))\n(score 2)  %% NOTE: is ignored",
    "(go)\n(style class @a) font-wieght: bold;  %% NOTE: did you mean font-weight",
    "(go)\n(style class @a) font-weight: bold\n\tcolor: red;  %% NOTE: semicolon is missing before color",
    "(go)\n(style class @a) font-weight bold;  %% NOTE: colon is missing",
    "(go)\n(style class @a)\n\tBackground-Color: Gren;  %% NOTE: did you mean green",
    "(go)\n(style class @a) border: 1px solid balck;  %% NOTE: did you mean black",
    "(go)\n(style class @a) background: light-blue;  %% NOTE: did you mean lightblue",
    "(go)\n(style class @a) color: dark red !important;  %% NOTE: did you mean darkred",
    "(go)\n(style class @a) font-style: italics;  %% NOTE: did you mean italic",
    "(go)\n(style class @a) border: thin inset tan; border-color: red blue; background: red no-repeat; float: inherit",
    "(go)\n(style class @a) order: 1; --colr: red; color: \\#fed; background: url\\( http://a.b \\); content: 'a b: c'",
]


def check(source, report):
    wanted = {
        number: found[1]
        for number, line in enumerate(source.split("\n"), 1)
        if (found := re.search("NOTE: (.*)", line))
    }
    assert [each.message for each in report.diagnostics if each.severity != "note"] == []
    assert [each.span.line for each in report.diagnostics] == list(wanted)
    for note in report.diagnostics:
        assert wanted[note.span.line] in f"{note.message} {note.help}"


@pytest.mark.parametrize("source", WITH_THE_LIBRARY)
def test_a_story_with_a_library(tmp_path, source):
    paths = [tmp_path / "story.dg", tmp_path / "library.dg"]
    for path, text in zip(paths, [source, LIBRARY], strict=True):
        path.write_text(text, encoding="utf-8")
    check(source, load_files(paths, warn_not_topic=False)[1])


@pytest.mark.parametrize("source", ALONE)
def test_a_program_without_one(source):
    check(source, load(source + "\n(program entry point) (go)", warn_not_topic=False)[1])


@pytest.mark.parametrize(
    ("slip", "mended"),
    [
        ("(#a lies in #b)", "(#a lies #in #b)"),
        ("(style class @a) colr: red;", "(style class @a) color: red;"),
        ("(mood @hapy) Yes.", "(mood @happy) Yes."),
    ],
)
def test_the_fix_mends_it(slip, mended):
    rest = "\n(program entry point) (mood @happy) (#a lies $ $)\n(#b lies #in #a)\n(mood @happy) (fail)"
    _, report = load(slip + rest, warn_not_topic=False)
    [diagnostic] = report.diagnostics
    [edit] = diagnostic.fixes[0].edits
    assert isinstance(edit, Edit)
    start = edit.span.column - 1
    assert slip[:start] + edit.text + slip[start + edit.span.length :] == mended


def test_only_a_pedantic_strict_build_fails(tmp_path):
    source = tmp_path / "story.dg"
    source.write_text("(library version)\n(program entry point) (p)\n(p) One.\n(p) Two.\n", encoding="utf-8")
    build = ["build", str(source), "-o", str(tmp_path / "story.z8")]
    assert [main([*build, *flags]) for flags in (["--strict"], ["--pedantic"], ["--strict", "--pedantic"])] == [0, 0, 1]


@pytest.mark.parametrize(
    ("ending", "options", "asks"), [("(quit)", {}, True), ("(quit 0)", {}, False), ("(quit)", {"debug": True}, False)]
)
def test_only_a_story_for_players_needs_a_title(ending, options, asks):
    _, report = load("\n" * 200 + f"(program entry point) {ending}", footer="", **options)
    assert any("no title" in each.message for each in report.diagnostics) == asks
