"""The operations of the intermediate form.

A block runs from first to last. An operation that fails goes back to the latest choice: an `Or`, a generator
or a multi-query. A nested block that runs off its end goes on after the operation that holds it. Operands are
already dereferenced unless an operation says otherwise.
"""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from enum import Enum
from functools import cache
from typing import Literal

from dgz.diagnostics import Span
from dgz.ir.operands import Constant, Operand, Slot
from dgz.ir.types import Type
from dgz.program import model


class Demand(Enum):
    """What a caller does with the solutions of a query."""

    FIRST = "first solution"
    EACH = "one solution at a time"
    ALL = "all solutions, for their effects"  # such a variant always fails in the end


@dataclass(eq=False, slots=True)
class Variant:
    """A predicate compiled for one way of calling it. Its outputs are parameters that arrive as new variables."""

    predicate: model.Predicate
    demand: Demand
    is_output: tuple[bool, ...]
    input_types: list[Type]
    params: list[Slot] = field(default_factory=list)
    body: Block = field(default_factory=list)
    succeeds: bool = False
    output_types: list[Type] = field(default_factory=list)
    types_after: list[Type] = field(default_factory=list)  # once it has succeeded, of inputs with unbound parts


class Node:
    __slots__ = ()

    def blocks(self) -> list[Block]:
        return []


Block = list[Node]


# Terms


@dataclass(eq=False, slots=True)
class Move(Node):
    """The only way in which a slot is written twice: once in each branch that leads to a join."""

    target: Slot
    source: Operand


@dataclass(eq=False, slots=True)
class Deref(Node):
    target: Slot
    source: Slot


@dataclass(eq=False, slots=True)
class Stem(Node):
    """Replaces an extended word with the dictionary word that it begins with, if any."""

    target: Slot
    source: Slot
    type: Type


@dataclass(eq=False, slots=True)
class Load(Node):
    target: Slot
    pair: Slot
    part: int  # 0 for the head, 1 for the tail


@dataclass(eq=False, slots=True)
class MakePair(Node):
    target: Slot
    head: Operand  # neither need be dereferenced
    tail: Operand


@dataclass(eq=False, slots=True)
class MakeList(Node):
    target: Slot
    items: tuple[Operand | None, ...]  # None: a new variable that nothing else mentions
    tail: Operand


@dataclass(eq=False, slots=True)
class MakeVariable(Node):
    target: Slot


@dataclass(eq=False, slots=True)
class Helper(Node):
    """A call to a support routine, which decides whether its arguments must be dereferenced."""

    routine: str
    args: tuple[Operand | model.WordMap, ...]
    target: Slot | None = None
    fails: bool = True  # by returning 0
    binds: bool = False
    allocates: bool = False


# Tests


@dataclass(eq=False, slots=True)
class IsKind(Node):
    """Succeeds if the value, which has `type`, is bound to one of `kinds`."""

    value: Slot
    type: Type
    kinds: Type


@dataclass(eq=False, slots=True)
class OneOf(Node):
    value: Slot
    atoms: tuple[Constant, ...]


@dataclass(eq=False, slots=True)
class Same(Node):
    """Succeeds if two values without unbound parts would unify."""

    first: Operand
    first_type: Type
    second: Operand
    second_type: Type


@dataclass(eq=False, slots=True)
class Less(Node):
    first: Operand
    second: Operand


@dataclass(eq=False, slots=True)
class Arithmetic(Node):
    operator: Literal["plus", "minus", "times", "divided", "modulo", "random"]
    target: Slot
    first: Operand
    second: Operand


# The state of the world


@dataclass(eq=False, slots=True)
class HasFlag(Node):
    """Tests a global flag, or an object's flag; the latter may be a predicate that only lists objects."""

    predicate: model.Predicate
    object: Operand | None  # bound, but perhaps no object
    type: Type


@dataclass(eq=False, slots=True)
class HasParent(Node):
    object: Operand
    parent: Operand


@dataclass(eq=False, slots=True)
class Read(Node):
    """Fetches a variable or a parent, and fails if it is unset."""

    target: Slot
    predicate: model.Predicate
    object: Operand | None
    type: Type


@dataclass(eq=False, slots=True)
class SetFlag(Node):
    predicate: model.Predicate
    object: Operand | None
    truth: bool


@dataclass(eq=False, slots=True)
class Write(Node):
    predicate: model.Predicate
    object: Operand | None
    value: Operand | None  # None unsets it
    type: Type


@dataclass(eq=False, slots=True)
class ClearAll(Node):
    predicate: model.Predicate


# Generators


@dataclass(eq=False, slots=True)
class Repeat(Node):
    pass


@dataclass(eq=False, slots=True)
class EachObject(Node):
    target: Slot


@dataclass(eq=False, slots=True)
class EachFlagged(Node):
    target: Slot
    predicate: model.Predicate


@dataclass(eq=False, slots=True)
class EachChild(Node):
    target: Slot
    parent: Operand


@dataclass(eq=False, slots=True)
class EachRow(Node):
    targets: tuple[Slot, ...]
    rows: list[tuple[Constant, ...]]  # at least one


@dataclass(eq=False, slots=True)
class EachMatch(Node):
    """The cells of each row that has the key."""

    targets: tuple[Slot, ...]
    key: Slot
    rows: list[tuple[Constant, tuple[Constant, ...]]]


@dataclass(eq=False, slots=True)
class EachIfUnbound(Node):
    """Binds an unbound value to each atom in turn, with `turn` counting from 1. A bound one passes with turn 0.

    None among the atoms stands for a pair of new variables.
    """

    target: Slot
    turn: Slot
    value: Slot
    atoms: list[Constant | None]


@dataclass(eq=False, slots=True)
class OnTurn(Node):
    """Succeeds if `turn`, from EachIfUnbound, is 0 or `number`."""

    turn: Slot
    number: int


# Control


@dataclass(eq=False, slots=True)
class Call(Node):
    variant: Variant
    inputs: tuple[Operand, ...]  # dereferenced unless they may be unbound
    outputs: tuple[Slot, ...]
    awaited: bool = False  # it never succeeds, but the source goes on after it


@dataclass(eq=False, slots=True)
class Exit(Node):
    outputs: tuple[Operand, ...]


@dataclass(eq=False, slots=True)
class Fail(Node):
    pass


@dataclass(eq=False, slots=True)
class Just(Node):
    pass


@dataclass(eq=False, slots=True)
class Stop(Node):
    pass


@dataclass(eq=False, slots=True)
class Error(Node):
    code: int


@dataclass(eq=False, slots=True)
class EnterRule(Node):
    """Marks what follows as part of a rule; `matched` once its head has matched."""

    span: Span
    matched: bool


@dataclass(eq=False, slots=True)
class Or(Node):
    branches: list[Block]

    def blocks(self) -> list[Block]:
        return self.branches


@dataclass(eq=False, slots=True)
class If(Node):
    condition: Block
    then: Block
    otherwise: Block

    def blocks(self) -> list[Block]:
        return [self.condition, self.then, self.otherwise]


@dataclass(eq=False, slots=True)
class Switch(Node):
    """Runs the one case that lists the value, or `pair` for a pair. Fails if there is none."""

    value: Slot
    type: Type
    cases: list[tuple[tuple[Constant, ...], Block]]
    pair: Block | None

    def blocks(self) -> list[Block]:
        return [block for _, block in self.cases] + ([] if self.pair is None else [self.pair])


@dataclass(eq=False, slots=True)
class Select(Node):
    goal: model.Select
    branches: list[Block]

    def blocks(self) -> list[Block]:
        return self.branches


@dataclass(eq=False, slots=True)
class Scope(Node):
    """An operation around one block."""

    body: Block

    def blocks(self) -> list[Block]:
        return [self.body]


@dataclass(eq=False, slots=True)
class Once(Scope):
    pass


@dataclass(eq=False, slots=True)
class Stoppable(Scope):
    pass


@dataclass(eq=False, slots=True)
class Area(Scope):
    goal: model.Area
    height: Operand | None


@dataclass(eq=False, slots=True)
class Collect(Scope):
    """Runs its body until it fails. Each `Keep` in it adds a value."""

    kind: Literal["values", "words", "sum", "match"]
    target: Slot
    type: Type = 0  # of the values
    input: Operand | None = None  # for "match": succeeds if all of these are among the words


@dataclass(eq=False, slots=True)
class Keep(Node):
    value: Operand
    type: Type


# Output


@dataclass(eq=False, slots=True)
class Text(Node):
    goal: model.Text


@dataclass(eq=False, slots=True)
class Print(Node):
    value: Operand  # need not be dereferenced
    type: Type


@dataclass(eq=False, slots=True)
class BodyStyle(Node):
    goal: model.BodyStyle


@dataclass(eq=False, slots=True)
class System(Node):
    """One of the built-ins in `support.builtins`."""

    name: str
    args: tuple[Operand, ...]
    target: Slot | None


GENERATORS = (Repeat, EachObject, EachFlagged, EachChild, EachRow, EachMatch, EachIfUnbound)


def operands(item: Node) -> list[Operand]:
    """What an operation reads or writes, apart from its blocks."""
    found: list[Operand] = []
    for name in _operand_fields(item.__class__.__name__):
        value = getattr(item, name)
        found += value if isinstance(value, tuple) else (value,)
    return [operand for operand in found if isinstance(operand, Slot | Constant)]


@cache
def _operand_fields(kind: str) -> list[str]:
    return [each.name for each in fields(globals()[kind]) if "Slot" in str(each.type) or "Operand" in str(each.type)]


def walk(block: Block) -> list[Node]:
    """Every operation in a block, at any depth."""
    found = list(block)
    for item in found:
        for inner in item.blocks():
            found += inner
    return found
