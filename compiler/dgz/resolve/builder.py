"""Turns draft procedures into the predicates of a Program, each when something first queries it."""

from __future__ import annotations

from typing import Final, cast

from dgz.language import builtins
from dgz.language.capabilities import Target
from dgz.program import model
from dgz.program.model import Builtin, Kind, Predicate, StyleClass, Term
from dgz.program.terms import lower_case, object_numbers
from dgz.resolve.compounds import control_goal, failure, negation
from dgz.resolve.derive.prose import TextRuns
from dgz.resolve.derive.solver import Solver
from dgz.resolve.derive.tracing import Tracer, is_traced
from dgz.resolve.derive.trait_facts import FlagPredicates
from dgz.resolve.derive.word_maps import WordMaps
from dgz.resolve.draft import Body, Call, Goal, Group, Output, Procedure, Prose, Rule, Update
from dgz.syntax.keywords import SELECT_FORMS

_AREAS: Final[dict[str, model.AreaKind]] = {
    "div $": "div",
    "span $": "span",
    "status bar $": "status bar",
    "status bar $ with height $": "status bar",
    "inline status bar $": "inline status bar",
    "link": "link",
    "link $": "link",
    "link resource number $": "resource link",
    "log": "log",
}


class PredicateBuilder:
    """Unless the program is wanted as written, what cannot run is left out, and fixed flags become facts."""

    def __init__(
        self,
        *,
        target: Target,
        styles: dict[str, StyleClass],
        word_maps: WordMaps,
        solver: Solver,
        tracer: Tracer | None,
        as_written: bool,
        keeps_exit_status: bool,
    ) -> None:
        self._target = target
        self._styles = styles
        self._word_maps = word_maps
        self._tracer = tracer
        self._as_written = as_written
        self._keeps_exit_status = keeps_exit_status
        self._pending: list[Procedure] = []
        self._select_count = 0
        self.flags = FlagPredicates(None if tracer else solver, self._declare)
        self.styles_used: dict[StyleClass, None] = {}  # an ordered set
        self.predicates: dict[Procedure, Predicate] = {}

    def predicate(self, procedure: Procedure) -> Predicate:
        """It has no rules until `build_rules` is called."""
        return self.predicates.get(procedure) or self._declare(procedure, procedure.name)

    def _declare(self, procedure: Procedure, name: str) -> Predicate:
        predicate = self.predicates[procedure] = Predicate(name, procedure.arity, procedure.kind)
        if self._as_written and procedure.members is not None:
            predicate.members = frozenset(object_numbers(procedure.members))
        if procedure.kind is Kind.RULES or self._as_written:
            self._pending.append(procedure)
        return predicate

    def build_rules(self) -> None:
        """Gives rules to the predicates that were asked for, and to those that they query."""
        for procedure in self._pending:  # which grows meanwhile
            drafts = procedure.written_rules if self._as_written else procedure.rules
            rules = [self.rule(procedure, rule) for rule in drafts]
            if procedure.kind is Kind.RULES:
                self.predicates[procedure].rules = rules
            else:
                self.predicates[procedure].initial_rules = rules

    def rule(self, procedure: Procedure, rule: Rule) -> model.Rule:
        collecting = Output.COLLECTED in procedure.outputs and rule not in procedure.never_collecting
        body = self._body(rule.body, collecting or self._as_written)
        slashes = _count_slashes(rule.body)
        if self._tracer:
            entry = self._tracer.point("ENTER", procedure.name, rule.head, rule.span)
            body = body[:slashes] + entry + body[slashes:]
        return model.Rule(rule.head, body, rule.variables, rule.span, slashes)

    def _body(self, body: Body, collecting: bool) -> model.Body:
        """`collecting` says whether it may run inside (collect words)."""
        if not body:
            return ()
        goals: list[model.Goal] = []
        text = TextRuns(goals, collecting)
        self._extend(body, goals, text, collecting)
        text.end()
        return tuple(goals)

    def _extend(self, body: Body, goals: list[model.Goal], text: TextRuns, collecting: bool) -> bool:
        """Appends to `goals`. Returns False if what follows the body is to be left out, as it cannot run."""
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
                elif goal.kind != "log" or self._target.debugs:
                    text.end()
                    goals += self._group(goal, collecting)
        return True

    def _call(self, call: Call, goals: list[model.Goal], text: TextRuns) -> bool:
        """Like `_extend`, for one query."""
        if self._joins_text(call, text):
            return True
        text.end()
        live = call.live or self._as_written
        fails = call.procedure.fails and not self._as_written
        if fails and call.negated:
            return True
        if self._tracer and is_traced(call):
            goals += self._tracer.point("QUERY", call.procedure.name, call.args, call.span)
        query = self._query(call) if live and not fails else failure(call.span)
        if call.negated and live:
            goals.append(negation(() if query is None else (query,), call.span))
            return True
        if query is None:
            return True
        goals.append(query)
        ends_body = type(query) is Builtin and query.name in (builtins.FAIL, builtins.STOP)
        return self._as_written or not ends_body

    def _joins_text(self, call: Call, text: TextRuns) -> bool:
        """Lets the run of text take in a (space) or (no space), unless a trace may have to show that query."""
        if not call.procedure.builtin or not call.live or call.negated or self._tracer or self._as_written:
            return False
        if call.procedure.name == builtins.NO_SPACE:
            return text.no_space()
        return call.procedure.name == builtins.SPACE and text.space(call.span)

    def _query(self, call: Call) -> model.Goal | None:
        procedure, args, span = call.procedure, call.args, call.span
        if procedure.members is not None and not self._as_written:
            bound = not call.may_be_unbound(0)
            return model.Query(self.flags.predicate(procedure, bound, call.multi), args, call.multi and not bound, span)
        if procedure.name in builtins.DIRECT:
            return self._builtin(call)
        return model.Query(self.predicate(procedure), args, call.multi, span)

    def _builtin(self, call: Call) -> model.Goal | None:
        """None if it has no effect on this target."""
        name, args, span = call.procedure.name, call.args, call.span
        match name, args:
            case builtins.IS_ONE_OF, (chosen, model.List(options)) if call.slashes:
                return model.Or(tuple((Builtin(builtins.UNIFY, (chosen, option), False, span),) for option in options))
            case builtins.TRACE_ON | builtins.TRACE_OFF, _ if not self._as_written:
                return model.Now(self._tracer.flag, (), name == builtins.TRACE_ON, span) if self._tracer else None
            case _ if name in self._target.fixed_outcomes:
                return None if self._target.fixed_outcomes[name] else failure(span)
            case builtins.SUPPORTS_COLOUR, _:
                return Builtin(builtins.SUPPORTS_COLOR, (), False, span)
            case builtins.QUIT_WITH_STATUS, _ if not self._keeps_exit_status:
                return Builtin(builtins.QUIT, (), False, span)
            case builtins.RESET_BODY_STYLE, _:
                return model.BodyStyle(None)
            case builtins.BODY_STYLE, (value,):
                return model.BodyStyle(self._body_style(value))
        return Builtin(name, args, call.multi and builtins.BUILTINS[name].nondeterministic, span)

    def _body_style(self, value: Term) -> StyleClass | None:
        for name in self._styles:
            if model.Word(lower_case(name)) == value:
                return self._style(name)
        return None

    def _style(self, name: str) -> StyleClass | None:
        style = self._styles.get(name)
        if style:
            self.styles_used[style] = None
        return style

    def _group(self, group: Group, collecting: bool) -> model.Body:
        kind, args = group.kind, group.args
        if kind in ("if", "exhaust") and not self._as_written and _fails_at_once(group.bodies[0]):
            return self._body(group.bodies[2], collecting) if kind == "if" else ()
        if kind == "determine object $":
            generator = self._body(group.bodies[0], collecting)
            words = self._body(group.bodies[1], collecting=True)
            word_map = self._word_maps.map_for(group)
            return (model.DetermineObject(args[0], generator, words, args[1], word_map, group.span),)
        bodies = tuple([self._body(body, collecting or kind == "collect words") for body in group.bodies])
        if goal := control_goal(group, bodies):
            return (goal,)
        if kind in _AREAS:
            return (self._area(group, bodies[0]),)
        select = model.Select(cast(model.SelectForm, kind), bodies, self._select_count, group.span)
        self._select_count += 1
        return (select,)

    def _area(self, group: Group, body: model.Body) -> model.Area:
        area = model.Area(_AREAS[group.kind], self._style(group.style), None, body, span=group.span)
        if group.kind == "status bar $ with height $":
            area.height = group.args[0]
        elif group.kind == "link resource number $" or (group.kind == "link $" and self._target.links):
            area.destination = group.args[0]
        return area


def _fails_at_once(body: Body) -> bool:
    first = body[0] if body else None
    if isinstance(first, Group) and first.kind == "block":
        return _fails_at_once(first.bodies[0])
    return isinstance(first, Call) and first.procedure.fails and not first.negated


def _count_slashes(body: tuple[Goal, ...]) -> int:
    """How many goals at the start of a body stand for slashes in the head."""
    for count, goal in enumerate(body):
        if type(goal) is not Call or not goal.slashes:
            return count
    return len(body)
