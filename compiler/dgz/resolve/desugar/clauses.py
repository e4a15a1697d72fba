"""Reads every clause of the program into the rules and declarations of its procedures."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from copy import copy
from typing import Final

from dgz.diagnostics import Span
from dgz.language import builtins
from dgz.language.limits import MAX_NUMBER, MAX_OBJECTS
from dgz.program.model import NIL, List, Number, Object, Var
from dgz.program.terms import leaves
from dgz.resolve.desugar.access import Expander, ExpansionFailed
from dgz.resolve.desugar.closures import PARAMETER
from dgz.resolve.desugar.declarations import Declarations
from dgz.resolve.desugar.heads import HeadReader
from dgz.resolve.desugar.statements import BodyReader
from dgz.resolve.draft import Call, Rule
from dgz.resolve.lint.variables import SingletonLint
from dgz.resolve.scope import RuleScope, SymbolTable
from dgz.syntax import tree
from dgz.syntax.keywords import DECLARATIONS, SPECIAL
from dgz.syntax.reader import SourceFile
from dgz.syntax.spans import ValueSpans

MAX_VARIABLES: Final = 10_000  # in one rule
_TAKEN: Final = (SPECIAL - DECLARATIONS) | builtins.RESERVED


class ClauseReader:
    def __init__(self, symbols: SymbolTable, spans: dict[str, ValueSpans]) -> None:
        self._symbols = symbols
        self._procedures = symbols.procedures
        self._report = symbols.report
        self._expander = Expander()
        self._bodies = BodyReader(symbols, self._expander)
        self._heads = HeadReader(symbols, self._bodies)
        self._declarations = Declarations(symbols)
        self._lint = SingletonLint(symbols.report, spans)
        self._generated: list[Object] = []
        self.style_rules: dict[str, Rule] = {}  # by the class's name as it is written

    def read(self, files: list[SourceFile]) -> None:
        for file in files:
            for mention in file.tree.objects:
                if self._symbols.add_object(mention.name).number == MAX_OBJECTS + 1:
                    self._too_many_objects(mention.span)
        clauses = list(self._with_topics(files))
        # These two kinds change the meaning of queries, also of those that come before them.
        for clause, topic in clauses:
            if clause.kind == "access":
                self._access(clause, RuleScope(self._symbols, topic))
        for clause, _ in clauses:
            if clause.kind == "rule" and clause.head.name == "global variable $":
                self._declarations.global_variable(clause)
        for clause, topic in clauses:
            if clause.kind == "rule":
                self._clause(clause, RuleScope(self._symbols, topic))
        self._closure_rules()
        # No source can name a generated object, but a story can print one. dialogc counts on from its own variables.
        for number in range(len(self._generated)):
            self._symbols.add_object(f"*{self._heads.variables_made + self._declarations.anonymous + number + 1}")

    def _with_topics(self, files: list[SourceFile]) -> Iterator[tuple[tree.Clause, Object | None]]:
        topic = None
        for file in files:
            for item in file.tree.items:
                if isinstance(item, tree.Mention):
                    topic = self._symbols.add_object(item.name)
                else:
                    yield item, topic

    def _access(self, clause: tree.Clause, scope: RuleScope) -> None:
        head = clause.head
        if head.name in builtins.ALL or head.name in SPECIAL:
            self._taken(head.name, head.span)
            return
        self._bodies.check_arity(head)
        parameters = scope.terms(head.args, head.span)
        counts = Counter(leaf.index for term in parameters for leaf in leaves(term) if isinstance(leaf, Var))
        for index, count in counts.items():
            if count > 1:
                message = f"${scope.variables[index]} appears more than once in the head of this access predicate"
                self._report.error(message, head.span, "use two variables, and unify them in the body")
        calls = []
        for statement in clause.body:
            if isinstance(statement, tree.Query) and statement.name != builtins.JUST:
                calls.append(self._bodies.call(statement, scope))
            else:
                message = "the body of an access predicate can only hold queries"
                self._report.error(message, statement.span, "remove the @ to make it an ordinary rule")
                scope.singletons.clear()
                break
        self._lint.check(scope)
        self._procedures[head.name].access.append(Rule(parameters, tuple(calls), scope.variables, head.span))

    def _clause(self, clause: tree.Clause, scope: RuleScope) -> None:
        head = clause.head
        if head.name in DECLARATIONS:
            self._declaration(clause, scope)
            return
        self._bodies.check_arity(head)
        procedure = self._procedures[head.name]
        parameters, guards = self._heads.read(head, scope)
        self._define(Call(procedure, parameters, False, head.negated, head.span), guards, clause.body, scope)
        if head.name == builtins.STYLE_CLASS and isinstance(head.args[0], tree.Word):
            self.style_rules.setdefault(head.args[0].text, procedure.rules[-1])

    def _declaration(self, clause: tree.Clause, scope: RuleScope) -> None:
        query = self._declarations.subject(clause)
        if query is None:
            return
        call = self._bodies.call(query, scope)
        scope.singletons.clear()
        if clause.head.name == "interface $":
            self._declarations.interface(query)
        elif clause.head.name == "generate $ $":
            self._generate(clause.head, call, scope)
        elif not isinstance(call.args[0], Var):
            self._define(call, [], (), scope)

    def _generate(self, head: tree.Query, call: Call, scope: RuleScope) -> None:
        count = head.args[0]
        assert isinstance(count, tree.Number)
        first = len(self._symbols.objects) + len(self._generated) + 1
        if first + count.value > MAX_OBJECTS + 1:
            self._too_many_objects(head.span)
            return
        for number in range(first, first + count.value):
            self._generated.append(Object(number))
            fact = Call(call.procedure, (self._generated[-1], *call.args[1:]), False, False, head.span)
            self._define(fact, [], (), scope.copy())

    def _too_many_objects(self, span: Span) -> None:
        self._report.error(f"this brings the program to more than {MAX_OBJECTS:,} objects", span)

    def _define(self, head: Call, guards: list[Call], body: tree.Body, scope: RuleScope) -> None:
        if not head.procedure.access:
            self._add_rule(head, guards, body, scope)
            return
        if head.negated:
            message = f"`~` has no effect on a rule for the access predicate @({head.procedure.name})"
            self._report.warning(message, head.span, "negate the predicates that it stands for instead")
        try:
            heads = list(self._expand_head(head, scope, 0))
            self._expander.charge(len(heads[1:]), body, head.span)
        except ExpansionFailed as failure:
            self._report.add(failure.diagnostic)
            return
        if len(heads) != 1:
            for parameter in head.args:
                scope.repeat(parameter)
        for expanded in heads:
            self._add_rule(expanded, [copy(guard) for guard in guards], body, scope.copy())

    def _expand_head(self, head: Call, scope: RuleScope, depth: int) -> Iterator[Call]:
        for inner in self._expander.expand(head, scope, depth):
            if inner.procedure.access:
                yield from self._expand_head(inner, scope, depth + 1)
            else:
                yield inner

    def _add_rule(self, head: Call, guards: list[Call], statements: tree.Body, scope: RuleScope) -> None:
        span, bodies = head.span, self._bodies
        if head.procedure.name in _TAKEN:
            self._taken(head.procedure.name, span)
            bodies.body(statements, scope)  # for its own mistakes, and so that its queries count
            return
        body = tuple([bodies.expanded(guard, scope) if guard.procedure.access else guard for guard in guards])
        body += bodies.body(statements, scope)
        if head.negated:
            body += self._procedures.call(builtins.JUST, (), span), self._procedures.call(builtins.FAIL, (), span)
        if len(scope.variables) > MAX_VARIABLES:
            self._report.error(f"this rule has more than {MAX_VARIABLES:,} variables", span, "split it")
        elif scope.singletons and head.procedure.name != builtins.DEFINE_RESOURCE:
            self._lint.check(scope)
        head.procedure.add_rule(Rule(head.args, body, scope.variables, span))

    def _taken(self, name: str, span: Span) -> None:
        what = "special syntax" if name in SPECIAL else "built in"
        help = "indent it if it belongs to the rule above; otherwise remove it, or choose another name"
        self._report.error(f"({name}) is {what} and cannot be given a definition", span, help)

    def _closure_rules(self) -> None:
        closures = self._symbols.closures.all
        if len(closures) > MAX_NUMBER + 1:
            self._report.error(f"the program has more than {MAX_NUMBER + 1} closures", closures[-1].source.span)
        for closure in closures:
            span = closure.source.span
            scope = RuleScope(self._symbols, closure.topic)
            number = Number(closure.number, names_closure=True)
            value = List((number, *(scope.named(name, span) for name in closure.shared)), NIL)
            head = value, scope.named(PARAMETER, span)
            rule = Rule(head, self._bodies.body(closure.source.body, scope), scope.variables, span)
            self._procedures[builtins.CLOSURES].add_rule(rule)
