"""Runs queries at compile time.

What is left to do is a linked list of steps, and each open choice is an iterator over such lists, so a deep
recursion in the program takes none of Python's stack.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from dgz.diagnostics import Span
from dgz.language import builtins
from dgz.program.model import NIL, Kind, Number, Object, Word
from dgz.program.terms import lower_case
from dgz.resolve.draft import Body, Call, Goal, Group, Procedure, Prose, Rule, RuleIndex, Update
from dgz.resolve.evaluation.heap import Cell, Heap, Value, chain
from dgz.resolve.evaluation.primitives import Primitives, Solution
from dgz.syntax.keywords import SELECT_FORMS
from dgz.syntax.limits import MAX_NUMBER


class NeedsRunningStory(Exception):
    def __init__(self, action: str, span: Span) -> None:
        self.action = action  # such as "prints text"
        self.span = span


class _Frame(NamedTuple):
    cells: list[Cell]
    choices: int  # how many were open when the predicate was entered
    words: list[Value] | None  # where (collect words) gathers
    stop: int  # how many choices (stop) keeps


class _Step(NamedTuple):
    work: Goal | Callable[[], bool]
    frame: _Frame
    rest: _Step | None


def _before(body: Body, frame: _Frame, rest: _Step) -> _Step:
    for goal in reversed(body):
        rest = _Step(goal, frame, rest)
    return rest


def _succeed() -> bool:
    return True


class Evaluator:
    def __init__(self, object_count: int, separators: str) -> None:
        self.heap = Heap()
        self.rule: Rule | None = None  # the outermost one that is running
        self.goal: Goal | None = None  # the latest
        self.index = cache(lambda procedure: RuleIndex(procedure.rules, 0))
        self._primitives = Primitives(self.heap, object_count, separators)
        self._choices: list[tuple[int, Iterator[_Step]]] = []
        self._visits: dict[Group, int] = {}

    def solve(self, procedure: Procedure, args: list[Value]) -> Iterator[None]:
        """Runs the rules of a procedure, and yields with the arguments bound for each solution."""
        self.heap.begin()
        self._choices.clear()
        frame = _Frame([], 0, None, 0)
        self._choose(self._rules(procedure, args, frame, _Step(_succeed, frame, None), outermost=True))
        while step := self._backtrack():
            self.heap.step()
            while step and step.rest:
                self.heap.step()
                step = self._take(step.work, step.frame, step.rest)
            if step:
                yield

    def _choose(self, alternatives: Iterable[_Step]) -> None:
        """The caller then fails, and backtracking takes the first of them."""
        self._choices.append((len(self.heap.trail), iter(alternatives)))

    def _backtrack(self) -> _Step | None:
        while self._choices:
            mark, alternatives = self._choices[-1]
            self.heap.undo(mark)
            if step := next(alternatives, None):
                return step
            self._choices.pop()
        return None

    def _cut(self, frame: _Frame, rest: _Step, outcome: bool = True) -> _Step:
        """A step that drops the choices made from now on."""
        count = len(self._choices)

        def cut() -> bool:
            del self._choices[count:]
            return outcome

        return _Step(cut, frame, rest)

    def _take(self, work: Goal | Callable[[], bool], frame: _Frame, rest: _Step) -> _Step | None:
        """Returns the next step, or None to backtrack."""
        if callable(work):
            return rest if work() else None
        self.goal = work
        if isinstance(work, Call):
            return self._call(work, frame, rest)
        if isinstance(work, Group):
            return self._group(work, frame, rest)
        if isinstance(work, Update):
            raise NeedsRunningStory(f"changes ({work.procedure.name})", work.span)
        return self._prose(work, frame, rest)

    def _prose(self, prose: Prose, frame: _Frame, rest: _Step) -> _Step:
        if frame.words is None:
            raise NeedsRunningStory("prints text", prose.span)
        for item in filter(None, prose.items):
            self.heap.step()
            value = Word(lower_case(item)) if isinstance(item, str) else self.heap.build(item, frame.cells)
            frame.words.append(self.heap.copy(value))
        return rest

    def _call(self, call: Call, frame: _Frame, rest: _Step) -> _Step | None:
        procedure = call.procedure
        if procedure.name in ("just", "stop"):
            del self._choices[frame.choices if procedure.name == "just" else frame.stop :]
            return rest if procedure.name == "just" else None
        args = [self.heap.build(arg, frame.cells) for arg in call.args]
        if procedure.members is not None and not isinstance(args[0], Cell):
            holds = isinstance(args[0], Object) and procedure.members >> args[0].number & 1 == 1
            return rest if holds != call.negated else None
        after = rest if call.multi else self._cut(frame, rest, not call.negated)
        if call.negated:
            self._choose([rest])
        if procedure.name in builtins.DIRECT:
            self._choose(self._unifying(self._builtin(call, args, frame), after))
        elif procedure.kind is Kind.RULES or _lists_initial_state(call):
            self._choose(self._rules(procedure, args, frame._replace(choices=len(self._choices)), after))
        else:
            raise NeedsRunningStory(f"depends on ({procedure.name}), which is dynamic too", call.span)
        return None

    def _builtin(self, call: Call, args: list[Value], frame: _Frame) -> Iterable[Solution]:
        name = call.procedure.name
        solutions = self._primitives.solutions(name, args)
        if solutions is not None:
            return solutions
        if frame.words is not None and name in builtins.LAYOUT:
            return [()]
        raise NeedsRunningStory(f"queries ({name})", call.span)

    def _unifying(self, solutions: Iterable[Solution], rest: _Step) -> Iterator[_Step]:
        mark = len(self.heap.trail)
        for solution in solutions:
            if all(self.heap.unify(left, right) for left, right in solution):
                yield rest
            self.heap.undo(mark)

    def _rules(
        self, procedure: Procedure, args: list[Value], frame: _Frame, rest: _Step, outermost: bool = False
    ) -> Iterator[_Step]:
        heap = self.heap
        mark = len(heap.trail)
        first = args[0] if args else NIL
        for rule in self.index(procedure).rules_for(first.number) if isinstance(first, Object) else procedure.rules:
            if outermost:
                self.rule = rule
            cells = [Cell() for _ in rule.variables]
            heap.steps += len(cells) + len(rule.body) // 8
            if all(heap.unify(heap.build(term, cells), arg) for term, arg in zip(rule.head, args, strict=True)):
                yield _before(rule.body, _Frame(cells, *frame[1:]), rest)
            heap.undo(mark)

    def _group(self, group: Group, frame: _Frame, rest: _Step) -> _Step | None:
        kind, bodies = group.kind, group.bodies
        match kind:
            case "log":
                return rest
            case "block" | "link" | "link $":
                return _before(bodies[0], frame, rest)
            case "at most once":
                return _before(bodies[0], frame, self._cut(frame, rest))
            case "or":
                self._choose(_before(body, frame, rest) for body in bodies)
            case "if":
                then = self._cut(frame, _before(bodies[1], frame, rest))
                self._choose([_before(bodies[0], frame, then), _before(bodies[2], frame, rest)])
            case "not":
                self._choose([_before(bodies[0], frame, self._cut(frame, rest, False)), rest])
            case "stoppable":
                self._choose([rest])
                inner = frame._replace(stop=len(self._choices))
                return _before(bodies[0], inner, self._cut(frame, rest, False))
            case "determine object $":
                return _before(bodies[0], frame, _Step(_matching(group), frame, rest))
            case "exhaust" | "collect $" | "accumulate $" | "collect words" | "matching":
                self._gather(group, frame, rest)
            case _ if kind in SELECT_FORMS:
                return _before(bodies[self._select(group)], frame, rest)
            case _ if frame.words is not None:
                return _before(bodies[0], frame, self._cut(frame, rest))
            case _:
                raise NeedsRunningStory(f"opens a ({kind})", group.span)
        return None

    def _gather(self, group: Group, frame: _Frame, rest: _Step) -> None:
        heap, found = self.heap, list[Value]()

        def keep() -> bool:
            if len(group.args) == 2:
                found.append(heap.copy(heap.build(group.args[0], frame.cells)))
            return False

        def finish() -> bool:
            if not group.args:
                return True
            target = heap.build(group.args[-1], frame.cells)
            if group.kind == "matching":
                wanted, tail = heap.items(target)
                return tail == NIL and all(word in found for word in wanted)
            if group.kind != "accumulate $":
                return heap.unify(target, chain(found))
            total = sum(value.value if isinstance(value, Number) else MAX_NUMBER + 1 for value in found)
            return total <= MAX_NUMBER and heap.unify(target, Number(total))

        inner = frame._replace(words=found) if group.kind in ("collect words", "matching") else frame
        self._choose([_before(group.bodies[0], inner, _Step(keep, frame, rest)), _Step(finish, frame, rest)])

    def _select(self, group: Group) -> int:
        count = len(group.bodies)
        visit = self._visits[group] = self._visits.get(group, -1) + 1
        if group.kind == "cycling":
            return visit % count
        if group.kind == "stopping" or count == 1 or (group.kind.startswith("then") and visit < count):
            return min(visit, count - 1)
        return self._primitives.draw(count)


def _matching(determine: Group) -> Group:
    return Group("matching", determine.args[1:], determine.bodies[1:], determine.span)


def _lists_initial_state(call: Call) -> bool:
    """Asking which objects have a dynamic property gives those of its rules, as in dialogc."""
    per_object = call.procedure.kind not in (Kind.GLOBAL_FLAG, Kind.GLOBAL_VARIABLE)
    return per_object and call.may_be_unbound(0)
