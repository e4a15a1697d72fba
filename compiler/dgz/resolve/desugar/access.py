"""Matches queries and rule heads against access predicates, and expands them one step."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import repeat
from typing import Final

from dgz.diagnostics import Diagnostic, Label, Span
from dgz.program.model import List, Term, Var
from dgz.program.terms import leaves, make_list
from dgz.resolve.draft import Call, Procedure, Rule
from dgz.resolve.scope import RuleScope
from dgz.syntax import tree

MAX_DEPTH: Final = 255
MAX_STEPS: Final = 20_000  # queries and list elements that one use may expand into
MAX_PROGRAM_STEPS: Final = 1_000_000


class ExpansionFailed(Exception):
    def __init__(self, diagnostic: Diagnostic) -> None:
        self.diagnostic = diagnostic


class Expander:
    def __init__(self) -> None:
        self._steps = 0
        self._limit = 0
        self._uses = cache(_count_uses)

    def expand(self, call: Call, scope: RuleScope, depth: int) -> list[Call]:
        """The body of the first definition that matches. `depth` counts the expansions that led here."""
        procedure = call.procedure
        if self._steps > MAX_PROGRAM_STEPS:
            raise ExpansionFailed(_too_large(call.span))
        if depth == 0:
            self._limit = min(self._steps + MAX_STEPS, MAX_PROGRAM_STEPS)
        for definition in procedure.access:
            bindings: dict[int, Term] = {}
            if all(map(_match, definition.head, call.args, repeat(bindings))):
                break
        else:
            raise ExpansionFailed(_no_match(procedure, call.span))
        uses = self._uses(definition)
        for index, term in bindings.items():
            if uses[index] != 1:
                scope.repeat(term)
        calls = []
        for goal in definition.body:
            assert isinstance(goal, Call)
            args = tuple([self._substitute(arg, bindings, definition, scope) for arg in goal.args])
            calls.append(Call(goal.procedure, args, goal.multi, goal.negated, call.span))
            self._steps += 1
        if depth >= MAX_DEPTH or self._steps > self._limit:
            raise ExpansionFailed(self._endless(procedure, definition, call.span))
        return calls

    def charge(self, copies: int, body: tree.Body, span: Span) -> None:
        """Counts the copies of a body that a rule head with an access predicate makes."""
        if copies:
            self._steps += copies * _size(body)
        if self._steps > MAX_PROGRAM_STEPS:
            raise ExpansionFailed(_too_large(span))

    def _substitute(self, term: Term, bindings: dict[int, Term], definition: Rule, scope: RuleScope) -> Term:
        if isinstance(term, Var):
            if term.index not in bindings:
                bindings[term.index] = scope.fresh(anonymous=not definition.variables[term.index])
            return bindings[term.index]
        if not isinstance(term, List) or self._steps > self._limit:
            return term
        items = tuple([self._substitute(item, bindings, definition, scope) for item in term.items])
        result = make_list(items, self._substitute(term.tail, bindings, definition, scope))
        for _ in leaves(result):
            self._steps += 1
            if self._steps > self._limit:
                break
        return result

    def _endless(self, procedure: Procedure, definition: Rule, span: Span) -> Diagnostic:
        if self._steps > MAX_PROGRAM_STEPS:
            return _too_large(span)
        return Diagnostic(
            "error",
            f"the access predicate @({procedure.name}) never stops expanding, or is larger than {MAX_STEPS:,} values",
            span,
            "an access predicate is replaced by its body at compile time, so it can only use itself on a shorter "
            "list; remove the @ to make it an ordinary rule",
            (Label(definition.span, "this definition was still being expanded when dgz gave up"),),
        )


def _count_uses(definition: Rule) -> Counter[int]:
    args = [arg for goal in definition.body if isinstance(goal, Call) for arg in goal.args]
    return Counter(leaf.index for arg in args for leaf in leaves(arg) if isinstance(leaf, Var))


def _match(formal: Term, actual: Term, bindings: dict[int, Term]) -> bool:
    if type(formal) is Var:
        bindings[formal.index] = actual
        return True
    if type(formal) is not List:
        return formal == actual
    count = len(formal.items)
    return (
        isinstance(actual, List)
        and len(actual.items) >= count
        and all(map(_match, formal.items, actual.items, repeat(bindings)))
        and _match(formal.tail, make_list(actual.items[count:], actual.tail), bindings)
    )


def _no_match(procedure: Procedure, span: Span) -> Diagnostic:
    return Diagnostic(
        "error",
        f"no definition of the access predicate @({procedure.name}) matches these arguments",
        span,
        "definitions are chosen at compile time, so a variable here only matches a variable there",
        tuple(Label(definition.span, "this one does not match") for definition in procedure.access[:3]),
    )


def _too_large(span: Span) -> Diagnostic:
    message = f"the program's access predicates expand into more than {MAX_PROGRAM_STEPS:,} queries and values"
    return Diagnostic("error", message, span, "write the largest of them as ordinary rules")


def _size(nodes: Iterable[tree.Statement | tree.Value | str]) -> int:
    total = 0
    for node in nodes:
        total += 1
        if isinstance(node, tree.Prose | tree.List):
            total += _size(node.items)
        elif isinstance(node, tree.Query):
            total += _size(node.args)
        elif isinstance(node, tree.Compound):
            total += _size(node.args) + sum(map(_size, node.bodies))
    return total
