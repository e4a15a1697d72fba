"""The rules of a predicate: which of them can match a query, and matching their heads."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Final

from dgz.evaluate.points import FIRST_ARGUMENT, Point, lay_out
from dgz.evaluate.terms import Constants, Frame, Terms
from dgz.evaluate.values import Pair, Value, Variable, resolve
from dgz.program import model, walk
from dgz.program.model import Term

if TYPE_CHECKING:
    from dgz.evaluate.machine import Machine

_FEW_RULES: Final = 1  # which need no index


class RuleCode:
    """One rule, ready to run. `name` is that of its predicate, and `position` its place among the rules."""

    def __init__(self, machine: Machine, name: str, position: int, rule: model.Rule) -> None:
        self.name = name
        self.position = position
        self.rule = rule
        self.points: list[Point] = []
        self.enter: Callable[[Frame], Frame | None] = self._first_entry  # matches the head, and makes the frame
        self.prepare = machine.prepare
        self._machine = machine
        self._constants = machine.constants

    @cached_property
    def first(self) -> Point:
        self._machine.laid_out.add(self)
        return lay_out(self)

    @property
    def last(self) -> Point:
        return self.first.code.points[0]

    @property
    def failure(self) -> Point:
        return self.first.code.points[1]

    @cached_property
    def slots(self) -> list[int]:
        """Where in the frame each variable is. One that is a whole parameter stays where the argument is."""
        slots = [0] * len(self.rule.variables)
        for slot, term in enumerate(self.rule.head, FIRST_ARGUMENT):
            if type(term) is model.Var and not slots[term.index]:
                slots[term.index] = slot
        free = iter(range(FIRST_ARGUMENT + len(self.rule.head), FIRST_ARGUMENT + len(self.rule.head) + len(slots)))
        return [slot or next(free) for slot in slots]

    @cached_property
    def terms(self) -> Terms:
        return Terms(self._constants, self._machine.heap, self.slots)

    def _first_entry(self, query: Frame) -> Frame | None:
        self.enter = self._entry()
        return self.enter(query)

    def _entry(self) -> Callable[[Frame], Frame | None]:
        head, slots, heap = self.rule.head, self.slots, self._machine.heap
        first_local = FIRST_ARGUMENT + len(head)
        filled = {index for index, slot in enumerate(slots) if slot < first_local}
        blanks = [None] * (len(slots) - len(filled))
        checks = [
            (slot, self.terms.matcher(term, filled))
            for slot, term in enumerate(head, FIRST_ARGUMENT)
            if type(term) is not model.Var or slots[term.index] != slot
        ]
        new = [slot for index, slot in enumerate(slots) if index not in filled]

        def enter(query: Frame) -> Frame | None:
            frame = query + blanks if blanks else query
            for slot, match in checks:
                if not match(frame[slot], frame):
                    return None
            heap.work += len(new)
            for slot in new:
                frame[slot] = Variable()
            return frame

        return enter

    def select_name(self, select: model.Select) -> str:
        """A name for the counter of a (select), which stays the same when other rules are edited."""
        sites = sorted({goal.site for goal in walk.walk(self.rule.body) if isinstance(goal, model.Select)})
        head = " ".join(map(self._spelling, self.rule.head))
        return f"{self.name}: {head}: {self._rank()}: {sites.index(select.site)}"

    def _rank(self) -> int:
        """How many earlier rules have the same head."""
        earlier = self._machine.procedure(self.name).rules[: self.position]
        return sum(code.rule.head == self.rule.head for code in earlier)

    def _spelling(self, term: Term) -> str:
        match term:
            case model.Object(number):
                return "#" + self._constants.objects[number - 1].name
            case model.Number():
                return str(self._constants.ground(term))
            case model.List(items, tail):
                return f"[{' '.join(map(self._spelling, items))} | {self._spelling(tail)}]"
        return repr(term)


Rules = tuple[RuleCode, ...]


class Procedure:
    """The rules of one predicate."""

    def __init__(self, machine: Machine, predicate: model.Predicate) -> None:
        name, rules = predicate.name, predicate.rules
        self.rules: Rules = tuple([RuleCode(machine, name, position, rule) for position, rule in enumerate(rules)])
        self.is_fixed_flag = predicate.members is not None
        self._object_numbers = predicate.members
        self._constants = machine.constants

    @cached_property
    def members(self) -> frozenset[Value] | None:
        """If a query with a bound argument only has to look it up, as for a trait: the values for which it holds."""
        if self._object_numbers is not None:
            return frozenset([self._constants.objects[number - 1] for number in self._object_numbers])
        return self.listed_atoms

    @cached_property
    def listed_atoms(self) -> frozenset[Value] | None:
        """If the rules are only facts about different atoms: those."""
        rules = [code.rule for code in self.rules]
        if any(rule.body or len(rule.head) != 1 or isinstance(rule.head[0], model.Var | model.List) for rule in rules):
            return None
        members = frozenset([self._constants.ground(rule.head[0]) for rule in rules])
        return members if len(members) == len(rules) else None

    @cached_property
    def candidates(self) -> Callable[[Value], Rules] | None:
        """Gives the rules that may match a first argument. None if that would be all of them."""
        rules = self.rules
        if len(rules) <= _FEW_RULES or not rules[0].rule.head:
            return None
        by_atom, by_element = _Index(rules), _Index(rules)
        for code in rules:
            first = code.rule.head[0]
            atoms = _atoms_for(first, code.rule, self._constants)
            by_atom.add(code, atoms)
            if type(first) is model.List:
                elements = _atoms_for(first.items[0], code.rule, self._constants)
                by_element.add(code, None if type(first.items[0]) is model.List else elements)
            elif atoms is None:
                by_element.add(code, None)
        if len(by_atom.unkeyed) == len(rules):
            return None
        for_atom, for_element = by_atom.rules_for, by_element.rules_for

        def candidates(value: Value) -> Rules:
            while type(value) is Variable:
                if value.value is None:
                    return rules
                value = value.value
            if type(value) is not Pair:
                return for_atom(value)
            element = resolve(value.head)
            return rules if type(element) is Variable else for_element(element)

        return candidates


class _Index:
    def __init__(self, rules: Rules) -> None:
        self.unkeyed: list[int] = []
        self._rules = rules
        self._keyed: dict[Value, list[int]] = {}
        self._merged: dict[Value | None, Rules] = {}

    def add(self, code: RuleCode, keys: set[Value] | None) -> None:
        """None stands for any key."""
        if keys is None:
            self.unkeyed.append(code.position)
        for key in keys or ():
            self._keyed.setdefault(key, []).append(code.position)

    def rules_for(self, value: Value) -> Rules:
        key = value if value in self._keyed else None
        rules = self._merged.get(key)
        if rules is None:
            positions = sorted(self._keyed.get(value, []) + self.unkeyed)
            rules = self._merged[key] = tuple([self._rules[position] for position in positions])
        return rules


def _atoms_for(term: Term, rule: model.Rule, constants: Constants) -> set[Value] | None:
    """The atoms that a term of a head accepts, slashes included. None if it accepts anything."""
    if type(term) is model.List:
        return set()
    if type(term) is not model.Var:
        return {constants.ground(term)}
    for goal in rule.body:
        slashes = walk.alternatives(goal)
        if slashes is None:
            break
        if slashes[0] == term:
            return set(map(constants.ground, slashes[1]))
    return None
