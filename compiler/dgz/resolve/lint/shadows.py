"""Finds rules and initial values that never count, because an earlier one always answers first."""

from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum
from typing import Final, NamedTuple

from dgz.diagnostics import Label
from dgz.language import builtins
from dgz.language.builtins import BUILTINS, Role
from dgz.program.model import Kind, List, Object, Term, Var
from dgz.program.terms import leaves
from dgz.resolve.draft import Body, Call, Goal, Group, Procedure, Procedures, Rule, walk
from dgz.resolve.lint.patterns import Head, covers, without_slashes
from dgz.resolve.lint.slips import Slips
from dgz.syntax.keywords import LINKS, SELECT_FORMS, STYLED

_MOST_COMPARED: Final = 200  # of the earlier rules that begin alike, so that time stays in proportion
_DEEPEST_QUERY: Final = 40
_PASS_ON_FAILURE: Final = frozenset({"block", "at most once", *SELECT_FORMS, *STYLED, *LINKS})
_NO_EFFECT: Final = (builtins.FAIL, builtins.JUST)
_ALWAYS_SUCCEED: Final = frozenset({"exhaust", "stoppable", "log"})


class _Outcome(IntEnum):
    """What is sure to happen before some goals can fail. A later member hides more rules."""

    MAY_FAIL = 0
    SUCCEEDS = 1
    CUTS = 2  # it reaches a (just), and may fail after that
    ENDS = 3  # it reaches a (stop) or (quit)


class _Earlier(NamedTuple):
    rule: Rule
    head: Head
    tests: tuple[Call, ...]  # it hides only the rules that begin with these too


def check_shadows(procedures: Procedures, slips: Slips) -> None:
    outcomes = _Outcomes()
    multi_queried = {
        goal.procedure
        for procedure in procedures.values()
        for rule in procedure.rules
        for goal in walk(rule.body)
        if type(goal) is Call and goal.multi
    }
    for procedure in procedures.values():
        if len(procedure.rules) < 2 or slips.is_in_library(procedure.rules[1].span):
            continue
        if procedure.kind in (Kind.GLOBAL_VARIABLE, Kind.OBJECT_VARIABLE, Kind.PARENT):
            _check_initial_values(procedure, slips)
        elif procedure.kind is Kind.RULES and (not procedure.builtin or procedure.name == builtins.STYLE_CLASS):
            enough = _Outcome.CUTS if procedure in multi_queried else _Outcome.SUCCEEDS
            _check_rules(procedure, enough, outcomes, slips)


def _check_initial_values(procedure: Procedure, slips: Slips) -> None:
    first: dict[Head, tuple[Rule, Term]] = {}  # by owner
    for rule in procedure.rules:
        heads, body = without_slashes(rule)
        if body or slips.is_in_library(rule.span):
            continue
        for head in heads:
            if any(isinstance(leaf, Var) for term in head for leaf in leaves(term)):
                continue
            earlier, value = first.setdefault(head[:-1], (rule, head[-1]))
            if value != head[-1] and not _may_be_override(earlier, rule, head[:-1]):
                message = "this initial place or value is ignored, because an earlier rule gives another"
                slips.add(message, rule.span, "remove one of them", (Label(earlier.span, "this one counts"),))


def _check_rules(procedure: Procedure, enough: _Outcome, outcomes: "_Outcomes", slips: Slips) -> None:
    hiding: defaultdict[object, list[_Earlier]] = defaultdict(list)
    for rule in procedure.rules:
        if slips.is_in_library(rule.span):
            break
        heads, body = without_slashes(rule)
        hiders = [_hider(head, body, hiding, outcomes) for head in heads]
        earlier = hiders[0] if all(hiders) else None
        if earlier and not _is_harmless(earlier, rule) and not _may_be_override(earlier, rule, heads[0]):
            slips.add(
                f"this rule for ({procedure.name}) never runs, because an earlier one always answers first",
                rule.span,
                "move it above that rule, give that rule a condition, or remove one of them",
                (Label(earlier.span, "this one answers"),),
            )
        tests = outcomes.leading_tests(body)
        if outcomes.of_body(body[len(tests) :]) >= enough:
            for head in heads:
                hiding[_key(head)].append(_Earlier(rule, head, tests))


def _is_harmless(earlier: Rule, later: Rule) -> bool:
    """A fact that is stated twice, or a last resort that does nothing, loses nothing by being hidden."""
    if earlier.span == later.span or (not earlier.body and not later.body):
        return True
    does_nothing = all(type(goal) is Call and goal.procedure.name in _NO_EFFECT for goal in later.body)
    return does_nothing and all(isinstance(term, Var) for term in later.head)


def _may_be_override(earlier: Rule, later: Rule, head: Head) -> bool:
    """One file may replace a default in another, but what is said of a particular object is no default."""
    names_object = any(isinstance(leaf, Object) for term in head for leaf in leaves(term))
    return earlier.span.path != later.span.path and not names_object


def _key(head: Head) -> object:
    """How a head begins. None if it begins with a variable."""
    first = head[0] if head else None
    while isinstance(first, List):
        first = first.items[0]
    return None if isinstance(first, Var) else first


def _hider(head: Head, body: Body, hiding: defaultdict[object, list[_Earlier]], outcomes: "_Outcomes") -> Rule | None:
    for key in dict.fromkeys((_key(head), None)):
        for earlier in hiding[key][:_MOST_COMPARED]:
            bindings: dict[int, Term] = {}
            if covers(earlier.head, head, bindings):
                open_tests = tuple(test for test in earlier.tests if not outcomes.is_sure(test, bindings))
                if _begins_with(body, open_tests, bindings):
                    return earlier.rule
    return None


def _begins_with(body: Body, tests: tuple[Call, ...], bindings: dict[int, Term]) -> bool:
    """Whether a body that gets past its first goals would have got past these tests."""
    if len(body) < len(tests):
        return False
    for test, goal in zip(tests, body, strict=False):
        if type(goal) is not Call or goal.procedure is not test.procedure:
            return False
        if (goal.negated, goal.multi) != (test.negated, test.multi):
            return False
        # A variable must be the same on both sides: a test with a constant in its place could succeed on its own.
        known = dict(bindings)
        if not covers(test.args, goal.args, bindings):
            return False
        is_renaming = all(isinstance(bindings[index], Var) for index in bindings.keys() - known.keys())
        if not is_renaming or len(set(bindings.values())) < len(bindings):
            return False
    return True


class _Outcomes:
    """What goals are sure to do. In doubt, as within a recursion, they may fail and have effects."""

    def __init__(self) -> None:
        self._of_procedure: dict[Procedure, _Outcome] = {}
        self._is_test: dict[Procedure, bool] = {}
        self._holders: dict[Procedure, set[Term]] = {}
        self._depth = 0

    def is_sure(self, test: Call, bindings: dict[int, Term]) -> bool:
        """Whether it asks for a trait that the object always has."""
        match test:
            case Call(args=(Var(index),), negated=False):
                return bindings.get(index) in self._holders_of(test.procedure)
        return False

    def _holders_of(self, trait: Procedure) -> set[Term]:
        """The objects that have it by a fact or by inheritance, unless an earlier rule may deny it."""
        if trait in self._holders:
            return self._holders[trait]
        holders = self._holders[trait] = set()
        if trait.kind is not Kind.RULES or trait.builtin or self._depth >= _DEEPEST_QUERY:
            return holders
        self._depth += 1
        denied: set[Term] = set()
        for rule in trait.rules:
            heads, body = without_slashes(rule)
            subject, named = heads[0][0], {head[0] for head in heads}
            if any(call.procedure.name == builtins.JUST for call in _calls(body)):
                if any(isinstance(term, Var) for term in named):
                    break
                denied |= named
            elif not body:
                holders |= {term for term in named if isinstance(term, Object)} - denied
            elif isinstance(subject, Var) and len(body) == 1:
                match body[0]:
                    case Call(procedure=parent, args=(argument,), negated=False) if argument == subject:
                        holders |= self._holders_of(parent) - denied
        self._depth -= 1
        return holders

    def leading_tests(self, body: Body) -> tuple[Call, ...]:
        """The queries at the start of a body that can fail, and give the same answer when asked again."""
        tests = []
        for goal in body:
            if type(goal) is not Call or self._of_goal(goal) is not _Outcome.MAY_FAIL or not self._tests(goal):
                break
            tests.append(goal)
        return tuple(tests)

    def of_body(self, body: Body) -> _Outcome:
        for goal in body:
            outcome = self._of_goal(goal)
            if outcome is not _Outcome.SUCCEEDS:
                return outcome
        return _Outcome.SUCCEEDS

    def _of_goal(self, goal: Goal) -> _Outcome:
        if type(goal) is Call:
            return _Outcome.MAY_FAIL if goal.negated else self._of_query(goal.procedure)
        if type(goal) is not Group or goal.kind in _ALWAYS_SUCCEED:
            return _Outcome.SUCCEEDS
        if goal.kind == "if":
            return min(map(self.of_body, goal.bodies[1:]))
        if goal.kind in _PASS_ON_FAILURE:
            return min(map(self.of_body, goal.bodies), default=_Outcome.SUCCEEDS)
        return _Outcome.MAY_FAIL

    def _of_query(self, procedure: Procedure) -> _Outcome:
        if procedure.name == builtins.JUST:
            return _Outcome.CUTS
        if procedure.builtin:
            builtin = BUILTINS[procedure.name]
            if builtin.result == "never":
                return _Outcome.ENDS
            succeeds = builtin.role is Role.SYSTEM and builtin.result == "succeeds"
            return _Outcome.SUCCEEDS if succeeds else _Outcome.MAY_FAIL
        if procedure not in self._of_procedure:
            self._of_procedure[procedure] = _Outcome.MAY_FAIL
            if procedure.kind is Kind.RULES and self._depth < _DEEPEST_QUERY:
                self._depth += 1
                self._of_procedure[procedure] = self._of_rules(procedure.rules)
                self._depth -= 1
        return self._of_procedure[procedure]

    def _of_rules(self, rules: list[Rule]) -> _Outcome:
        for rule in rules:
            takes_anything = all(isinstance(term, Var) for term in rule.head) and len(set(rule.head)) == len(rule.head)
            outcome = self.of_body(rule.body) if takes_anything else _Outcome.MAY_FAIL
            if outcome is _Outcome.ENDS and rule is rules[0]:
                return outcome
            if outcome in (_Outcome.SUCCEEDS, _Outcome.ENDS):
                return _Outcome.SUCCEEDS
            if any(call.procedure.name == builtins.JUST for call in _calls(rule.body)):
                break
        return _Outcome.MAY_FAIL

    def _tests(self, call: Call) -> bool:
        procedure = call.procedure
        if procedure.kind is not Kind.RULES:
            return True
        if procedure.builtin:
            builtin = BUILTINS[procedure.name]
            return builtin.role is Role.CORE and builtin.result == "truth"
        if procedure not in self._is_test:
            self._is_test[procedure] = False
            if self._depth < _DEEPEST_QUERY:
                self._depth += 1
                goals = (goal for rule in procedure.rules for goal in rule.body)
                self._is_test[procedure] = all(type(goal) is Call and self._tests(goal) for goal in goals)
                self._depth -= 1
        return self._is_test[procedure]


def _calls(body: Body) -> Iterator[Call]:
    return (goal for goal in walk(body) if type(goal) is Call)
