"""The syntax tree.

Statements have spans. Equal values are shared, so theirs are kept apart, by `spans.ValueSpans`.
Nodes are equal when they differ only in their spans.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import ClassVar, Final, Literal, NamedTuple

from dgz.diagnostics import Span

# Each value knows two things about itself:
#   variables: the names of the variables in it, in order and with repeats ("" for each `$`)
#   sugar: whether there is a `*`, a closure, a slash or a nested query in it


class _Constant:
    __slots__ = ()
    variables: ClassVar[tuple[str, ...]] = ()
    sugar: ClassVar[bool] = False


class _Sugar:
    __slots__ = ()
    variables: ClassVar[tuple[str, ...]] = ()
    sugar: ClassVar[bool] = True


@dataclass(slots=True, unsafe_hash=True)
class Number(_Constant):
    value: int


@dataclass(slots=True, unsafe_hash=True)
class Object(_Constant):
    name: str


@dataclass(slots=True, unsafe_hash=True)
class Word(_Constant):
    text: str  # in the author's upper and lower case


@dataclass(slots=True, unsafe_hash=True)
class Variable:
    name: str  # "" if anonymous
    variables: tuple[str, ...] = field(init=False, compare=False, repr=False)
    sugar: ClassVar[bool] = False

    def __post_init__(self) -> None:
        self.variables = (self.name,)


@dataclass(slots=True, unsafe_hash=True)
class List:
    items: tuple[Value, ...]
    tail: Value | None = None  # never a List, and None if there are no items
    variables: tuple[str, ...] = field(init=False, compare=False, repr=False)
    sugar: bool = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        parts = self.parts
        self.variables = tuple([name for part in parts for name in part.variables])
        self.sugar = any(part.sugar for part in parts)

    @property
    def parts(self) -> tuple[Value, ...]:
        return self.items if self.tail is None else (*self.items, self.tail)


def make_list(items: tuple[Value, ...], tail: Value | None) -> Value:
    if isinstance(tail, List):
        return List(items + tail.items, tail.tail)
    return List(items, tail) if items or tail is None else tail


@dataclass(slots=True, unsafe_hash=True)
class Topic(_Sugar):
    """`*`"""


@dataclass(slots=True, unsafe_hash=True)
class Slashes(_Sugar):
    options: list[Value] = field(hash=False)
    span: Span = field(compare=False)


@dataclass(slots=True, unsafe_hash=True)
class Closure(_Sugar):
    body: Body
    span: Span = field(compare=False)


@dataclass(slots=True, unsafe_hash=True)
class Query(_Sugar):
    """Anything in parentheses that is no keyword: a statement, a rule head, or a value nested in a head."""

    name: str  # the signature without parentheses
    args: tuple[Value, ...]
    multi: bool
    negated: bool
    span: Span = field(compare=False)


GLUE: Final = ""  # stands between two items of prose that get no space although the spacing rules would add one


@dataclass(slots=True, unsafe_hash=True)
class Prose:
    """Words and values to print."""

    items: tuple[str | Value, ...]
    span: Span = field(compare=False)

    @property
    def values(self) -> list[Value]:
        return [item for item in self.items if not isinstance(item, str)]


@dataclass(slots=True, unsafe_hash=True)
class Compound:
    """A statement with statements inside it.

    kind                    args             bodies
    "block", "not"                           the statements
    "or"                                     the branches
    "if"                                     condition, then, else; an (elseif) is an "if" alone in the else
    "at random", ...                         the alternatives of a (select), which is named by its closing keyword
    "collect $", ...        template, into   the generator; (collect words) has no template
    "determine object $"    object, input    object generator, word generator
    "exhaust", "div $", ... the keyword's    the one statement that follows the keyword
    """

    kind: str
    args: tuple[Value, ...]
    bodies: tuple[Body, ...]
    span: Span = field(compare=False)


Value = Number | Object | Word | Variable | List | Topic | Slashes | Closure | Query
Statement = Prose | Query | Compound
Body = tuple[Statement, ...]


@dataclass(slots=True)
class Clause:
    """What starts at the left margin with a parenthesis: a rule, a declaration or an access predicate."""

    kind: Literal["rule", "access"]
    head: Query
    body: Body


@dataclass(slots=True)
class Mention:
    """An object's name, and a place where it stands."""

    name: str
    span: Span


class Extent(NamedTuple):
    """The stretch of a file that a clause or topic takes, with the comments and empty lines after it."""

    start: int  # an offset in `Source.text`
    end: int
    line: int
    last_line: int
    tokens: int = 0


@dataclass(slots=True)
class File:
    items: tuple[Clause | Mention, ...]  # a Mention here sets the current topic
    objects: tuple[Mention, ...]  # the first mention of each
    damaged: tuple[str, ...]  # the predicate names seen in clauses that did not parse; "" if a head was lost
    extents: tuple[Extent, ...]  # of every clause and topic, whether or not it parsed
    tokens: int
    complete: bool  # False if a limit stopped the reading
