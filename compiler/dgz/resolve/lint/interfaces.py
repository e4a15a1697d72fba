"""Works out which arguments may be unbound, and warns where that breaks an interface or a (now)."""

from __future__ import annotations

from collections import deque
from typing import Final

from dgz.diagnostics import Label, Report, Span
from dgz.language.builtins import BUILTINS
from dgz.program.model import Kind, Term, Var
from dgz.program.terms import bits_of, variable_bits
from dgz.resolve.draft import TRANSPARENT, Body, Call, Group, Procedure, Rule, Update

_MOST_VIOLATIONS: Final = 10
_EVERYTHING: Final = -1  # what counts as bound where control never gets
# The parameters that are unbound when the initial state is computed.
_ASKED_FOR: Final = {Kind.GLOBAL_VARIABLE: 0b1, Kind.OBJECT_VARIABLE: 0b10, Kind.PARENT: 0b11}


def check_bindings(reached: list[Procedure], report: Report) -> None:
    """Sets `unbound` on each live call that has a variable in it."""
    _Analysis(reached, report).run()


class _Flow:
    """What is known of one procedure. The sets of parameters only grow."""

    __slots__ = ("callers", "procedure", "rules", "unbound_in", "unbound_out")

    def __init__(self, procedure: Procedure) -> None:
        self.procedure = procedure
        self.rules = [rule for rule in procedure.rules if rule.variables]
        self.unbound_in = _ASKED_FOR.get(procedure.kind, 0)
        self.unbound_out = 0
        self.callers: dict[Rule, _Flow] = {}  # the rules that pass it something unbound


class _Analysis:
    def __init__(self, reached: list[Procedure], report: Report) -> None:
        self._report = report
        self._flows = {procedure: _Flow(procedure) for procedure in reached}
        self._queued = {rule: flow for flow in self._flows.values() for rule in flow.rules}
        self._queue = deque(self._queued)
        self._violations: set[tuple[Span, int]] = set()

    def run(self) -> None:
        while self._queue:
            self._rule = self._queue.popleft()
            self._flow = self._queued.pop(self._rule)
            self._visit(self._rule, self._flow)

    def _enqueue(self, rule: Rule, flow: _Flow) -> None:
        if rule not in self._queued:
            self._queued[rule] = flow
            self._queue.append(rule)

    def _visit(self, rule: Rule, flow: _Flow) -> None:
        bound = self._body(rule.body, _bind(rule.head, ~flow.unbound_in))
        left = flow.unbound_in and _unbound(rule.head, bound) & flow.unbound_in & ~flow.unbound_out
        if left:
            flow.unbound_out |= left
            for caller, owner in flow.callers.items():
                self._enqueue(caller, owner)
            interface = flow.procedure.interface
            if interface and left & interface.bound_out:
                self._violation(flow.procedure, left & interface.bound_out, rule.span, "this rule can leave", "$>")

    def _body(self, body: Body, bound: int) -> int:
        for goal in body:
            if type(goal) is Call:
                if not goal.live:
                    return _EVERYTHING
                bound = self._call(goal, bound)
            elif type(goal) is Group:
                bound = self._group(goal, bound)
            elif type(goal) is Update:
                self._update(goal, bound)
        return bound

    def _call(self, call: Call, bound: int) -> int:
        if call.forwarded_from:
            self._call(call.forwarded_from, bound)
        procedure = call.procedure
        unbound = call.unbound = _unbound(call.args, bound)
        if (procedure.fails and not call.negated) or procedure.name == "stop":
            return _EVERYTHING
        if not unbound or procedure.fails:
            return bound
        if procedure.kind is not Kind.RULES:
            if procedure.kind is Kind.OBJECT_VARIABLE and unbound & 1:
                message = f"the first argument of ({procedure.name}) can be unbound, so this loops over all objects"
                self._report.warning(message, call.span, "bind it first, if only with *(object $)")
            return bound | _bind(call.args, unbound)
        passed_on = BUILTINS[procedure.name].flow if procedure.builtin else None
        if passed_on:
            binds = bits_of(passed_on.targets) if bits_of(passed_on.sources) & ~unbound else 0
        else:
            binds = ~self._enter(call, self._flows[procedure])
        return bound if call.negated else bound | _bind(call.args, binds & unbound)

    def _enter(self, call: Call, flow: _Flow) -> int:
        """Returns the parameters that may still be unbound afterwards."""
        interface = call.procedure.interface
        if interface and (broken := call.unbound & interface.bound_in):
            self._violation(call.procedure, broken, call.span, "this query can pass", "$<")
        flow.callers[self._rule] = self._flow
        if call.unbound & ~flow.unbound_in:
            flow.unbound_in |= call.unbound
            for rule in flow.rules:
                self._enqueue(rule, flow)
        return flow.unbound_out

    def _group(self, group: Group, bound: int) -> int:
        kind, bodies = group.kind, group.bodies
        if kind == "if":
            return self._body(bodies[1], self._body(bodies[0], bound)) & self._body(bodies[2], bound)
        if kind == "determine object $":
            bound = self._body(bodies[0], bound)
            self._body(bodies[1], bound)
            return bound
        after = _EVERYTHING
        for body in bodies:
            after &= self._body(body, bound)
        if kind in TRANSPARENT:
            return after
        if kind in ("accumulate $", "collect words") or (kind == "collect $" and not _unbound(group.args[:1], after)):
            return bound | variable_bits(group.args[-1])
        return bound

    def _update(self, update: Update, bound: int) -> None:
        if unbound := _unbound(update.args, bound):
            message = f"argument {_first(unbound)} of this (now) can be unbound, which is a run-time error"
            self._report.warning(message, update.span, "bind it on every path that leads here")

    def _violation(self, procedure: Procedure, parameters: int, span: Span, verb: str, mark: str) -> None:
        assert procedure.interface
        number = _first(parameters)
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


def _unbound(terms: tuple[Term | None, ...], bound: int) -> int:
    found, bit = 0, 1
    for term in terms:
        if not bound >> term.index & 1 if type(term) is Var else variable_bits(term) & ~bound:
            found |= bit
        bit <<= 1
    return found


def _bind(terms: tuple[Term, ...], chosen: int) -> int:
    bits = 0
    for term in terms:
        if chosen & 1:
            bits |= 1 << term.index if type(term) is Var else variable_bits(term)
        chosen >>= 1
    return bits


def _first(bits: int) -> int:
    return (bits & -bits).bit_length()
