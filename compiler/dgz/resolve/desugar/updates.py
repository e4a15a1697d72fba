"""Reads what follows (now), and makes dynamic the predicates that it changes."""

from collections.abc import Iterator

from dgz.diagnostics import fixes
from dgz.language import builtins
from dgz.program.model import Kind, Term, Var
from dgz.resolve.draft import Body, Call, Goal, Group, Update
from dgz.resolve.scope import RuleScope, SymbolTable
from dgz.syntax import tree

_KINDS_BY_ARITY = (Kind.GLOBAL_FLAG, Kind.OBJECT_FLAG, Kind.OBJECT_VARIABLE)


class Updates:
    def __init__(self, symbols: SymbolTable) -> None:
        self._procedures = symbols.procedures
        self._report = symbols.report

    def read(self, written: tree.Statement, goals: Body, scope: RuleScope) -> Body:
        """`goals` is the statement with its access predicates expanded."""
        if isinstance(written, tree.Query) and written.multi:
            offers = fixes.remove_first_character("*", written.span)
            self._report.error(
                "(now) cannot be followed by a multi-query", written.span, "remove the `*`", fixes=offers
            )
        return tuple(self._changes(goals, True, scope))

    def _changes(self, goals: Body, truth: bool, scope: RuleScope) -> Iterator[Goal]:
        for goal in goals:
            if isinstance(goal, Call):
                if self._make_dynamic(goal):
                    yield self._change(goal, not truth if goal.negated else truth, scope)
            elif not isinstance(goal, Group) or goal.kind not in ("block", "at most once", "not"):
                help = "write (now) (door is open), or (now) ~(door is open) to clear it"
                self._report.error("(now) must be followed by a query, or by a block of queries", goal.span, help)
            elif goal.kind == "not" and len(goal.bodies[0]) > 1:
                help = "clear each of them with a (now) of its own"
                self._report.error("this stands for several queries, and (now) ~ takes only one", goal.span, help)
            else:
                yield from self._changes(goal.bodies[0], not truth if goal.kind == "not" else truth, scope)

    def _make_dynamic(self, call: Call) -> bool:
        procedure = call.procedure
        if procedure.kind is Kind.RULES:
            if procedure.builtin or procedure.name == builtins.JUST:
                self._report.error(f"(now) cannot change the built-in predicate ({procedure.name})", call.span)
                return False
            if procedure.arity >= len(_KINDS_BY_ARITY):
                message = f"(now) cannot change ({procedure.name}): a dynamic predicate has at most two parameters"
                self._report.error(message, call.span, "keep an object in the first, and a list in the second")
                return False
            procedure.kind = _KINDS_BY_ARITY[procedure.arity]
        procedure.dynamic_at = procedure.dynamic_at or call.span
        return True

    def _change(self, call: Call, truth: bool, scope: RuleScope) -> Goal:
        procedure, span = call.procedure, call.span
        if truth:
            return _noted(Update(procedure, call.args, True, span))
        args: list[Term | None] = [
            None if isinstance(arg, Var) and arg.index in scope.anonymous else arg for arg in call.args
        ]
        if procedure.kind not in (Kind.GLOBAL_FLAG, Kind.OBJECT_FLAG) and args[-1] is not None:
            message = f"to unset ({procedure.name}), its last argument must be a bare `$`"
            self._report.error(message, span, "a variable is unset whatever it holds; test its value first with (if)")
        if procedure.kind is Kind.PARENT and args[0] is None:
            each = scope.fresh()
            every_object = self._procedures.call(builtins.OBJECT, (each,), span, multi=True)
            return Group("exhaust", (), ((every_object, Update(procedure, (each, None), False, span)),), span)
        return _noted(Update(procedure, tuple(args), False, span))


def _noted(update: Update) -> Update:
    update.procedure.updates.append(update)
    return update
