"""The resolved program: what the front end hands to analysis.

Sugar is gone. Access predicates, topics, slashes, nested queries, closures and negated heads have been rewritten
into the terms and goals below, and every initial value has been computed. Links, resources, (log) and (breakpoint) are
here if the program's target has a use for them.

A program for a compiler has only the rules that can run. One that is "as written" (see resolve/finish.py) has all.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from typing import Final, Literal, final

from dgz.diagnostics import Span
from dgz.language.capabilities import Z_MACHINE, Target


@final
@dataclass(frozen=True, slots=True)
class Var:
    index: int  # within its rule, from 0; each `$` has its own


@final
@dataclass(frozen=True, slots=True)
class Number:
    value: int
    names_closure: bool = field(default=False, compare=False, repr=False)  # it heads the list that is a closure


@final
@dataclass(frozen=True, slots=True)
class Object:
    number: int  # from 1, in dialogc's object order


@final
@dataclass(frozen=True, slots=True)
class Word:
    text: str  # lower case and not truncated; special keys are the characters in syntax.words.KEY_ESCAPES


@final
@dataclass(frozen=True, slots=True)
class Nil:
    pass


@final
@dataclass(frozen=True, slots=True)
class List:
    items: tuple[Term, ...]  # never empty
    tail: Term  # never a List


Term = Var | Number | Object | Word | Nil | List
NIL: Final = Nil()


class Kind(Enum):
    RULES = "rules"
    GLOBAL_FLAG = "global flag"
    GLOBAL_VARIABLE = "global variable"
    OBJECT_FLAG = "per-object flag"
    OBJECT_VARIABLE = "per-object variable"
    PARENT = "object tree"


@dataclass(eq=False, slots=True)
class Predicate:
    name: str  # the signature without parentheses: "$ is one of $"
    arity: int
    kind: Kind = Kind.RULES
    rules: list[Rule] = field(default_factory=list)  # only for Kind.RULES
    # The argument tuples that hold at the start, for the other kinds, in the order in which a multi-query
    # finds them: [()] for a set global flag, [(value,)], [(object,), ...], [(object, value), ...].
    initial: list[tuple[Term, ...]] = field(default_factory=list)
    # The rest is only set in a program as written.
    initial_rules: list[Rule] = field(default_factory=list)  # what `initial` was computed from
    # A fixed flag, such as a trait, holds for these object numbers. A query with a bound argument succeeds once if
    # that is among them, and fails otherwise. Only a query with an unbound argument runs the rules.
    members: frozenset[int] | None = None


@dataclass(eq=False, slots=True)
class Rule:
    head: tuple[Term, ...]
    body: Body
    variables: list[str]  # names, by Var.index; "" for one that has none
    span: Span
    slashes: int = 0  # so many goals at the start of the body stand for slashes, and a trace enters after them


@dataclass(eq=False, slots=True)
class StyleClass:
    name: str
    declarations: list[tuple[str, str]]  # CSS properties and values in lower case, in order; a property may recur
    written: list[tuple[str, str]] = field(default_factory=list)  # the same in the author's case, which a URL needs


@dataclass(eq=False, slots=True)
class Resource:
    """A (define resource $). Goals refer to it by its index in Program.resources."""

    name: Term
    location: str  # a file name, or an http:, https: or mailto: URL
    options: str  # as written: "channel: 1, loop"
    alt_text: str
    span: Span


@dataclass(eq=False, slots=True)
class Text:
    """A run of prose."""

    text: str  # as printed, with the spaces inside it settled
    words: tuple[str, ...]  # what (collect words) gets, as Word.text; empty if it can never run there
    space_before: bool  # False if its first character takes no automatic space, as a comma does
    space_after: bool
    traced: bool = False  # part of a trace, so it is printed even while words are being collected
    span: Span | None = None  # where it begins


@dataclass(eq=False, slots=True)
class Print:
    value: Term
    span: Span | None = None  # of the prose that it stands in


@dataclass(eq=False, slots=True)
class Query:
    predicate: Predicate
    args: tuple[Term, ...]
    multi: bool
    span: Span


@dataclass(eq=False, slots=True)
class Builtin:
    """A query to a built-in predicate, named by its signature in the manual: "$ plus $ into $", "just", "stop"."""

    name: str
    args: tuple[Term, ...]
    multi: bool
    span: Span


@dataclass(eq=False, slots=True)
class Now:
    """An update. Where `truth` is False, None stands for a `$` that means every object or any value."""

    predicate: Predicate
    args: tuple[Term | None, ...]
    truth: bool
    span: Span


@dataclass(eq=False, slots=True)
class Or:
    branches: tuple[Body, ...]


@dataclass(eq=False, slots=True)
class If:
    """Also negation: `~G` is If(G, fail, ()). An (elseif) is an If alone in `otherwise`."""

    condition: Body
    then: Body
    otherwise: Body
    is_negation: bool = field(default=False, kw_only=True)  # it was written with `~`


@dataclass(eq=False, slots=True)
class Once:
    body: Body


@dataclass(eq=False, slots=True)
class Exhaust:
    body: Body


@dataclass(eq=False, slots=True)
class Stoppable:
    body: Body


@dataclass(eq=False, slots=True)
class Collect:
    kind: Literal["values", "words", "sum"]
    template: Term  # NIL for "words"
    body: Body
    into: Term


@dataclass(eq=False, slots=True)
class WordMap:
    """Which objects a word generator may emit each word for."""

    objects_of: dict[str, tuple[int, ...] | None]  # by Word.text; None: too many to be worth listing
    always: tuple[int, ...] | None  # candidates whatever the words are; None: the map says nothing


@dataclass(eq=False, slots=True)
class DetermineObject:
    object: Term
    generator: Body
    words: Body
    input: Term
    word_map: WordMap
    span: Span | None = None


SelectForm = Literal["stopping", "cycling", "at random", "purely at random", "then at random", "then purely at random"]


@dataclass(eq=False, slots=True)
class Select:
    form: SelectForm
    branches: tuple[Body, ...]
    site: int  # selects with the same site share one counter
    span: Span | None = None


AreaKind = Literal["div", "span", "status bar", "inline status bar", "link", "resource link", "log"]


@dataclass(eq=False, slots=True)
class Area:
    """A div, span, status bar, link or (log) around a statement that succeeds at most once."""

    kind: AreaKind
    style: StyleClass | None
    height: Term | None
    body: Body
    # For a "link", the list of words that a click types; None if they are its own text, or the target has no links.
    # For a "resource link", a variable that holds the resource's number.
    destination: Term | None = None
    span: Span | None = None


@dataclass(eq=False, slots=True)
class BodyStyle:
    style: StyleClass | None  # None resets it


Goal = (
    Text
    | Print
    | Query
    | Builtin
    | Now
    | Or
    | If
    | Once
    | Exhaust
    | Stoppable
    | Collect
    | DetermineObject
    | Select
    | Area
    | BodyStyle
)
Body = tuple[Goal, ...]


@dataclass(slots=True)
class Metadata:
    ifid: str | None = None
    title: str | None = None
    author: str | None = None
    noun: str | None = None
    blurb: str | None = None  # paragraphs are separated by "\n"
    release: int | None = None


@dataclass(eq=False, slots=True)
class Program:
    predicates: list[Predicate]
    entry: Predicate
    error_entry: Predicate
    objects: list[str]  # names without "#"; object N is at index N - 1
    dictionary: list[str]  # every Word.text of the game-wide dictionary, which may be more than the rules use
    endings: list[str]  # (removable word endings)
    styles: list[StyleClass]
    metadata: Metadata
    unused_rules: list[tuple[str, Span]] = field(default_factory=list)  # they can never run
    resources: list[Resource] = field(default_factory=list)
    target: Target = Z_MACHINE
