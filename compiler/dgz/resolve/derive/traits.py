"""Finds the fixed flags: predicates of one object whose truth is known at compile time, such as traits.

The choice shows in a story, so it is dialogc's: a multi-query to a fixed flag succeeds only once for a given
object, however many of its rules apply.
"""

from __future__ import annotations

from typing import Final

from dgz.diagnostics import Report
from dgz.language import builtins
from dgz.program.bitsets import EVERYTHING, NOTHING, BitSet, only
from dgz.program.model import NIL, Kind, List, Object, Term, Var
from dgz.program.terms import every_object, object_bits
from dgz.resolve.draft import Body, Call, Group, Procedure

MAX_FACTS: Final = 1_000_000


def find_fixed_flags(reached: list[Procedure], object_count: int) -> list[Procedure]:
    """Sets `members` on each, and returns each after those that it uses."""
    waiting: dict[Procedure, set[Procedure]] = {}
    users: dict[Procedure, list[Procedure]] = {}
    for procedure in reached:
        if procedure.arity == 1 and procedure.kind is Kind.RULES and procedure.rules and not procedure.builtin:
            needs = _flags_needed(procedure)
            if needs is not None:
                waiting[procedure] = needs
                for other in needs:
                    users.setdefault(other, []).append(procedure)
    ready = [procedure for procedure, needs in waiting.items() if not needs]
    for procedure in ready:
        procedure.members = _members(procedure, every_object(object_count))
        for user in users.get(procedure, ()):
            waiting[user].remove(procedure)
            if not waiting[user]:
                ready.append(user)
    return ready


def check_size(flags: list[Procedure], report: Report) -> None:
    if sum((flag.members or NOTHING).bit_count() for flag in flags) > MAX_FACTS:
        largest = max(flags, key=lambda flag: (flag.members or NOTHING).bit_count())
        message = f"the program's traits hold for more than {MAX_FACTS:,} objects in all; this is the widest"
        report.error(message, largest.rules[0].span)


def members_if_simple(procedure: Procedure, object_count: int) -> BitSet | None:
    """The objects for which the rules hold, if those are of the kind that a fixed flag has."""
    needs = _flags_needed(procedure)
    if needs is None or any(other.members is None for other in needs):
        return None
    return _members(procedure, every_object(object_count))


def _flags_needed(procedure: Procedure) -> set[Procedure] | None:
    """The predicates that must be fixed flags for this to be one, or None if it cannot be."""
    needs: set[Procedure] = set()
    for rule in procedure.rules:
        parameter = rule.head[0]
        if not isinstance(parameter, Object | Var) or not _tests_only(rule.body, parameter, needs):
            return None
    return needs


def _tests_only(body: Body, parameter: Term, needs: set[Procedure]) -> bool:
    """Whether the body does nothing but test the parameter. It must do so at least once if that is a variable."""
    tested = isinstance(parameter, Object)
    for goal in body:
        if isinstance(goal, Group) and goal.kind in ("block", "not"):
            if not _tests_only(goal.bodies[0], parameter, needs):
                return False
        elif not isinstance(goal, Call):
            return False
        elif goal.procedure.name in (builtins.FAIL, builtins.JUST, builtins.OBJECT):
            continue
        elif not isinstance(parameter, Var) or goal.args[:1] != (parameter,):
            return False
        elif goal.procedure.name != builtins.IS_ONE_OF:
            needs.add(goal.procedure)
        elif not _lists_objects(goal.args[1]):
            return False
        tested = True
    return tested


def _lists_objects(term: Term) -> bool:
    if isinstance(term, List):
        return term.tail == NIL and all(isinstance(item, Object) for item in term.items)
    return term == NIL


def _members(procedure: Procedure, undecided: BitSet) -> BitSet:
    members = NOTHING
    for rule in procedure.rules:
        parameter = rule.head[0]
        entering = undecided
        if isinstance(parameter, Object):
            entering &= only(parameter.number)
        passing, cut = _passing(rule.body, entering)
        members |= passing
        undecided &= ~cut
    return members


def _passing(body: Body, objects: BitSet) -> tuple[BitSet, BitSet]:
    """Which of the objects get through the body, and which get as far as a (just)."""
    cut = NOTHING
    for goal in body:
        if isinstance(goal, Group):
            holds, inner_cut = _passing(goal.bodies[0], objects)
            cut |= inner_cut
            negated = goal.kind == "not"
        else:
            assert isinstance(goal, Call)
            if goal.procedure.name == builtins.JUST:
                cut |= objects
                continue
            holds, negated = _holds(goal), goal.negated
        objects &= ~holds if negated else holds
    return objects, cut


def _holds(call: Call) -> BitSet:
    match call.procedure.name, call.args:
        case builtins.OBJECT, (Var() | Object(),):
            return EVERYTHING
        case builtins.IS_ONE_OF, (_, List(items)):
            return object_bits(items)
    return call.procedure.members or NOTHING
