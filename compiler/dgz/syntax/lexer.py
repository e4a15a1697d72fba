"""The tokens of one clause.

A run of words and simple values is one token, and so is a whole query with no brackets inside it. The lexer
follows the brackets, because they decide what a run may hold, and turns the keywords into their own tokens.
"""

from dataclasses import dataclass
from typing import Any, Final

from ply import lex

from dgz.diagnostics import Span
from dgz.syntax.keywords import TOKEN_TYPES
from dgz.syntax.limits import MAX_NESTING, MAX_TOKENS, too_deep, too_much
from dgz.syntax.source import SPACE, Source
from dgz.syntax.tree import Prose, Query, Value
from dgz.syntax.words import Context, Items, Splitter, signature

TOKENS: Final = (
    *("PROSE", "QUERY", "RUN", "SLASH", "BAR", "TILDE"),
    *("PAREN", "END_PAREN", "BRACKET", "END_BRACKET", "BRACE", "NOT_BRACE", "END_BRACE"),
    *sorted(set(TOKEN_TYPES.values())),
)
CLOSERS: Final = {"PAREN": "END_PAREN", "BRACKET": "END_BRACKET", "BRACE": "END_BRACE", "NOT_BRACE": "END_BRACE"}


@dataclass(slots=True)
class Token:
    type: str
    value: Any  # the node or items that it stands for; else a keyword's signature or a bracket's text
    span: Span
    lexer: None = None  # PLY sets this on a token that it cannot parse

    @property
    def depth_change(self) -> int:
        """How it changes the number of open parentheses."""
        return {"PAREN": 1, "END_PAREN": -1}.get(self.type, 0)


@dataclass(slots=True)
class _Open:
    """A bracket that is not closed yet."""

    token: Token
    index: int
    outer: Context
    words: list[str | Value]  # of a phrase, to tell if it is a keyword; any value stands for a nested one


def run_pattern(stops: str) -> str:
    """A pattern for text up to a bracket, a `~`, a comment, the `*` of a multi-query, or one of `stops`."""
    return rf"(?:[^\\()\[\]{{}}~%*{stops}]++|\\[^\x00-\x1f]?|%(?!%)|\*(?!\())++"


_STATES: Final[dict[Context, str]] = {"body": "INITIAL", "phrase": "phrase", "list": "list"}
_OPENERS: Final[dict[str, tuple[str, Context]]] = {
    "(": ("PAREN", "phrase"),
    "[": ("BRACKET", "list"),
    "{": ("BRACE", "body"),
}
_PUNCTUATION: Final = {")": "END_PAREN", "]": "END_BRACKET", "}": "END_BRACE", "/": "SLASH", "|": "BAR", "~": "TILDE"}
_NEGATION: Final = rf"~[{SPACE}]*+"


class Lexer:
    """PLY reads the attributes that start with `t_`, and tries the rules in the order in which they stand."""

    tokens = TOKENS
    states = (("phrase", "exclusive"), ("list", "exclusive"))
    t_ANY_ignore = SPACE

    def __init__(self, source: Source, splitter: Splitter, budget: int, *, remember_phrases: bool = True) -> None:
        self._remember_phrases = remember_phrases  # so that the splitter sees a repeated one only once
        self.count = 0
        self.names: list[str] = []  # of the phrases in the latest clause
        self._budget = budget
        self._source = source
        self._splitter = splitter
        self._phrases: dict[str, tuple[str, tuple[Value, ...]]] = {}
        self._ply = lex.lex(module=self, reflags=0, errorlog=lex.NullLogger())
        self._base = 0
        self._context: Context = "body"
        self._open: list[_Open] = []
        self._out: list[Token] = []
        self._after_prefix = -1  # the index of the token that follows the latest prefix keyword

    def scan(self, start: int, end: int) -> list[Token]:
        """Returns the tokens of a stretch of the source."""
        self._base, self._open, self._out, self.names, self._after_prefix = start, [], [], [], -1
        self._enter("body")
        self._ply.input(self._source.text[start:end])
        self._ply.token()  # the rules append to the list and return nothing, so this runs to the end
        return self._out

    @lex.TOKEN(r"%%.*")  # type: ignore[untyped-decorator]
    def t_ANY_comment(self, t: Any) -> None:
        pass

    @lex.TOKEN(rf"(?:\*|{_NEGATION})?\((?:{run_pattern('/')})?\)")  # type: ignore[untyped-decorator]
    def t_ANY_query(self, t: Any) -> None:
        text = t.value
        phrase = self._phrases.get(text)
        if phrase is None:
            inside = text.index("(") + 1
            errors = len(self._splitter.errors)
            phrase = signature(self._splitter.split(text[inside:-1], self._base + t.lexpos + inside, "phrase"))
            if self._remember_phrases and len(self._splitter.errors) == errors:
                self._phrases[text] = phrase
        name, args = phrase
        span = self._span(t)
        self.names.append(name)
        if name in TOKEN_TYPES and text[0] == "(" and self._context == "body" and self._out:
            self._out.append(Token(TOKEN_TYPES[name], name, span))
            if args:
                self._out.append(Token("QUERY", Query(name, args, False, False, span), span))
            self._note_prefix(name)
        else:
            query = Query(name, args, text[0] == "*", text[0] == "~", span)
            self._out.append(Token("QUERY", query, span))
            if self._context == "phrase":
                self._open[-1].words.append(query)

    @lex.TOKEN(run_pattern(""))  # type: ignore[untyped-decorator]
    def t_prose(self, t: Any) -> None:
        items = self._splitter.split(t.value, self._base + t.lexpos, "body")
        span = self._span(t)
        if len(self._out) == self._after_prefix and len(items) > 1:  # the keyword governs only the first word
            self._out.append(Token("PROSE", Prose(items[:1], span), span))
            items = items[1:]
        self._out.append(Token("PROSE", Prose(items, span), span))

    @lex.TOKEN(run_pattern("/"))  # type: ignore[untyped-decorator]
    def t_phrase_run(self, t: Any) -> None:
        self._open[-1].words += self._add_run(t)

    @lex.TOKEN(run_pattern("/|"))  # type: ignore[untyped-decorator]
    def t_list_run(self, t: Any) -> None:
        self._add_run(t)

    @lex.TOKEN(rf"(?:\*|{_NEGATION})?\(|\[|(?:{_NEGATION})?\{{")  # type: ignore[untyped-decorator]
    def t_ANY_opener(self, t: Any) -> None:
        kind, inside = _OPENERS[t.value[-1]]
        token = Token("NOT_BRACE" if kind == "BRACE" and t.value[0] == "~" else kind, t.value, self._span(t))
        if len(self._open) >= MAX_NESTING:
            raise too_deep(token.span)
        if self._context == "phrase":
            self._open[-1].words.append(Query("", (), False, False, token.span))
        self._open.append(_Open(token, len(self._out), self._context, []))
        self._out.append(token)
        self._enter(inside)

    @lex.TOKEN(r"[)\]}]")  # type: ignore[untyped-decorator]
    def t_ANY_closer(self, t: Any) -> None:
        kind = _PUNCTUATION[t.value]
        self._out.append(Token(kind, t.value, self._span(t)))
        for depth in reversed(range(len(self._open))):
            opened = self._open[depth]
            if CLOSERS[opened.token.type] == kind:
                del self._open[depth:]
                self._enter(opened.outer)
                if kind == "END_PAREN":
                    self._close_phrase(opened)
                return

    @lex.TOKEN(r"[/|~]")  # type: ignore[untyped-decorator]
    def t_ANY_mark(self, t: Any) -> None:
        self._out.append(Token(_PUNCTUATION[t.value], t.value, self._span(t)))

    def t_ANY_error(self, t: Any) -> None:
        raise AssertionError(f"no token starts with {t.value[0]!r}")

    def _enter(self, context: Context) -> None:
        if context != self._context:
            self._context = context
            self._ply.begin(_STATES[context])

    def _span(self, t: Any) -> Span:
        span = self._source.span(self._base + t.lexpos, len(t.value.rstrip()) or 1)
        self.count += 1
        if self.count > self._budget:
            raise too_much(f"the program has more than {MAX_TOKENS:,} queries, brackets and runs of text", span)
        return span

    def _add_run(self, t: Any) -> Items:
        items = self._splitter.split(t.value, self._base + t.lexpos, self._context)
        self._out.append(Token("RUN", items, self._span(t)))
        return items

    def _close_phrase(self, opened: _Open) -> None:
        name = signature(opened.words)[0]
        self.names.append(name)
        if name in TOKEN_TYPES and opened.token.value == "(" and opened.outer == "body" and opened.index:
            if "$" not in name:  # a comment stood inside the parentheses
                del self._out[opened.index :]
            self._out.insert(opened.index, Token(TOKEN_TYPES[name], name, opened.token.span))
            self._note_prefix(name)

    def _note_prefix(self, name: str) -> None:
        if TOKEN_TYPES[name].startswith("PREFIX"):
            self._after_prefix = len(self._out)
