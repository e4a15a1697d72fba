"""What the front end worked out about a story, by name, in a form that is cheap to keep."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Final

from dgz.language import builtins
from dgz.program.bitsets import BitSet, contains
from dgz.program.model import Kind, Object
from dgz.program.terms import object_bits
from dgz.resolve.check import CheckedProgram
from dgz.resolve.derive.initial_state import State
from dgz.resolve.derive.traits import find_fixed_flags
from dgz.resolve.draft import Procedure

_RELATION: Final = "$ has relation $"  # where the standard library keeps #in, #on and the like


@dataclass(slots=True)
class Facts:
    kinds: dict[str, Kind] = field(default_factory=dict)  # of the dynamic predicates
    numbers: dict[str, int] = field(default_factory=dict)  # of the objects
    traits: dict[str, BitSet] = field(default_factory=dict)  # the objects of each fixed flag
    flags: dict[str, BitSet] = field(default_factory=dict)  # the objects that each per-object flag starts with
    parents: dict[str, str] = field(default_factory=dict)
    relations: dict[str, str] = field(default_factory=dict)

    def holding_for(self, name: str, predicates: dict[str, BitSet]) -> list[str]:
        number = self.numbers.get(name)
        return [each for each, objects in predicates.items() if number and contains(objects, number)]


def gather(checked: CheckedProgram, computed: dict[Procedure, State]) -> Facts:
    """A story with errors has no initial values computed, and then only the plain facts among them are known."""
    procedures = list(checked.procedures.values())
    states = {
        each.name: computed[each] if each in computed else _plain_facts(each)
        for each in procedures
        if each.kind is not Kind.RULES
    }
    kinds = {name: checked.procedures[name].kind for name in states}
    return Facts(
        kinds=kinds,
        numbers={name: number for number, name in enumerate(checked.objects, 1)},
        traits={flag.name: flag.members for flag in find_fixed_flags(procedures, len(checked.objects)) if flag.members},
        flags={
            name: object_bits(row[0] for row in rows)
            for name, rows in states.items()
            if kinds[name] is Kind.OBJECT_FLAG
        },
        parents=_object_pairs(states.get(builtins.PARENT, []), checked.objects),
        relations=_object_pairs(states.get(_RELATION, []), checked.objects),
    )


def _plain_facts(procedure: Procedure) -> State:
    return [rule.head for rule in procedure.rules if not rule.body]


def _object_pairs(rows: State, objects: list[str]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for owner, value in rows:
        if isinstance(owner, Object) and isinstance(value, Object):
            pairs.setdefault(objects[owner.number - 1], objects[value.number - 1])
    return pairs
