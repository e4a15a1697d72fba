"""The common kinds of fix. Each function returns a list, so that alternatives can be added together."""

from collections.abc import Iterable

from dgz.diagnostics import Edit, Fix, Rewording, Span


def replace_with(text: str, span: Span) -> list[Fix]:
    return [Fix(f"Change to {text}", (Edit(span, text),))]


def insert_before(title: str, span: Span, text: str) -> list[Fix]:
    return [Fix(title, (Edit(span._replace(length=0), text),))]


def remove_first_character(character: str, span: Span) -> list[Fix]:
    return [Fix(f"Remove the {character}", (Edit(span._replace(length=1), ""),))]


def escape(character: str, span: Span) -> list[Fix]:
    """For a span that begins with a character which was meant as text."""
    return insert_before(f"Write \\{character} for the character itself", span, "\\")


def remove_indent(span: Span) -> list[Fix]:
    """For the first thing on its line."""
    return [Fix("Remove the indent", (Edit(span._replace(column=1, length=span.column - 1), ""),))]


def reword(old: str, new: str | None, spans: Iterable[Span]) -> list[Fix]:
    """Gives phrases another signature. There is no telling which argument to add or drop, so their number must fit."""
    if new is None or old.split(" ").count("$") != new.split(" ").count("$"):
        return []
    return [Fix(f"Change to ({new})", tuple(Rewording(span, old, new) for span in dict.fromkeys(spans)))]
