"""Finds the procedures that can run, whether they print or collect their words, and so the dictionary."""

from __future__ import annotations

from dgz.language import builtins
from dgz.program.model import Kind, List, Term, Word
from dgz.program.terms import lower_case
from dgz.resolve.closure_flow import collecting_closures
from dgz.resolve.draft import (
    TRANSPARENT,
    Body,
    Call,
    Group,
    Output,
    Procedure,
    Procedures,
    Prose,
    Rule,
    Update,
)


def find_reached(procedures: Procedures, *, from_anywhere: bool) -> tuple[list[Procedure], list[str]]:
    """Sets `outputs` and `live`. Returns the procedures, callers first, and the dictionary.

    `from_anywhere` says that any predicate may be queried, as in a debugger, and not only the entry points.
    """
    roots = _roots(procedures)
    if from_anywhere:
        roots += [procedure for procedure in procedures.values() if procedure.rules and not procedure.builtin]
    return _reach(roots)


def without_printing_closures(procedures: Procedures, dictionary: list[str]) -> list[str]:
    """Returns a smaller dictionary, and narrows `outputs` to match.

    Once one closure is queried for its words, `find_reached` takes them all to be. Most only ever print.
    """
    closures = procedures.get(builtins.CLOSURES)
    if closures is None or Output.COLLECTED not in closures.outputs:
        return dictionary
    roots = _roots(procedures)
    closures.never_collecting = frozenset(closures.rules).difference(collecting_closures(roots, closures))
    if not closures.never_collecting:
        return dictionary
    for procedure in procedures.values():
        procedure.outputs.clear()
    return _reach([*roots, closures])[1]


def _roots(procedures: Procedures) -> list[Procedure]:
    entries = [procedures[builtins.ENTRY], procedures[builtins.ERROR_ENTRY]]
    return entries + [procedure for procedure in procedures.values() if procedure.kind is not Kind.RULES]


def _reach(roots: list[Procedure]) -> tuple[list[Procedure], list[str]]:
    mentions_of: dict[Procedure, _Mentions] = {}
    dictionary: dict[str, None] = {}
    pending = [(root, Output.PRINTED) for root in roots]
    for procedure, output in pending:
        if output in procedure.outputs:
            continue
        procedure.outputs.add(output)
        if procedure not in mentions_of:
            mentions_of[procedure] = _Mentions(procedure.rules, dictionary)
        mentions = mentions_of[procedure]
        if output == Output.COLLECTED and procedure.never_collecting:
            mentions = _Mentions(
                [rule for rule in procedure.rules if rule not in procedure.never_collecting], dictionary
            )
        pending += [(callee, Output.COLLECTED if collected else output) for callee, collected in mentions.callees]
        if output == Output.COLLECTED:
            for prose in mentions.prose:
                _add_prose(prose, dictionary)
    return list(mentions_of), list(dictionary)


def _add_prose(prose: Prose, dictionary: dict[str, None]) -> None:
    if prose.collectable:
        for item in prose.items:
            if item and isinstance(item, str):
                dictionary[lower_case(item)] = None


class _Mentions:
    """One pass over some rules. Words count even where they follow a goal that always fails; queries do not.

    `collected` says that a goal's words are collected, whatever becomes of those of its rule.
    """

    def __init__(self, rules: list[Rule], dictionary: dict[str, None]) -> None:
        self.callees: dict[tuple[Procedure, bool], None] = {}
        self.prose: list[Prose] = []
        self._dictionary = dictionary
        for rule in rules:
            self._terms(rule.head)
            self._body(rule.body, live=True, collected=False)

    def _terms(self, terms: tuple[Term | str | None, ...]) -> None:
        for term in terms:
            if type(term) is Word:
                self._dictionary[term.text] = None
            elif type(term) is List:
                self._terms((*term.items, term.tail))

    def _body(self, body: Body, live: bool, collected: bool) -> bool:
        """Returns whether the end of the body is live."""
        for goal in body:
            if type(goal) is Call:
                if goal.args:
                    self._terms(goal.args)
                if live:
                    procedure = goal.procedure
                    self._call(goal, collected)
                    live = not (procedure.name == builtins.STOP or (procedure.fails and not goal.negated))
            elif type(goal) is Prose:
                self._terms(goal.items)
                if collected:
                    _add_prose(goal, self._dictionary)
                else:
                    self.prose.append(goal)
            elif type(goal) is Update:
                self._terms(goal.args)
            elif isinstance(goal, Group):
                self._terms(goal.args)
                live = self._group(goal, live, collected)
        return live

    def _call(self, call: Call, collected: bool) -> None:
        call.live = True
        if call.procedure.kind is Kind.RULES:
            self.callees[call.procedure, collected] = None
        if call.forwarded_from:
            self._call(call.forwarded_from, collected)

    def _group(self, group: Group, live: bool, collected: bool) -> bool:
        bodies = group.bodies
        match group.kind:
            case "if":
                condition, then, otherwise = bodies
                after_condition = self._body(condition, live, collected)
                after_then = self._body(then, after_condition, collected)
                after_otherwise = self._body(otherwise, live, collected)
                return after_then or after_otherwise
            case "determine object $":
                live = self._body(bodies[0], live, collected)
                self._body(bodies[1], live, collected=True)
                return live
            case "collect words":
                collected = True
            case "status bar $ with height $":
                self._dictionary[lower_case(group.style)] = None  # dialogc's dictionary has this one kind of class
        ends = [self._body(body, live, collected) for body in bodies]
        return any(ends) if group.kind in TRANSPARENT else live
