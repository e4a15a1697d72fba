"""Writes out the rules that can run, in the form that the back end takes."""

from __future__ import annotations

from typing import Final, Literal, cast

from dgz.language import builtins
from dgz.program import model
from dgz.program.model import NIL, Builtin, Kind, Predicate, StyleClass, Term
from dgz.program.terms import lower_case
from dgz.resolve.derive.prose import TextRuns
from dgz.resolve.derive.tracing import Tracer, is_traced
from dgz.resolve.derive.trait_facts import FlagFacts
from dgz.resolve.derive.word_maps import WordMaps
from dgz.resolve.draft import COLLECTING, Body, Call, Goal, Group, Procedure, Prose, Rule, Update
from dgz.resolve.evaluation.evaluator import Evaluator
from dgz.syntax.keywords import SELECT_FORMS

_AREAS: Final[dict[str, Literal["div", "span", "status bar", "inline status bar", "link"]]] = {
    "div $": "div",
    "span $": "span",
    "status bar $": "status bar",
    "status bar $ with height $": "status bar",
    "inline status bar $": "inline status bar",
    "link": "link",
    "link $": "link",
}
_ENDS_BODY: Final = frozenset({"fail", "stop"})
_HAS_ALTERNATIVES: Final = frozenset({"$ is one of $", "split $ by $ into $ and $", "object $", "repeat forever"})


class Emitter:
    def __init__(
        self,
        styles: dict[str, StyleClass],
        word_maps: WordMaps,
        evaluator: Evaluator,
        tracer: Tracer | None,
        *,
        debug: bool,
    ) -> None:
        self._styles = styles
        self._word_maps = word_maps
        self._tracer = tracer
        self._debug = debug
        self.flags = FlagFacts(None if tracer else evaluator, self._declare)
        self.styles_used: dict[StyleClass, None] = {}
        self.predicates: dict[Procedure, Predicate] = {}
        self._pending: list[Procedure] = []
        self._sites = 0

    def predicate(self, procedure: Procedure) -> Predicate:
        return self.predicates.get(procedure) or self._declare(procedure, procedure.name)

    def _declare(self, procedure: Procedure, name: str) -> Predicate:
        predicate = self.predicates[procedure] = Predicate(name, procedure.arity, procedure.kind)
        if procedure.kind is Kind.RULES:
            self._pending.append(procedure)
        return predicate

    def finish(self) -> None:
        """Gives rules to the predicates that were asked for, and to those that they query."""
        for procedure in self._pending:
            self.predicates[procedure].rules = [self._rule(procedure, rule) for rule in procedure.rules]

    def _rule(self, procedure: Procedure, rule: Rule) -> model.Rule:
        collecting = bool(procedure.modes & COLLECTING) and rule not in procedure.never_collecting
        body = self._body(rule.body, collecting)
        if self._tracer:
            slashes = next((at for at, goal in enumerate(rule.body) if not _is_slashes(goal)), len(rule.body))
            entry = self._tracer.point("ENTER", procedure.name, rule.head, rule.span)
            body = body[:slashes] + entry + body[slashes:]
        return model.Rule(rule.head, body, rule.variables, rule.span)

    def _body(self, body: Body, collecting: bool) -> model.Body:
        if not body:
            return ()
        goals: list[model.Goal] = []
        text = TextRuns(goals, collecting)
        self._extend(body, goals, text, collecting)
        text.end()
        return tuple(goals)

    def _extend(self, body: Body, goals: list[model.Goal], text: TextRuns, collecting: bool) -> bool:
        """Returns False if nothing after the body can run."""
        for goal in body:
            if type(goal) is Prose:
                text.add(goal)
            elif type(goal) is Call:
                if not self._call(goal.forwarded_from or goal, goals, text):
                    return False
            elif type(goal) is Update:
                text.end()
                goals.append(model.Now(self.predicate(goal.procedure), goal.args, goal.truth, goal.span))
            elif isinstance(goal, Group):
                if goal.kind == "block" or (len(goal.bodies) == 1 and goal.kind in SELECT_FORMS):
                    if not self._extend(goal.bodies[0], goals, text, collecting):
                        return False
                elif goal.kind != "log":
                    text.end()
                    goals += self._group(goal, collecting)
        return True

    def _call(self, call: Call, goals: list[model.Goal], text: TextRuns) -> bool:
        procedure, span = call.procedure, call.span
        name = procedure.name
        spacing = procedure.builtin and call.live and not call.negated and not self._tracer
        if spacing and ((name == "no space" and text.no_space()) or (name == "space" and text.space(span))):
            return True
        text.end()
        if procedure.fails and call.negated:
            return True
        if self._tracer and is_traced(call):
            goals += self._tracer.point("QUERY", name, call.args, span)
        query = self._query(call) if call.live and not procedure.fails else Builtin("fail", (), False, span)
        if call.negated and call.live:
            goals.append(model.If(() if query is None else (query,), (Builtin("fail", (), False, span),), ()))
        elif query is not None:
            goals.append(query)
            return type(query) is not Builtin or query.name not in _ENDS_BODY
        return True

    def _query(self, call: Call) -> model.Goal | None:
        procedure, args, span = call.procedure, call.args, call.span
        if procedure.members is not None:
            bound = not call.may_be_unbound(0)
            return model.Query(self.flags.predicate(procedure, bound, call.multi), args, call.multi and not bound, span)
        if procedure.name not in builtins.DIRECT:
            return model.Query(self.predicate(procedure), args, call.multi, span)
        match procedure.name, args:
            case "$ is one of $", (chosen, model.List(options)) if call.slashes:
                return model.Or(tuple((Builtin("$ = $", (chosen, option), False, span),) for option in options))
            case "trace on" | "trace off", _:
                return model.Now(self._tracer.flag, (), procedure.name == "trace on", span) if self._tracer else None
            case "reset body style", _:
                return model.BodyStyle(None)
            case "body style $", (value,):
                return model.BodyStyle(self._body_style(value))
            case "quit $", _ if self._debug:
                return Builtin("quit $", args, False, span)
            case name, _ if name in builtins.SYNONYMS:
                synonym = builtins.SYNONYMS[name]
                return None if synonym is None else Builtin(synonym, (), False, span)
        return Builtin(procedure.name, args, call.multi and procedure.name in _HAS_ALTERNATIVES, span)

    def _body_style(self, value: Term) -> StyleClass | None:
        named = (name for name in self._styles if model.Word(lower_case(name)) == value)
        return self._style(next(named, ""))

    def _style(self, name: str) -> StyleClass | None:
        style = self._styles.get(name)
        if style:
            self.styles_used[style] = None
        return style

    def _group(self, group: Group, collecting: bool) -> model.Body:
        kind, args = group.kind, group.args
        if kind in ("if", "exhaust") and _fails_at_once(group.bodies[0]):
            return self._body(group.bodies[2], collecting) if kind == "if" else ()
        if kind == "determine object $":
            generator, words = self._body(group.bodies[0], collecting), self._body(group.bodies[1], True)
            return (model.DetermineObject(args[0], generator, words, args[1], self._word_maps.map_for(group)),)
        bodies = tuple([self._body(body, collecting or kind == "collect words") for body in group.bodies])
        goal: model.Goal
        match kind:
            case "if":
                goal = model.If(*bodies)
            case "or":
                goal = model.Or(bodies)
            case "not":
                goal = model.If(bodies[0], (Builtin("fail", (), False, group.span),), ())
            case "at most once":
                return _once(bodies[0])
            case "exhaust":
                goal = model.Exhaust(bodies[0])
            case "stoppable":
                goal = model.Stoppable(bodies[0])
            case "collect $" | "accumulate $":
                goal = model.Collect("values" if kind == "collect $" else "sum", args[0], bodies[0], args[1])
            case "collect words":
                goal = model.Collect("words", NIL, bodies[0], args[0])
            case _ if kind in _AREAS:
                height = args[0] if kind == "status bar $ with height $" else None
                goal = model.Area(_AREAS[kind], self._style(group.style), height, bodies[0])
            case _:
                self._sites += 1
                goal = model.Select(cast(model.SelectForm, kind), bodies, self._sites - 1)
        return (goal,)


def _once(body: model.Body) -> model.Body:
    if len(body) == 1 and isinstance(only := body[0], model.Query | Builtin):
        only.multi = False
        return body
    return (model.Once(body),)


def _fails_at_once(body: Body) -> bool:
    first = body[0] if body else None
    if isinstance(first, Group) and first.kind == "block":
        return _fails_at_once(first.bodies[0])
    return isinstance(first, Call) and first.procedure.fails and not first.negated


def _is_slashes(goal: Goal) -> bool:
    return isinstance(goal, Call) and goal.slashes
