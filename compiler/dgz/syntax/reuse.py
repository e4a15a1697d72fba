"""What an edit leaves of a file's tree, so that only the clauses that it touched are parsed again."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable
from typing import Final, NamedTuple, TypeVar, cast

from dgz.diagnostics import Span
from dgz.syntax.tree import (
    Body,
    Clause,
    Closure,
    Compound,
    Extent,
    File,
    List,
    Mention,
    Prose,
    Query,
    Slashes,
    Statement,
    Value,
)

_ESCAPED_NEWLINE: Final = re.compile(r"\\x\{0*[aA]\}")
_MAY_HOLD_SPANS: Final = frozenset({List, Slashes, Closure, Query})
_Node = TypeVar("_Node", bound=Statement | Value | str)


class KeptClause(NamedTuple):
    clause: Clause
    first_mentions: list[Mention]  # of the objects that no earlier clause named
    tokens: int


class EarlierVersion:
    """The lines before the first change stay where they are. Those after the last one all move alike."""

    def __init__(self, old_text: str, old_tree: File, new_text: str) -> None:
        old_lines, new_lines = old_text.split("\n"), new_text.split("\n")
        self._lines_before = _count_alike(old_lines, new_lines)
        lines_after = _count_alike(reversed(old_lines[self._lines_before :]), reversed(new_lines[self._lines_before :]))
        self._last_changed_line = len(new_lines) - lines_after
        self._distance = len(new_lines) - len(old_lines)
        self._clauses = {extent.line: extent for extent in old_tree.extents}
        if "\\x" in old_text and _ESCAPED_NEWLINE.search(old_text):  # then clauses can share a line
            self._clauses.clear()
        self._items = {item.head.span.line: item for item in old_tree.items if isinstance(item, Clause)}
        self._first_mentions: dict[int, list[Mention]] = defaultdict(list)  # by line
        for mention in old_tree.objects:
            self._first_mentions[mention.span.line].append(mention)
        last_changed_old_line = self._last_changed_line - self._distance
        touched = [extent for extent in old_tree.extents if self._touches(extent, last_changed_old_line)]
        self._objects_in_doubt = [mention.name for extent in touched for mention in self._mentions_in(extent)]

    def kept(self, new: Extent, text: str, objects_seen: Container[str]) -> KeptClause | None:
        """The clause that has this extent and text in the new version, or None if it must be parsed."""
        if self._touches(new, self._last_changed_line):
            return None
        distance = 0 if new.last_line <= self._lines_before else self._distance
        old = self._clauses.get(new.line - distance)
        clause = self._items.get(new.line - distance)
        if old is None or clause is None or old.end - old.start != new.end - new.start:
            return None
        # If the edit took away an object's first mention, this clause may now have it.
        self._objects_in_doubt = [name for name in self._objects_in_doubt if name not in objects_seen]
        if self._objects_in_doubt:
            unescaped = text.replace("\\", "")
            if any("#" + name.replace("\\", "") in unescaped for name in self._objects_in_doubt):
                return None
        mentions = self._mentions_in(old)
        if distance:
            mover = _Mover(distance)
            clause = Clause(clause.kind, mover.node(clause.head), mover.body(clause.body))
            mentions = [Mention(mention.name, mover.span(mention.span)) for mention in mentions]
        return KeptClause(clause, mentions, old.tokens)

    def _touches(self, extent: Extent, last_changed_line: int) -> bool:
        return extent.last_line > self._lines_before and extent.line <= last_changed_line

    def _mentions_in(self, old: Extent) -> list[Mention]:
        lines = range(old.line, old.last_line + 1)
        return [mention for line in lines for mention in self._first_mentions.get(line, ())]


def _count_alike(old_lines: Iterable[str], new_lines: Iterable[str]) -> int:
    count = 0
    for old, new in zip(old_lines, new_lines, strict=False):
        if old != new:
            break
        count += 1
    return count


class _Mover:
    """Copies nodes to other lines. A tree is never changed, since whoever checked it may still hold it."""

    def __init__(self, distance: int) -> None:
        self._distance = distance

    def span(self, span: Span) -> Span:
        path, line, column, length = span
        return Span._make((path, line + self._distance, column, length)) if path else span

    def body(self, body: Body) -> Body:
        return cast(Body, tuple(map(self._copy, body)))

    def node(self, node: _Node) -> _Node:
        return cast(_Node, self._copy(node))

    def _values(self, values: tuple[_Node, ...]) -> tuple[_Node, ...]:
        for value in values:
            if type(value) in _MAY_HOLD_SPANS:
                return tuple([self.node(value) for value in values])
        return values

    def _copy(self, node: Statement | Value | str) -> Statement | Value | str:
        if type(node) is Query:
            return Query(node.name, self._values(node.args), node.multi, node.negated, self.span(node.span))
        if type(node) is Prose:
            return Prose(self._values(node.items), self.span(node.span))
        if type(node) is Compound:
            return Compound(
                node.kind, self._values(node.args), tuple(map(self.body, node.bodies)), self.span(node.span)
            )
        if type(node) is List and node.sugar:
            return List(self._values(node.items), None if node.tail is None else self.node(node.tail))
        if type(node) is Slashes:
            return Slashes([self.node(option) for option in node.options], self.span(node.span))
        if type(node) is Closure:
            return Closure(self.body(node.body), self.span(node.span))
        return node
