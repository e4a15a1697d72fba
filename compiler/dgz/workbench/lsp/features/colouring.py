"""Semantic tokens. They use the protocol's standard types, which every colour scheme knows."""

from typing import Final

from lsprotocol import types

from dgz.language import builtins
from dgz.workbench.lsp.documents import Document
from dgz.workbench.lsp.scanner import Kind, Role, ScannedClause, Token

_TYPES: Final = {
    Kind.PROSE: "string",
    Kind.COMMENT: "comment",
    Kind.KEYWORD: "keyword",
    Kind.PREDICATE: "function",
    Kind.VARIABLE: "variable",
    Kind.CLOSURE_PARAMETER: "parameter",
    Kind.OBJECT: "class",
    Kind.TOPIC: "class",
    Kind.DICTIONARY_WORD: "enumMember",
    Kind.STYLE_CLASS: "property",
    Kind.NUMBER: "number",
    Kind.OPERATOR: "operator",
}
LEGEND: Final = types.SemanticTokensLegend(list(dict.fromkeys(_TYPES.values())), ["definition", "defaultLibrary"])
_TYPE_NUMBERS: Final = {kind: LEGEND.token_types.index(name) for kind, name in _TYPES.items()}
_DEFINITION, _BUILT_IN = 1, 2  # a bit for each modifier in the legend


def semantic_tokens(document: Document, within: types.Range | None = None) -> types.SemanticTokens:
    """Each token is five numbers, and its place is counted from the token before it."""
    lines = range(within.start.line, within.end.line + 1) if within else range(len(document.lines))
    data: list[int] = []
    previous_line = previous_start = 0
    for clause in document.clauses:
        if clause.line >= lines.stop:
            break
        for token in clause.scanned.tokens:
            line = clause.line + token.place.line
            if line not in lines:
                continue
            start, end = document.units(line, token.place.start), document.units(line, token.place.end)
            step = start - previous_start if line == previous_line else start
            data += (
                line - previous_line,
                step,
                end - start,
                _TYPE_NUMBERS[token.kind],
                _modifiers(token, clause.scanned),
            )
            previous_line, previous_start = line, start
    return types.SemanticTokens(data)


def _modifiers(token: Token, clause: ScannedClause) -> int:
    if token is clause.topic:
        return _DEFINITION
    if token.kind is not Kind.PREDICATE or token.phrase is None:
        return 0
    modifiers = 0
    if token.phrase.role in (Role.RULE, Role.ACCESS, Role.DECLARED):
        modifiers |= _DEFINITION
    if token.name in builtins.PUBLIC:
        modifiers |= _BUILT_IN
    return modifiers
