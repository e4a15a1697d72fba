"""The outline of a file, by topic, and the search for a name in a whole story."""

from pathlib import Path
from typing import Final

from lsprotocol import types

from dgz.syntax.source import SPACE
from dgz.workbench.lsp.documents import Clause, Document, phrase_end
from dgz.workbench.lsp.scanner import Kind, Place
from dgz.workbench.lsp.story import Story

_MOST_FOUND: Final = 200


def outline(document: Document) -> list[types.DocumentSymbol]:
    """Each topic holds the rules that follow it. Those before the first topic stand alone."""
    top: list[types.DocumentSymbol] = []
    topic = None
    children = top
    for clause in document.clauses:
        entry = _entry(clause)
        if entry and clause.scanned.topic:
            topic, children = entry, []
            topic.children = children
            top.append(topic)
        elif entry:
            children.append(entry)
            if topic:
                topic.range = types.Range(topic.range.start, entry.range.end)
    return top


def flat_outline(document: Document) -> list[types.SymbolInformation]:
    """For an editor that shows no nesting."""
    return [
        types.SymbolInformation(
            location=types.Location(document.uri, entry.range),
            name=entry.name,
            kind=entry.kind,
            container_name=None if entry is top else top.name,
        )
        for top in outline(document)
        for entry in (top, *(top.children or ()))
    ]


def search(stories: list[Story], query: str) -> list[types.SymbolInformation]:
    """The topics and rule heads that have each word of the query in them."""
    words = query.casefold().split()
    documents = {document.uri: document for story in stories for document in story.documents}
    found = []
    for document in documents.values():
        container = Path(document.path).name
        for clause in document.clauses:
            name = _label(clause)
            if clause.scanned.topic:
                container = name
            if all(word in name.casefold() for word in words) and (entry := _entry(clause)):
                location = types.Location(document.uri, entry.selection_range)
                found.append(types.SymbolInformation(location, name, entry.kind, container_name=container))
            if len(found) == _MOST_FOUND:
                return found
    return found


def _label(clause: Clause) -> str:
    topic, head = clause.scanned.topic, clause.scanned.head
    if topic:
        return f"#{topic.name}"
    if head is None:
        return ""
    if head.closer is None:
        return clause.text.split("\n", 1)[0].strip(SPACE)
    return " ".join(clause.written(Place(0, 0, 0), head.closer).split()).lstrip("\ufeff")


def _entry(clause: Clause) -> types.DocumentSymbol | None:
    scanned = clause.scanned
    if scanned.topic:
        kind, selection = types.SymbolKind.Object, clause.range(scanned.topic.place)
    elif scanned.head:
        kind, selection = _head_kind(scanned.head.name), clause.phrase_range(scanned.head)
    else:
        return None
    ends = [token.place for token in scanned.tokens if token.kind is not Kind.COMMENT]
    last_line = clause.line + max(place.line for place in [*ends, *map(phrase_end, scanned.phrases)])
    end = clause.document.position(last_line, len(clause.document.lines[last_line]))
    whole = types.Range(types.Position(clause.line, 0), end)
    return types.DocumentSymbol(name=_label(clause), kind=kind, range=whole, selection_range=selection)


def _head_kind(name: str) -> types.SymbolKind:
    kinds = {"global variable $": types.SymbolKind.Variable, "interface $": types.SymbolKind.Interface}
    return kinds.get(name, types.SymbolKind.Function)
