"""Works out, for a (determine object $), which objects each word can name.

All objects are followed at once, as a set of bits. A story lists its matches in the order of the map, with the
objects that may have any word at the end, so the depths at which the search gives up are dialogc's.

The `owners` are the objects that get the words found from here on. The `subject` is the object that the rules are
being asked about: each owner itself, until a query names another, as in (dict #door) (name #room).
"""

from __future__ import annotations

from functools import cache
from typing import Final

from dgz.language import builtins
from dgz.program.bitsets import EVERYTHING, NOTHING, BitSet, contains, only
from dgz.program.model import NIL, Kind, List, Object, Term, Var, Word, WordMap
from dgz.program.terms import every_object, lower_case, object_bits, object_numbers
from dgz.resolve.draft import Body, Call, Goal, Group, Procedure, Prose, Rule, RuleIndex

_DEPTH: Final = 8
_MOST_OBJECTS: Final = 32
_EACH: Final = 0  # as a subject: every object stands for itself


class WordMaps:
    def __init__(self, object_count: int, dictionary: list[str]) -> None:
        self._objects = every_object(object_count)
        self._dictionary = frozenset(dictionary)
        self._outcomes = _Outcomes()
        self._index = cache(lambda procedure, position: RuleIndex(procedure.rules, position))
        self._numbers = cache(object_numbers)
        self._owners: dict[str, BitSet] = {}  # by the word as it is written
        self._always = NOTHING
        self._entered: dict[tuple[Procedure, int, int, int], BitSet] = {}

    def map_for(self, group: Group) -> WordMap:
        self._owners, self._always, self._entered = {}, NOTHING, {}
        generator, words = group.bodies
        variable = group.args[0]
        generated = self._objects & self._outcomes.may_pass(generator, variable, _DEPTH)
        self._body(words, variable, _EACH, generated, _DEPTH)
        if self._always.bit_count() > _MOST_OBJECTS:
            return WordMap({}, None)
        merged: dict[str, BitSet] = {}
        for written, owners in self._owners.items():
            word = lower_case(written)
            if word in self._dictionary:
                merged[word] = merged.get(word, NOTHING) | owners
        objects_of = {
            word: None if owners.bit_count() > _MOST_OBJECTS else self._numbers(owners & ~self._always)
            for word, owners in merged.items()
            if owners & ~self._always
        }
        return WordMap(objects_of, object_numbers(self._always))

    def _body(self, body: Body, variable: Term | None, subject: int, owners: BitSet, depth: int) -> None:
        """Credits the words of a body to `owners`, where `variable` holds the object `subject`."""
        if depth <= 0:
            self._always |= owners
            return
        for goal in body:
            if not owners:
                return
            if type(goal) is Prose:
                self._credit(goal.items, owners)
            elif type(goal) is Call:
                self._call(goal, variable, subject, owners, depth)
                owners &= ~_for_subject(self._outcomes.blocks(goal, variable, depth - 1), subject)
            elif type(goal) is Group:
                self._group(goal, variable, subject, owners, depth - 1)

    def _credit(self, items: tuple[str | Term, ...], owners: BitSet) -> None:
        table = self._owners
        for item in items:
            if isinstance(item, str):
                table[item] = table.get(item, NOTHING) | owners
            elif isinstance(item, Word):
                table[item.text] = table.get(item.text, NOTHING) | owners
            elif isinstance(item, Var):
                self._always |= owners

    def _group(self, group: Group, variable: Term | None, subject: int, owners: BitSet, depth: int) -> None:
        bodies = group.bodies
        if group.kind == "if":
            then = _for_subject(self._outcomes.may_pass(bodies[0], variable, depth), subject)
            otherwise = ~_for_subject(self._outcomes.must_pass(bodies[0], variable, depth), subject)
            for body, taken in zip(bodies, (EVERYTHING, then, otherwise), strict=True):
                self._body(body, variable, subject, owners & taken, depth)
        elif group.kind not in ("collect words", "determine object $"):
            self._credit(group.args, owners)
            for index, body in enumerate(bodies):
                nesting = min(index, len(bodies) - 2) if group.kind == "or" else 0  # `a (or) {b (or) c}`
                self._body(body, variable, subject, owners, depth - nesting)

    def _call(self, call: Call, variable: Term | None, subject: int, owners: BitSet, depth: int) -> None:
        procedure = call.procedure
        if not procedure.rules:
            return
        position = next((at for at, arg in enumerate(call.args) if arg == variable or isinstance(arg, Object)), -1)
        if position < 0:
            subject = _EACH
        elif procedure.kind is not Kind.RULES or procedure.members is not None:
            return
        elif isinstance(named := call.args[position], Object):
            subject = named.number
        key = procedure, position, subject, depth
        done = self._entered.get(key, NOTHING)
        self._entered[key] = done | owners
        rules = procedure.rules if subject == _EACH else self._index(procedure, position).rules_for(subject)
        self._rules(rules, position, subject, owners & ~done, depth - 1)

    def _rules(self, rules: list[Rule], position: int, subject: int, owners: BitSet, depth: int) -> None:
        for rule in rules:
            if not owners:
                return
            parameter = rule.head[position] if position >= 0 else None
            entering = owners
            if type(parameter) is Object:
                if subject == _EACH:
                    entering &= only(parameter.number)
                    if not entering:
                        continue
                parameter = None
            elif parameter is not None and type(parameter) is not Var:
                continue
            self._body(rule.body, parameter, subject, entering, depth)
            if rule.body and _is_just(rule.body[0]):
                owners &= ~entering


def _for_subject(objects: BitSet, subject: int) -> BitSet:
    """With one subject, all the owners share its outcome."""
    if subject == _EACH:
        return objects
    return EVERYTHING if contains(objects, subject) else NOTHING


def _is_just(goal: Goal) -> bool:
    return type(goal) is Call and goal.procedure.name == builtins.JUST


class _Outcomes:
    """For which objects, as the value of a variable, a goal is sure to fail or to succeed."""

    def __init__(self) -> None:
        self._accepted = cache(self._accepted_by)

    def may_pass(self, body: Body, variable: Term | None, depth: int) -> BitSet:
        objects = EVERYTHING
        if depth <= 0:
            return objects
        for goal in body:
            if type(goal) is Call and not _is_just(goal):
                objects &= ~self.blocks(goal, variable, depth - 1)
            elif type(goal) is not Prose or not all(isinstance(item, str) for item in goal.items):
                break
        return objects

    def must_pass(self, body: Body, variable: Term | None, depth: int) -> BitSet:
        objects = EVERYTHING if depth > 0 else NOTHING
        for goal in body:
            if not objects or type(goal) is not Call:
                return NOTHING
            if goal.negated:
                objects &= self._fails(goal, variable, depth - 1)
            else:
                objects &= self._holds(goal, variable, depth - 1)
        return objects

    def blocks(self, call: Call, variable: Term | None, depth: int) -> BitSet:
        if call.negated:
            return self._holds(call, variable, depth)
        return self._fails(call, variable, depth)

    def _fails(self, call: Call, variable: Term | None, depth: int) -> BitSet:
        procedure = call.procedure
        if depth <= 0:
            return NOTHING
        if procedure.fails:
            return EVERYTHING
        if not call.args or call.args[0] != variable:
            return NOTHING
        if procedure.name == builtins.IS_ONE_OF:
            among = call.args[1]
            if isinstance(among, List) and among.tail == NIL and not any(type(item) is Var for item in among.items):
                return ~object_bits(among.items)
            return NOTHING
        if procedure.builtin or procedure.kind is not Kind.RULES:
            return EVERYTHING if procedure.name in (builtins.IS_LIST, builtins.IS_NONEMPTY) else NOTHING
        return ~self._accepted(procedure, depth - 1, False)

    def _holds(self, call: Call, variable: Term | None, depth: int) -> BitSet:
        if depth <= 0 or not call.args or call.args[0] != variable:
            return NOTHING
        if call.procedure.name == builtins.IS_ONE_OF and isinstance(among := call.args[1], List):
            return object_bits(among.items)
        members = call.procedure.members
        return NOTHING if members is None else members & self._accepted(call.procedure, depth - 1, True)

    def _accepted_by(self, procedure: Procedure, depth: int, surely: bool) -> BitSet:
        passes = self.must_pass if surely else self.may_pass
        objects = NOTHING
        for rule in procedure.rules:
            parameter = rule.head[0]
            if type(parameter) is Object:
                objects |= passes(rule.body, None, depth) & only(parameter.number)
            elif type(parameter) is Var:
                objects |= passes(rule.body, parameter, depth)
        return objects
