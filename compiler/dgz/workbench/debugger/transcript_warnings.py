"""The warnings that dgdebug has too. It prints them in the transcript, so gold files hold them, in its words."""

import re
from collections.abc import Iterator
from typing import Final, NamedTuple

from dgz.diagnostics import Diagnostic, Report, Span
from dgz.syntax.tree import Clause
from dgz.workbench.debugger.output.typesetter import Typesetter
from dgz.workbench.debugger.workspace import Workspace


class _Wording(NamedTuple):
    ours: str
    theirs: str
    has_place: bool = True


_SINGLETON: Final = _Wording(
    r"the variable (\S+) appears only once.*", r"Possible typo: Local variable \1 only appears once."
)
# In the order in which dgdebug comes to them.
_WORDINGS: Final = (
    _Wording("no library was given", "No library (such as stdlib.dg) was specified on the commandline.", False),
    _Wording(
        "the library (.*) should be the last file",
        r"The library (in this case \1) should normally appear last on the commandline.",
        False,
    ),
    _Wording(
        r"the object (\S+) is never declared as a topic", r"Object \1 was used, but never declared as topic.", False
    ),
    _Wording(
        r"(\(.*\)) has a rule, but is never queried",
        r"Possible typo: A rule is defined for '\1', but this predicate is never queried and has no interface "
        "definition.",
    ),
    _Wording(
        r"(\(.*\)) has no rules, so this query always fails",
        r"Possible typo: A query is made to '\1', but there is no matching rule or interface definition.",
    ),
    _SINGLETON,
    _Wording(r"\(repeat forever\) only repeats.*", "(repeat forever) not invoked as a multi-query."),
    _Wording(
        r"argument (\d+) of this \(now\) can be unbound.*",
        r"Argument \1 of now-expression can be unbound, leading to runtime errors.",
    ),
    _Wording(
        r"the first argument of .* can be unbound, so this loops.*",
        "Dynamic predicate with unbound first argument will loop over all objects.",
    ),
)


def print_warnings(out: Typesetter, workspace: Workspace) -> Report:
    """Returns the diagnostics that it has not printed."""
    report = workspace.report
    others = list(report.diagnostics)
    for wording in _WORDINGS:
        for found in report.diagnostics:
            if found.severity == "warning" and (match := re.fullmatch(wording.ours, found.message)):
                others.remove(found)
                if wording is _SINGLETON:
                    for name in _singletons(found, report):
                        out.report("Warning", wording.theirs.replace(r"\1", name), _rule_around(found, workspace))
                else:
                    out.report("Warning", match.expand(wording.theirs), found.span if wording.has_place else None)
    return Report(others, report.sources)


def _singletons(found: Diagnostic, report: Report) -> Iterator[str]:
    """One warning of ours covers two variables that look alike."""
    spans = [label.span for label in found.related] + ([found.span] if found.span else [])
    return map(report.text_at, sorted(spans))


def _rule_around(found: Diagnostic, workspace: Workspace) -> Span | None:
    span = found.span
    items = [item for file in workspace.checked.files if span and file.path == span.path for item in file.tree.items]
    heads = [item.head.span for item in items if isinstance(item, Clause)]
    return max((head for head in heads if span and head <= span), default=span)
