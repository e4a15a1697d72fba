"""Finds the closures that can be queried while words are being collected.

This is Steensgaard's points-to analysis: whatever may be unified is put in one class, and so are the heads and the
tails of what is in one class. A closure is known by the number at the head of its list. A procedure is taken once for
printing and once for collecting. The result may hold closures that never get there, and holds all that do.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Literal

from dgz.language import builtins
from dgz.program.model import Kind, List, Number, Term, Var
from dgz.resolve.draft import Body, Call, Group, Output, Procedure, Prose, Rule, Update


def collecting_closures(roots: list[Procedure], closures: Procedure) -> list[Rule]:
    """`closures` has a rule for each closure. The calls that can run must have been marked `live`."""
    analysis = _PointsTo(closures)
    analysis.follow(roots)
    return [rule for rule in closures.rules if (rule, Output.COLLECTED) in analysis.entered]


# The class of a list has the first two parts. That of a closure's number has the two arguments of (query $ $).
_Part = Literal["head", "tail", "closure", "parameter"]


@dataclass(eq=False, slots=True)
class _Class:
    """Variables and parameters that may hold the same value."""

    parts: dict[_Part, _Class] = field(default_factory=dict)
    closures: list[Rule] = field(default_factory=list)
    queried_in: set[Output] = field(default_factory=set)
    parent: _Class | None = None  # once it has been merged into another
    size: int = 1

    def root(self) -> _Class:
        found = self
        while found.parent:
            found = found.parent
        return found


def _list_of(element: _Class) -> _Class:
    lists = _Class({"head": element})
    lists.parts["tail"] = lists
    return lists


class _PointsTo:
    """An `owner` is a rule together with an output. It tells one rule's variables from another's."""

    def __init__(self, closures: Procedure) -> None:
        self.entered: set[tuple[Rule | Procedure, Output]] = set()
        self._pending: list[tuple[Rule | Procedure, Output]] = []  # a rule is that of a closure
        self._closures = closures
        self._classes: defaultdict[Hashable, _Class] = defaultdict(_Class)
        self._collected = _Class()  # the values that are printed into a collection
        self._by_number: defaultdict[Term, _Class] = defaultdict(_Class)
        for rule in closures.rules:
            value = rule.head[0]
            assert isinstance(value, List)
            self._by_number[value.items[0]].closures.append(rule)

    def follow(self, roots: list[Procedure]) -> None:
        for root in roots:
            self._enter(root, Output.PRINTED)
        for entered, output in self._pending:
            if isinstance(entered, Rule):
                self._query(entered.head, (entered, output), set())
                self._body(entered.body, (entered, output), output)
            else:
                for rule in entered.rules:
                    self._pass(rule.head, (rule, output), entered, output)
                    self._body(rule.body, (rule, output), output)

    def _enter(self, entered: Rule | Procedure, output: Output) -> None:
        if (entered, output) not in self.entered:
            self.entered.add((entered, output))
            self._pending.append((entered, output))

    def _body(self, body: Body, owner: Hashable, output: Output) -> None:
        for goal in body:
            if type(goal) is Call and goal.live:
                self._call(goal, owner, output)
            elif type(goal) is Update:
                self._pass(goal.args, owner, goal.procedure, output)
            elif type(goal) is Prose and output == Output.COLLECTED:
                for item in goal.items:
                    self._merge(self._collected, self._class_of(item, owner))
            elif type(goal) is Group:
                self._group(goal, owner, output)

    def _call(self, call: Call, owner: Hashable, output: Output) -> None:
        procedure = call.procedure
        if procedure is self._closures:
            self._query(call.args, owner, {output})
        elif procedure.kind is not Kind.RULES:
            self._pass(call.args, owner, procedure, output)
        elif procedure.rules:
            self._pass(call.args, owner, procedure, output)
            self._enter(procedure, output)
        elif len(call.args) > 1:
            self._builtin(procedure.name, [self._class_of(arg, owner) or _Class() for arg in call.args])

    def _query(self, args: tuple[Term, ...], owner: Hashable, outputs: set[Output]) -> None:
        closure, parameter = (self._class_of(arg, owner) or _Class() for arg in args)
        number = _Class({"closure": closure, "parameter": parameter}, queried_in=outputs)
        self._merge(closure, _Class({"head": number}))

    def _builtin(self, name: str, args: list[_Class]) -> None:
        if name == builtins.UNIFY:
            self._merge(args[0], args[1])
        elif name == builtins.IS_ONE_OF:
            self._merge(_list_of(args[0]), args[1])
        else:  # any part of one argument may become any part of another
            anything = _Class()
            anything.parts = {"head": anything, "tail": anything}
            for arg in args:
                self._merge(anything, arg)

    def _group(self, group: Group, owner: Hashable, output: Output) -> None:
        if group.kind == "collect $":
            self._merge(
                _list_of(self._class_of(group.args[0], owner) or _Class()), self._class_of(group.args[1], owner)
            )
        if group.kind == "collect words" or (group.kind == "collect $" and output == Output.COLLECTED):
            self._merge(_list_of(self._collected), self._class_of(group.args[-1], owner))
        for index, body in enumerate(group.bodies):
            collects = group.kind == "collect words" or (group.kind == "determine object $" and index == 1)
            self._body(body, owner, Output.COLLECTED if collects else output)

    def _pass(self, terms: Iterable[Term | None], owner: Hashable, procedure: Procedure, output: Output) -> None:
        """Unifies terms with the parameters. What a dynamic predicate holds is the same for either output."""
        output = output if procedure.kind is Kind.RULES else Output.PRINTED
        for position, term in enumerate(terms):
            if given := self._class_of(term, owner):
                self._merge(self._classes[procedure, output, position], given)

    def _class_of(self, term: Term | str | None, owner: Hashable) -> _Class | None:
        """None for a constant with no closure in it."""
        if type(term) is Var:
            return self._classes[owner, term.index]
        if type(term) is Number and term.names_closure:
            return self._by_number[term]
        if type(term) is not List:
            return None
        rest = self._class_of(term.tail, owner)
        for item in reversed(term.items):
            head = self._class_of(item, owner)
            if head or rest:
                rest = _Class({"head": head or _Class(), "tail": rest or _Class()})
        return rest

    def _merge(self, first: _Class, second: _Class | None) -> None:
        pairs = [(first, second)] if second else []
        while pairs:
            one, other = pairs.pop()
            kept, merged = one.root(), other.root()
            if kept is merged:
                continue
            if kept.size < merged.size:
                kept, merged = merged, kept
            for one, other in ((kept, merged), (merged, kept)):
                for output in one.queried_in - other.queried_in:
                    for closure in other.closures:
                        self._enter(closure, output)
            merged.parent = kept
            kept.size += merged.size
            kept.closures += merged.closures
            kept.queried_in |= merged.queried_in
            for name, part in merged.parts.items():
                if name in kept.parts:
                    pairs.append((kept.parts[name], part))
                else:
                    kept.parts[name] = part
