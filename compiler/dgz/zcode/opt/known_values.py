"""What is known at one point of a routine: which places hold the same value, and how tests of values came out."""

from __future__ import annotations

from typing import Any, Final

from dgz.zcode.instructions import Global, Instr, Operand, Place, Symbol, Temp
from dgz.zcode.opcodes import OBJECT_TESTS, signed

# Older entries are forgotten beyond this many, which keeps the work linear in a long routine.
MOST_ENTRIES: Final = 64
WHOLE_RANGE: Final = (-0x8000, 0x7FFF)


class Value:
    """A word that is not known until run time. `home` and `source` held it once, and may still."""

    __slots__ = ("home", "source")

    def __init__(self, home: Temp | None = None, source: Global | None = None) -> None:
        self.home = home
        self.source = source


Known = int | Symbol | Value


class KnownValues:
    """Three tables, by what ends their entries. An operation is keyed by a tuple of its name and operands.

    `private` maps temporaries to what they hold, values to their ranges, and comparisons to their outcomes.
    `globals` maps globals to what they hold, until other code runs.
    `memory` maps loads, arithmetic and tests of objects to their results, until any effect.
    """

    __slots__ = ("globals", "memory", "private")

    def __init__(self, private: dict[object, Any], globals: dict[object, Any], memory: dict[object, Any]) -> None:
        self.private = private
        self.globals = globals
        self.memory = memory

    def copy(self) -> KnownValues:
        if len(self.private) + len(self.memory) > 2 * MOST_ENTRIES:
            self.private = dict(list(self.private.items())[-MOST_ENTRIES:])
            self.memory = dict(list(self.memory.items())[-MOST_ENTRIES // 4 :])
        return KnownValues(self.private.copy(), self.globals.copy(), self.memory.copy())

    def meet(self, other: KnownValues) -> None:
        """Keeps only what is true of `other` too."""
        self.private = _common(self.private, other.private)
        self.globals = self.globals and _common(self.globals, other.globals)
        self.memory = self.memory and _common(self.memory, other.memory)

    def value(self, operand: Operand) -> Known:
        if type(operand) is Temp:
            known: Known | None = self.private.get(operand)
            if known is None:
                known = self.private[operand] = Value(operand)
            return known
        if type(operand) is int:
            return operand if operand < 0x8000 else signed(operand)
        if type(operand) is Symbol:
            return operand
        if type(operand) is Global:
            known = self.globals.get(operand)
            if known is None:
                known = self.globals[operand] = Value(source=operand)
            return known
        return Value()

    def holder(self, known: Known) -> Operand | None:
        """The operand to read a value from. A global comes first, since its copy may then be dropped."""
        if not isinstance(known, Value):
            return known
        if known.source is not None and self.globals.get(known.source) is known:
            return known.source
        return known.home if self.private.get(known.home) is known else None

    def assign(self, place: Place, known: Known) -> None:
        if type(place) is Temp:
            if type(known) is Value and self.private.get(known.home) is not known:
                known.home = place
            self.private[place] = known
        elif type(place) is Global:
            if type(known) is Value and known.home is None and known.source is None:
                known.source = place
            self.globals[place] = known

    def forget(self, place: object) -> None:
        contents = self.private if type(place) is Temp else self.globals
        contents.pop(place, None)

    def range(self, known: Known) -> tuple[int, int]:
        bounds: tuple[int, int] = (known, known) if type(known) is int else self.private.get(known, WHOLE_RANGE)
        return bounds

    def condition(self, test: Instr) -> tuple[Any, ...]:
        """The name and operands of a test, in terms of je and jl where it can be."""
        op, args = test.op, test.args
        first = self.value(args[0])
        if op == "jz":
            return "je", first, 0
        if len(args) > 2:
            return op, first, *map(self.value, args[1:])
        second = self.value(args[1])
        if op == "jg":
            return "jl", second, first
        return (op, second, first) if op == "je" and type(first) is not Value else (op, first, second)

    def outcome_of(self, condition: tuple[Any, ...]) -> bool | None:
        if len(condition) > 3:
            outcomes = [self.outcome_of(("je", condition[1], other)) for other in condition[2:]]
            if True in outcomes:
                return True
            return None if None in outcomes else False
        op, a, b = condition
        if op in OBJECT_TESTS:
            return self.memory.get(condition)
        if a == b:
            return bool(op != "jl")
        a_low, a_high = self.range(a)
        b_low, b_high = self.range(b)
        if op == "jl":
            if a_high < b_low or a_low >= b_high:
                return a_high < b_low
        elif a_low == a_high and b_low == b_high:
            return a_low == b_low if op == "je" else (a_low & b_low) == b_low
        elif op == "je" and (a_high < b_low or a_low > b_high):
            return False
        return self.private.get(condition)

    def learn(self, condition: tuple[Any, ...], outcome: bool) -> None:
        if len(condition) > 3:
            if not outcome:  # A je with several alternatives says something of each only when it fails.
                for other in condition[2:]:
                    self.learn(("je", condition[1], other), False)
            return
        op, a, b = condition
        if op in OBJECT_TESTS:
            self.memory[condition] = outcome
        elif op == "jl" and type(b) is int and type(a) is not int:
            low, high = self.range(a)
            self.private[a] = (low, min(high, b - 1)) if outcome else (max(low, b), high)
        elif op == "jl" and type(a) is int and type(b) is not int:
            low, high = self.range(b)
            self.private[b] = (max(low, a + 1), high) if outcome else (low, min(high, a))
        elif op == "je" and outcome and type(b) is int:
            self.private[a] = (b, b)
        else:
            self.private[condition] = outcome


def _common(ours: dict[object, Any], theirs: dict[object, Any]) -> dict[object, Any]:
    if len(theirs) < len(ours):
        ours, theirs = theirs, ours
    get = theirs.get
    return {key: fact for key, fact in ours.items() if get(key) == fact}
