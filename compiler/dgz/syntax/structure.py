"""Why a clause does not parse: which construct was left open, and which closer has nothing to close."""

from dataclasses import dataclass
from typing import Final

from dgz.diagnostics import Diagnostic, Label, Span, fixes
from dgz.diagnostics.suggest import nearest
from dgz.syntax.keywords import SELECT_FORMS, TOKEN_TYPES
from dgz.syntax.lexer import CLOSERS, Token
from dgz.syntax.limits import MAX_ERRORS, MAX_NESTING
from dgz.syntax.source import SPACE

# What may follow each part of a construct. A token that is no key here ends its construct.
_NEXT: Final = {
    **{opener: (closer,) for opener, closer in CLOSERS.items()},
    "IF": ("THEN",),
    "ELSEIF": ("THEN",),
    "THEN": ("ENDIF", "ELSE", "ELSEIF"),
    "ELSE": ("ENDIF",),
    "SELECT": ("END_SELECT",),
    "COLLECT": ("INTO",),
    "COLLECT_WORDS": ("INTO",),
    "DETERMINE": ("FROM_WORDS",),
    "FROM_WORDS": ("MATCHING",),
}
# For each token that continues or ends a construct: how it is written, and how the construct begins.
_PARTS: Final = {
    "END_PAREN": ("`)`", "`(`"),
    "END_BRACKET": ("`]`", "`[`"),
    "END_BRACE": ("`}`", "`{`"),
    "THEN": ("(then)", "(if)"),
    "ELSEIF": ("(elseif)", "(if)"),
    "ELSE": ("(else)", "(if)"),
    "ENDIF": ("(endif)", "(if)"),
    "END_SELECT": ("(stopping), (cycling) or (at random)", "(select)"),
    "INTO": ("(into $)", "(collect $)"),
    "FROM_WORDS": ("(from words)", "(determine object $)"),
    "MATCHING": ("(matching all of $)", "(determine object $)"),
}
_BRANCHES: Final = ("THEN", "ELSE")
_STARTS_STATEMENT: Final = frozenset({"PROSE", "QUERY", "PREFIX", "PREFIX_WITH", "TILDE", *_NEXT}) - _PARTS.keys()


@dataclass
class _Construct:
    first: Token
    latest: Token  # its latest part, such as the (else) of an (if)
    index: int  # of `latest`


def brackets_balance(tokens: list[Token]) -> bool:
    expected: list[str] = []
    for token in tokens:
        if token.type in CLOSERS:
            expected.append(CLOSERS[token.type])
        elif token.type in CLOSERS.values() and (not expected or expected.pop() != token.type):
            return False
    return not expected


def explain(tokens: list[Token], culprit: Token | None, lines: list[str]) -> list[Diagnostic]:
    """Returns at least one error for the tokens of a clause that the grammar rejected at `culprit`."""
    if not brackets_balance(tokens):
        brackets = [token for token in tokens if token.type in CLOSERS or token.type in CLOSERS.values()]
        return _Matcher(brackets, lines).run()
    return _Matcher(tokens, lines).run() + _misplaced(tokens) or [_unexpected(culprit or tokens[-1])]


class _Matcher:
    def __init__(self, tokens: list[Token], lines: list[str]) -> None:
        self._tokens = tokens
        self._lines = lines
        self._open: list[_Construct] = []
        self._errors: list[Diagnostic] = []
        types = [token.type for token in tokens]
        self._missing_ifs = types.count("ENDIF") - types.count("IF")
        # Constructs whose closer is indented less than they are. It was probably meant for an outer one.
        self._suspects: dict[str, list[tuple[_Construct, int]]] = {}

    def run(self) -> list[Diagnostic]:
        for index, token in enumerate(self._tokens):
            if token.type in _PARTS:
                self._continue(token, index)
            elif token.type in _NEXT:
                self._open.append(_Construct(token, token, index))
            if len(self._errors) > MAX_ERRORS:
                break
        for construct in self._open[-MAX_ERRORS:]:
            self._unclosed(construct, len(self._tokens))
        return self._errors

    def _continue(self, token: Token, index: int) -> None:
        depth = self._find(token)
        if (
            token.type == "THEN"
            and self._missing_ifs > 0
            and (depth is None or self._open[depth].latest.type in _BRANCHES)
        ):
            self._missing_ifs -= 1
            depth = None
        if depth is None:
            self._stray(token)
            return
        while len(self._open) > depth + 1:
            self._unclosed(self._open.pop(), index)
        construct = self._open[-1]
        if token.type not in _NEXT[construct.latest.type]:
            self._out_of_order(construct, token, index)
        if self._outdented(token, construct.first):
            self._suspects.setdefault(construct.first.type, []).append(
                (_Construct(construct.first, construct.latest, construct.index), index)
            )
        construct.latest, construct.index = token, index
        if token.type not in _NEXT:
            self._open.pop()

    def _find(self, token: Token) -> int | None:
        """The innermost open construct that the token is a part of. Keywords do not reach out of brackets."""
        bracket = token.type in CLOSERS.values()
        fallback = None
        for depth in reversed(range(len(self._open))[-MAX_NESTING:]):
            following = _NEXT[self._open[depth].latest.type]
            if token.type in following:
                return depth if fallback is None or self._outdented(token, self._open[fallback].first) else fallback
            if fallback is None and _PARTS[following[0]][1] == _PARTS[token.type][1]:
                fallback = depth
            if not bracket and self._open[depth].first.type in CLOSERS:
                break
        return fallback

    def _indent(self, span: Span) -> int:
        start = self._lines[span.line - 1][: min(span.column - 1, 1000)]
        return len(start[: len(start) - len(start.lstrip(SPACE))].expandtabs(8))

    def _outdented(self, part: Token, first: Token) -> bool:
        return part.span.line > first.span.line and self._indent(part.span) < self._indent(first.span)

    def _unclosed(self, construct: _Construct, end: int) -> None:
        suspects = self._suspects.get(construct.first.type)
        while suspects and suspects[-1][0].first.span > construct.first.span:  # each took the next one's closer
            construct, end = suspects.pop()
        wanted = _NEXT[construct.latest.type][0]
        blamed = construct.latest if wanted == "THEN" else construct.first
        missing = _PARTS[wanted][0]
        help = f"add {missing} where it should end"
        if wanted == "THEN":
            help = "add (then) after the condition"
        elif wanted == "END_SELECT":
            help = "end its alternatives with one of " + ", ".join(f"({form})" for form in SELECT_FORMS)
        elif blamed.type in CLOSERS and blamed.type != "NOT_BRACE":
            help += f", or write \\{blamed.value[-1]} for the character itself"
        related = []
        offers = fixes.escape(blamed.value, blamed.span) if blamed.value in ("(", "[", "{") else []
        if misspelt := self._misspelt_keyword(construct, end):
            help = f"did you mean ({misspelt[1]})?"
            offers = fixes.reword(misspelt[0].value.name, misspelt[1], [misspelt[0].span])
            related.append(Label(misspelt[0].span, f"this is an ordinary query, not ({misspelt[1]})"))
        elif end < len(self._tokens):
            related.append(Label(self._tokens[end].span, f"it is still open at this {_shown(self._tokens[end])}"))
        verb = "has no" if wanted in _NEXT else "is never closed with"
        self._errors.append(
            Diagnostic("error", f"this {_shown(blamed)} {verb} {missing}", blamed.span, help, tuple(related), offers)
        )

    def _misspelt_keyword(self, construct: _Construct, end: int) -> tuple[Token, str] | None:
        names = [name for name, kind in TOKEN_TYPES.items() if kind in _NEXT[construct.latest.type]]
        for token in self._tokens[construct.index + 1 : min(end, construct.index + 1000)]:
            if token.type == "QUERY" and token.value.name not in TOKEN_TYPES:
                name = nearest(token.value.name, names)
                if name:
                    return token, name
        return None

    def _out_of_order(self, construct: _Construct, token: Token, index: int) -> None:
        latest = construct.latest
        if latest.type in ("IF", "ELSEIF", "DETERMINE"):
            self._unclosed(construct, index)
            return
        related = (Label(latest.span, f"the {_shown(latest)} is here"),)
        help = "is an (endif) missing before it?" if latest.type == "ELSE" else "remove one of them"
        if token.type == "THEN":
            help = "write (elseif) or (if) before its condition"
        message = f"{_shown(token)} cannot follow {_shown(latest)} in the same {_shown(construct.first)}"
        self._errors.append(Diagnostic("error", message, token.span, help, related))

    def _stray(self, token: Token) -> None:
        opener = _PARTS[token.type][1]
        offers = []
        if token.type in CLOSERS.values():
            help = f"remove it, add {opener} before it, or write \\{token.value} for the character itself"
            offers = fixes.remove_first_character(token.value, token.span) + fixes.escape(token.value, token.span)
        else:
            help = f"remove it, or add {opener} before it, inside the same braces"
        message = f"this {_shown(token)} has no matching {opener}"
        self._errors.append(Diagnostic("error", message, token.span, help, fixes=offers))
        if token.type in _NEXT:  # the rest of the construct would only repeat the error
            self._open.append(_Construct(token, token, len(self._tokens)))


def _misplaced(tokens: list[Token]) -> list[Diagnostic]:
    errors = []
    for index, token in enumerate(tokens):
        if token.type == "TILDE":
            errors.append(_unexpected(token))
        elif token.type in ("PREFIX", "PREFIX_WITH"):
            following = index + 1 if token.type == "PREFIX" else _after_phrase(tokens, index + 1)
            if following == len(tokens) or tokens[following].type not in _STARTS_STATEMENT:
                help = "put a query or a { block } after it"
                errors.append(Diagnostic("error", f"{_shown(token)} needs a statement to act on", token.span, help))
    return errors


def _after_phrase(tokens: list[Token], index: int) -> int:
    depth = 0
    while True:
        depth += tokens[index].depth_change
        index += 1
        if not depth:
            return index


def _unexpected(token: Token) -> Diagnostic:
    match token.type:
        case "TILDE":
            message = "`~` must be followed by a query or a block"
            help = "write \\~ for the character itself; a negated query is never a multi-query, so it takes no `*`"
        case "BAR":
            message = "a list has at most one `|`, with one value after it"
            help = "write it as in [$First $Second | $Rest]"
        case "SLASH":
            message = "`/` must stand between two values, as in #apple/#pear"
            help = "outside a list, a word needs an @ to be a value; write \\/ for the character itself"
        case "NOT_BRACE":
            message, help = "a closure cannot be negated", "negate what is inside it instead: { ~(...) }"
        case _:
            message, help = f"{_shown(token)} does not belong here", "check the brackets before it"
    offers = fixes.escape(token.value, token.span) if token.type in ("TILDE", "SLASH") else []
    return Diagnostic("error", message, token.span, help, fixes=offers)


def _shown(token: Token) -> str:
    if not isinstance(token.value, str):
        return "this"
    return f"({token.value})" if token.value in TOKEN_TYPES else f"`{token.value[-1]}`"
