"""Finds the closures that can be queried while words are being collected.

This is Steensgaard's points-to analysis: whatever may be unified is put in one class, with no regard to direction or
to the place in a list. A procedure is taken once for each mode in which it runs. The result may hold closures that
never get there, and holds all that do.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field

from dgz.program.draft import COLLECTING, PRINTING, Body, Call, Group, Procedure, Prose, Rule, Update
from dgz.program.model import NIL, Kind, List, Number, Term, Var


def collecting_closures(roots: list[Procedure], closures: Procedure) -> list[Rule]:
    """`closures` has a rule for each closure. The calls that can run must have been marked `live`."""
    flow = _Flow(closures)
    flow.follow(roots)
    return [rule for rule in closures.rules if (rule, COLLECTING) in flow.entered]


@dataclass(eq=False, slots=True)
class _Class:
    """Variables and parameters that may hold the same value."""

    closures: list[Rule] = field(default_factory=list)
    queried_in: set[int] = field(default_factory=set)  # modes
    parent: _Class | None = None  # once it has been merged into another
    size: int = 1

    def root(self) -> _Class:
        found = self
        while found.parent:
            found = found.parent
        return found


class _Flow:
    def __init__(self, closures: Procedure) -> None:
        self.entered: set[tuple[Rule | Procedure, int]] = set()
        self._pending: list[tuple[Rule | Procedure, int]] = []  # a rule is that of a closure
        self._closures = closures
        self._classes: defaultdict[Hashable, _Class] = defaultdict(_Class)
        self._collected = _Class()  # the values that are printed into a collection
        self._by_shape: dict[tuple[Term, int], _Class] = {}  # by a closure's number and the length of its list
        for rule in closures.rules:
            value = rule.head[0]
            assert isinstance(value, List)
            self._by_shape[value.items[0], len(value.items)] = _Class([rule])

    def follow(self, roots: list[Procedure]) -> None:
        for root in roots:
            self._enter(root, PRINTING)
        for entered, mode in self._pending:
            if isinstance(entered, Rule):
                self._merge(self._classes_in(entered.head, (entered, mode)))
                self._body(entered.body, (entered, mode), mode)
            else:
                for rule in entered.rules:
                    self._pass(rule.head, (rule, mode), entered, mode)
                    self._body(rule.body, (rule, mode), mode)

    def _enter(self, entered: Rule | Procedure, mode: int) -> None:
        if (entered, mode) not in self.entered:
            self.entered.add((entered, mode))
            self._pending.append((entered, mode))

    def _body(self, body: Body, scope: Hashable, mode: int) -> None:
        for goal in body:
            if isinstance(goal, Call) and goal.live:
                self._call(goal, scope, mode)
            elif isinstance(goal, Update):
                self._pass(goal.args, scope, goal.procedure, mode)
            elif isinstance(goal, Prose) and mode == COLLECTING:
                self._merge([self._collected, *self._classes_in(goal.items, scope)])
            elif isinstance(goal, Group):
                self._group(goal, scope, mode)

    def _call(self, call: Call, scope: Hashable, mode: int) -> None:
        procedure = call.procedure
        if procedure is self._closures:
            self._merge([_Class(queried_in={mode}), *self._classes_in(call.args, scope)])
        elif procedure.kind is not Kind.RULES:
            self._pass(call.args, scope, procedure, mode)
        elif procedure.rules:
            self._pass(call.args, scope, procedure, mode)
            self._enter(procedure, mode)
        else:  # a built-in may pass a value between any of its arguments
            self._merge(self._classes_in(call.args, scope))

    def _group(self, group: Group, scope: Hashable, mode: int) -> None:
        classes = list(self._classes_in(group.args, scope))
        if group.kind == "collect words" or (group.kind == "collect $" and mode == COLLECTING):
            classes.append(self._collected)
        self._merge(classes)
        for index, body in enumerate(group.bodies):
            collects = group.kind == "collect words" or (group.kind == "determine object $" and index == 1)
            self._body(body, scope, COLLECTING if collects else mode)

    def _pass(self, terms: Iterable[Term | None], scope: Hashable, procedure: Procedure, mode: int) -> None:
        """Unifies terms with the parameters. What a dynamic predicate holds is the same in both modes."""
        mode = mode if procedure.kind is Kind.RULES else PRINTING
        for position, term in enumerate(terms):
            if isinstance(term, Var | List):
                self._merge([self._classes[procedure, mode, position], *self._classes_in((term,), scope)])

    def _classes_in(self, terms: Iterable[Term | str | None], scope: Hashable) -> Iterator[_Class]:
        for term in terms:
            if isinstance(term, Var):
                yield self._classes[scope, term.index]
            elif isinstance(term, List):
                yield from self._classes_in((*term.items, term.tail), scope)
                # A closure that is the tail of a list has been joined to it.
                for index, item in enumerate(term.items if term.tail == NIL else ()):
                    if isinstance(item, Number) and (closure := self._by_shape.get((item, len(term.items) - index))):
                        yield closure

    def _merge(self, classes: Iterable[_Class]) -> None:
        roots = list(dict.fromkeys(each.root() for each in classes))
        if len(roots) < 2:
            return
        modes = {mode for root in roots for mode in root.queried_in}
        for root in roots:
            for mode in modes - root.queried_in:
                for closure in root.closures:
                    self._enter(closure, mode)
        largest = max(roots, key=lambda root: root.size)
        largest.queried_in = modes
        for root in roots:
            if root is not largest:
                root.parent = largest
                largest.size += root.size
                largest.closures += root.closures
