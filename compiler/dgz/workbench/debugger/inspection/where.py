"""@where: the line that printed some text."""

from collections.abc import Iterator, Sequence
from textwrap import shorten
from typing import Final

from dgz.diagnostics import Span
from dgz.evaluate import events
from dgz.program import model, walk
from dgz.workbench.debugger.output.host import Printed
from dgz.workbench.debugger.output.spelling import file_and_line, spell
from dgz.workbench.debugger.workspace import Workspace

_MOST_PLACES: Final = 10


def find_text(wanted: str, printed: Sequence[Printed], workspace: Workspace) -> Iterator[str]:
    """Capitals and spaces do not count. The latest text is taken, and failing that the source is searched."""
    key = _squeezed(wanted)
    if len(key) > 2 and key[0] == key[-1] == '"':
        key = key[1:-1]
    pieces = [_squeezed(_text_of(event)) for event in printed]
    start = "".join(pieces).rfind(key)
    if start < 0:
        yield from _search_source(key, workspace)
        return
    places, offset = [], 0
    for event, piece in zip(printed, pieces, strict=True):
        if offset < start + len(key) and start < offset + len(piece):
            places.append(_place(event.span, piece[: max(start - offset, 0) + 1], event, workspace))
        offset += len(piece)
    yield from list(dict.fromkeys(places))[:_MOST_PLACES]


def _search_source(key: str, workspace: Workspace) -> Iterator[str]:
    rules = (rule for predicate in workspace.program.predicates for rule in predicate.rules)
    texts = [goal for rule in rules for goal in walk.walk(rule.body) if isinstance(goal, model.Text)]
    places = [
        _place(text.span, squeezed[: squeezed.index(key) + 1], text, workspace)
        for text in texts
        if text.span and key in (squeezed := _squeezed(text.text))
    ]
    yield "That has not been printed lately" + (
        ", but these lines could print it:" if places else ", and no rule has it."
    )
    yield from sorted(set(places))[:_MOST_PLACES]


def _place(span: Span, beginning: str, origin: object, workspace: Workspace) -> str:
    """A run of prose may take many lines. This names the one on which `beginning` ends."""
    lines = workspace.lines_of(span.path)
    number, rest = span.line, "" if isinstance(origin, events.Print) else beginning
    for index in range(span.line - 1, len(lines)):
        text = lines[index][span.column - 1 if index < span.line else 0 :]
        for character in _squeezed(text.partition("%%")[0]):
            rest = rest.removeprefix(character)
        if not rest:
            number = index + 1
            break
    source = shorten(lines[number - 1], 100, placeholder=" ...") if number <= len(lines) else ""
    return f"{file_and_line(span._replace(line=number))}  {source}"


def _text_of(event: Printed) -> str:
    return event.text if isinstance(event, events.Text) else spell(event.value, at_sign=False, plus=False)


def _squeezed(text: str) -> str:
    return "".join(text.casefold().split())
