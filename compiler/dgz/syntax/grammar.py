"""The grammar of one clause, for PLY. `structure` explains the clauses that it rejects."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from ply import yacc

from dgz.diagnostics import Span
from dgz.language import builtins
from dgz.syntax.lexer import TOKENS, Token
from dgz.syntax.tree import Body, Closure, Compound, List, Prose, Query, Slashes, Statement, make_list
from dgz.syntax.words import signature

Action = Callable[["_Grammar", Any], None]


class Rejected(Exception):
    def __init__(self, token: Token | None) -> None:
        self.token = token  # None at the end of the clause


def parse_clause(tokens: list[Token]) -> tuple[Query, Body]:
    """Returns the head and the body, or raises Rejected."""
    if tokens[0].type == "QUERY" and {token.type for token in tokens} <= {"QUERY", "PROSE"}:
        return tokens[0].value, tuple([token.value for token in tokens[1:]])  # half of all clauses are this simple
    clause: tuple[Query, Body] = _parser().parse(lexer=tokens, tokenfunc=partial(next, iter(tokens), None))
    return clause


@cache
def _parser() -> Any:
    return yacc.yacc(module=_Grammar(), debug=False, write_tables=False, errorlog=yacc.NullLogger())


def _rule(productions: str) -> Callable[[Action], Action]:
    """PLY reads productions from docstrings, which `python -OO` would strip if they were written as such."""

    def attach(action: Action) -> Action:
        action.__doc__ = productions.replace(" | ", "\n| ")
        return action

    return attach


def _span(p: Any, index: int) -> Span:
    span: Span = p.slice[index].span
    return span


def _disjunction(branches: list[list[Statement]]) -> Body:
    if len(branches) == 1:
        return tuple(branches[0])
    span = next(statement.span for branch in branches for statement in branch) if any(branches) else _NOWHERE
    return (Compound("or", (), tuple(map(tuple, branches)), span),)


_NOWHERE = Span("", 1, 1)  # an (or) with nothing around it is the subject of no message


class _Grammar:
    tokens = TOKENS
    start = "clause"

    @_rule("clause : query branches")
    def p_clause(self, p: Any) -> None:
        p[0] = p[1], _disjunction(p[2])

    @_rule("branches : sequence")
    def p_first_branch(self, p: Any) -> None:
        p[0] = [p[1]]

    @_rule("branches : branches OR sequence")
    def p_next_branch(self, p: Any) -> None:
        p[0] = p[1]
        p[0].append(p[3])

    @_rule("sequence : ")
    def p_empty_sequence(self, p: Any) -> None:
        p[0] = []

    # The commonest statements are named here as well as under `statement`, which saves a reduction for each.
    @_rule("sequence : sequence QUERY | sequence PROSE | sequence bracketed_query | sequence compound")
    def p_sequence(self, p: Any) -> None:
        result, sequence, last = p.slice
        sequence.value.append(last.value)
        result.value = sequence.value

    @_rule("statement : query | PROSE | compound \n query : QUERY | bracketed_query")
    def p_same(self, p: Any) -> None:
        result, only = p.slice
        result.value = only.value

    @_rule("compound : list")
    def p_printed_list(self, p: Any) -> None:
        value, span = p[1]
        p[0] = Prose((value,), span)

    @_rule("compound : BRACE branches END_BRACE")
    def p_block(self, p: Any) -> None:
        body = _disjunction(p[2])
        p[0] = body[0] if len(body) == 1 else Compound("block", (), (body,), _span(p, 1))

    @_rule("compound : NOT_BRACE branches END_BRACE")
    def p_negated_block(self, p: Any) -> None:
        body = _disjunction(p[2])
        if len(body) == 1 and isinstance(only := body[0], Query) and not only.negated and only.name != builtins.JUST:
            p[0] = Query(only.name, only.args, False, True, only.span)
        else:
            p[0] = Compound("not", (), (body,), _span(p, 1))

    @_rule("compound : PREFIX statement")
    def p_prefix(self, p: Any) -> None:
        p[0] = Compound(p[1], (), ((p[2],),), _span(p, 1))

    @_rule("compound : PREFIX_WITH query statement")
    def p_prefix_with_parameters(self, p: Any) -> None:
        p[0] = Compound(p[1], p[2].args, ((p[3],),), p[2].span)

    @_rule("compound : IF branches THEN branches otherwise")
    def p_if(self, p: Any) -> None:
        p[0] = Compound("if", (), (_disjunction(p[2]), _disjunction(p[4]), p[5]), _span(p, 1))

    @_rule("otherwise : ELSEIF branches THEN branches otherwise")
    def p_elseif(self, p: Any) -> None:
        self.p_if(p)
        p[0] = (p[0],)

    @_rule("otherwise : ENDIF | ELSE branches ENDIF")
    def p_else(self, p: Any) -> None:
        p[0] = _disjunction(p[2]) if len(p) == 4 else ()

    @_rule("compound : SELECT branches END_SELECT")
    def p_select(self, p: Any) -> None:
        p[0] = Compound(p[3], (), tuple(map(tuple, p[2])), _span(p, 1))

    @_rule("compound : COLLECT query branches INTO query")
    def p_collect(self, p: Any) -> None:
        p[0] = Compound(p[1], p[2].args + p[5].args, (_disjunction(p[3]),), p[2].span)

    @_rule("compound : COLLECT_WORDS branches INTO query")
    def p_collect_words(self, p: Any) -> None:
        p[0] = Compound(p[1], p[4].args, (_disjunction(p[2]),), _span(p, 1))

    @_rule("compound : DETERMINE query branches FROM_WORDS branches MATCHING query")
    def p_determine_object(self, p: Any) -> None:
        p[0] = Compound(p[1], p[2].args + p[7].args, (_disjunction(p[3]), _disjunction(p[5])), p[2].span)

    @_rule("bracketed_query : PAREN items END_PAREN")
    def p_bracketed_query(self, p: Any) -> None:
        start, end = _span(p, 1), _span(p, 3)
        if start.line == end.line:
            start = Span(start.path, start.line, start.column, end.column + 1 - start.column)
        mark = p[1][0]
        p[0] = Query(*signature(p[2]), mark == "*", mark == "~", start)

    @_rule("list : BRACKET items END_BRACKET")
    def p_list(self, p: Any) -> None:
        p[0] = List(tuple(p[2])), _span(p, 1)

    @_rule("list : BRACKET items BAR items END_BRACKET")
    def p_partial_list(self, p: Any) -> None:
        if len(p[4]) != 1:
            raise Rejected(p.slice[3])
        p[0] = make_list(tuple(p[2]), p[4][0]), _span(p, 1)

    @_rule("items : ")
    def p_no_items(self, p: Any) -> None:
        p[0] = []

    @_rule("items : items RUN | items nested")
    def p_items(self, p: Any) -> None:
        result, items, last = p.slice
        items.value += last.value
        result.value = items.value

    @_rule("items : items SLASH RUN | items SLASH nested")
    def p_slash(self, p: Any) -> None:
        items, (right, *rest) = p[1], p[3]
        if not items or isinstance(items[-1], str) or isinstance(right, str):
            raise Rejected(p.slice[2])
        if not isinstance(items[-1], Slashes):
            items[-1] = Slashes([items[-1]], _span(p, 2))
        items[-1].options.append(right)
        items += rest
        p[0] = items

    @_rule("nested : list")
    def p_nested_list(self, p: Any) -> None:
        p[0] = p[1][:1]

    @_rule("nested : query")
    def p_nested_query(self, p: Any) -> None:
        p[0] = (p[1],)

    @_rule("nested : BRACE branches END_BRACE")
    def p_closure(self, p: Any) -> None:
        p[0] = (Closure(_disjunction(p[2]), _span(p, 1)),)

    def p_error(self, token: Token | None) -> None:
        raise Rejected(token)
