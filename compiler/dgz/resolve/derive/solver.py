"""Answers queries at compile time, within a budget of steps."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING, Final

from dgz.diagnostics import Span
from dgz.options import Options
from dgz.program.model import Object, Term
from dgz.program.walk import terms_variables
from dgz.resolve.draft import Procedure, Rule, RuleIndex

if TYPE_CHECKING:
    from dgz.resolve.derive.rule_runner import RuleRunner

MAX_STEPS: Final = 200_000  # of one query
MAX_PROGRAM_STEPS: Final = 2_000_000

Arguments = tuple[Term | None, ...]  # None is unbound, or has an unbound variable in it


class TooLong(Exception):
    """The computation has used up its steps."""

    def __init__(self, span: Span | None = None) -> None:
        self.span = span  # of the goal that was running


class NeedsRunningStory(Exception):
    def __init__(self, action: str, span: Span) -> None:
        self.action = action  # such as "prints text"
        self.span = span


class Budget:
    def __init__(self) -> None:
        self.spent = 0
        self._limit = 0

    def begin_query(self) -> None:
        self._limit = min(self.spent + MAX_STEPS, MAX_PROGRAM_STEPS)

    def spend(self, steps: int, span: Span | None = None) -> None:
        self.spent += steps
        if self.spent > self._limit:
            raise TooLong(span)

    @property
    def left(self) -> int:
        return self._limit - self.spent

    @property
    def is_exhausted(self) -> bool:
        return self.spent > MAX_PROGRAM_STEPS


class Solver:
    def __init__(self, objects: list[str], options: Options) -> None:
        self.budget = Budget()
        self.rule: Rule | None = None  # the outermost one that is running
        self.index = cache(lambda procedure: RuleIndex(procedure.rules, 0))
        self._objects = objects
        self._options = options

    def solve(self, procedure: Procedure, *args: Object | None) -> Iterator[Arguments]:
        """Gives the arguments as each solution leaves them. It may raise TooLong or NeedsRunningStory."""
        self.budget.begin_query()
        first = args[0] if args else None
        for rule in self.index(procedure).rules_for(first.number) if first else procedure.rules:
            self.rule = rule
            self.budget.spend(1)
            if rule.body or terms_variables(rule.head):
                was_cut = yield from self._runner.solutions(rule, args)
                if was_cut:
                    return
            elif all(arg is None or arg == term for arg, term in zip(args, rule.head, strict=True)):
                yield rule.head

    @cached_property
    def _runner(self) -> RuleRunner:
        from dgz.resolve.derive.rule_runner import RuleRunner  # a program with only facts need not load the evaluator

        return RuleRunner(self._objects, self._options, self.budget)
