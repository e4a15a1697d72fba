"""From the text of a file to its tree. Each clause is parsed on its own, so a mistake spoils only that one."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Final

from dgz.diagnostics import Diagnostic, Report, fixes
from dgz.syntax.grammar import Rejected, parse_clause
from dgz.syntax.keywords import TOKEN_TYPES
from dgz.syntax.lexer import Lexer, Token
from dgz.syntax.limits import MAX_ELSEIFS, MAX_ERRORS, MAX_NESTING, MAX_TOKENS, LimitExceeded, too_deep
from dgz.syntax.reuse import EarlierVersion
from dgz.syntax.source import SPACE, Source
from dgz.syntax.structure import brackets_balance, explain
from dgz.syntax.tree import (
    Clause,
    Closure,
    Compound,
    Extent,
    File,
    List,
    Mention,
    Object,
    Prose,
    Query,
    Statement,
    Value,
)
from dgz.syntax.words import Splitter

_MARGIN: Final = re.compile(rf"^(?!%%)(?:\(([a-z ]+)\)|[^{SPACE}])", re.MULTILINE)
_CODE: Final = re.compile(rf"(?:[{SPACE}]|%%.*)*+")


def parse(
    path: str,
    text: str,
    separators: str,
    report: Report,
    budget: int = MAX_TOKENS,
    earlier: EarlierVersion | None = None,
) -> File:
    """Returns the clauses that parse, and reports the others. `budget` is how many tokens the file may have."""
    return _FileParser(path, text, separators, report, budget).run(earlier)


class _FileParser:
    def __init__(self, path: str, text: str, separators: str, report: Report, budget: int) -> None:
        self._original = text
        self._report = report
        self._budget = budget
        self._source = Source(path, text, report)
        self._splitter = Splitter(self._source, separators)
        self._lexer = Lexer(self._source, self._splitter, budget)
        self._items: list[Clause | Mention] = []
        self._damaged: list[str] = []
        self._extents: list[Extent] = []
        self._errors = 0
        self._unindented_at = -1  # the offset of the latest line that should have been indented

    @cached_property
    def _lines(self) -> list[str]:
        return self._original.split("\n")

    def run(self, earlier: EarlierVersion | None) -> File:
        complete = True
        try:
            for start, end in self._clauses():
                extent = self._extent(start, end)
                tokens_before = self._lexer.count
                if earlier is None or not self._keep(extent, earlier):
                    self._clause(start, extent)
                self._extents.append(Extent(*extent[:-1], self._lexer.count - tokens_before))
        except LimitExceeded as limit:
            self._report.error(*limit.args)
            complete = False
        return File(
            items=tuple(self._items),
            objects=tuple(self._splitter.objects.values()),
            damaged=tuple(self._damaged),
            extents=tuple(self._extents),
            tokens=self._lexer.count,
            complete=complete,
        )

    def _error(self, error: Diagnostic) -> None:
        self._errors += 1
        if self._errors > MAX_ERRORS:
            raise LimitExceeded(
                f"stopping after {MAX_ERRORS} errors in this file", error.span, "is it a Dialog source file?"
            )
        self._report.add(error)

    def _skip_comments(self, offset: int, end: int) -> int:
        match = _CODE.match(self._source.text, offset, end)
        return match.end() if match else offset

    def _clauses(self) -> Iterator[tuple[int, int]]:
        """Cuts the file at its left margin. A line there that cannot start a clause stays with the one above."""
        text = self._source.text
        start, previous = None, -1
        first = self._skip_comments(0, len(text))
        if first < len(text) and first and text[first - 1] != "\n":
            help = "remove the indent from the rule head; only the lines of a rule's body are indented"
            message, span = "this line is indented, but no rule is open", self._source.span(first)
            self._error(Diagnostic("error", message, span, help, fixes=fixes.remove_indent(span)))
            start = first if text[first] in "(~@#" else None
        for match in _MARGIN.finditer(text):
            offset = match.start()
            if text[offset] in "(~@#" and (match[1] not in TOKEN_TYPES or start is None):
                if start is not None:
                    yield start, offset
                start = offset
            elif previous < 0 or text.find("\n", previous) != offset - 1:  # one error for a whole paragraph
                self._not_indented(offset, start is not None)
            previous = -1 if start == offset else offset
        if start is not None:
            yield start, len(text)

    def _not_indented(self, offset: int, in_rule: bool) -> None:
        help = "start a rule with its head in parentheses, or a comment with %%"
        span = self._source.span(offset)
        offers = fixes.insert_before("Make the line a comment", span, "%% ")
        if in_rule:
            offers = fixes.insert_before("Indent the line", span, "\t") + offers
            help = "indent it if it belongs to the rule above, or start it with %% if it is a comment"
        self._unindented_at = offset
        self._damaged.append("")  # it may be a rule head that lost its parenthesis
        message = "only a rule head or a topic may start at the left margin"
        self._error(Diagnostic("error", message, span, help, fixes=offers))

    def _extent(self, start: int, end: int) -> Extent:
        source = self._source
        after_mark = start + 1 if source.text[start] == "@" else start
        return Extent(after_mark, end, source.line(start), source.line(end - 1))

    def _keep(self, extent: Extent, earlier: EarlierVersion) -> bool:
        """Takes a clause from the earlier version of the file, if it is there."""
        objects = self._splitter.objects
        kept = earlier.kept(extent, self._source.text[extent.start : extent.end], objects)
        if kept is None or self._lexer.count + kept.tokens > self._budget:
            return False
        self._items.append(kept.clause)
        self._lexer.count += kept.tokens
        for mention in kept.first_mentions:
            objects.setdefault(mention.name, mention)
        return True

    def _clause(self, start: int, extent: Extent) -> None:
        mark = self._source.text[start]
        tokens = self._lexer.scan(extent.start, extent.end)
        errors, self._splitter.errors = self._splitter.errors, []
        if mark == "#":
            errors = errors or self._topic(tokens)
        elif not tokens or tokens[0].type not in ("QUERY", "PAREN") or (mark == "@" and _has_prefix(tokens[0])):
            help = "indent the line if it belongs to the rule above"
            message = f"`{mark}` at the left margin must be followed by a rule head in parentheses"
            errors = [Diagnostic("error", message, self._source.span(start), help)]
        else:
            try:
                head, body = parse_clause(tokens)
            except Rejected as rejected:
                # With a bracket astray, words were read by the wrong rules, and errors in them mean nothing.
                errors = explain(tokens, rejected.token, self._lines) + (errors if brackets_balance(tokens) else [])
            else:
                if len(tokens) > MAX_NESTING:
                    _check_depth(body)
                if not errors:
                    self._items.append(Clause("access" if mark == "@" else "rule", head, body))
        if errors:
            self._damaged += self._lexer.names
            if mark != "#" and not _head_is_whole(tokens):
                self._damaged.append("")
            if self._unindented_at < start:  # or else the line that does not belong is probably their cause
                for error in sorted(errors, key=lambda error: error.span or ()):
                    self._error(error)

    def _topic(self, tokens: list[Token]) -> list[Diagnostic]:
        prose: Prose = tokens[0].value
        topic = prose.items[0]
        assert isinstance(topic, Object)
        self._items.append(Mention(topic.name, prose.span))
        if len(prose.items) > 1:
            help = "an object's name is made of letters, digits and _ + - < >, with no spaces"
            return [Diagnostic("error", f"the topic #{topic.name} must stand alone on its line", prose.span, help)]
        if len(tokens) > 1:
            help = "start each rule about it on a line of its own, at the left margin"
            message = f"this follows the topic #{topic.name}, which has no body"
            return [Diagnostic("error", message, tokens[1].span, help)]
        return []


def _has_prefix(token: Token) -> bool:
    if token.type == "QUERY":
        return bool(token.value.multi or token.value.negated)
    return bool(token.value != "(")


def _head_is_whole(tokens: list[Token]) -> bool:
    depth = 0
    for token in tokens:
        depth += token.depth_change
        if not depth:
            return token.type in ("QUERY", "END_PAREN")
    return False


def _check_depth(body: tuple[Statement, ...]) -> None:
    """The lexer limits brackets, but keywords nest too. Later stages recurse, so the tree's depth is bounded here."""
    pending: list[tuple[Statement | Value, int, int]] = [(statement, 0, 0) for statement in body]
    while pending:
        node, depth, elseifs = pending.pop()
        if isinstance(node, Query):
            pending += [(arg, depth, elseifs) for arg in node.args]
        elif isinstance(node, Prose):
            pending += [(value, depth, elseifs) for value in node.values]
        elif isinstance(node, List):
            pending += [(part, depth, elseifs) for part in node.parts]
        elif isinstance(node, Closure):
            pending += [(statement, depth + 1, elseifs) for statement in node.body]
        elif isinstance(node, Compound):
            if depth >= MAX_NESTING:
                raise too_deep(node.span)
            if elseifs > MAX_ELSEIFS:
                help = "write the cases as rules of one predicate"
                raise LimitExceeded(f"this follows more than {MAX_ELSEIFS:,} (elseif) branches", node.span, help)
            pending += [(arg, depth, elseifs) for arg in node.args]
            for index, inner in enumerate(node.bodies):
                is_elseif = node.kind == "if" and index == 2 and len(inner) == 1 and _is_if(inner[0])
                if is_elseif:
                    pending.append((inner[0], depth, elseifs + 1))
                else:
                    pending += [(statement, depth + 1, elseifs) for statement in inner]


def _is_if(statement: Statement) -> bool:
    return isinstance(statement, Compound) and statement.kind == "if"
