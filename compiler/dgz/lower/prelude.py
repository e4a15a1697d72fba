"""Built-in predicates that are best written as rules, and then specialised and inlined like any others."""

from __future__ import annotations

from typing import Final

from dgz.diagnostics import Span
from dgz.language.builtins import IS_ONE_OF
from dgz.program import model
from dgz.program.model import NIL, Body, Builtin, Goal, If, Kind, List, Or, Predicate, Query, Rule, Term, Var

NOWHERE: Final = Span("", 0, 0, 0)
_VARIABLES: Final = tuple(map(Var, range(8)))


class Prelude:
    def __init__(self) -> None:
        self.member = _member()
        self.append = _append()
        self._splits: dict[Term | None, Predicate] = {}
        self._either_way: dict[tuple[Predicate | None, int], Predicate] = {}

    def split(self, keywords: Term | None) -> Predicate:
        """If the keywords are known, they stand in its rule instead of being an argument."""
        if keywords not in self._splits:
            self._splits[keywords] = _split(keywords)
        return self._splits[keywords]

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
    new = _VARIABLES[-2:][:count]
    asked = (*new, *args[count:])
    return _query(predicate, *asked) if predicate else _builtin("object $", *asked), *map(_unify, args, new)


def _member() -> Predicate:
    """($Item is one of [$Head | $Tail])  ($Item = $Head) (or) *($Item is one of $Tail)"""
    member = Predicate(IS_ONE_OF, 2)
    item, head, tail = _VARIABLES[:3]
    here, further = _unify(item, head), _query(member, item, tail)
    _add_rule(member, (item, List((head,), tail)), (Or(((here,), (further,))),))
    return member


def _append() -> Predicate:
    append = Predicate("append $ $ $", 3)
    head, front, back, whole = _VARIABLES[:4]
    _add_rule(append, (NIL, back, back), ())
    _add_rule(append, (List((head,), front), back, List((head,), whole)), (_query(append, front, back, whole),))
    return append


def _split(known_keywords: Term | None) -> Predicate:
    """Its arguments are the whole list, the keywords, what is left to search, and the two parts."""
    whole, keywords, unsearched, left, right, found, after, keyword = _VARIABLES
    passed_on = (whole, keywords) if known_keywords is None else (whole,)
    split = Predicate("split $ by $ into $ and $", len(passed_on) + 3)
    here = (_unify(right, after), _builtin("copy $ until $ into $", whole, found, left))
    body = (
        _builtin("find $ in $ at $", known_keywords or keywords, unsearched, found),
        _unify(found, List((keyword,), after)),
        Or((here, (_query(split, *passed_on, after, left, right),))),
    )
    _add_rule(split, (*passed_on, unsearched, left, right), body)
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
