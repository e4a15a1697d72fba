"""Warns of a rule head or topic that was indented by mistake, and so became part of the rule above."""

from __future__ import annotations

import re
from collections import Counter
from functools import cache
from itertools import count
from typing import Final

from dgz.diagnostics import Label, Report
from dgz.program import builtins
from dgz.program.draft import Procedures
from dgz.program.places import Places
from dgz.syntax import tree
from dgz.syntax.reader import SourceFile
from dgz.syntax.source import SPACE

_FIRST_INDENT: Final = re.compile(r"^[(~@].*\n([ \t\xa0]+)[^ \t\xa0\n]", re.MULTILINE)
_TAB: Final = 4  # the narrowest that is common
_DEEPEST_STRAY: Final = 8


def check_indents(files: list[SourceFile], procedures: Procedures, places: Places, report: Report) -> set[str]:
    """Returns the names of the predicates that it warned of."""
    found = set()
    for file in files:
        layout = _Layout(report.sources[file.path], places.lines(file.path))
        for clause in file.tree.items:
            if not isinstance(clause, tree.Clause):
                continue
            for statement in _last_branch(clause.body):
                span = statement.span
                if span.column > _DEEPEST_STRAY + 1 or span.line == clause.head.span.line:
                    continue
                if isinstance(statement, tree.Query):
                    name = statement.name
                    if statement.multi or name in builtins.RESERVED or name == "just":
                        continue
                    procedure = procedures[name]
                    defined = procedure.rules or procedure.access or procedure.interface or procedure.dynamic_at
                    what, evident = f"the rule head ({name})", not defined and len(procedure.queried_at) > 1
                elif isinstance(statement, tree.Prose) and isinstance(topic := statement.items[0], tree.Object):
                    name, what, evident = "", f"the topic #{topic.name}", False
                    if len(statement.items) > 1:
                        continue
                else:
                    continue
                if layout.is_stray(span.line, span.column, clause.head.span.line, evident):
                    found.add(name)
                    report.warning(
                        f"this looks like {what}, but its indent makes it part of the rule above",
                        span,
                        "remove the indent, or line it up with the rest of the body if it belongs there",
                        (Label(clause.head.span, "that rule begins here"),),
                    )
    return found


def _last_branch(body: tree.Body) -> tree.Body:
    return (
        body[0].bodies[-1] if len(body) == 1 and isinstance(body[0], tree.Compound) and body[0].kind == "or" else body
    )


class _Layout:
    def __init__(self, text: str, lines: list[str]) -> None:
        self._lines = lines
        self._first_code_after = cache(lambda line: next(at for at in count(line) if _is_code(lines[at])))
        widths = Counter(_indent(indent) for indent in _FIRST_INDENT.findall(text))
        self._usual = max(widths, key=lambda width: (widths[width], width), default=_TAB)

    def is_stray(self, line: int, column: int, head_line: int, evident: bool) -> bool:
        """`evident` says that the predicate is queried elsewhere and has no rule, so less evidence will do."""
        text = self._lines[line - 1]
        indent = _indent(text)
        if (indent >= self._usual and not evident) or text[: column - 1].strip(SPACE):
            return False
        after_gap = not _is_code(self._lines[line - 2])
        following = self._lines[line] if line < len(self._lines) else ""
        has_body = _is_code(following) and _indent(following) > indent
        if evident and (has_body or (after_gap and not text.rstrip().endswith(")"))):
            return True
        if indent >= self._usual:
            return False
        first = self._first_code_after(head_line)
        if first < line - 1:
            return indent < _indent(self._lines[first])
        return indent == 1 or (after_gap and not self._lines[line - 2].strip())


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip(SPACE))].expandtabs(_TAB))


def _is_code(line: str) -> bool:
    return line.lstrip(SPACE)[:2] not in ("", "%%")
