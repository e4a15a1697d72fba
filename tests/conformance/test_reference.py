"""The entries of the manual's quick reference that no fixed transcript can check, and that none is left out."""

import re

import pytest

from dgz.diagnostics import Report
from dgz.evaluate.z8 import story as evaluated
from dgz.language.builtins import RESERVED
from dgz.version import VERSION
from dgzvm import Machine
from tests.conformance.building import PROGRAMS, built_from_text
from tests.tools import ROOT


def transcript(folder, text, script="", depends_on_heaps=False):
    """The story's, which must also be the evaluator's."""
    build = built_from_text(folder, text)
    shown = Machine(build.file, seed=1, stack_limit=1024).play(script)
    if not depends_on_heaps:
        assert evaluated.transcript(build.program, build.options, script, seed=1) == shown
    return shown


def test_every_built_in_predicate_is_queried_by_a_test():
    files = [*PROGRAMS.glob("reference_*.dg"), *(ROOT / "tests/conformance").glob("test_*.py")]
    tests = "".join(path.read_text(encoding="utf-8") for path in files)
    patterns = {name: r"\(" + re.escape(name).replace(r"\$", r"[^()\n]+") + r"\)" for name in RESERVED}
    assert [name for name, pattern in patterns.items() if not re.search(pattern, tests)] == []


def test_compiler_version(tmp_path):
    text = transcript(tmp_path, "(program entry point) By (compiler version).")
    assert text == f"By Dialog compiler dgz version {VERSION}.\n"


def test_memory_statistics_give_the_peaks(tmp_path):
    text = """
(global variable (kept $))
(program entry point) (display memory statistics) (use 30) (use 5) (display memory statistics)
(use $N) (collect $X) *(down from $N to $X) (into $List) (now) (kept $List) (now) ~(kept $)
(down from $N to $N)
(down from $N to $X) ($N > 1) ($N minus 1 into $M) *(down from $M to $X)
"""
    line = r"Peak dynamic memory usage: (\d+) heap words, (\d+) aux words, and (\d+) long-term words\.\n"
    shown = transcript(tmp_path, text, depends_on_heaps=True)
    before, after = ([*map(int, figures)] for figures in re.findall(line, shown))
    assert before == [0, 0, 0]
    assert all(least <= words < 2 * least for words, least in zip(after, (60, 30, 30), strict=True))


def test_tracing_shows_queries_and_rules_even_while_words_are_collected(tmp_path):
    text = """(program entry point) (trace on) (collect words) (name @watermelons [1 ,]) (into $W)
    (trace off) (name 1 2) $W
(name $ $) (select) melon (or) lemon (cycling)"""
    lines = transcript(tmp_path, text).replace(str(tmp_path / "story.dg"), "FILE").splitlines()
    assert "QUERY (name @watermelo+ns [1 ,]) at FILE:2" in lines
    assert "ENTER (name @watermelo+ns [1 ,]) at FILE:4" in lines
    assert lines[-1] == "lemon [melon]"


def test_a_line_keeps_its_first_48_words(tmp_path):
    text = "(program entry point) (get input $Words) (accumulate 1) *($ is one of $Words) (into $Count) $Count"
    assert transcript(tmp_path, text, script="a " * 60).endswith("\n48\n")


def test_an_entry_that_only_looks_padded_keeps_the_typed_ending(tmp_path):
    text = "(program entry point) (get input $Words) ($Words = [abcdï0]) $Words"
    assert transcript(tmp_path, text, script="abcdï1").endswith("\n[abcdï+1]\n")


def test_typed_words_are_found_in_a_very_large_dictionary(tmp_path):
    words = [
        f"{a}{b}{c}" for a in "abcdefghij" for b in "abcdefghijklmnopqrstuvwxyz" for c in "abcdefghijklmnopqrstuvwxyz"
    ]
    text = f"(program entry point) (get input $Words) $Words (collect words) {' '.join(words)} (into $)"
    assert transcript(tmp_path, text, script="aaa jzz zzz", depends_on_heaps=True).endswith("\n[aaa jzz zzz+]")


@pytest.mark.parametrize(
    ("flags", "word", "message"),
    [
        ("--basic-zscii", "żaba", "`żaba` can never be typed, because --basic-zscii leaves out `ż` (U+017C)"),
        ("", "a🐸", "`a🐸` can never be typed, because the Z-machine has no code for `🐸` (U+1F438)"),
    ],
)
def test_a_word_that_cannot_be_typed_gets_a_warning(flags, word, message, tmp_path):
    report = Report()
    built_from_text(tmp_path, f"%% {word}\n(program entry point) (get input [été {word}])", flags, report)
    assert [(each.message, each.span.line, each.span.column) for each in report.diagnostics] == [(message, 3, 39)]
