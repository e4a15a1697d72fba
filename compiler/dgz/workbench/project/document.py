"""A JSON or EDN file as a tree whose values know their place, for messages."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

from dgz.diagnostics import Report, Span
from dgz.diagnostics.suggest import nearest
from dgz.workbench.project.model import Word


class Mistake(Exception):
    def __init__(self, message: str, span: Span, help: str | None = None) -> None:
        super().__init__(message)
        self.span = span
        self.help = help


class Node(NamedTuple):
    """An EDN keyword is a string here, without its colon."""

    value: dict[str, Node] | list[Node] | str | int | float | bool | None
    name: str  # what a message calls it
    span: Span
    key_span: Span

    def __bool__(self) -> bool:
        return self.value is not None

    def get(self, key: str) -> Node:
        """A key that is absent has the value None, as has every key of None."""
        return self.entries().get(key, Node(None, key, self.span, self.span))

    def entries(self) -> dict[str, Node]:
        if self.value is None:
            return {}
        if not isinstance(self.value, dict):
            raise Mistake(f"{self.name} must be keys and values, in {{ }}", self.span)
        return self.value

    def items(self) -> list[Node]:
        if self.value is None:
            return []
        if not isinstance(self.value, list):
            raise Mistake(f"{self.name} must be a list, in [ ]", self.span)
        return self.value

    def word(self) -> Word:
        if not isinstance(self.value, str) or re.search("[\0\ud800-\udfff]", self.value):
            raise Mistake(f"{self.name} {'must be text, in quotes' if self else 'is missing'}", self.span)
        return Word(self.value, self.span)

    def words(self) -> list[Word]:
        return [item.word() for item in self.items()]

    def check_keys(self, known: Sequence[str], report: Report) -> None:
        """Another tool's file may gain keys, so only one that looks like a slip is remarked on."""
        for key, node in self.entries().items():
            if key not in known and (guess := nearest(key, known, most_slips=2)):
                report.warning(f"the key {key} has no effect", node.key_span, f"did you mean {guess}?")


def parse_json(path: str, text: str) -> Node:
    try:
        data = json.loads(text)
    except json.JSONDecodeError as error:
        advice = None
        if text[error.pos : error.pos + 1] in ("/", "#"):
            advice = "JSON has no comments"
        elif text[: error.pos + 1].rstrip("]} \t\n").endswith(","):
            advice = "JSON allows no comma after the last item"
        reason = error.msg[0].lower() + error.msg[1:].removesuffix(" at").removesuffix(" starting")
        raise Mistake(f"this is not valid JSON: {reason}", Span(path, error.lineno, error.colno), advice) from None
    return _Locator(path, text).node(data, "the file")


def parse_edn(path: str, text: str) -> Node:
    import edn_format

    without_comments = re.sub(r'("(?:[^"\\]|\\.)*")|;.*', lambda match: match[1] or " " * len(match[0]), text)
    locator = _Locator(path, without_comments)
    try:
        data = edn_format.loads(text, write_ply_tables=False)
    except (ValueError, NotImplementedError, TypeError, ArithmeticError) as error:
        # The library gives a place only in the text of its message.
        if found := re.match(r"Illegal character.* lexpos (\d+) |(?s:LexToken\(.*,(\d+)\)$)", str(error)):
            offset = int(found[1] or found[2])
            raise Mistake(f"this is not valid EDN: unexpected {text[offset]}", locator.span(offset)) from None
        if "EOF" in str(error):
            end = locator.span(max(0, len(without_comments.rstrip()) - 1))
            raise Mistake("this is not valid EDN: a bracket is never closed", end) from None
        raise Mistake(f"this is not valid EDN: {error}", locator.span(0)) from None
    return locator.node(data, "the file")


class _Locator:
    """Neither parser keeps places. So this walks the data in the order of the text, and looks for each piece."""

    def __init__(self, path: str, text: str) -> None:
        self._path = path
        self._text = text
        self._offset = 0

    def span(self, offset: int, length: int = 1) -> Span:
        line_start = self._text.rfind("\n", 0, offset) + 1
        return Span(self._path, self._text.count("\n", 0, offset) + 1, offset - line_start + 1, length)

    def node(self, data: object, name: str, key_span: Span | None = None) -> Node:
        value: dict[str, Node] | list[Node] | str | int | float | bool | None
        if isinstance(data, Mapping):
            span, value = self._next(r"\{"), {}
            for key, member in data.items():
                key_name = _spelling(key)
                value[key_name] = self.node(member, key_name, self._next_scalar(key_name))
        elif isinstance(data, Sequence) and not isinstance(data, str):
            span = self._next(r"[\[(]")
            value = [self.node(item, f"each item of {name}") for item in data]
        elif isinstance(data, Set):
            span = self._next(r"#\{")
            value = [Node(item, f"each item of {name}", span, span) for item in sorted(map(_spelling, data))]
        elif data is None or isinstance(data, int | float):
            span, value = self._next(r"[-\w.]+"), data
        else:
            value = _spelling(data)
            span = self._next_scalar(value)
        return Node(value, name, span, key_span or span)

    def _next_scalar(self, text: str) -> Span:
        """A string with escapes is not spelt as it reads, and is taken to be the next string."""
        if json.dumps(text) != f'"{text}"':
            return self._next(r'"(?:[^"\\]|\\.)*"')
        return self._next(rf'"{re.escape(text)}"|:?{re.escape(text)}')

    def _next(self, pattern: str) -> Span:
        found = re.compile(pattern).search(self._text, self._offset)
        if not found:
            return self.span(self._offset)
        self._offset = found.end()
        return self.span(found.start(), len(found[0].partition("\n")[0]))


def _spelling(scalar: object) -> str:
    return str(getattr(scalar, "name", scalar))
