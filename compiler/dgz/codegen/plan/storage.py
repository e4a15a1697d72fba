"""Decides where flags, variables, the object tree and the counters of (select) are kept.

The most used get the Z-machine's attributes and globals, and the rest go in tables.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Final

from dgz.codegen.plan.tables import StaticData
from dgz.ir import types
from dgz.optimise.survey import Survey
from dgz.program.model import Kind, Object, Predicate, Program
from dgz.program.usage import Usage
from dgz.tuning import Tuning
from dgz.zcode.image import Datum, Image, Table, ZObject
from dgz.zcode.instructions import Code, Global, Instr, Label, Operand, Symbol, Temp

MOST_LISTED: Final = 3  # objects in a set that is tested by comparing, however many attributes are free
MOST_COMPARED: Final = 9  # the same, once the attributes have run out
MOST_BRANCHES_IN_A_BYTE: Final = 127

StoredTypes = Mapping[Predicate | None, types.Type]


@dataclass(frozen=True, slots=True)
class Location:
    """Where a variable is: `table` has it at the object's number, or else at index 0."""

    table: Symbol
    register: Global | None = None
    is_byte: bool = False


@dataclass(frozen=True, slots=True)
class ObjectFlag:
    """A flag of objects: the attribute `number`, or that mask in a table of bytes."""

    number: int
    table: Symbol | None = None

    def test(self, subject: Operand, target: Label, when: bool) -> Code:
        if self.table is None:
            return [Instr("test_attr", (subject, self.number), target=target, when=when)]
        bits = Temp()
        load = Instr("loadb", (self.table, subject), bits)
        return [load, Instr("test", (bits, self.number), target=target, when=when)]

    def change(self, subject: Operand, truth: bool) -> Code:
        if self.table is None:
            return [Instr("set_attr" if truth else "clear_attr", (subject, self.number))]
        old, new = Temp(), Temp()
        return [
            Instr("loadb", (self.table, subject), old),
            Instr("or", (old, self.number), new) if truth else Instr("and", (old, 0xFF ^ self.number), new),
            Instr("storeb", (self.table, subject, new)),
        ]


def place_state(
    program: Program,
    usage: Usage,
    survey: Survey,
    stored_types: StoredTypes,
    *,
    data: StaticData,
    image: Image,
    tuning: Tuning,
) -> Storage:
    """Also puts the initial state in the image."""
    storage = Storage(len(program.objects), usage.object_sets, stored_types, data=data, image=image, tuning=tuning)
    image.objects = [ZObject() for _ in program.objects]
    used = [predicate for predicate, _ in survey.uses.most_common()]
    storage.place_globals([each for each in used if each.kind in (Kind.GLOBAL_FLAG, Kind.GLOBAL_VARIABLE)])
    storage.place_flags([each for each in used if each.kind in (Kind.OBJECT_FLAG, Kind.RULES)])
    for predicate in used:
        if predicate.kind is Kind.OBJECT_VARIABLE:
            storage.place_variable(predicate)
        elif predicate.kind is Kind.OBJECT_FLAG and predicate in survey.enumerated:
            storage.link_flagged(predicate)
    storage.build_object_tree(program)
    storage.place_counters(survey.selects)
    return storage


class Storage:
    def __init__(
        self,
        objects: int,
        object_sets: Mapping[Predicate, tuple[int, ...]],
        stored_types: StoredTypes,
        *,
        data: StaticData,
        image: Image,
        tuning: Tuning,
    ) -> None:
        self._tuning = tuning
        self.objects = objects
        self.object_sets = object_sets
        self.locations: dict[Predicate, Location] = {}
        self.flags: dict[Predicate, ObjectFlag] = {}
        self.links: dict[Predicate, Location] = {}  # from each flagged object to the next; index 0 leads to the first
        self.counters: dict[int, int] = {}  # the index of each (select), by its site
        self.wide_counters = False
        self._types = stored_types
        self._data = data
        self._image = image

    def place_counters(self, branches_by_site: Mapping[int, int]) -> None:
        self.counters = {site: index for index, site in enumerate(branches_by_site)}
        self.wide_counters = any(branches > MOST_BRANCHES_IN_A_BYTE for branches in branches_by_site.values())
        counter_bytes = 2 if self.wide_counters else 1
        self._add("SELECT_COUNTERS", bytes(len(self.counters) * counter_bytes), "select counters")

    def holds_terms(self, variable: Predicate) -> bool:
        """Whether a variable may need the long-term heap."""
        return bool(self._types.get(variable, 0) & types.ON_HEAP)

    def place_globals(self, predicates: list[Predicate]) -> None:
        for rank, predicate in enumerate(predicates):
            name = f"({predicate.name})"
            is_flag = predicate.kind is Kind.GLOBAL_FLAG
            if not predicate.initial:
                value = 0
            elif is_flag:
                value = 1
            else:
                value = self._data.value(self._data.constants.of(predicate.initial[0][0]))
            if rank < self._tuning.most_globals:
                self._image.globals[name] = value
                self.locations[predicate] = Location(Symbol("@" + name), Global(name))
            else:
                table = self._add(name, bytes([value]) if is_flag else [value], "global variables")
                self.locations[predicate] = Location(table, is_byte=is_flag)

    def place_flags(self, predicates: list[Predicate]) -> None:
        overflow: dict[bool, list[Predicate]] = {False: [], True: []}
        for predicate in predicates:
            members = self._members(predicate)
            is_static = predicate.kind is Kind.RULES
            if is_static and len(members) <= (
                MOST_LISTED if len(self.flags) < self._tuning.attributes else MOST_COMPARED
            ):
                continue
            if len(self.flags) < self._tuning.attributes:
                self.flags[predicate] = ObjectFlag(len(self.flags))
                for number in members:
                    self._image.objects[number - 1].attributes.add(self.flags[predicate].number)
            else:
                overflow[is_static].append(predicate)
        for is_static, rest in overflow.items():
            for start in range(0, len(rest), 8):
                self._pack_flags(rest[start : start + 8], is_static)

    def _pack_flags(self, predicates: list[Predicate], is_static: bool) -> None:
        name = f"({predicates[0].name}) and other flags"
        bits = bytearray(self.objects + 1)
        for index, predicate in enumerate(predicates):
            self.flags[predicate] = ObjectFlag(1 << index, Symbol(name))
            for number in self._members(predicate):
                bits[number] |= 1 << index
        self._image.tables[name] = Table(name, bytes(bits), "static" if is_static else "dynamic", "flags")

    def place_variable(self, predicate: Predicate) -> None:
        values = [0] * (self.objects + 1)
        for subject, value in predicate.initial:
            assert isinstance(subject, Object)
            values[subject.number] = self._data.value(self._data.constants.of(value))
        small = self._types.get(predicate, types.ANY) & ~types.NIL == types.OBJECT and self.objects < 0xFF
        name = f"({predicate.name}) values"  # a routine that searches them has the predicate's own name
        table = self._add(name, bytes(values) if small else [*values], "per-object variables")
        self.locations[predicate] = Location(table, is_byte=small)

    def link_flagged(self, predicate: Predicate) -> None:
        links = [0] * (self.objects + 1)
        members = self._members(predicate)
        for previous, number in zip((0, *members), members, strict=False):
            links[previous] = number
        small = self.objects <= 0xFF
        table = self._add(f"({predicate.name}) list", bytes(links) if small else [*links], "flag lists")
        self.links[predicate] = Location(table, is_byte=small)

    def build_object_tree(self, program: Program) -> None:
        for predicate in program.predicates:
            if predicate.kind is Kind.PARENT:
                for child, parent in reversed(predicate.initial):
                    assert isinstance(child, Object) and isinstance(parent, Object)
                    below, above = self._image.objects[child.number - 1], self._image.objects[parent.number - 1]
                    below.parent, below.sibling, above.child = parent.number, above.child, child.number

    def _members(self, predicate: Predicate) -> tuple[int, ...]:
        if predicate.kind is Kind.RULES:
            return self.object_sets[predicate]
        return tuple(row[0].number for row in predicate.initial if isinstance(row[0], Object))

    def _add(self, name: str, contents: bytes | list[Datum], purpose: str) -> Symbol:
        self._image.tables[name] = Table(name, contents, "dynamic", purpose)
        return Symbol(name)
