"""The program while the front end works on it.

Names and sugar are resolved as in `model`, but the goals keep the shape that the author gave them. What the
dictionary holds and which objects a word can name depend on that shape.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Final

from dgz.diagnostics import Span
from dgz.language import builtins
from dgz.program.bitsets import EVERYTHING, BitSet, contains
from dgz.program.model import Kind, Object, Term, Var
from dgz.program.terms import variable
from dgz.syntax.keywords import SELECT_FORMS

# The groups that succeed only as one of their bodies does, and keep what it binds.
TRANSPARENT: Final = frozenset({"block", "at most once", "or", *SELECT_FORMS})


class Output(Enum):
    """What becomes of the words that a goal prints."""

    PRINTED = auto()
    COLLECTED = auto()  # by (collect words) or (determine object $)

    __hash__ = object.__hash__  # it is in many keys, and Enum's own is written in Python


@dataclass(eq=False, slots=True)
class Procedure:
    """All that is known about one signature."""

    name: str
    arity: int
    builtin: bool
    kind: Kind = Kind.RULES
    written_rules: list[Rule] = field(default_factory=list)  # for a dynamic predicate, they give its initial state
    rules: list[Rule] = field(default_factory=list)  # the same, without those that are known to fail at once
    access: list[Rule] = field(default_factory=list)  # its definitions, if it is an access predicate
    interface: Interface | None = None
    queried_at: list[Span] = field(default_factory=list)
    dynamic_at: Span | None = None  # the declaration or (now) that made it dynamic
    updates: list[Update] = field(default_factory=list)
    fails: bool = False  # whatever its arguments, and with no effect
    outputs: set[Output] = field(default_factory=set)  # of the queries that reach it; empty if none does
    never_collecting: frozenset[Rule] = frozenset()  # closures that only print, although others are collected from
    members: BitSet | None = None  # if it is a fixed flag, the objects that it holds for

    def add_rule(self, rule: Rule) -> None:
        self.written_rules.append(rule)
        self.rules.append(rule)


@dataclass(eq=False, slots=True)
class Interface:
    bound_in: BitSet  # the positions of the `$<` parameters
    bound_out: BitSet  # and of the `$>` ones
    span: Span


@dataclass(eq=False, slots=True)
class Rule:
    head: tuple[Term, ...]
    body: Body
    variables: list[str]
    span: Span

    def new_variable(self) -> Var:
        self.variables.append("")
        return variable(len(self.variables) - 1)


@dataclass(eq=False, slots=True)
class Call:
    procedure: Procedure
    args: tuple[Term, ...]
    multi: bool
    negated: bool
    span: Span
    slashes: bool = False  # it stands for the slashes of a rule head
    live: bool = False  # it does not follow something that always fails
    unbound: BitSet = EVERYTHING  # the positions of the arguments that may hold an unbound variable
    forwarded_from: Call | None = None  # the call as written, if this one bypasses a forwarder

    def may_be_unbound(self, position: int) -> bool:
        return type(self.args[position]) is Var and contains(self.unbound, position)


@dataclass(eq=False, slots=True)
class Prose:
    items: tuple[str | Term, ...]  # words, tree.GLUE and values to print
    span: Span
    collectable: bool = True


@dataclass(eq=False, slots=True)
class Update:
    procedure: Procedure
    args: tuple[Term | None, ...]  # None as in model.Now
    truth: bool
    span: Span


@dataclass(eq=False, slots=True)
class Group:
    """As tree.Compound, except that a style class is in `style` and not among the arguments."""

    kind: str
    args: tuple[Term, ...]
    bodies: tuple[Body, ...]
    span: Span
    style: str = ""


Goal = Call | Prose | Update | Group
Body = tuple[Goal, ...]


class Procedures(dict[str, Procedure]):
    """By name, in the order of their first mention. Asking for a new name adds it."""

    def __missing__(self, name: str) -> Procedure:
        procedure = self[name] = Procedure(name, name.split(" ").count("$"), name in builtins.ALL)
        procedure.fails = name == builtins.FAIL
        if name == builtins.PARENT:
            procedure.kind = Kind.PARENT
        return procedure

    def call(self, name: str, args: tuple[Term, ...], span: Span, multi: bool = False) -> Call:
        return Call(self[name], args, multi, False, span)


def walk(body: Body) -> Iterator[Goal]:
    """Every goal, in source order."""
    pending = [iter(body)]
    while pending:
        for goal in pending[-1]:
            yield goal
            if type(goal) is Group:
                pending += map(iter, reversed(goal.bodies))
                break
        else:
            pending.pop()


class RuleIndex:
    """Which rules can match an object at one position of the head."""

    def __init__(self, rules: list[Rule], position: int) -> None:
        self._rules = rules
        self.by_object: dict[int, list[int]] = {}
        self.others: list[int] = []
        for index, rule in enumerate(rules):
            parameter = rule.head[position]
            if isinstance(parameter, Object):
                self.by_object.setdefault(parameter.number, []).append(index)
            else:
                self.others.append(index)

    def rules_for(self, number: int) -> list[Rule]:
        return [self._rules[index] for index in sorted(self.by_object.get(number, []) + self.others)]
