"""Checks (global variable $), (generate $ $) and (interface $)."""

from typing import Final

from dgz.diagnostics import Label
from dgz.program.bitsets import bitset
from dgz.program.model import Kind
from dgz.resolve.draft import Interface
from dgz.resolve.scope import SymbolTable
from dgz.syntax import tree
from dgz.syntax.keywords import SPECIAL

_EXAMPLES: Final = {
    "global variable $": "(global variable (current score 0)), with exactly one parameter",
    "generate $ $": "(generate 10 (marble $))",
    "interface $": "(interface (name of $<Obj is $>Name))",
}


class Declarations:
    def __init__(self, symbols: SymbolTable) -> None:
        self._procedures = symbols.procedures
        self._report = symbols.report
        self.anonymous = 0  # how many have a bare `$` as their first parameter

    def subject(self, clause: tree.Clause) -> tree.Query | None:
        """The query that a well-formed declaration is about."""
        query = _subject(clause)
        if query is None:
            name = clause.head.name
            self._report.error(f"this ({name}) declaration is malformed", clause.head.span, f"write {_EXAMPLES[name]}")
        elif query.args[:1] == (tree.Variable(""),):
            self.anonymous += 1
        return query

    def global_variable(self, clause: tree.Clause) -> None:
        query = _subject(clause)
        if query is None:
            return
        procedure = self._procedures[query.name]
        if procedure.builtin or procedure.access:
            what = "built in" if procedure.builtin else "an access predicate"
            message = f"({query.name}) is {what}, so it cannot be a global variable"
            self._report.error(message, query.span, "choose another name")
        elif procedure.dynamic_at:
            related = (Label(procedure.dynamic_at, "the first declaration is here"),)
            message = f"the global variable ({query.name}) is declared more than once"
            self._report.warning(message, query.span, "remove one; the first initial value counts", related)
        else:
            procedure.kind, procedure.dynamic_at = Kind.GLOBAL_VARIABLE, query.span

    def interface(self, query: tree.Query) -> None:
        procedure = self._procedures[query.name]
        if procedure.interface:
            related = (Label(procedure.interface.span, "the first one is here"),)
            self._report.error(f"({query.name}) already has an interface", query.span, "remove one of them", related)
            return
        marks = [arg.name[:1] for arg in query.args if isinstance(arg, tree.Variable)]
        if len(marks) < len(query.args):
            help = "name it $<In if it must be bound before the query, or $>Out if it is bound after it"
            self._report.error("every parameter of an interface must be a variable", query.span, help)
        bound_in = bitset(position for position, mark in enumerate(marks) if mark == "<")
        bound_out = bitset(position for position, mark in enumerate(marks) if mark == ">")
        procedure.interface = Interface(bound_in, bound_out, query.span)


def _subject(clause: tree.Clause) -> tree.Query | None:
    """It is nested in the head, or else it is the body and shares its first parameter with the head."""
    name, last = clause.head.name, clause.head.args[-1]
    statements = (last, *clause.body) if isinstance(last, tree.Query) else clause.body
    query = statements[0] if statements else None
    if not isinstance(query, tree.Query) or query.negated or query.name in SPECIAL:
        return None
    if name == "interface $":
        return query
    if len(statements) > 1 or not query.args or (query is not last and query.args[0] != last):
        return None
    well_formed = isinstance(clause.head.args[0], tree.Number) if name == "generate $ $" else len(query.args) == 1
    return query if well_formed else None
