"""What `dgz test --coverage` prints."""

import re
from collections.abc import Collection, Mapping

from dgz.cli.console import columns, printable
from dgz.workbench.testing.coverage import RuleUse


def coverage_report(uses: list[RuleUse], texts: Mapping[str, str], libraries: Collection[str], list_all: bool) -> str:
    """`texts` has the sources in order. A library is one that is named as such, or that has a (library version)."""
    by_file: dict[str, list[RuleUse]] = {file: [] for file in texts}
    for use in uses:
        by_file.setdefault(use.span.path, []).append(use)
    versioned = [file for file in list(texts)[1:] if re.search(r"(?m)^\(library\s+version\)", texts[file])]
    unlisted = set() if list_all else {*libraries, *versioned}

    missed: list[str] = []
    rows: list[list[str | int]] = []
    for file, rules in by_file.items():
        unused = [use for use in rules if not use.ran]
        if file not in unlisted:
            missed += map(_line, unused)
        if rules:
            ran = len(rules) - len(unused)
            remark = "(--library-coverage lists the rest)" if file in unlisted and unused else ""
            rows.append(["", ran, "of", len(rules), f"{100 * ran // len(rules)}%", file, remark])
    table = f"Rules that ran:\n{columns(rows, '<><>><<')}"
    return "\n".join(["Rules that never ran:", *missed, "", table]) if missed else table


def _line(use: RuleUse) -> str:
    line = printable(f"  {use.span.path}:{use.span.line}: {use.head}")
    return line if use.has_code else f"{line}  (it cannot run)"
