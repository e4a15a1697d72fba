"""Completion of predicates, objects, variables and style classes."""

from __future__ import annotations

import re
from collections import Counter
from typing import Final, NamedTuple

from lsprotocol import types

from dgz.language import builtins
from dgz.syntax.keywords import DECLARATIONS, SPECIAL
from dgz.workbench.lsp.documents import Clause, Document
from dgz.workbench.lsp.scanner import Kind, Phrase, Place, Role, Symbol, Token, scan
from dgz.workbench.lsp.story import Story

TRIGGERS: Final = ["(", "#", "$", "@"]
_MOST_OFFERED: Final = 100  # the editor asks again as the author types on
_SIGILS: Final = {Kind.OBJECT: "#", Kind.VARIABLE: "$", Kind.STYLE_CLASS: "@"}
_ITEM_KINDS: Final = {
    Kind.OBJECT: types.CompletionItemKind.Class,
    Kind.VARIABLE: types.CompletionItemKind.Variable,
    Kind.STYLE_CLASS: types.CompletionItemKind.Property,
}
_PHRASE_KINDS: Final = (Kind.PREDICATE, Kind.KEYWORD)
_NEVER_HEADS: Final = (SPECIAL - DECLARATIONS) | builtins.RESERVED
_NO_ITEMS: Final = types.CompletionList(is_incomplete=False, items=[])


def complete(story: Story, document: Document, position: types.Position, snippets: bool) -> types.CompletionList:
    line, column = document.cursor(position)
    clause = document.clause_at(line)
    cursor = Place(line - clause.line, column, column)
    # What stands before the cursor decides what can follow, however broken the rest of the clause is.
    before = scan(clause.written(Place(0, 0, 0), cursor), document.separators)
    last = before.tokens[-1] if before.tokens else None
    typing = last if last and (last.place.line, last.place.end) == (cursor.line, column) else None
    if typing and typing.kind is Kind.COMMENT:
        return _NO_ITEMS
    if typing and (whole := _name_being_typed(clause, typing)):
        return _names(story, clause, whole, typing)
    phrase = before.unclosed[-1].phrase if before.unclosed else None
    if phrase is None or (typing and typing.phrase is not phrase):
        return _NO_ITEMS
    return _Predicates(story, clause, phrase, typing.place if typing else cursor, snippets).offer()


def _name_being_typed(clause: Clause, typing: Token) -> Token | None:
    """The object, variable or style class that the cursor is in, with what follows the cursor too."""
    for token in clause.scanned.tokens:
        if token.place[:2] == typing.place[:2]:
            if token.kind in _SIGILS:
                return token
            if typing.kind in _SIGILS:
                return typing
    return None


def _names(story: Story, clause: Clause, whole: Token, typing: Token) -> types.CompletionList:
    kind, sigil = whole.kind, _SIGILS[whole.kind]
    if kind is Kind.VARIABLE:
        counts = Counter({symbol: len(tokens) for symbol, tokens in clause.scanned.mentions.items()})
    else:
        counts = story.symbols()
    counts[whole.symbol] -= 1  # what is being typed is no evidence that there is such a name
    typed = typing.name.casefold()
    names = [symbol.name for symbol in +counts if symbol.kind is kind and typed in symbol.name.casefold()]
    names.sort(key=lambda name: (not name.casefold().startswith(typed), name.casefold()))
    replaced = clause.range(typing.place)
    items = []
    for rank, name in enumerate(names[:_MOST_OFFERED]):
        text = sigil + re.sub(r"[^\w+<>\x80-\U0010ffff-]", r"\\\g<0>", name)
        items.append(
            types.CompletionItem(
                label=text,
                kind=_ITEM_KINDS[kind],
                sort_text=f"{rank:03}",
                filter_text=sigil + name[max(0, name.casefold().find(typed)) :],
                text_edit=types.TextEdit(replaced, text),
            )
        )
    return types.CompletionList(is_incomplete=len(names) > _MOST_OFFERED, items=items)


class _Match(NamedTuple):
    """A signature that fits what is typed. Better matches sort first."""

    is_inside: bool  # the typed word is not where the signature begins
    rarity: int
    name: str
    inserted: range  # which of its words and parameters are still to be written


class _Predicates:
    def __init__(self, story: Story, clause: Clause, before: Phrase, replaced: Place, snippets: bool) -> None:
        """`before` is the phrase as far as the cursor. `replaced` is the word being typed, which may be empty."""
        self._story = story
        self._clause = clause
        self._replaced = replaced
        self._snippets = snippets
        self._typed = [item.text for item in before.items]
        self._partial = self._typed.pop() if replaced.start < replaced.end else ""
        self._whole = next(phrase for phrase in clause.scanned.phrases if phrase.opener == before.opener)
        closer = self._whole.closer
        # A `)` on a later line, or in a clause that lacks one, is probably another phrase's.
        self._is_closed = closer is not None and (closer.line == replaced.line or clause.scanned.is_balanced)
        cursor = (replaced.line, replaced.end)
        self._following = [item.text for item in self._whole.items if self._is_closed and item.first[:2] >= cursor]

    def offer(self) -> types.CompletionList:
        counts = self._story.symbols()
        counts[Symbol(Kind.PREDICATE, self._whole.name)] -= 1
        uses = dict.fromkeys(builtins.PUBLIC | SPECIAL, 0)
        uses |= {name: count for (kind, name), count in counts.items() if count > 0 and kind in _PHRASE_KINDS}
        if self._whole is self._clause.scanned.head:
            uses = {name: count for name, count in uses.items() if name not in _NEVER_HEADS}
        matches = sorted(filter(None, (self._match(name, count) for name, count in uses.items())))[:_MOST_OFFERED]
        parameters = _parameter_names(self._story, {match.name for match in matches})
        replaced = self._clause.range(self._replaced)
        items = [self._item(rank, match, parameters, replaced) for rank, match in enumerate(matches)]
        return types.CompletionList(is_incomplete=True, items=items)

    def _match(self, name: str, uses: int) -> _Match | None:
        if self._partial not in name:
            return None
        parts = _parts(name)
        start, end = len(self._typed), len(parts) - len(self._following)
        if end <= start or parts[:start] != self._typed or parts[end:] != self._following:
            return None
        if parts[start].startswith(self._partial):
            return _Match(False, -uses, name, range(start, end))
        if any(part.startswith(self._partial) for part in parts[start:end]):
            return _Match(True, -uses, name, range(start, end))
        return None

    def _item(
        self, rank: int, match: _Match, parameters: dict[str, list[str]], replaced: types.Range
    ) -> types.CompletionItem:
        names = iter(parameters.get(match.name, ()))
        parts = _parts(match.name)
        shown = ["$" + next(names, "") if part == "$" else part for part in parts]
        inserted = []
        for index in match.inserted:
            text = re.sub(r"[$}\\]", r"\\\g<0>", shown[index]) if self._snippets else shown[index]
            if self._snippets and parts[index] == "$":
                text = f"${{{parts[match.inserted.start : index + 1].count('$')}:{text}}}"
            inserted.append(text)
        ending = "" if self._is_closed else ")"
        first_typed = next(index for index in match.inserted if parts[index].startswith(self._partial))
        return types.CompletionItem(
            label=f"({' '.join(shown)})",
            kind=types.CompletionItemKind.Keyword if match.name in SPECIAL else types.CompletionItemKind.Function,
            detail="built in" if match.name in builtins.PUBLIC else None,
            sort_text=f"{rank:03}",
            filter_text=" ".join(parts[first_typed:]),
            text_edit=types.TextEdit(replaced, " ".join(inserted) + ending),
            insert_text_format=types.InsertTextFormat.Snippet if self._snippets else types.InsertTextFormat.PlainText,
        )


def _parts(signature: str) -> list[str]:
    """Its words, and a `$` for each parameter. A word can have an escaped space in it."""
    return re.findall(r"(?:\\.|[^ ])+", signature) if "\\" in signature else signature.split(" ")


def _parameter_names(story: Story, wanted: set[str]) -> dict[str, list[str]]:
    """Each parameter takes its name from the interface, or else from the first rule that has a variable there."""
    found: dict[str, list[str]] = {}
    for document in story.documents:
        for phrase in document.defining_phrases:
            if phrase.name not in wanted:
                continue
            names = [_variable_name(parameter.token) for parameter in phrase.parameters]
            earlier = found.get(phrase.name, names)
            first, second = (names, earlier) if phrase.role is Role.INTERFACE else (earlier, names)
            found[phrase.name] = [one or other for one, other in zip(first, second, strict=True)]
    return found


def _variable_name(token: Token | None) -> str:
    return token.name.lstrip("<>") if token and token.kind is Kind.VARIABLE else ""
