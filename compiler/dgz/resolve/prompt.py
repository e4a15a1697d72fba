"""Makes a rule of a line that is typed at the debugger's prompt, without reading the program again."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from dgz.diagnostics import Report, Span
from dgz.diagnostics.suggest import nearest
from dgz.language import builtins
from dgz.options import Options
from dgz.program import model, walk
from dgz.program.model import Kind, Program
from dgz.resolve import draft
from dgz.resolve.builder import PredicateBuilder
from dgz.resolve.check import CheckedProgram
from dgz.resolve.derive.solver import Solver
from dgz.resolve.derive.word_maps import WordMaps
from dgz.resolve.desugar.access import Expander
from dgz.resolve.desugar.statements import BodyReader
from dgz.resolve.scope import RuleScope, SymbolTable
from dgz.resolve.specialise import specialise_rule
from dgz.syntax import tree
from dgz.syntax.parser import parse

PROMPT: Final = Span("(prompt)", 1, 1)
# A built-in with this before its name reports a solution. No source can write such a name.
_REPORT: Final = "(solution) "
_ONLY_QUERIES: Final = "Only queries, multi-queries, and '(now)'-expressions may be entered interactively."


def is_report(name: str) -> bool:
    return name.startswith(_REPORT)


def reported_name(name: str) -> str:
    return name.removeprefix(_REPORT)


def read_prompt(
    line: str, checked: CheckedProgram, program: Program, options: Options, report: Report
) -> model.Rule | None:
    """The rule looks for every solution, and reports each query as it succeeds.

    After a statement such as (collect $), it reports what that has made, as a query to ($ = $).
    """
    file = parse(PROMPT.path, f"(prompt) {line}\n", options.word_separators, report)
    clause = file.items[0] if file.items else None
    if report.has_errors or not isinstance(clause, tree.Clause):
        return None
    symbols = SymbolTable(report, checked.procedures)
    for name in program.objects:
        symbols.add_object(name)
    for mention in file.objects:
        if mention.name not in symbols.objects:
            meant = nearest(mention.name, program.objects)
            report.error(f"There is no object #{mention.name}.", help=meant and f"Did you mean #{meant}?")
    if any(isinstance(statement, tree.Prose) for statement in clause.body):
        report.error(_ONLY_QUERIES)
    if report.has_errors:
        return None

    scope, reader = RuleScope(symbols, None), BodyReader(symbols, Expander())
    parts = [_read(statement, reader, scope) for statement in clause.body]
    if symbols.closures.all:
        report.error("Closures cannot be defined interactively.")
    if report.has_errors:
        return None
    body = tuple(_build(parts, scope, checked, program, options))
    _check_names(body, program, report)
    return None if report.has_errors else model.Rule((), (model.Exhaust(body),), scope.variables, PROMPT)


def _read(statement: tree.Statement, reader: BodyReader, scope: RuleScope) -> tuple[draft.Body, model.Body]:
    """Its goals, and the one that reports its success."""
    if isinstance(statement, tree.Query):
        call = reader.call(statement, scope)
        solution = _report(call.procedure.name, call.args) if not statement.negated else ()
        return (reader.expanded(call, scope) if call.procedure.access else call,), solution
    goals = reader.body((statement,), scope)
    match goals:
        case (draft.Group(kind="collect $" | "collect words" | "accumulate $", args=(*_, result)),):
            return goals, _report("into $", (result,))
    return goals, ()


def _report(name: str, args: tuple[model.Term, ...]) -> model.Body:
    return (model.Builtin(_REPORT + name, args, False, PROMPT),)


def _build(
    parts: list[tuple[draft.Body, model.Body]],
    scope: RuleScope,
    checked: CheckedProgram,
    program: Program,
    options: Options,
) -> Iterator[model.Goal]:
    builder = PredicateBuilder(
        target=program.target,
        styles=checked.styles,
        word_maps=WordMaps(len(program.objects), program.dictionary),
        solver=Solver(program.objects, options),
        tracer=None,
        as_written=True,
        keeps_exit_status=True,
    )
    for goals, solution in parts:
        rule = draft.Rule((), goals, scope.variables, PROMPT)
        specialise_rule(rule, checked.procedures, program.target)
        yield from builder.rule(checked.procedures[builtins.ENTRY], rule).body
        yield from solution


def _check_names(body: model.Body, program: Program, report: Report) -> None:
    kinds = {
        predicate.name: predicate.kind
        for predicate in program.predicates
        if predicate.rules or predicate.kind is not Kind.RULES
    }
    for goal in walk.walk(body):
        if isinstance(goal, model.Now) and kinds.get(goal.predicate.name, Kind.RULES) is Kind.RULES:
            report.error("Cannot modify non-dynamic predicate.")
        elif isinstance(goal, model.Query) and goal.predicate.name not in kinds:
            meant = nearest(goal.predicate.name, [*kinds, *builtins.PUBLIC])
            report.note(f"({goal.predicate.name}) has no rules.", help=meant and f"Did you mean ({meant})?")
