"""Turns a fixed flag into facts about objects.

Facts without duplicates say the same as the rules when the object is given. When it is asked for, the rules may
list objects twice or not at all, and then a second predicate keeps that behaviour.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, NamedTuple

from dgz.diagnostics import Span
from dgz.language import builtins
from dgz.program import model
from dgz.program.model import Object, Predicate, Var
from dgz.program.terms import object_numbers, variable
from dgz.resolve.derive.solver import Solver, TooLong
from dgz.resolve.draft import Call, Procedure

_LONGEST_LISTING: Final = 10_000


class _Flag(NamedTuple):
    facts: Predicate
    members: list[int]
    listed: list[int] | None  # what the rules give for an unbound argument; None: it takes running them

    def facts_list_alike(self, multi: bool) -> bool:
        """Whether the facts give an unbound argument the same objects as the rules. A simple query takes only one."""
        if multi:
            return self.listed == self.members
        return bool(self.listed and self.listed[:1] == self.members[:1])


class FlagPredicates:
    def __init__(self, solver: Solver | None, by_rules: Callable[[Procedure, str], Predicate]) -> None:
        """Without a solver, objects are always listed by the flag's own rules, which `by_rules` supplies."""
        self.predicates: list[Predicate] = []
        self._solver = solver
        self._by_rules = by_rules
        self._flags: dict[Procedure, _Flag] = {}
        self._listings: dict[Procedure, list[int] | None] = {}
        self._general: dict[Procedure, Predicate] = {}

    def prepare(self, flags: list[Procedure]) -> None:
        """`flags` has each after those that it uses."""
        for procedure in flags:
            self._listings[procedure] = self._listed(procedure)

    def predicate(self, procedure: Procedure, bound: bool, multi: bool) -> Predicate:
        if procedure not in self._flags:
            self._flags[procedure] = self._flag(procedure)
        flag = self._flags[procedure]
        if bound or flag.facts_list_alike(multi):
            return flag.facts
        if procedure not in self._general:
            self._general[procedure] = self._bound_or_not(procedure, flag)
        return self._general[procedure]

    def _flag(self, procedure: Procedure) -> _Flag:
        members = object_numbers(procedure.members or 0)
        listed = self._listings[procedure]
        known = set(members)
        ordered = list(dict.fromkeys([*(number for number in listed or () if number in known), *members]))
        return _Flag(self._facts(procedure.name, ordered, procedure), ordered, listed)

    def _listed(self, procedure: Procedure) -> list[int] | None:
        if self._solver is None or self._solver.budget.is_exhausted:
            return None
        listed = self._spliced(procedure)
        self._solver.budget.spent += len(listed or ())
        return _evaluated(procedure, self._solver) if listed is None else listed

    def _spliced(self, procedure: Procedure) -> list[int] | None:
        """A short cut for the usual flag, which names its objects and takes in those of other flags."""
        listed: list[int] = []
        for rule in procedure.rules:
            match rule.head[0], rule.body:
                case Object(number), ():
                    listed.append(number)
                case Var(), (Call(other, _, True, False),) if other in self._listings:
                    inherited = self._listings[other]
                    if inherited is None or len(listed) > _LONGEST_LISTING:
                        return None
                    listed += inherited
                case _:
                    return None
        return listed

    def _facts(self, name: str, numbers: list[int], procedure: Procedure) -> Predicate:
        spans: dict[object, Span] = {rule.head[0]: rule.span for rule in reversed(procedure.rules)}
        default = procedure.rules[0].span
        heads = map(Object, numbers)
        rules = [model.Rule((head,), (), [], spans.get(head, default)) for head in heads]
        self.predicates.append(Predicate(name, 1, rules=rules))
        return self.predicates[-1]

    def _bound_or_not(self, procedure: Procedure, flag: _Flag) -> Predicate:
        name, span, args = f"(listing) {procedure.name}", procedure.rules[0].span, (variable(0),)
        listing = self._by_rules(procedure, name) if flag.listed is None else self._facts(name, flag.listed, procedure)
        choice = model.If(
            (model.Builtin(builtins.IS_BOUND, args, False, span),),
            (model.Query(flag.facts, args, False, span),),
            (model.Query(listing, args, True, span),),
        )
        self.predicates.append(Predicate(f"(testing or listing) {procedure.name}", 1))
        self.predicates[-1].rules.append(model.Rule(args, (choice,), [""], span))
        return self.predicates[-1]


def _evaluated(procedure: Procedure, solver: Solver) -> list[int] | None:
    listed: list[int] = []
    try:
        for (found,) in solver.solve(procedure, None):
            if not isinstance(found, Object) or len(listed) > _LONGEST_LISTING:
                return None
            listed.append(found.number)
    except TooLong:
        return None
    return listed
