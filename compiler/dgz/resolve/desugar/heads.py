"""Takes the slashes and nested queries out of a rule head."""

from dgz.diagnostics import Span
from dgz.language import builtins
from dgz.program.model import NIL, List, Term, Var
from dgz.program.terms import make_list
from dgz.resolve.desugar.statements import BodyReader
from dgz.resolve.draft import Call
from dgz.resolve.scope import RuleScope, SymbolTable
from dgz.syntax import tree


class HeadReader:
    def __init__(self, symbols: SymbolTable, bodies: BodyReader) -> None:
        self._symbols = symbols
        self._report = symbols.report
        self._bodies = bodies
        self.variables_made = 0

    def read(self, head: tree.Query, scope: RuleScope) -> tuple[tuple[Term, ...], list[Call]]:
        """Returns the parameters, and the queries that must begin the body."""
        guards: list[Call] = []
        return tuple([self._parameter(value, scope, head.span, guards) for value in head.args]), guards

    def _parameter(self, value: tree.Value, scope: RuleScope, span: Span, guards: list[Call]) -> Term:
        if value.sugar and type(value) is not tree.Topic:
            if isinstance(value, tree.List):
                parts = tuple([self._parameter(part, scope, span, guards) for part in value.parts])
                return make_list(parts) if value.tail is None else make_list(parts[:-1], parts[-1])
            if isinstance(value, tree.Slashes):
                return self._slashes(value, scope, guards)
            if isinstance(value, tree.Query):
                return self._nested(value, scope, guards)
        return scope.term(value, span)

    def _slashes(self, slashes: tree.Slashes, scope: RuleScope, guards: list[Call]) -> Term:
        options = scope.terms(tuple(slashes.options), slashes.span)
        if isinstance(options[0], List) or any(isinstance(option, Var | List) for option in options[1:]):
            help = "write a rule for each alternative"
            self._report.error("`/` can only separate objects, words, numbers and []", slashes.span, help)
        chosen = scope.fresh()
        self.variables_made += 1
        one_of = self._symbols.procedures[builtins.IS_ONE_OF]
        guards.append(Call(one_of, (chosen, List(options, NIL)), True, False, slashes.span, slashes=True))
        return chosen

    def _nested(self, query: tree.Query, scope: RuleScope, guards: list[Call]) -> Term:
        call = self._bodies.call(query, scope)
        guards.append(call)
        if not call.args or not isinstance(call.args[0], Var):
            message = "the first parameter of a query nested in a rule head must be a variable"
            help = "that variable is the rule's parameter, as in (descr (door $)); or move the query to the body"
            self._report.error(message, query.span, help)
            return NIL
        if call.args[0].index in scope.anonymous:
            self.variables_made += 1
        scope.repeat(call.args[0])
        return call.args[0]
