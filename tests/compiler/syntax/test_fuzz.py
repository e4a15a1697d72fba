"""Mutated programs get a program or a located message, never an exception. DGZ_FUZZ_EXAMPLES makes the run longer."""

import os
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from dgz.diagnostics.render import render
from dgz.language import builtins
from dgz.syntax.keywords import SPECIAL
from tests.compiler.resolve.sources import load
from tests.compiler.resolve.test_language import CASES
from tests.compiler.resolve.test_messages import ERRORS, WARNINGS

SEEDS = [source for source, _ in CASES.values()] + [marked.replace("»", "") for marked in (*ERRORS, *WARNINGS)]
PIECES = [
    *'()[]{}~*$#@|/\\%.,"\n\t \xa0\x01é🦉',
    *("%%", "\\x{", "\\x{28}", "\\x{a}", "\n(", "\n@(", "\n#", "\n~(", "*(", "$X", "$_", "#a", "@w", "0", "99999"),
    *(f"({name})" for name in sorted(SPECIAL | builtins.ALL)),
]
fragments = st.sampled_from(PIECES) | st.sampled_from(SEEDS) | st.just("")
edits = st.lists(st.tuples(st.integers(0, 999), st.integers(0, 2), fragments), min_size=1, max_size=4)


def mutated(seed, changes):
    tokens = re.findall(r"\([^()\n]*\)|\w+|.", seed, re.DOTALL)
    for position, removed, fragment in changes:
        position %= len(tokens) + 1
        tokens[position : position + removed] = [fragment]
    return "".join(tokens)


def check(source):
    _, report = load(source)
    for form in ("human", "json", "dialogc"):
        render(report, form)
    for found in report.diagnostics:
        assert found.span or found.severity != "error"
        for span in filter(None, (found.span, *(label.span for label in found.related))):
            assert span.column <= len(report.sources[span.path].split("\n")[span.line - 1]) + 1


@settings(max_examples=int(os.environ.get("DGZ_FUZZ_EXAMPLES", "400")))
@given(st.sampled_from([seed for seed in SEEDS if "16000" not in seed]), edits)
def test_mutated_programs(seed, changes):
    check(mutated(seed, changes))
