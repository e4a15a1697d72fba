"""The files of a project in their order, searched by symbol."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final, NamedTuple

from lsprotocol import types

from dgz.language import builtins
from dgz.workbench.lsp.documents import Clause, Document
from dgz.workbench.lsp.scanner import Kind, Phrase, Role, Symbol, Token

_STAR: Final = Symbol(Kind.TOPIC, "*")
LOCAL_KINDS: Final = (Kind.VARIABLE, Kind.CLOSURE_PARAMETER)
_NAMED_KINDS: Final = (Kind.PREDICATE, Kind.KEYWORD, Kind.OBJECT, Kind.TOPIC, Kind.STYLE_CLASS, *LOCAL_KINDS)


class Mention(NamedTuple):
    """One place where a symbol stands. For a predicate, that is a whole phrase, and `token` is a word of it."""

    clause: Clause
    token: Token

    @property
    def role(self) -> Role | None:
        return self.token.phrase.role if self.token.phrase else None

    @property
    def range(self) -> types.Range:
        if self.token.phrase:
            return self.clause.phrase_range(self.token.phrase)
        return self.clause.range(self.token.place)

    @property
    def location(self) -> types.Location:
        return types.Location(self.clause.document.uri, self.range)

    @property
    def is_definition(self) -> bool:
        scanned, token = self.clause.scanned, self.token
        if token.kind is Kind.OBJECT:
            return token is scanned.topic
        if token.kind is Kind.STYLE_CLASS:
            head = scanned.head
            return head is not None and head.name == builtins.STYLE_CLASS and head.parameters[0].token is token
        if token.kind is Kind.VARIABLE:
            return token is scanned.mentions[token.symbol][0]
        return self.role in (Role.RULE, Role.ACCESS, Role.DECLARED)


class Target(NamedTuple):
    """What the cursor is on. For a `*`, the symbol is the current topic."""

    symbol: Symbol
    mention: Mention


@dataclass(frozen=True)
class Story:
    documents: list[Document]

    def target_at(self, document: Document, position: types.Position) -> Target | None:
        line, column = document.cursor(position)
        clause = document.clause_at(line)
        token = _token_at(clause, line - clause.line, column)
        if token is None:
            return None
        if token.kind is not Kind.TOPIC:
            return Target(token.symbol, Mention(clause, token))
        for other, topic in self._with_topics():
            if other.document is document and other.line == clause.line and topic:
                return Target(Symbol(Kind.OBJECT, topic), Mention(clause, token))
        return None

    def mentions(self, target: Target) -> list[Mention]:
        """In the order of the source. Those of an object include each `*` that stands for it."""
        if target.symbol.kind in LOCAL_KINDS:
            return _mentions_in(target.mention.clause, target.symbol)
        return self.mentions_of(target.symbol)

    def mentions_of(self, symbol: Symbol) -> list[Mention]:
        if symbol.kind is not Kind.OBJECT:
            clauses = [clause for document in self.documents for clause in document.clauses_with(symbol)]
            return [mention for clause in clauses for mention in _mentions_in(clause, symbol)]
        found = []
        for clause, topic in self._with_topics():
            if topic == symbol.name:
                both = _mentions_in(clause, symbol) + _mentions_in(clause, _STAR)
                found += sorted(both, key=lambda mention: mention.token.place)
            elif symbol in clause.scanned.mentions:
                found += _mentions_in(clause, symbol)
        return found

    def rules(self, name: str) -> list[Mention]:
        """The heads that define a predicate, in the order in which they are tried.

        A head that is an access predicate, such as (* is #in #hall), makes a rule for each query that it stands for.
        """
        mentions = self.mentions_of(Symbol(Kind.PREDICATE, name))
        if definitions := [mention for mention in mentions if mention.role is Role.ACCESS]:
            return definitions
        names = [name]
        heads = []
        for reached in names:  # which grows meanwhile
            for mention in mentions if reached == name else self.mentions_of(Symbol(Kind.PREDICATE, reached)):
                head = mention.clause.scanned.head
                if mention.role in (Role.RULE, Role.DECLARED):
                    heads.append(mention)
                elif head and head.role is Role.ACCESS and head.name not in names:
                    names.append(head.name)
        rank = {document: index for index, document in enumerate(self.documents)}
        return sorted(heads, key=lambda head: (rank[head.clause.document], head.clause.line))

    def symbols(self) -> Counter[Symbol]:
        """How many clauses mention each."""
        counts: Counter[Symbol] = Counter()
        for document in self.documents:
            counts.update(document.symbols)
        return counts

    def _with_topics(self) -> Iterator[tuple[Clause, str | None]]:
        """A topic lasts until the next one, even into the next file."""
        topic = None
        for document in self.documents:
            for clause in document.clauses:
                if clause.scanned.topic:
                    topic = clause.scanned.topic.name
                yield clause, topic


def _mentions_in(clause: Clause, symbol: Symbol) -> list[Mention]:
    tokens = clause.scanned.mentions.get(symbol, [])
    return [Mention(clause, token) for token in tokens if not token.phrase or token is _first_word(token.phrase)]


def _first_word(phrase: Phrase) -> Token | None:
    return next((item.token for item in phrase.items if item.text != "$"), None)


def _token_at(clause: Clause, line: int, column: int) -> Token | None:
    """The name under the cursor, or else the one that ends there, or else a word of the innermost phrase around it."""
    touched = [token for token in clause.scanned.tokens if token.place.touches(line, column)]
    for token in reversed(touched):
        if token.kind in _NAMED_KINDS and token.name:
            return token
    if any(token.kind in (Kind.PROSE, Kind.COMMENT) and column < token.place.end for token in touched):
        return None
    for phrase in reversed(clause.scanned.phrases):
        opener, closer = phrase.opener, phrase.closer
        if closer and (opener.line, opener.start) <= (line, column) <= (closer.line, closer.start):
            return _first_word(phrase)
    return None
