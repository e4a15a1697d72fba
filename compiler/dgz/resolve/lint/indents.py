"""Warns of a rule head or topic that was indented by mistake, and so became part of the rule above."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import count, islice
from typing import Final

from dgz.diagnostics import MAX_SHOWN, Label, Report, Span, fixes
from dgz.language import builtins
from dgz.resolve.draft import Procedures
from dgz.syntax import tree
from dgz.syntax.reader import SourceFile
from dgz.syntax.source import SPACE

_FIRST_INDENT: Final = re.compile(r"^[(~@].*\n([ \t\xa0]+)[^ \t\xa0\n]", re.MULTILINE)
# An object alone on an indented line, between an empty line and a rule head.
_STRAY_TOPIC: Final = re.compile(r"\n\n([ \t\xa0]++)(#[\w<>+-]++)[ \t\xa0]*+\n[(~]")
_MESSAGE: Final = "this looks like {}, but its indent makes it part of the rule above"
_HELP: Final = "remove the indent, or line it up with the rest of the body if it belongs there"
_TAB: Final = 4  # the narrowest that is common
_DEEPEST_STRAY: Final = 8


def check_indents(files: list[SourceFile], procedures: Procedures, report: Report) -> set[str]:
    """Returns the names of the predicates that it warned of."""
    found = set()
    damaged = {name for file in files for name in file.tree.damaged}
    for file in files:
        layout = _Layout(file.text)
        for clause in file.tree.items:
            if isinstance(clause, tree.Clause):
                for query in _stray_heads(clause, layout, procedures, damaged):
                    found.add(query.name)
                    related = (Label(clause.head.span, "that rule begins here"),)
                    message = _MESSAGE.format(f"the rule head ({query.name})")
                    report.warning(message, query.span, _HELP, related, fixes.remove_indent(query.span))
        _check_topics(file, report)
    return found


def _stray_heads(
    clause: tree.Clause, layout: _Layout, procedures: Procedures, damaged: set[str]
) -> Iterator[tree.Query]:
    head_line = clause.head.span.line
    for query in _last_branch(clause.body):
        span = query.span
        if not isinstance(query, tree.Query) or span.column > _DEEPEST_STRAY + 1 or span.line == head_line:
            continue
        if query.multi or query.name in builtins.RESERVED or query.name == builtins.JUST:
            continue
        procedure = procedures[query.name]
        defined = procedure.rules or procedure.access or procedure.interface or procedure.dynamic_at
        evident = not defined and len(procedure.queried_at) > 1 and damaged.isdisjoint((query.name, ""))
        if layout.is_stray(span.line, span.column, head_line, evident, _may_follow(clause, query)):
            yield query


def _may_follow(clause: tree.Clause, query: tree.Query) -> bool:
    """Whether the rule would be whole without the query, and the query could well be the head of the next one."""
    head = clause.head
    if clause.body[0].span.line == head.span.line:
        return True
    is_fact = bool(head.args) and not any(name for value in head.args for name in value.variables)
    return is_fact and (query.name == head.name or head.args[0] in query.args)


def _check_topics(file: SourceFile, report: Report) -> None:
    path, text = file.path, file.text
    for match in islice(_STRAY_TOPIC.finditer(text), MAX_SHOWN):
        span = Span(path, text.count("\n", 0, match.start(1)) + 1, len(match[1]) + 1, len(match[2]))
        report.warning(_MESSAGE.format(f"the topic {match[2]}"), span, _HELP, fixes=fixes.remove_indent(span))


def _last_branch(body: tree.Body) -> tree.Body:
    if len(body) == 1 and isinstance(body[0], tree.Compound) and body[0].kind == "or":
        return body[0].bodies[-1]
    return body


class _Layout:
    def __init__(self, text: str) -> None:
        self._lines = lines = text.split("\n")
        self._first_code_after = cache(lambda line: next(at for at in count(line) if _is_code(lines[at])))
        widths = Counter(_indent(indent) for indent in _FIRST_INDENT.findall(text))
        self._usual = max(widths, key=lambda width: (widths[width], width), default=_TAB)

    def is_stray(self, line: int, column: int, head_line: int, evident: bool, may_follow: bool) -> bool:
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
        if after_gap and not self._lines[line - 2].strip():
            return True
        # One space may be a slip, or the way in which this rule is indented.
        is_continued = _is_code(following) and _indent(following) == indent
        return indent == 1 and (may_follow or has_body) and not is_continued


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip(SPACE))].expandtabs(_TAB))


def _is_code(line: str) -> bool:
    return line.lstrip(SPACE)[:2] not in ("", "%%")
