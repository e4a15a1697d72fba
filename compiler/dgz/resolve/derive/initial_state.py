"""Computes the state of every dynamic predicate at the start of the story."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Final, NoReturn

from dgz.diagnostics import Label, Report
from dgz.program.model import Kind, Object, Term
from dgz.program.terms import object_numbers
from dgz.resolve.derive.solver import MAX_PROGRAM_STEPS, MAX_STEPS, NeedsRunningStory, Solver, TooLong
from dgz.resolve.derive.traits import members_if_simple
from dgz.resolve.draft import Procedure

State = list[tuple[Term, ...]]
_MOST_ENDLESS: Final = 3  # each takes a moment, and the others probably have the same cause


class _Invalid(Exception):
    """Its args are a message and a way to put it right."""


class InitialStates:
    def __init__(self, solver: Solver, objects: list[str], report: Report) -> None:
        self._solver = solver
        self._objects = objects
        self._report = report
        self._endless = 0

    def compute(self, procedures: Iterable[Procedure]) -> dict[Procedure, State]:
        states = {}
        for procedure in procedures:
            if self._endless == _MOST_ENDLESS or self._solver.budget.is_exhausted:
                break
            if procedure.kind is not Kind.RULES:
                states[procedure] = self._reporting(procedure)
        return states

    def _reporting(self, procedure: Procedure) -> State:
        solver, subject = self._solver, f"the initial value of ({procedure.name})"
        related: list[Label] = []
        solver.rule = None
        try:
            return self._state(procedure)
        except _Invalid as invalid:
            message, help = invalid.args
        except TooLong as too_long:
            self._endless += 1
            message = f"computing {subject} does not end within {MAX_STEPS:,} steps"
            if solver.budget.is_exhausted:
                message = f"with {subject}, the initial values take more than {MAX_PROGRAM_STEPS:,} steps to compute"
            help = "look for a recursion without an end; or set the value with (now) when the story starts"
            if too_long.span and solver.rule and solver.rule.body:
                related.append(Label(too_long.span, "it was running this when dgz gave up"))
        except NeedsRunningStory as need:
            self._needs_story(procedure, need)
            return []
        self._report.error(message, solver.rule.span if solver.rule else procedure.dynamic_at, help, tuple(related))
        return []

    def _needs_story(self, procedure: Procedure, need: NeedsRunningStory) -> None:
        assert self._solver.rule
        name, rule = procedure.name, self._solver.rule.span
        cause = Label(need.span, f"it {need.action} here")
        help = "the rules of a dynamic predicate run once, at compile time, to give its initial value"
        if procedure.kind in (Kind.GLOBAL_VARIABLE, Kind.PARENT) or procedure.dynamic_at is None:
            message = f"this rule gives ({name}) its initial value, but it {need.action}"
            self._report.error(message, rule, f"{help}; use (now) when the story starts instead", (cause,))
        else:
            message = f"this (now) makes ({name}) dynamic, but a rule for it {need.action}"
            help += "; give the rule and the state that changes different names"
            self._report.error(message, procedure.dynamic_at, help, (Label(rule, "that rule is here"), cause))

    def _state(self, procedure: Procedure) -> State:
        match procedure.kind:
            case Kind.GLOBAL_FLAG:
                return [()] if self._holds(procedure) else []
            case Kind.GLOBAL_VARIABLE:
                return self._value(procedure)
            case Kind.OBJECT_FLAG:
                members = members_if_simple(procedure, len(self._objects))
                if members is None:
                    found = [each for each in self._candidates(procedure) if self._holds(procedure, each)]
                else:
                    self._solver.budget.begin_query()
                    self._solver.budget.spend(members.bit_count())
                    found = list(map(Object, object_numbers(members)))
                return [(each,) for each in reversed(found)]  # as if they had been set in object order
            case Kind.OBJECT_VARIABLE:
                return [row for each in self._candidates(procedure) for row in self._value(procedure, each)]
        return self._tree(procedure)

    def _candidates(self, procedure: Procedure) -> Iterable[Object]:
        index = self._solver.index(procedure)
        return map(Object, range(1, len(self._objects) + 1) if index.others else sorted(index.by_object))

    def _holds(self, procedure: Procedure, *args: Object) -> bool:
        return any(True for _ in self._solver.solve(procedure, *args))

    def _value(self, procedure: Procedure, *owner: Object) -> State:
        solution = next(self._solver.solve(procedure, *owner, None), None)
        if solution is None:
            return []
        value = solution[-1]
        if value is None:
            whose = "".join(f" for {self._name(each)}" for each in owner)
            message = f"the initial value of ({procedure.name}){whose} has an unbound variable in it"
            raise _Invalid(message, "give it a value, or remove the rule to leave it unset")
        return [(*owner, value)]

    def _tree(self, procedure: Procedure) -> State:
        parents: dict[Object, Object] = {}
        roots: dict[Object, Object] = {}  # leads from each object to the top of its tree
        for child, parent in self._solver.solve(procedure, None, None):
            if not isinstance(child, Object):
                raise _Invalid("only an object can have a parent", "a query that finds the objects needs a `*`")
            if child in parents:
                continue
            if not isinstance(parent, Object):
                raise _Invalid(f"the initial parent of {self._name(child)} is not an object", "name one with #")
            root = parent
            while root in roots:
                roots[root] = roots.get(roots[root], roots[root])
                root = roots[root]
            if root == child:
                self._cycle(child, parent)
            parents[child], roots[child] = parent, root
            self._solver.budget.begin_query()
        return list(parents.items())

    def _cycle(self, child: Object, parent: Object) -> NoReturn:
        why = "" if child == parent else f", since {self._name(parent)} is already inside it"
        raise _Invalid(f"this puts {self._name(child)} inside itself{why}", "the objects must form a tree")

    def _name(self, value: Object) -> str:
        return "#" + self._objects[value.number - 1]
