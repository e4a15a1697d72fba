"""Works out which arguments may be unbound, and warns where that breaks an interface or a (now).

In this module `bound` is the set of a rule's variables that are sure to be fully bound. Where control never gets, that
is every variable.
"""

from __future__ import annotations

from collections import deque
from typing import Final

from dgz.diagnostics import Label, Report, Span
from dgz.language import builtins
from dgz.language.builtins import BUILTINS
from dgz.program.bitsets import EVERYTHING, NOTHING, BitSet, bitset, contains, lowest, only
from dgz.program.model import Kind, Term
from dgz.program.walk import term_variables
from dgz.resolve.draft import TRANSPARENT, Body, Call, Group, Procedure, Rule, Update

_MOST_VIOLATIONS: Final = 10
# The parameters that are unbound when the initial state is computed.
_ASKED_FOR: Final = {Kind.GLOBAL_VARIABLE: bitset([0]), Kind.OBJECT_VARIABLE: bitset([1]), Kind.PARENT: bitset([0, 1])}


def check_bindings(reached: list[Procedure], report: Report) -> None:
    """Sets `unbound` on each live call that has a variable in it."""
    _Analysis(reached, report).run()


class _Summary:
    """What is known of one procedure. The sets of parameters only grow."""

    __slots__ = ("callers", "procedure", "rules", "unbound_in", "unbound_out")

    def __init__(self, procedure: Procedure) -> None:
        self.procedure = procedure
        self.rules = [rule for rule in procedure.rules if rule.variables]
        self.unbound_in = _ASKED_FOR.get(procedure.kind, NOTHING)
        self.unbound_out = NOTHING
        self.callers: dict[Rule, _Summary] = {}  # the rules that pass it something unbound


class _Analysis:
    def __init__(self, reached: list[Procedure], report: Report) -> None:
        self._report = report
        self._summaries = {procedure: _Summary(procedure) for procedure in reached}
        self._queued = {rule: summary for summary in self._summaries.values() for rule in summary.rules}
        self._queue = deque(self._queued)
        self._violations: set[tuple[Span, int]] = set()

    def run(self) -> None:
        while self._queue:
            self._rule = self._queue.popleft()
            self._summary = self._queued.pop(self._rule)
            self._visit(self._rule, self._summary)

    def _enqueue(self, rule: Rule, summary: _Summary) -> None:
        if rule not in self._queued:
            self._queued[rule] = summary
            self._queue.append(rule)

    def _visit(self, rule: Rule, summary: _Summary) -> None:
        bound = self._body(rule.body, _variables_at(rule.head, ~summary.unbound_in))
        if not summary.unbound_in:
            return
        still_unbound = _unbound(rule.head, bound) & summary.unbound_in
        newly_unbound = still_unbound & ~summary.unbound_out
        if newly_unbound:
            summary.unbound_out |= newly_unbound
            for caller, owner in summary.callers.items():
                self._enqueue(caller, owner)
            interface = summary.procedure.interface
            if interface and newly_unbound & interface.bound_out:
                self._violation(
                    summary.procedure, newly_unbound & interface.bound_out, rule.span, "this rule can leave", "$>"
                )

    def _body(self, body: Body, bound: BitSet) -> BitSet:
        for goal in body:
            if type(goal) is Call:
                if not goal.live:
                    return EVERYTHING
                bound = self._call(goal, bound)
            elif type(goal) is Group:
                bound = self._group(goal, bound)
            elif type(goal) is Update:
                self._update(goal, bound)
        return bound

    def _call(self, call: Call, bound: BitSet) -> BitSet:
        if call.forwarded_from:
            self._call(call.forwarded_from, bound)
        procedure = call.procedure
        unbound = call.unbound = _unbound(call.args, bound)
        if (procedure.fails and not call.negated) or procedure.name == builtins.STOP:
            return EVERYTHING
        if not unbound or procedure.fails:
            return bound
        if procedure.kind is not Kind.RULES:
            if procedure.kind is Kind.OBJECT_VARIABLE and contains(unbound, 0):
                message = f"the first argument of ({procedure.name}) can be unbound, so this loops over all objects"
                self._report.warning(message, call.span, "bind it first, if only with *(object $)")
            return bound | _variables_at(call.args, unbound)
        passed_on = BUILTINS[procedure.name].flow if procedure.builtin else None
        if passed_on:
            has_bound_source = any(not contains(unbound, source) for source in passed_on.sources)
            binds = bitset(passed_on.targets) if has_bound_source else NOTHING
        else:
            binds = ~self._enter(call, self._summaries[procedure])
        return bound if call.negated else bound | _variables_at(call.args, binds & unbound)

    def _enter(self, call: Call, summary: _Summary) -> BitSet:
        """Returns the parameters that may still be unbound afterwards."""
        interface = call.procedure.interface
        if interface and (broken := call.unbound & interface.bound_in):
            self._violation(call.procedure, broken, call.span, "this query can pass", "$<")
        summary.callers[self._rule] = self._summary
        if call.unbound & ~summary.unbound_in:
            summary.unbound_in |= call.unbound
            for rule in summary.rules:
                self._enqueue(rule, summary)
        return summary.unbound_out

    def _group(self, group: Group, bound: BitSet) -> BitSet:
        kind, bodies = group.kind, group.bodies
        if kind == "if":
            condition, then, otherwise = bodies
            after_then = self._body(then, self._body(condition, bound))
            return after_then & self._body(otherwise, bound)
        if kind == "determine object $":
            bound = self._body(bodies[0], bound)
            self._body(bodies[1], bound)
            return bound
        after = EVERYTHING
        for body in bodies:
            after &= self._body(body, bound)
        if kind in TRANSPARENT:
            return after
        if kind in ("accumulate $", "collect words") or (kind == "collect $" and not _unbound(group.args[:1], after)):
            return bound | term_variables(group.args[-1])
        return bound

    def _update(self, update: Update, bound: BitSet) -> None:
        if unbound := _unbound(update.args, bound):
            message = f"argument {lowest(unbound) + 1} of this (now) can be unbound, which is a run-time error"
            self._report.warning(message, update.span, "bind it on every path that leads here")

    def _violation(self, procedure: Procedure, parameters: BitSet, span: Span, verb: str, mark: str) -> None:
        assert procedure.interface
        number = lowest(parameters) + 1
        if (span, number) in self._violations:
            return
        self._violations.add((span, number))
        if len(self._violations) <= _MOST_VIOLATIONS:
            self._report.warning(
                f"{verb} parameter {number} of ({procedure.name}) unbound, or partly so, against its interface",
                span,
                "bind it on every path, or follow the first such warning, which is usually the cause of the others",
                (Label(procedure.interface.span, f"the interface marks it with {mark}"),),
            )


def _unbound(terms: tuple[Term | None, ...], bound: BitSet) -> BitSet:
    """The positions of the terms that have a variable in them which is not among `bound`."""
    positions = NOTHING
    for position, term in enumerate(terms):
        if term_variables(term) & ~bound:
            positions |= only(position)
    return positions


def _variables_at(terms: tuple[Term, ...], positions: BitSet) -> BitSet:
    variables = NOTHING
    for position, term in enumerate(terms):
        if contains(positions, position):
            variables |= term_variables(term)
    return variables
