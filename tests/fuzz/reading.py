"""Reads a rule that was written as text into a tree, so that it can be edited and reduced like a generated one."""

import re

from tests.fuzz.tree import Block, Node, Several, Term, braces, goal, list_of, query, rule

_STATEMENT_TOKEN = re.compile(r"[~*]?\((?:[^()]|\([^()]*\))*\)|~?\{|\}|(?:\\.|[^\s(){}])+")
_TERM_TOKEN = re.compile(r"[][|]|[^][|\s]+")
_OPENS = ("(if)", "(collect", "(accumulate", "(select)", "(determine object")
_CONTINUES = ("(then)", "(else)", "(elseif)", "(from words)")
_CLOSES = ("(endif)", "(into ", "(matching all", "(stopping)", "(cycling)", "(at random)", "(then at", "(then purely")
_PREFIXES = (
    "(now)",
    "(exhaust)",
    "(stoppable)",
    "(at most once)",
    "(span ",
    "(div ",
    "(link)",
    "(status bar",
    "(inline status",
)


def read_rule(text):
    head, *tokens = _STATEMENT_TOKEN.findall(text)
    if head.startswith("(global variable"):
        return text
    return rule(_query(head), _block(tokens).parts)


def _block(tokens):
    branches = [_sequence(tokens)]
    while tokens and tokens[0] == "(or)":
        branches.append(Node((tokens.pop(0), _sequence(tokens))))
    return branches[0] if len(branches) == 1 else Block((Node((branches[0], Several(tuple(branches[1:])))),))


def _sequence(tokens):
    goals = []
    while tokens and not tokens[0].startswith(("}", "(or)", *_CONTINUES, *_CLOSES)):
        goals.append(_statement(tokens))
    return Block(tuple(goals))


def _statement(tokens):
    token = tokens.pop(0)
    if token.endswith("{"):
        block = _block(tokens)
        tokens.pop(0)
        return goal(braces(block)) if token == "{" else goal("~{", block, "}")
    if token.startswith(_PREFIXES):
        return goal(token, _statement(tokens))
    if token.startswith(_OPENS):
        parts = [token]
        while not parts[-1].startswith(_CLOSES):
            parts += [_block(tokens), tokens.pop(0)]
        return goal(*parts)
    return _query(token) if token.lstrip("~*").startswith("(") else goal(token)


def _query(token):
    prefix, _, inside = token[:-1].partition("(")
    tokens = _TERM_TOKEN.findall(inside)
    parts = []
    while tokens:
        parts.append(_term(tokens))
    return query(*parts, prefix=prefix)


def _term(tokens):
    token = tokens.pop(0)
    if token != "[":
        return Term((token,)) if token[0] in "$#@" or token.isdigit() else token
    elements = []
    while tokens[0] not in "|]":
        elements.append(_term(tokens))
    tail = None
    if tokens.pop(0) == "|":
        tail = _term(tokens)
        tokens.pop(0)
    return list_of(elements, tail)
