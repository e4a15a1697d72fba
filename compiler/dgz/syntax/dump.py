"""Syntax trees as text, for `--dump tree`: a line for each statement, with those inside it indented."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Final, assert_never

from dgz.diagnostics.render import printable
from dgz.syntax import tree
from dgz.syntax.reader import SourceFile
from dgz.syntax.words import KEY_ESCAPES

_INDENT: Final = "    "
_BODY_NAMES: Final = {"if": ("condition", "then", "else"), "determine object $": ("objects", "words")}
_KEY_NAMES: Final = {key: f"\\{letter}" for letter, key in KEY_ESCAPES.items()}


def dump(files: Sequence[SourceFile], only: str | None = None) -> str:
    """`only` is a signature, such as "descr $". The result is "" if no clause has that head."""
    lines = []
    for file in files:
        for item in file.tree.items:
            if isinstance(item, tree.Mention):
                if only is None:
                    lines.append(f"topic #{item.name}  %% {file.path}:{item.span.line}")
            elif only in (None, item.head.name):
                lines.append(f"{item.kind} {_value(item.head)}  %% {file.path}:{item.head.span.line}")
                lines += indented(_body(item.body))
    return joined(lines)


def joined(lines: Iterable[str]) -> str:
    return "".join(printable(line) + "\n" for line in lines)


def indented(lines: Iterable[str]) -> Iterator[str]:
    return (_INDENT + line for line in lines)


def phrase(name: str, args: Iterable[str]) -> str:
    """A signature in parentheses, with its arguments in place of each `$` that is not escaped."""
    remaining = iter(args)
    return "(" + re.sub(r"\\.|\$", lambda match: next(remaining, "$") if match[0] == "$" else match[0], name) + ")"


def dictionary_word(text: str) -> str:
    return "@" + _KEY_NAMES.get(text, text)


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _body(body: tree.Body) -> Iterator[str]:
    for statement in body:
        match statement:
            case tree.Query():
                yield f"query {_value(statement)}"
            case tree.Prose():
                yield "prose " + " ".join(map(_prose_item, statement.items))
            case tree.Compound():
                yield from _compound(statement)
            case _:
                assert_never(statement)


def _compound(statement: tree.Compound) -> Iterator[str]:
    args = [_value(arg) for arg in statement.args]
    in_keyword = statement.kind.count("$")
    heading = phrase(statement.kind, args[:in_keyword])
    if args[in_keyword:]:
        closer = "matching all of" if statement.kind == "determine object $" else "into"
        heading += f" {closer} {args[-1]}"
    yield heading
    if len(statement.bodies) == 1:
        yield from indented(_body(statement.bodies[0]))
        return
    names = _BODY_NAMES.get(statement.kind, ["branch"] * len(statement.bodies))
    for name, body in zip(names, statement.bodies, strict=True):
        yield from indented([f"{name}:", *indented(_body(body))])


def _prose_item(item: str | tree.Value) -> str:
    if item == tree.GLUE:
        return "glue"
    return quoted(item) if isinstance(item, str) else _value(item)


def _value(value: tree.Value) -> str:
    match value:
        case tree.Number():
            return str(value.value)
        case tree.Object():
            return f"#{value.name}"
        case tree.Word():
            return dictionary_word(value.text)
        case tree.Variable():
            return f"${value.name}"
        case tree.Topic():
            return "*"
        case tree.List():
            tail = "" if value.tail is None else f" | {_value(value.tail)}"
            return "[" + " ".join(map(_value, value.items)) + tail + "]"
        case tree.Slashes():
            return "/".join(map(_value, value.options))
        case tree.Closure():
            return "{" + "; ".join(line.strip() for line in _body(value.body)) + "}"
        case tree.Query():
            text = phrase(value.name, map(_value, value.args))
            if value.negated:
                return f"~{text}"
            return f"*{text}" if value.multi else text
        case _:
            assert_never(value)
