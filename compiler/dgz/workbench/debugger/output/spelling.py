"""Values and queries as text."""

import re
from collections.abc import Iterable
from typing import Final

from dgz.diagnostics import Span
from dgz.evaluate.values import MOST_PAIRS, NIL, Object, Pair, Value, Word, resolve
from dgz.syntax.words import KEY_ESCAPES

_KEY_NAMES: Final = {key: f"@\\{letter}" for letter, key in KEY_ESCAPES.items()}
_PARAMETER: Final = re.compile(r"(?<!\\)\$")
_BRIEF: Final = 40  # parts of a list


def spell(value: Value, *, at_sign: bool = True, plus: bool = True, most: int = 4 * MOST_PAIRS) -> str:
    """`plus` marks the end of a word's essential part. After `most` parts it gives up, as a list may hold itself."""
    value = resolve(value)
    if type(value) is not Pair:
        return _atom(value, at_sign, plus)
    parts: list[str] = []
    pending: list[tuple[Value, bool]] = [(value, False)]  # values, and the rests of the lists that are open
    while pending:
        if len(parts) > most:
            return "".join(parts).rstrip() + " ..."
        part, is_rest = pending.pop()
        part = resolve(part)
        if type(part) is Pair:
            parts.append(" " if is_rest else "[")
            pending += (part.tail, True), (part.head, False)
        elif is_rest:
            parts.append("]" if part is NIL else f" | {_atom(part, False, plus)}]")
        else:
            parts.append(_atom(part, False, plus))
    return "".join(parts)


def briefly(value: Value) -> str:
    """As an author would write it."""
    return spell(value, plus=False, most=_BRIEF)


def _atom(value: Value, at_sign: bool, plus: bool) -> str:
    if type(value) is Word:
        if value.is_character and value.stem <= " ":
            return _KEY_NAMES.get(value.stem, "@\\?")
        mark = "+" if plus and (value.ending or not value.is_known) else ""
        return f"{'@' if at_sign else ''}{value.stem}{mark}{value.ending}"
    if type(value) is Object:
        return f"#{value.name}"
    return str(value) if type(value) is int else "[]" if value is NIL else "$"


def phrase(name: str, arguments: Iterable[str]) -> str:
    """A signature with its parameters filled in, and in parentheses."""
    texts = [re.sub(r"\\(.)", r"\1", text) for text in _PARAMETER.split(name)]
    return f"({texts[0]}{''.join([argument + text for argument, text in zip(arguments, texts[1:], strict=True)])})"


def file_and_line(span: Span) -> str:
    return f"{span.path}:{span.line}"
