"""Runs draft rules on the evaluator, before there is a Program, and refuses what needs a running story.

A rule is translated when it is first needed. A goal that cannot run at compile time becomes a command to the host,
whose name says what the goal would have done.
"""

from __future__ import annotations

import sys
from collections.abc import Generator
from functools import cache
from typing import Final, cast

from dgz.diagnostics import Span
from dgz.evaluate import events, values
from dgz.evaluate.host import Host
from dgz.evaluate.machine import Machine
from dgz.evaluate.procedure import RuleCode
from dgz.evaluate.values import Pair, RunTimeError, Value, Variable
from dgz.evaluate.words import Lexicon
from dgz.language import builtins
from dgz.options import Options
from dgz.program import model
from dgz.program.model import NIL, Kind, Predicate, Program, Term
from dgz.program.terms import lower_case, make_list, object_numbers
from dgz.resolve.compounds import control_goal, failure, negation
from dgz.resolve.derive.solver import Arguments, Budget, NeedsRunningStory, TooLong
from dgz.resolve.draft import Body, Call, Goal, Group, Procedure, Prose, Rule, Update
from dgz.syntax.keywords import SELECT_FORMS
from dgz.syntax.limits import MAX_NESTING

_ON_WORDS: Final = frozenset({builtins.IS_UNKNOWN_WORD, builtins.SPLIT_WORD, builtins.JOIN_WORDS})
_FAILING: Final = frozenset({builtins.SUPPORTS_LINKS})
_WITHOUT_EFFECT: Final = frozenset({builtins.BREAKPOINT, builtins.CLEAR_LINKS, builtins.CLEAR_DIV, builtins.CLEAR_OLD})


class RuleRunner:
    def __init__(self, objects: list[str], options: Options, budget: Budget) -> None:
        host, nothing = _NoStory(options), Predicate("", 0)
        program = Program([], nothing, nothing, objects, [], [], [], model.Metadata())
        self._translator = _Translator(host)
        self._machine = _DraftMachine(program, host, self._translator)
        self._objects = {each: model.Object(number) for number, each in enumerate(self._machine.world.objects, 1)}
        self._budget = budget

    def solutions(self, rule: Rule, args: tuple[model.Object | None, ...]) -> Generator[Arguments, None, bool]:
        """Returns whether a (just) or a (stop) has ruled out the rules that follow."""
        machine, budget = self._machine, self._budget
        given = [Variable() if arg is None else machine.constants.ground(arg) for arg in args]
        machine.ask(self._translator.rule(rule), *given)
        while True:
            before = machine.steps
            pause = machine.run(budget.left + 1)
            budget.spend(machine.steps - before, pause.place.span)
            if pause.reason == "no solution":
                return machine.was_cut
            if pause.reason != "solution":
                raise TooLong(pause.place.span)  # a list contains itself
            try:
                yield tuple([self._term(value, 0, {}) for value in given])
            except RunTimeError:
                raise TooLong(pause.place.span) from None

    def _term(self, value: Value, depth: int, known: dict[Pair, Term | None]) -> Term | None:
        """None if there is an unbound variable in it. Elements that are shared stay shared."""
        match value := values.resolve(value):
            case values.Object():
                return self._objects[value]
            case int():
                return model.Number(value)
            case values.Word():
                return model.Word(value.stem)
            case values.Nil():
                return NIL
            case Variable():
                return None
        if depth > MAX_NESTING:
            raise TooLong
        if value not in known:
            items, tail = values.elements(value)
            self._budget.spend(len(items))
            terms = [term for item in (*items, tail) if (term := self._term(item, depth + 1, known)) is not None]
            if type(items[0]) is int and items[0] in self._machine.constants.closures_met:
                terms[0] = model.Number(items[0], names_closure=True)  # so that it outlives a reload
            known[value] = make_list(tuple(terms[:-1]), terms[-1]) if len(terms) > len(items) else None
        return known[value]


class _EveryWord(Lexicon):
    """A word that an initial value holds is put in the dictionary, so none is unknown."""

    longest_joined = 256

    def read(self, token: str) -> Value:
        value = super().read(token)
        return value if type(value) is int else self.word(token)


class _NoStory(Host):
    """Its random numbers are dialogc's, so every build is the same."""

    def show(self, event: events.Event) -> None:
        raise NeedsRunningStory(event.name if isinstance(event, events.Command) else "prints text", event.span)

    def holds(self, name: str) -> bool:
        raise AssertionError(name)

    def measure(self, name: str) -> int | None:
        raise AssertionError(name)

    def lexicon_for(self, program: Program) -> Lexicon:
        return _EveryWord(program, self.options.word_separators)


class _DraftMachine(Machine):
    def __init__(self, program: Program, host: Host, translator: _Translator) -> None:
        self._translator = translator
        super().__init__(program, host, most_alive=sys.maxsize)  # the budget bounds its memory

    def predicate(self, name: str) -> Predicate:
        return self._translator.predicate(name)

    def counter_name(self, code: RuleCode, select: model.Select) -> str:
        return str(select.site)


class _Translator:
    def __init__(self, host: Host) -> None:
        self.rule = cache(self._rule)
        self._host = host
        self._queried: dict[str, Procedure] = {}
        self._select_count = 0

    def predicate(self, name: str) -> Predicate:
        procedure = self._queried[name]
        members = None if procedure.members is None else frozenset(object_numbers(procedure.members))
        return Predicate(name, procedure.arity, rules=[self.rule(rule) for rule in procedure.rules], members=members)

    def _rule(self, rule: Rule) -> model.Rule:
        return model.Rule(rule.head, self._body(rule.body), rule.variables, rule.span)

    def _body(self, body: Body) -> model.Body:
        return tuple([translated for goal in body for translated in self._goal(goal)])

    def _goal(self, goal: Goal) -> model.Body:
        match goal:
            case Call():
                return (negation(self._call(goal), goal.span),) if goal.negated else self._call(goal)
            case Group():
                return self._group(goal)
            case Update():
                return self._refusal(f"changes ({goal.procedure.name})", goal.span)
            case Prose():
                return tuple([_prose(item, goal) for item in goal.items])

    def _call(self, call: Call) -> model.Body:
        procedure, name, span = call.procedure, call.procedure.name, call.span
        if name not in builtins.DIRECT:
            if procedure.kind is not Kind.RULES and not _lists_initial_state(call):
                return self._refusal(f"depends on ({name}), which is dynamic too", span)
            self._queried[name] = procedure
            return (model.Query(Predicate(name, procedure.arity), call.args, call.multi, span),)
        if builtins.BUILTINS[name].role is builtins.Role.CORE or name in _ON_WORDS:
            return (model.Builtin(name, call.args, call.multi, span),)
        if name in _FAILING:
            return (failure(span),)
        if name in _WITHOUT_EFFECT:
            return ()
        return self._refusal(f"queries ({name})", span, unless_collecting=name in builtins.LAYOUT)

    def _group(self, group: Group) -> model.Body:
        kind, args = group.kind, group.args
        if kind == "log":
            return ()
        bodies = tuple([self._body(body) for body in group.bodies])
        if goal := control_goal(group, bodies):
            return (goal,)
        if kind in SELECT_FORMS:
            self._select_count += 1
            return (model.Select(cast(model.SelectForm, kind), bodies, self._select_count, group.span),)
        match kind:
            case "block":
                return bodies[0]
            case "determine object $":
                return (model.DetermineObject(args[0], bodies[0], bodies[1], args[1], model.WordMap({}, None)),)
            case "link" | "link $":
                return (model.Once(bodies[0]),)
        return *self._refusal(f"opens a ({kind})", group.span, unless_collecting=True), model.Once(bodies[0])

    def _refusal(self, action: str, span: Span, unless_collecting: bool = False) -> model.Body:
        if unless_collecting:
            self._host.silenced |= {action}
        return (model.Builtin(action, (), False, span),)


def _prose(item: str | Term, prose: Prose) -> model.Goal:
    if not isinstance(item, str):
        return model.Print(item, prose.span)
    words = (lower_case(item),) if item and prose.collectable else ()
    return model.Text(item, words, True, True, span=prose.span)


def _lists_initial_state(call: Call) -> bool:
    """Asking which objects have a dynamic property gives those of its rules, as in dialogc."""
    per_object = call.procedure.kind not in (Kind.GLOBAL_FLAG, Kind.GLOBAL_VARIABLE)
    return per_object and call.may_be_unbound(0)
