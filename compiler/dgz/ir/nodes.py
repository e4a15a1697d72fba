"""The operations of the IR.

A block runs from first to last. An operation that fails goes back to the latest choice: an `Or`, a generator
or a multi-query. A nested block that runs off its end goes on after the operation that holds it. Operands are
already dereferenced unless an operation says otherwise.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from reprlib import recursive_repr
from typing import Final, Literal, TypeAlias, get_args

from dgz.diagnostics import Span
from dgz.ir import types
from dgz.ir.effects import ALLOCATES, BINDS, STOPS, SideEffect
from dgz.ir.operands import Constant, Operand, Slot
from dgz.ir.primitives import Primitive
from dgz.ir.types import Type
from dgz.language.builtins import SYSTEM_BUILTINS
from dgz.language.runtime_errors import ErrorCode
from dgz.program import model

HEAD: Final = 0
TAIL: Final = 1


class Demand(Enum):
    """What a caller does with the solutions of a query."""

    FIRST = "first solution"
    EACH = "one solution at a time"
    ALL = "all solutions, for their effects"  # such a variant always fails in the end

    __hash__ = object.__hash__  # it is in many keys, and Enum's own is written in Python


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
    never_fails: bool = False  # marked by a pass


class Operation:
    """What every node says of itself. The answers leave out the operations in its blocks."""

    __slots__ = ()

    @recursive_repr()
    def __repr__(self) -> str:
        """One for all, since a dataclass would compile one for each whenever dgz starts."""
        values = (f"{name}={getattr(self, name)!r}" for name in getattr(self, "__match_args__", ()))
        return f"{type(self).__name__}({', '.join(values)})"

    def reads(self) -> Sequence[Operand | None]:
        """None stands for an operand that is left out."""
        return ()

    def writes(self) -> Sequence[Slot]:
        return ()

    def blocks(self) -> Sequence[Block]:
        return ()

    def effects(self) -> SideEffect:
        """For a call, without those of the callee."""
        return SideEffect.NONE

    def can_fail(self) -> bool:
        """Whether it may fail when it is first reached."""
        return False


class Fallible(Operation):
    """An operation that may fail, whatever its operands are."""

    __slots__ = ()

    def can_fail(self) -> bool:
        return True


# Terms


@dataclass(eq=False, repr=False, slots=True)
class Move(Operation):
    """The only way in which a slot is written twice: once in each branch that leads to a join."""

    target: Slot
    source: Operand

    def reads(self) -> Sequence[Operand | None]:
        return (self.source,)

    def writes(self) -> Sequence[Slot]:
        return (self.target,)


@dataclass(eq=False, repr=False, slots=True)
class Deref(Operation):
    target: Slot
    source: Slot

    def reads(self) -> Sequence[Operand | None]:
        return (self.source,)

    def writes(self) -> Sequence[Slot]:
        return (self.target,)


@dataclass(eq=False, repr=False, slots=True)
class Stem(Operation):
    """Replaces an extended word with the dictionary word that it begins with, if any."""

    target: Slot
    source: Slot
    type: Type

    def reads(self) -> Sequence[Operand | None]:
        return (self.source,)

    def writes(self) -> Sequence[Slot]:
        return (self.target,)


@dataclass(eq=False, repr=False, slots=True)
class Load(Operation):
    target: Slot
    pair: Slot
    part: int  # HEAD or TAIL

    def reads(self) -> Sequence[Operand | None]:
        return (self.pair,)

    def writes(self) -> Sequence[Slot]:
        return (self.target,)


@dataclass(eq=False, repr=False, slots=True)
class MakePair(Operation):
    target: Slot
    head: Operand  # neither need be dereferenced
    tail: Operand

    def reads(self) -> Sequence[Operand | None]:
        return (self.head, self.tail)

    def writes(self) -> Sequence[Slot]:
        return (self.target,)

    def effects(self) -> SideEffect:
        return ALLOCATES


@dataclass(eq=False, repr=False, slots=True)
class MakeList(Operation):
    target: Slot
    items: tuple[Operand | None, ...]  # None: a new variable that nothing else mentions
    tail: Operand

    def reads(self) -> Sequence[Operand | None]:
        return (*self.items, self.tail)

    def writes(self) -> Sequence[Slot]:
        return (self.target,)

    def effects(self) -> SideEffect:
        return ALLOCATES


@dataclass(eq=False, repr=False, slots=True)
class MakeVariable(Operation):
    target: Slot

    def writes(self) -> Sequence[Slot]:
        return (self.target,)

    def effects(self) -> SideEffect:
        return ALLOCATES


@dataclass(eq=False, repr=False, slots=True)
class Apply(Operation):
    primitive: Primitive
    args: tuple[Operand, ...]
    target: Slot | None = None
    is_pure: bool = False  # with these arguments, the primitive has none of its effects
    word_map: model.WordMap | None = None

    def reads(self) -> Sequence[Operand | None]:
        return self.args

    def writes(self) -> Sequence[Slot]:
        return () if self.target is None else (self.target,)

    def effects(self) -> SideEffect:
        return SideEffect.NONE if self.is_pure else self.primitive.effects

    def can_fail(self) -> bool:
        return self.primitive.can_fail


# Tests


@dataclass(eq=False, repr=False, slots=True)
class IsKind(Fallible):
    """Succeeds if the value, which has `type`, is bound to one of `kinds`."""

    value: Slot
    type: Type
    kinds: Type

    def reads(self) -> Sequence[Operand | None]:
        return (self.value,)


@dataclass(eq=False, repr=False, slots=True)
class OneOf(Fallible):
    value: Slot
    atoms: tuple[Constant, ...]

    def reads(self) -> Sequence[Operand | None]:
        return (self.value,)


@dataclass(eq=False, repr=False, slots=True)
class Same(Fallible):
    """Succeeds if two values without unbound parts would unify."""

    first: Operand
    first_type: Type
    second: Operand
    second_type: Type

    def reads(self) -> Sequence[Operand | None]:
        return (self.first, self.second)


@dataclass(eq=False, repr=False, slots=True)
class Less(Fallible):
    first: Operand
    second: Operand

    def reads(self) -> Sequence[Operand | None]:
        return (self.first, self.second)


@dataclass(eq=False, repr=False, slots=True)
class Arithmetic(Fallible):
    operator: Literal["plus", "minus", "times", "divided", "modulo", "random"]
    target: Slot
    first: Operand
    second: Operand

    def reads(self) -> Sequence[Operand | None]:
        return (self.first, self.second)

    def writes(self) -> Sequence[Slot]:
        return (self.target,)


# The state of the world


@dataclass(eq=False, repr=False, slots=True)
class HasFlag(Fallible):
    """Tests a global flag, or an object's flag; the latter may be a predicate that only lists objects."""

    predicate: model.Predicate
    object: Operand | None  # bound, but perhaps no object
    type: Type

    def reads(self) -> Sequence[Operand | None]:
        return (self.object,)


@dataclass(eq=False, repr=False, slots=True)
class HasParent(Fallible):
    object: Operand
    parent: Operand

    def reads(self) -> Sequence[Operand | None]:
        return (self.object, self.parent)


@dataclass(eq=False, repr=False, slots=True)
class Read(Fallible):
    """Fetches a variable or a parent, and fails if it is unset."""

    target: Slot
    predicate: model.Predicate
    object: Operand | None
    type: Type
    checks_if_set: bool = True  # a pass may leave that to the next operation, a comparison

    def reads(self) -> Sequence[Operand | None]:
        return (self.object,)

    def writes(self) -> Sequence[Slot]:
        return (self.target,)

    def effects(self) -> SideEffect:
        return ALLOCATES if self.type & types.ON_HEAP else SideEffect.NONE


@dataclass(eq=False, repr=False, slots=True)
class SetFlag(Operation):
    predicate: model.Predicate
    object: Operand | None
    truth: bool

    def reads(self) -> Sequence[Operand | None]:
        return (self.object,)


@dataclass(eq=False, repr=False, slots=True)
class Write(Operation):
    predicate: model.Predicate
    object: Operand | None
    value: Operand | None  # None unsets it
    type: Type

    def reads(self) -> Sequence[Operand | None]:
        return (self.object, self.value)


@dataclass(eq=False, repr=False, slots=True)
class ClearAll(Operation):
    predicate: model.Predicate


# Generators


@dataclass(eq=False, repr=False, slots=True)
class Repeat(Operation):
    pass


@dataclass(eq=False, repr=False, slots=True)
class EachObject(Fallible):
    target: Slot

    def writes(self) -> Sequence[Slot]:
        return (self.target,)


@dataclass(eq=False, repr=False, slots=True)
class EachFlagged(Fallible):
    target: Slot
    predicate: model.Predicate

    def writes(self) -> Sequence[Slot]:
        return (self.target,)


@dataclass(eq=False, repr=False, slots=True)
class EachChild(Fallible):
    target: Slot
    parent: Operand

    def reads(self) -> Sequence[Operand | None]:
        return (self.parent,)

    def writes(self) -> Sequence[Slot]:
        return (self.target,)


@dataclass(eq=False, repr=False, slots=True)
class EachRow(Fallible):
    targets: tuple[Slot, ...]
    rows: list[tuple[Constant, ...]]  # at least one

    def writes(self) -> Sequence[Slot]:
        return self.targets


@dataclass(eq=False, repr=False, slots=True)
class EachMatch(Fallible):
    """The cells of each row that has the key."""

    targets: tuple[Slot, ...]
    key: Slot
    rows: list[tuple[Constant, tuple[Constant, ...]]]

    def reads(self) -> Sequence[Operand | None]:
        return (self.key,)

    def writes(self) -> Sequence[Slot]:
        return self.targets


@dataclass(eq=False, repr=False, slots=True)
class EachIfUnbound(Fallible):
    """Binds an unbound value to each atom in turn, with `turn` counting from 1. A bound one passes with turn 0.

    None among the atoms stands for a pair of new variables.
    """

    target: Slot
    turn: Slot
    value: Slot
    atoms: list[Constant | None]

    def reads(self) -> Sequence[Operand | None]:
        return (self.value,)

    def writes(self) -> Sequence[Slot]:
        return (self.target, self.turn)

    def effects(self) -> SideEffect:
        return BINDS | ALLOCATES


@dataclass(eq=False, repr=False, slots=True)
class OnTurn(Fallible):
    """Succeeds if `turn`, from EachIfUnbound, is 0 or `number`."""

    turn: Slot
    number: int

    def reads(self) -> Sequence[Operand | None]:
        return (self.turn,)


# Control


@dataclass(eq=False, slots=True)
class TailCall:
    """How to do what follows a call before it instead. Those operations also stay in their block."""

    hoisted: Block = field(default_factory=list)
    # By the index of an output, the elements to put in front of it. None stands for a new variable.
    heads: dict[int, list[Operand | None]] = field(default_factory=dict)


@dataclass(eq=False, repr=False, slots=True)
class Call(Operation):
    variant: Variant
    inputs: tuple[Operand, ...]  # dereferenced unless they may be unbound
    outputs: tuple[Slot, ...]
    keeps_caller: bool = False  # it never succeeds, but the source goes on after it, so it is no tail call
    tail: TailCall | None = None  # marked by a pass

    def reads(self) -> Sequence[Operand | None]:
        return self.inputs

    def writes(self) -> Sequence[Slot]:
        return self.outputs

    def effects(self) -> SideEffect:
        return ALLOCATES if self.variant.demand is Demand.EACH else SideEffect.NONE  # the frame of a suspended query

    def can_fail(self) -> bool:
        return not self.variant.never_fails


@dataclass(eq=False, repr=False, slots=True)
class Exit(Operation):
    outputs: tuple[Operand, ...]

    def reads(self) -> Sequence[Operand | None]:
        return self.outputs


@dataclass(eq=False, repr=False, slots=True)
class Fail(Fallible):
    pass


@dataclass(eq=False, repr=False, slots=True)
class Just(Operation):
    pass


@dataclass(eq=False, repr=False, slots=True)
class Stop(Operation):
    def effects(self) -> SideEffect:
        return STOPS


@dataclass(eq=False, repr=False, slots=True)
class Error(Operation):
    code: ErrorCode


@dataclass(eq=False, repr=False, slots=True)
class EnterRule(Operation):
    """Marks what follows as part of a rule; `matched` once its head has matched."""

    span: Span
    matched: bool


@dataclass(eq=False, repr=False, slots=True)
class Or(Operation):
    branches: list[Block]

    def blocks(self) -> Sequence[Block]:
        return self.branches


@dataclass(eq=False, repr=False, slots=True)
class If(Operation):
    condition: Block
    then: Block
    otherwise: Block

    def blocks(self) -> Sequence[Block]:
        return [self.condition, self.then, self.otherwise]


@dataclass(eq=False, repr=False, slots=True)
class Switch(Operation):
    """Runs the one case that lists the value, or `pair` for a pair. Fails if there is none."""

    value: Slot
    type: Type
    cases: list[tuple[tuple[Constant, ...], Block]]
    pair: Block | None

    def blocks(self) -> Sequence[Block]:
        blocks = [block for _, block in self.cases]
        return blocks if self.pair is None else [*blocks, self.pair]

    def reads(self) -> Sequence[Operand | None]:
        return (self.value,)

    def can_fail(self) -> bool:
        has_nil = any(atom.type == types.NIL for atoms, _ in self.cases for atom in atoms)
        is_list = not self.type & types.KINDS & ~types.LIST
        return not (is_list and has_nil and self.pair is not None)


@dataclass(eq=False, repr=False, slots=True)
class Select(Operation):
    goal: model.Select
    branches: list[Block]

    def blocks(self) -> Sequence[Block]:
        return self.branches


@dataclass(eq=False, repr=False, slots=True)
class Enclosure(Operation):
    """An operation around one block."""

    body: Block

    def blocks(self) -> Sequence[Block]:
        return [self.body]


@dataclass(eq=False, repr=False, slots=True)
class Once(Enclosure):
    pass


@dataclass(eq=False, repr=False, slots=True)
class Stoppable(Enclosure):
    pass


@dataclass(eq=False, repr=False, slots=True)
class Area(Enclosure):
    goal: model.Area
    argument: Operand | None  # the height of a status bar, or where a link leads

    def reads(self) -> Sequence[Operand | None]:
        return (self.argument,)


@dataclass(eq=False, repr=False, slots=True)
class Collect(Enclosure):
    """Runs its body until it fails. Each `Keep` in it adds a value."""

    kind: Literal["values", "words", "sum", "match"]
    target: Slot
    type: Type = types.NOTHING  # of the values
    input: Operand | None = None  # for "match": succeeds if all of these are among the words

    def reads(self) -> Sequence[Operand | None]:
        return (self.input,)

    def writes(self) -> Sequence[Slot]:
        return (self.target,)

    def effects(self) -> SideEffect:
        return ALLOCATES

    def can_fail(self) -> bool:
        return self.kind in ("sum", "match")


@dataclass(eq=False, repr=False, slots=True)
class Keep(Fallible):
    value: Operand
    type: Type

    def reads(self) -> Sequence[Operand | None]:
        return (self.value,)


# Output


@dataclass(eq=False, repr=False, slots=True)
class Text(Operation):
    goal: model.Text


@dataclass(eq=False, repr=False, slots=True)
class Print(Operation):
    value: Operand  # need not be dereferenced
    type: Type

    def reads(self) -> Sequence[Operand | None]:
        return (self.value,)


@dataclass(eq=False, repr=False, slots=True)
class BodyStyle(Operation):
    goal: model.BodyStyle


@dataclass(eq=False, repr=False, slots=True)
class System(Operation):
    """A built-in predicate that does input or output, or controls the interpreter."""

    name: str
    args: tuple[Operand, ...]
    target: Slot | None

    def reads(self) -> Sequence[Operand | None]:
        return self.args

    def writes(self) -> Sequence[Slot]:
        return () if self.target is None else (self.target,)

    def effects(self) -> SideEffect:
        return ALLOCATES if SYSTEM_BUILTINS[self.name].allocates else SideEffect.NONE

    def can_fail(self) -> bool:
        return SYSTEM_BUILTINS[self.name].result in ("truth", "value")

    def never_returns(self) -> bool:
        return SYSTEM_BUILTINS[self.name].result == "never"


TermNode: TypeAlias = Move | Deref | Stem | Load | MakePair | MakeList | MakeVariable | Apply
TestNode: TypeAlias = IsKind | OneOf | Same | Less | Arithmetic
StateNode: TypeAlias = HasFlag | HasParent | Read | SetFlag | Write | ClearAll
GeneratorNode: TypeAlias = Repeat | EachObject | EachFlagged | EachChild | EachRow | EachMatch | EachIfUnbound | OnTurn
ControlNode: TypeAlias = Call | Exit | Fail | Just | Stop | Error | EnterRule | Keep
CompoundNode: TypeAlias = Or | If | Switch | Select | Once | Stoppable | Area | Collect
OutputNode: TypeAlias = Text | Print | BodyStyle | System
# A `match` over this that ends in `assert_never` is checked by mypy to handle every operation.
Node: TypeAlias = TermNode | TestNode | StateNode | GeneratorNode | ControlNode | CompoundNode | OutputNode
Block: TypeAlias = list[Node]
COMPOUND: Final = frozenset(get_args(CompoundNode))  # only these have blocks


def slots(node: Node) -> list[Slot]:
    """The slots that an operation reads or writes, once for each mention."""
    return [operand for operand in (*node.reads(), *node.writes()) if isinstance(operand, Slot)]


def tests_identity(test: Node, value: Slot) -> bool:
    """Whether an operation succeeds only if the slot is identical to an atom or to another value."""
    if isinstance(test, OneOf):
        return test.value is value
    if isinstance(test, Same) and (test.first is value) != (test.second is value):
        return types.unify_only_if_identical(test.first_type, test.second_type)
    return False


def walk(block: Block) -> list[Node]:
    """Every operation in a block, at any depth, in the order in which they are written."""
    found: list[Node] = []
    _add_operations(block, found)
    return found


def _add_operations(block: Block, found: list[Node]) -> None:
    for node in block:
        found.append(node)
        if type(node) in COMPOUND:
            for inner in node.blocks():
                if inner:
                    _add_operations(inner, found)


def holds_throughout(block: Block, test: Callable[[Node], bool]) -> bool:
    """Whether every operation in a block passes, at any depth. Unlike `walk`, it stops at the first that does not."""
    for node in block:
        if not test(node):
            return False
        for inner in node.blocks():
            if not holds_throughout(inner, test):
                return False
    return True


def all_blocks(block: Block) -> list[Block]:
    """A block and those within it, at any depth."""
    found = [block]
    for each in found:
        for node in each:
            if type(node) in COMPOUND:
                found += node.blocks()
    return found
