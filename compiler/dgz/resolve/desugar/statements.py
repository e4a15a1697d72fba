"""Turns the statements of a rule into draft goals."""

from __future__ import annotations

from dgz.diagnostics import Label, Span, fixes
from dgz.language import builtins
from dgz.program.model import NIL, Var
from dgz.resolve.desugar.access import Expander, ExpansionFailed
from dgz.resolve.desugar.updates import Updates
from dgz.resolve.draft import Body, Call, Goal, Group, Prose
from dgz.resolve.scope import RuleScope, SymbolTable
from dgz.syntax import tree
from dgz.syntax.keywords import DECLARATIONS, LINKS, SPECIAL, STYLED
from dgz.syntax.limits import MAX_PARAMETERS

_FORBID_JUST = frozenset({"stoppable", "log", *STYLED, *LINKS})
_HAVE_OWN_CHECKS = SPECIAL | {builtins.QUERY, builtins.REPEAT_FOREVER, builtins.BODY_STYLE, builtins.DEFINE_RESOURCE}
_LAST_ARGUMENT_AFTER_BODIES = frozenset({"collect $", "accumulate $", "collect words", "determine object $"})


class BodyReader:
    def __init__(self, symbols: SymbolTable, expander: Expander) -> None:
        self._symbols = symbols
        self._procedures = symbols.procedures
        self._report = symbols.report
        self._expander = expander
        self._updates = Updates(symbols)
        self._enclosing: tree.Compound | None = None  # the innermost statement that (just) cannot leave

    def body(self, statements: tree.Body, scope: RuleScope) -> Body:
        goals: list[Goal] = []
        for statement in statements:
            if type(statement) is tree.Query:
                call = self.call(statement, scope)
                goals.append(self.expanded(call, scope) if call.procedure.access else call)
            elif type(statement) is tree.Prose:
                span = statement.span
                items = [item if isinstance(item, str) else scope.term(item, span) for item in statement.items]
                goals.append(Prose(tuple(items), span))
            elif isinstance(statement, tree.Compound):
                goals += self._compound(statement, scope)
        return tuple(goals)

    def call(self, query: tree.Query, scope: RuleScope) -> Call:
        """Leaves an access predicate as it is."""
        procedure = self._procedures[query.name]
        procedure.queried_at.append(query.span)
        call = Call(procedure, scope.terms(query.args, query.span), query.multi, query.negated, query.span)
        if query.name in _HAVE_OWN_CHECKS or len(query.args) > MAX_PARAMETERS:
            self._check(query, call)
        return call

    def _check(self, query: tree.Query, call: Call) -> None:
        name, span = query.name, query.span
        if name == builtins.QUERY:
            call.procedure, call.args = self._procedures[builtins.CLOSURES], (*call.args, NIL)
        elif name == builtins.REPEAT_FOREVER:
            if not query.multi:
                message = "(repeat forever) only repeats as a multi-query"
                offers = [] if query.negated else fixes.insert_before("Make it a multi-query", span, "*")
                self._report.warning(message, span, "write *(repeat forever)", fixes=offers)
        elif name == builtins.BODY_STYLE:
            self._style(query.args[0], name, span)
        elif name in DECLARATIONS or name == builtins.DEFINE_RESOURCE:
            self._report.error(f"({name}) is a declaration, not a query", span, "move it to the left margin")
        elif name not in SPECIAL:
            self.check_arity(query)
        elif query.negated:
            help = "put the whole statement in ~{ }"
            self._report.error(f"({name}) is special syntax and cannot be negated", span, help)
        elif query.multi:
            message = f"({name}) is special syntax and cannot be a multi-query"
            self._report.error(message, span, "remove the `*`", fixes=fixes.remove_first_character("*", span))
        elif name != builtins.JUST:
            self._report.error(f"({name}) is special syntax and cannot stand here", span)
        elif self._enclosing:
            self._report.error(
                f"(just) is not allowed inside ({self._enclosing.kind})",
                span,
                "move it out, or use (at most once) to keep only the first solution",
                (Label(self._enclosing.span, "that statement begins here"),),
            )

    def check_arity(self, query: tree.Query) -> None:
        if len(query.args) > MAX_PARAMETERS:
            message = f"this has {len(query.args)} parameters, and a predicate can have at most {MAX_PARAMETERS}"
            self._report.error(message, query.span, "put some of them in a list")

    def expanded(self, call: Call, scope: RuleScope) -> Goal:
        try:
            return self._expand(call, scope, 0)
        except ExpansionFailed as failure:
            self._report.add(failure.diagnostic)
            return Group("block", (), ((),), call.span)

    def _expand(self, call: Call, scope: RuleScope, depth: int) -> Goal:
        goals = tuple(
            self._expand(inner, scope, depth + 1) if inner.procedure.access else inner
            for inner in self._expander.expand(call, scope, depth)
        )
        only = goals[0] if len(goals) == 1 else None
        if call.negated:
            if isinstance(only, Call) and not only.negated:
                only.negated, only.multi = True, False
                return only
            return Group("not", (), (goals,), call.span)
        if call.multi or all(isinstance(goal, Call) and not goal.multi for goal in goals):
            return only or Group("block", (), (goals,), call.span)
        return Group("at most once", (), (goals,), call.span)

    def _compound(self, statement: tree.Compound, scope: RuleScope) -> Body:
        kind, span, values, style = statement.kind, statement.span, statement.args, ""
        if kind in STYLED:
            style, values = self._style(values[0], kind, span), values[1:]
        last = len(values) - 1 if kind in _LAST_ARGUMENT_AFTER_BODIES else len(values)
        args = scope.terms(values[:last], span)
        outer = self._enclosing
        if kind in _FORBID_JUST:
            self._enclosing = statement
        bodies = tuple([self.body(inner, scope) for inner in statement.bodies])
        self._enclosing = outer
        args += scope.terms(values[last:], span)
        match kind:
            case "now":
                return self._updates.read(statement.bodies[0][0], bodies[0], scope)
            case "determine object $" if not isinstance(args[0], Var) or args[0].index in scope.anonymous:
                help = "name the variable that the generator binds, as in (determine object $Obj)"
                self._report.error("(determine object $) needs a named variable", span, help)
        return (Group(kind, args, bodies, span, style),)

    def _style(self, value: tree.Value, keyword: str, span: Span) -> str:
        if isinstance(value, tree.Word):
            self._symbols.styles_used.setdefault((value.text, keyword), span)
            return value.text
        help = f"write its name with an @, as in ({keyword.replace('$', '@title', 1)}); it cannot be a variable"
        self._report.error(f"the style class of ({keyword}) must be a dictionary word", span, help)
        return ""
