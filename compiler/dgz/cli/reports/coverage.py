"""What `dgz test --coverage` prints."""

import re
from collections.abc import Sequence
from pathlib import Path

from dgz.cli.console import columns, printable
from dgz.workbench.testing.coverage import RuleUse
from dgzvm.encoding import decode


def coverage_report(uses: list[RuleUse], files: Sequence[Path], with_library: bool) -> str:
    by_file: dict[str, list[RuleUse]] = {str(path): [] for path in files}
    for use in uses:
        by_file.setdefault(use.span.path, []).append(use)
    hidden = {str(path) for path in files[1:] if not with_library and _is_library(path)}
    missed = [
        printable(f"  {use.span.path}:{use.span.line}: ({use.predicate})")
        + ("" if use.has_code else "  (it cannot run)")
        for file, rules in by_file.items()
        if file not in hidden
        for use in rules
        if not use.ran
    ]
    rows: list[list[str | int]] = []
    for file, rules in by_file.items():
        if rules:
            ran = sum(use.ran for use in rules)
            remark = "(--library-coverage lists the rest)" if file in hidden and ran < len(rules) else ""
            rows.append(["", ran, "of", len(rules), f"{100 * ran // len(rules)}%", file, remark])
    parts = ["\n".join(["Rules that never ran:", *missed])] if missed else []
    return "\n\n".join([*parts, f"Rules that ran:\n{columns(rows, '<><>><<')}"])


def _is_library(path: Path) -> bool:
    return bool(re.search(r"(?m)^\(library\s+version\)", decode(path.read_bytes()).text))
