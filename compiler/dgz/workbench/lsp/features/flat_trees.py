"""Syntax trees as flat sequences, which can be compared part by part however deep they are."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import NamedTuple

from dgz.syntax import tree
from dgz.syntax.keywords import SELECT_FORMS


class FlatClosure(NamedTuple):
    parts: tuple[object, ...]
    is_in_head: bool
    has_select: bool


def flatten(root: object) -> Iterator[object]:
    """The class of each node, the length of each sequence, and each name, word and number. Spans are left out."""
    for node in nodes(root):
        if isinstance(node, tuple | list):
            yield len(node)
        else:
            yield type(node) if is_dataclass(node) else node


def closures(file: tree.File | None) -> list[FlatClosure]:
    clauses = [item for item in file.items if isinstance(item, tree.Clause)] if file else []
    return [
        FlatClosure(tuple(flatten(node)), is_in_head=part is clause.head, has_select=_has_select(node))
        for clause in clauses
        for part in (clause.head, clause.body)
        for node in nodes(part)
        if isinstance(node, tree.Closure)
    ]


def _has_select(closure: tree.Closure) -> bool:
    return any(isinstance(node, tree.Compound) and node.kind in SELECT_FORMS for node in nodes(closure))


def nodes(root: object) -> Iterator[object]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, tuple | list):
            pending += reversed(node)
        elif is_dataclass(node):
            parts = [field.name for field in fields(node) if field.compare and field.name != "span"]
            pending += [getattr(node, name) for name in reversed(parts)]
