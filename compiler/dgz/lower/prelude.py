"""Built-in predicates that are best written as rules, and then specialised and inlined like any others."""

from __future__ import annotations

from typing import Final

from dgz.diagnostics import Span
from dgz.language.builtins import IS_ONE_OF
from dgz.program import model
from dgz.program.model import NIL, Body, Builtin, Goal, If, Kind, List, Or, Predicate, Query, Rule, Term, Var

NOWHERE: Final = Span("", 0, 0, 0)
A, B, C, D, E, F, G, H = _VARIABLES = tuple(map(Var, range(8)))


class Prelude:
    def __init__(self) -> None:
        self.member = _member()
        self.append = _append()
        self.split = _split()
        self._either_way: dict[tuple[Predicate | None, int], Predicate] = {}

    def either_way(self, predicate: Predicate | None, position: int) -> Predicate:
        """A query to a flag, a variable, or (object $) for None, that asks at run time if an argument is bound.

        The arguments before that one are unbound.
        """
        if (predicate, position) not in self._either_way:
            args = _VARIABLES[: predicate.arity if predicate else 1]
            asked, searched = _with_new(predicate, args, position), _with_new(predicate, args, position + 1)
            wrapper = Predicate(predicate.name if predicate else "object $", len(args))
            _add_rule(wrapper, args, (If((_builtin("bound $", args[position]),), asked, searched),))
            self._either_way[predicate, position] = wrapper
        return self._either_way[predicate, position]


def _with_new(predicate: Predicate | None, args: tuple[Var, ...], count: int) -> Body:
    """Queries with new variables for the first `count` arguments, and then unifies those."""
    new = (G, H)[:count]
    asked = (*new, *args[count:])
    return _query(predicate, *asked) if predicate else _builtin("object $", *asked), *map(_unify, args, new)


def _member() -> Predicate:
    member = Predicate(IS_ONE_OF, 2)
    _add_rule(member, (A, List((B,), C)), (Or(((_unify(A, B),), (_query(member, A, C),))),))
    return member


def _append() -> Predicate:
    append = Predicate("append $ $ $", 3)
    _add_rule(append, (NIL, A, A), ())
    _add_rule(append, (List((A,), B), C, List((A,), D)), (_query(append, B, C, D),))
    return append


def _split() -> Predicate:
    """Its arguments are the whole list, the keywords, what is left to search, and the two parts."""
    split = Predicate("split $ by $ into $ and $", 5)
    here = (_unify(E, G), _builtin("copy $ until $ into $", A, F, D))
    body = (
        _builtin("find $ in $ at $", B, C, F),
        _unify(F, List((H,), G)),
        Or((here, (_query(split, A, B, G, D, E),))),
    )
    _add_rule(split, (A, B, C, D, E), body)
    return split


def _add_rule(predicate: Predicate, head: tuple[Term, ...], body: Body) -> None:
    assert predicate.kind is Kind.RULES
    predicate.rules.append(Rule(head, body, [""] * len(_VARIABLES), NOWHERE))


def _query(predicate: model.Predicate, *args: Term) -> Goal:
    return Query(predicate, args, True, NOWHERE)


def _builtin(name: str, *args: Term) -> Goal:
    return Builtin(name, args, True, NOWHERE)


def _unify(first: Term, second: Term) -> Goal:
    return _builtin("$ = $", first, second)
