"""What `dgz test --coverage` prints."""

from collections.abc import Sequence
from pathlib import Path

from dgz.cli.console import columns, printable
from dgz.pipeline import Build
from dgz.tools.coverage import RuleUse


def coverage_report(built: Build, uses: list[RuleUse], files: Sequence[Path], with_library: bool) -> str:
    by_file: dict[str, list[RuleUse]] = {str(path): [] for path in files}
    for use in uses:
        by_file.setdefault(use.span.path, []).append(use)
    hidden = set() if with_library else _libraries(built) - {str(files[0])}
    missed = [
        printable(f"  {use.span.path}:{use.span.line}: ({use.predicate})") + "  (it cannot run)" * (not use.has_code)
        for file, rules in by_file.items()
        if file not in hidden
        for use in rules
        if not use.ran
    ]
    rows: list[list[str | int]] = []
    for file, rules in by_file.items():
        if rules:
            ran = sum(use.ran for use in rules)
            remark = "(--library-coverage lists the rest)" * (file in hidden and ran < len(rules))
            rows.append(["", ran, "of", len(rules), f"{100 * ran // len(rules)}%", file, remark])
    parts = ["\n".join(["Rules that never ran:", *missed])] * bool(missed)
    return "\n\n".join([*parts, f"Rules that ran:\n{columns(rows, '<><>><<')}"])


def _libraries(built: Build) -> set[str]:
    program = built.program
    spans = [rule.span for each in program.predicates if each.name == "library version" for rule in each.rules]
    spans += (span for name, span in program.unused_rules if name == "library version")
    return {span.path for span in spans}
