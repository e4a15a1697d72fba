"""Turns the values of one rule into terms, and numbers its variables."""

from __future__ import annotations

from dataclasses import dataclass, field

from dgz.diagnostics import Report, Span
from dgz.program.model import NIL, List, Number, Object, Term, Var, Word
from dgz.program.terms import leaves, lower_case, make_list, variable
from dgz.resolve.desugar.closures import Closures
from dgz.resolve.draft import Procedures
from dgz.syntax import tree


@dataclass(slots=True)
class SymbolTable:
    """What the whole program shares."""

    report: Report
    procedures: Procedures = field(default_factory=Procedures)
    objects: dict[str, Object] = field(default_factory=dict)
    words: dict[str, Word] = field(default_factory=dict)  # by their spelling in the source
    closures: Closures = field(default_factory=Closures)
    styles_used: dict[tuple[str, str], Span] = field(default_factory=dict)  # by class and keyword

    def add_object(self, name: str) -> Object:
        return self.objects.setdefault(name, Object(len(self.objects) + 1))


class RuleScope:
    __slots__ = ("_by_name", "_symbols", "anonymous", "singletons", "topic", "variables")

    def __init__(self, symbols: SymbolTable, topic: Object | None) -> None:
        self._symbols = symbols
        self._by_name: dict[str, Var] = {}
        self.topic = topic
        self.variables: list[str] = []
        self.anonymous: set[int] = set()  # each is a `$` that occurs nowhere else
        self.singletons: dict[int, Span] = {}  # the named variables met only once so far, and in which statement

    def copy(self) -> RuleScope:
        other = RuleScope(self._symbols, self.topic)
        other._by_name, other.variables = dict(self._by_name), list(self.variables)
        other.anonymous, other.singletons = set(self.anonymous), dict(self.singletons)
        return other

    def fresh(self, anonymous: bool = False) -> Var:
        index = len(self.variables)
        self.variables.append("")
        if anonymous:
            self.anonymous.add(index)
        return variable(index)

    def named(self, name: str, span: Span) -> Var:
        found = self._by_name.get(name)
        if found is not None:
            self.singletons.pop(found.index, None)
            return found
        if not name:
            return self.fresh(anonymous=True)
        found = self._by_name[name] = variable(len(self.variables))
        self.variables.append(name)
        self.singletons[found.index] = span
        return found

    def repeat(self, term: Term) -> None:
        """Notes that a term will stand in more than one place."""
        for leaf in leaves(term):
            if isinstance(leaf, Var):
                self.anonymous.discard(leaf.index)
                self.singletons.pop(leaf.index, None)

    def terms(self, values: tuple[tree.Value, ...], span: Span) -> tuple[Term, ...]:
        return tuple([self.term(value, span) for value in values]) if values else ()

    def term(self, value: tree.Value, span: Span) -> Term:
        if type(value) is tree.Variable:
            return self.named(value.name, span)
        if type(value) is tree.Object:
            return self._symbols.objects[value.name]
        if type(value) is tree.Word:
            words = self._symbols.words
            if value.text not in words:
                words[value.text] = Word(lower_case(value.text))
            return words[value.text]
        if type(value) is tree.List:
            items = self.terms(value.items, span)
            if value.tail is None:
                return List(items, NIL) if items else NIL
            return make_list(items, self.term(value.tail, span))
        if type(value) is tree.Number:
            return Number(value.value)
        return self._sugar(value, span)

    def _sugar(self, value: tree.Value, span: Span) -> Term:
        report = self._symbols.report
        if isinstance(value, tree.Topic):
            if self.topic is not None:
                return self.topic
            help = "put an object such as #lamp on a line of its own above, or write \\* for the character itself"
            report.error("`*` stands for the current topic, but there is none yet", span, help)
        elif isinstance(value, tree.Closure):
            closure = self._symbols.closures.find(value, self.topic)
            shared = {name: self.named(name, value.span) for name in closure.mentions}
            return List((Number(closure.number, names_closure=True), *(shared[name] for name in closure.shared)), NIL)
        elif isinstance(value, tree.Slashes):
            help = "use ($Value is one of [...]) here, or write \\/ for the character itself"
            report.error("`/` only separates values in the head of an ordinary rule", value.span, help)
            self._excuse(value.options, span)
        elif isinstance(value, tree.Query):
            help = "make it a query of its own, or put it in { } to pass it as a closure; is a `)` missing before it?"
            report.error("a query can only be nested directly in the head of an ordinary rule", value.span, help)
            self._symbols.procedures[value.name].queried_at.append(value.span)
            self._excuse(list(value.args), span)
        return NIL

    def _excuse(self, values: list[tree.Value], span: Span) -> None:
        """Keeps the variables in a misplaced value from being reported as singletons too."""
        for value in values:
            self.repeat(self.term(value, span))
