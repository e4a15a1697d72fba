"""Finds where each word, value and phrase of one clause stands.

The parser keeps no place for the words of a phrase, and drops a clause with a mistake in it. This keeps both. It cuts
text by the lexer's own patterns, so the two agree on every clause that parses.
"""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache
from typing import Final, NamedTuple

from dgz.diagnostics import Report
from dgz.language import builtins
from dgz.syntax.keywords import DECLARATIONS, SPECIAL, STYLED
from dgz.syntax.lexer import run_pattern
from dgz.syntax.limits import MAX_NESTING
from dgz.syntax.source import SPACE, Source
from dgz.syntax.words import CHUNK, PIECE, Context, escape_word, unescape

_TAKE_STYLE_CLASS: Final = frozenset({*STYLED, builtins.STYLE_CLASS, builtins.BODY_STYLE})
_NUMBER: Final = re.compile(r"0|[1-9][0-9]*")
_VALUE_MARK: Final = re.compile(r"[$#@*]")
_CLOSERS: Final = {"(": ")", "[": "]", "{": "}"}
_CONTEXTS: Final[dict[str, Context]] = {"(": "phrase", "[": "list", "{": "body"}


def _pattern(stops: str) -> re.Pattern[str]:
    return re.compile(
        rf"[{SPACE}]*+(?:(?P<comment>%%.*)|(?P<opener>[*~]?\(|\[|\{{)|(?P<closer>[)\]}}])"
        rf"|(?P<run>{run_pattern(stops)})|(?P<mark>.))"
    )


_PATTERNS: Final[dict[Context, re.Pattern[str]]] = {
    "body": _pattern(r"\n"),
    "phrase": _pattern("/"),
    "list": _pattern("/|"),
}


class Place(NamedTuple):
    """A stretch of one line. Lines and columns count from 0, in characters; in a clause, lines count from its first."""

    line: int
    start: int
    end: int

    def touches(self, line: int, column: int) -> bool:
        return line == self.line and self.start <= column <= self.end


class Kind(Enum):
    PREDICATE = "predicate"
    OBJECT = "object"
    VARIABLE = "variable"
    CLOSURE_PARAMETER = "closure parameter"
    STYLE_CLASS = "style class"
    TOPIC = "topic"  # `*`
    KEYWORD = "keyword"
    DICTIONARY_WORD = "dictionary word"
    NUMBER = "number"
    PROSE = "prose"
    COMMENT = "comment"
    OPERATOR = "operator"

    __hash__ = object.__hash__  # Enum's own runs in Python, and symbols are looked up often


class Symbol(NamedTuple):
    kind: Kind
    name: str  # without its $, # or @; a predicate's signature


class Role(Enum):
    """What a phrase does where it stands."""

    QUERY = auto()
    UPDATE = auto()  # it follows (now)
    RULE = auto()
    ACCESS = auto()  # it heads a definition of an access predicate
    DECLARED = auto()  # by (global variable $) or (generate $ $)
    INTERFACE = auto()


@dataclass(eq=False, slots=True)
class Token:
    kind: Kind
    place: Place
    name: str = ""  # as in Symbol; the words of a phrase have its signature
    phrase: Phrase | None = None  # that it is a word of

    @property
    def symbol(self) -> Symbol:
        return Symbol(self.kind, self.name)


@dataclass(slots=True)
class Item:
    """A word or a parameter of a phrase."""

    text: str  # as in a signature, so "$" for a parameter
    first: Place
    last: Place
    token: Token | None = None  # unless it is a list, a closure or a nested phrase


@dataclass(eq=False, slots=True)
class Phrase:
    opener: Place  # with the `*` or `~` before it
    closer: Place | None = None
    items: list[Item] = field(default_factory=list)
    name: str = ""
    role: Role = Role.QUERY

    @property
    def parameters(self) -> list[Item]:
        return [item for item in self.items if item.text == "$"]


class Bracket(NamedTuple):
    """What stands between an opening bracket and its closer, or else the end of the clause."""

    context: Context
    opener: Place
    phrase: Phrase | None


@dataclass(eq=False, slots=True)
class ScannedClause:
    tokens: list[Token] = field(default_factory=list)  # in order
    phrases: list[Phrase] = field(default_factory=list)  # in the order of their openers
    # The tokens of each symbol. A predicate has those of its words.
    mentions: dict[Symbol, list[Token]] = field(default_factory=dict)
    head: Phrase | None = None
    topic: Token | None = None  # if the clause sets the current topic
    unclosed: list[Bracket] = field(default_factory=list)  # at its end, with the innermost last
    is_balanced: bool = True


def scan(text: str, separators: str) -> ScannedClause:
    return _Scanner(text, separators).run()


@dataclass(slots=True)
class _Open:
    closer: str
    bracket: Bracket
    closure: Place | None  # the opener of the innermost closure, which may be this one
    after_slash: bool = False


class _Scanner:
    def __init__(self, text: str, separators: str) -> None:
        self._source = Source("", text, Report())
        self._around_separators = _around(separators)
        self._clause = ScannedClause()
        self._open: list[_Open] = []

    def run(self) -> ScannedClause:
        text, offset = self._source.text, 0
        if text.startswith("@"):
            self._add(Kind.OPERATOR, self._place(0, 1))
            offset = 1
        while match := _PATTERNS[self._context].match(text, offset):
            assert match.lastgroup
            self._take(match.lastgroup, match[match.lastgroup], match.start(match.lastgroup))
            offset = match.end()
        clause = self._clause
        clause.unclosed = [each.bracket for each in self._open]
        if clause.unclosed:
            clause.is_balanced = False
        for phrase in clause.phrases:
            _name(phrase)
        _give_roles(clause, text[:1])
        mentions = defaultdict(list)
        for token in clause.tokens:
            if token.name:
                mentions[token.symbol].append(token)
        clause.mentions = dict(mentions)
        return clause

    @property
    def _context(self) -> Context:
        return self._open[-1].bracket.context if self._open else "body"

    def _place(self, offset: int, length: int) -> Place:
        _, line, column, length = self._source.span(offset, length)
        return Place(line - 1, column - 1, column - 1 + length)

    def _add(self, kind: Kind, place: Place, name: str = "") -> Token:
        token = Token(kind, place, name)
        self._clause.tokens.append(token)
        return token

    def _take(self, group: str, written: str, offset: int) -> None:
        if group == "run":
            self._run(written, offset)
            return
        place = self._place(offset, len(written))
        if group == "comment":
            self._add(Kind.COMMENT, place)
        elif group == "opener":
            self._opener(written, place)
        elif group == "closer":
            self._closer(written, place)
        else:
            self._add(Kind.OPERATOR, place)
            if written == "/":
                self._open[-1].after_slash = True

    def _opener(self, written: str, place: Place) -> None:
        if len(written) > 1:
            self._add(Kind.OPERATOR, place._replace(end=place.start + 1))
        bracket = written[-1]
        closure = self._open[-1].closure if self._open else None
        if bracket == "{" and self._context != "body":
            closure = place
        self._parameter(place, None)
        phrase = Phrase(place) if bracket == "(" else None
        if phrase:
            self._clause.phrases.append(phrase)
        self._open.append(_Open(_CLOSERS[bracket], Bracket(_CONTEXTS[bracket], place, phrase), closure))

    def _closer(self, written: str, place: Place) -> None:
        if not self._open or self._open[-1].closer != written:
            self._clause.is_balanced = False
            if all(each.closer != written for each in self._open[-MAX_NESTING:]):
                return
        while (closed := self._open.pop()).closer != written:
            pass
        if closed.bracket.phrase:
            closed.bracket.phrase.closer = place
        if self._open and (outer := self._open[-1].bracket.phrase):
            outer.items[-1].last = place

    def _parameter(self, place: Place, token: Token | None) -> None:
        """Counts a value as a parameter, if it stands directly in a phrase. Slashes join values into one."""
        if not self._open or not (phrase := self._open[-1].bracket.phrase):
            return
        if self._open[-1].after_slash and phrase.items and phrase.items[-1].text == "$":
            phrase.items[-1].last = place
        else:
            phrase.items.append(Item("$", place, place, token))
        self._open[-1].after_slash = False

    def _run(self, run: str, offset: int) -> None:
        if self._context == "body" and not _VALUE_MARK.search(run):
            self._add(Kind.PROSE, self._place(offset, len(run.rstrip(SPACE))))
            return
        for chunk in CHUNK.finditer(run):
            for piece in PIECE.finditer(chunk[0]):
                start = offset + chunk.start() + piece.start()
                if piece.lastgroup == "bare":
                    self._bare(piece[0], start)
                else:
                    self._value(piece[0], self._place(start, len(piece[0])))

    def _bare(self, written: str, offset: int) -> None:
        if self._context != "phrase":
            in_list = Kind.NUMBER if _NUMBER.fullmatch(written) else Kind.DICTIONARY_WORD
            self._add(Kind.PROSE if self._context == "body" else in_list, self._place(offset, len(written)))
            return
        phrase = self._open[-1].bracket.phrase
        assert phrase
        for part in self._around_separators.finditer(written):
            place, word = self._place(offset + part.start(), len(part[0])), _plain(part[0])
            if _NUMBER.fullmatch(word):
                self._parameter(place, self._add(Kind.NUMBER, place))
            else:
                phrase.items.append(Item(escape_word(word), place, place, self._add(Kind.PREDICATE, place)))
                self._open[-1].after_slash = False

    def _value(self, written: str, place: Place) -> None:
        name = _plain(written[1:])
        closure = self._open[-1].closure if self._open else None
        match written[0]:
            case "$" if name == "_" and closure:
                token = self._add(Kind.CLOSURE_PARAMETER, place, f"{closure.line}:{closure.start}")
            case "$":
                token = self._add(Kind.VARIABLE, place, name)
            case "#":
                token = self._add(Kind.OBJECT, place, name)
            case "@":
                token = self._add(Kind.DICTIONARY_WORD, place, name)
            case "*":
                token = self._add(Kind.TOPIC, place, "*")
            case _:
                token = self._add(Kind.OPERATOR, place)
        self._parameter(place, token)


@cache
def _around(separators: str) -> re.Pattern[str]:
    """Matches each separator, escaped or not, and each word between them."""
    separator = f"[{re.escape(separators)}]" if separators else "(?!)"
    return re.compile(rf"\\?{separator}|(?:(?!\\?{separator})\\?.)+")


def _plain(written: str) -> str:
    """A name as the compiler reads it."""
    return unescape(written if written.isascii() else unicodedata.normalize("NFC", written))


def _name(phrase: Phrase) -> None:
    phrase.name = " ".join(item.text for item in phrase.items)
    for item in phrase.items:
        if item.token and item.text != "$":
            item.token.kind = Kind.KEYWORD if phrase.name in SPECIAL else Kind.PREDICATE
            item.token.name, item.token.phrase = phrase.name, phrase
    if phrase.name in _TAKE_STYLE_CLASS:
        style = phrase.parameters[0].token
        if style and style.kind is Kind.DICTIONARY_WORD:
            style.kind = Kind.STYLE_CLASS


def _give_roles(clause: ScannedClause, mark: str) -> None:
    """`mark` is the character at the left margin."""
    phrases = clause.phrases
    for phrase, following in zip(phrases, phrases[1:], strict=False):
        if phrase.name == "now":
            following.role = Role.UPDATE
    if mark == "#":
        clause.topic = clause.tokens[0]
    elif mark in ("(", "~", "@") and phrases:
        clause.head = phrases[0]
        clause.head.role = Role.ACCESS if mark == "@" else Role.RULE
        if clause.head.name in DECLARATIONS and len(phrases) > 1:
            phrases[1].role = Role.INTERFACE if clause.head.name == "interface $" else Role.DECLARED
