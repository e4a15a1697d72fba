"""The built-in predicates. This is the one table of them, and every stage looks them up here.

A predicate is named by its signature in the manual, without the parentheses: "$ plus $ into $". Those that the
front end treats specially also have a constant. What a target makes of one is in `capabilities`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, Flag, auto
from typing import Final, Literal, NamedTuple

from dgz.language.limits import MAX_NUMBER

# Control
FAIL: Final = "fail"
JUST: Final = "just"
STOP: Final = "stop"
REPEAT_FOREVER: Final = "repeat forever"
QUERY: Final = "query $"
CLOSURES: Final = "query $ $"  # it has a rule for each closure in the program

# Values
IS_NUMBER: Final = "number $"
IS_WORD: Final = "word $"
IS_EMPTY: Final = "empty $"
IS_NONEMPTY: Final = "nonempty $"
IS_LIST: Final = "list $"
IS_BOUND: Final = "bound $"
IS_UNKNOWN_WORD: Final = "unknown word $"
IS_ONE_OF: Final = "$ is one of $"
UNIFY: Final = "$ = $"
APPEND: Final = "append $ $ $"
SPLIT: Final = "split $ by $ into $ and $"
SPLIT_WORD: Final = "split word $ into $"
JOIN_WORDS: Final = "join words $ into $"
OBJECT: Final = "object $"
PARENT: Final = "$ has parent $"

# Output, input and the interpreter
NO_SPACE: Final = "no space"
SPACE: Final = "space"
SPACES: Final = "space $"
LINE: Final = "line"
PAR: Final = "par"
BODY_STYLE: Final = "body style $"
RESET_BODY_STYLE: Final = "reset body style"
GET_INPUT: Final = "get input $"
QUIT: Final = "quit"
QUIT_WITH_STATUS: Final = "quit $"
SUPPORTS_COLOR: Final = "interpreter supports color"
SUPPORTS_COLOUR: Final = "interpreter supports colour"
SUPPORTS_LINKS: Final = "interpreter supports links"
BREAKPOINT: Final = "breakpoint"
CLEAR_LINKS: Final = "clear links"
CLEAR_DIV: Final = "clear div"
CLEAR_OLD: Final = "clear old"
TRACE_ON: Final = "trace on"
TRACE_OFF: Final = "trace off"
TRACE_LINE: Final = "trace line"
TRACE_VALUE: Final = "trace value $"
EMBED: Final = "embed resource $"
CAN_EMBED: Final = "interpreter can embed $"

# What a program tells the compiler
ENTRY: Final = "program entry point"
ERROR_ENTRY: Final = "error $ entry point"
DEFINE_RESOURCE: Final = "define resource $"
STORY_IFID: Final = "story ifid"
STORY_TITLE: Final = "story title"
STORY_AUTHOR: Final = "story author"
STORY_NOUN: Final = "story noun"
STORY_BLURB: Final = "story blurb"
STORY_RELEASE: Final = "story release $"
STYLE_CLASS: Final = "style class $"
WORD_ENDINGS: Final = "removable word endings"
LIBRARY_VERSION: Final = "library version"

# No source can write a name with parentheses in it. A resource's number is its index in Program.resources.
IS_RESOURCE: Final = "(resource) $"
RESOURCE_NUMBER: Final = "(resource number) $ $"
EMBED_NUMBER: Final = "(embed resource number) $"
CAN_EMBED_NUMBER: Final = "(can embed resource number) $"


class Role(Enum):
    """Who gives a built-in its meaning."""

    CORE = auto()  # logic, lists and arithmetic, which lowering translates itself
    SYSTEM = auto()  # a service of the run-time system: words, output, input and the interpreter
    STATEMENT = auto()  # the front end turns it into a goal of another kind
    GENERATED = auto()  # the front end writes its rules
    HOOK = auto()  # the compiler queries it, and the program gives it rules
    DYNAMIC = auto()  # the program gives it an initial state, and changes it with (now)


class Effect(Flag):
    """What a built-in does besides binding its arguments."""

    NONE = 0
    ALLOCATES = auto()  # its result may take room on the heap
    LAYOUT = auto()  # it changes spacing or style, and does nothing inside (collect words)
    INTERACTS = auto()  # it prints, reads, or asks something of the interpreter


Operator = Literal["plus", "minus", "times", "divided", "modulo", "random"]


class BindingFlow(NamedTuple):
    """For a built-in that only passes values on: if any of `sources` is fully bound, all of `targets` become so."""

    sources: tuple[int, ...]  # argument positions, from 0
    targets: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class BuiltinPredicate:
    name: str
    role: Role
    # A character for each parameter. "+" is only read, "-" is unified with the result, and "?" may be either.
    modes: str = ""
    # A "truth" is success or failure. A "value" is failure, or something to unify with the "-" parameter.
    result: Literal["succeeds", "truth", "value", "never"] = "succeeds"
    # A "word" may be extended, or a number. "words" is a proper list of those, with no references in it.
    yields: Literal["", "number", "word", "words"] = ""
    effects: Effect = Effect.NONE
    nondeterministic: bool = False  # a multi-query may have several solutions
    flow: BindingFlow | None = None  # None: every argument is bound after it succeeds
    operator: Operator | None = None
    internal: bool = False  # only the compiler writes queries to it

    @property
    def inputs(self) -> int:
        """How many parameters are only read. In a system built-in, they come first."""
        return self.modes.count("+")

    @property
    def allocates(self) -> bool:
        return Effect.ALLOCATES in self.effects


def _test(name: str, modes: str, *, flow: BindingFlow | None = None) -> BuiltinPredicate:
    return BuiltinPredicate(name, Role.CORE, modes, "truth", flow=flow)


def _generator(name: str, modes: str, *, flow: BindingFlow | None = None) -> BuiltinPredicate:
    return BuiltinPredicate(name, Role.CORE, modes, "truth", nondeterministic=True, flow=flow)


def _arithmetic(name: str, operator: Operator) -> BuiltinPredicate:
    return BuiltinPredicate(name, Role.CORE, "++-", "value", "number", operator=operator)


def _layout(name: str, modes: str = "") -> BuiltinPredicate:
    return BuiltinPredicate(name, Role.SYSTEM, modes, effects=Effect.LAYOUT)


def _action(name: str, modes: str = "", *, internal: bool = False) -> BuiltinPredicate:
    return BuiltinPredicate(name, Role.SYSTEM, modes, effects=Effect.INTERACTS, internal=internal)


def _request(name: str, modes: str = "", *, internal: bool = False) -> BuiltinPredicate:
    """Something that the interpreter may refuse or deny."""
    return BuiltinPredicate(name, Role.SYSTEM, modes, "truth", effects=Effect.INTERACTS, internal=internal)


def _request_for_number(name: str) -> BuiltinPredicate:
    return BuiltinPredicate(name, Role.SYSTEM, "-", "value", "number", Effect.INTERACTS)


_TABLE: Final = (
    # Control
    _test(FAIL, ""),
    BuiltinPredicate(JUST, Role.CORE),
    BuiltinPredicate(STOP, Role.CORE, result="never"),
    _generator(REPEAT_FOREVER, ""),
    BuiltinPredicate(QUERY, Role.GENERATED, "+"),
    BuiltinPredicate(CLOSURES, Role.GENERATED, "+?"),
    # Values
    _test(UNIFY, "??", flow=BindingFlow(sources=(0, 1), targets=(0, 1))),
    _test(IS_NUMBER, "+"),
    _test(IS_WORD, "+"),
    _test(IS_EMPTY, "+"),
    _test(IS_NONEMPTY, "+"),
    _test(IS_LIST, "+"),
    _test(IS_BOUND, "+", flow=BindingFlow(sources=(), targets=())),
    _test("fully bound $", "+"),
    _generator(OBJECT, "?"),
    BuiltinPredicate(PARENT, Role.DYNAMIC, "??", "truth", nondeterministic=True),
    # Numbers
    _test("$ < $", "++"),
    _test("$ > $", "++"),
    _arithmetic("$ plus $ into $", "plus"),
    _arithmetic("$ minus $ into $", "minus"),
    _arithmetic("$ times $ into $", "times"),
    _arithmetic("$ divided by $ into $", "divided"),
    _arithmetic("$ modulo $ into $", "modulo"),
    _arithmetic("random from $ to $ into $", "random"),
    # Lists and words
    _generator(IS_ONE_OF, "??", flow=BindingFlow(sources=(1,), targets=(0,))),
    _test(APPEND, "???", flow=BindingFlow(sources=(1, 2), targets=(1, 2))),
    _generator(SPLIT, "++??", flow=BindingFlow(sources=(0,), targets=(2, 3))),
    BuiltinPredicate(IS_UNKNOWN_WORD, Role.SYSTEM, "+", "truth"),
    BuiltinPredicate(SPLIT_WORD, Role.SYSTEM, "+-", "value", "words", Effect.ALLOCATES),
    BuiltinPredicate(JOIN_WORDS, Role.SYSTEM, "+-", "value", "word", Effect.ALLOCATES),
    # Output
    _layout(NO_SPACE),
    _layout("nbsp"),
    _layout(SPACE),
    _layout(SPACES, "+"),
    _layout(LINE),
    _layout(PAR),
    _layout("roman"),
    _layout("bold"),
    _layout("italic"),
    _layout("reverse"),
    _layout("fixed pitch"),
    _layout("unstyle"),
    _action("uppercase"),
    _action("clear"),
    _action("clear all"),
    _action(CLEAR_DIV),
    _action(CLEAR_LINKS),
    _action(CLEAR_OLD),
    _action("clear status bar"),
    _action("progress bar $ of $", "++"),
    _action("serial number"),
    _action("compiler version"),
    _action("display memory statistics"),
    _request_for_number("current div width $"),
    _request_for_number("current div height $"),
    BuiltinPredicate(BODY_STYLE, Role.STATEMENT, "+"),
    BuiltinPredicate(RESET_BODY_STYLE, Role.STATEMENT),
    # Resources
    BuiltinPredicate(EMBED, Role.GENERATED, "+"),
    BuiltinPredicate(CAN_EMBED, Role.GENERATED, "+"),
    BuiltinPredicate(IS_RESOURCE, Role.GENERATED, "+", internal=True),
    BuiltinPredicate(RESOURCE_NUMBER, Role.GENERATED, "+-", internal=True),
    _action(EMBED_NUMBER, "+", internal=True),
    _request(CAN_EMBED_NUMBER, "+", internal=True),
    # Input
    BuiltinPredicate(GET_INPUT, Role.SYSTEM, "-", "value", "words", Effect.INTERACTS | Effect.ALLOCATES),
    BuiltinPredicate("get key $", Role.SYSTEM, "-", "value", "word", Effect.INTERACTS),
    # The interpreter
    BuiltinPredicate(QUIT, Role.SYSTEM, result="never", effects=Effect.INTERACTS),
    BuiltinPredicate(QUIT_WITH_STATUS, Role.SYSTEM, "+", "never", effects=Effect.INTERACTS),
    _action("restart"),
    _request_for_number("save $"),
    _action("restore"),
    _request_for_number("save undo $"),
    _request("undo"),
    _request("transcript on"),
    _action("transcript off"),
    _request("transcript active"),
    _request("interpreter supports undo"),
    _request("interpreter supports quit"),
    _request("interpreter supports status bar"),
    _request("interpreter supports inline status bar"),
    _request("interpreter supports styling"),
    _request(SUPPORTS_COLOR),
    _request("interpreter supports text alignment"),
    _request(SUPPORTS_LINKS),
    BuiltinPredicate(SUPPORTS_COLOUR, Role.STATEMENT),  # becomes the other spelling
    # Debugging
    _action(BREAKPOINT),
    _action(TRACE_ON),
    _action(TRACE_OFF),
    _action(TRACE_LINE, internal=True),  # ends the line, even while words are being collected
    _action(TRACE_VALUE, "+", internal=True),  # with @ before a word, and + after its essential part
    # What a program tells the compiler
    BuiltinPredicate(ENTRY, Role.HOOK),
    BuiltinPredicate(ERROR_ENTRY, Role.HOOK, "+"),
    BuiltinPredicate(STORY_IFID, Role.HOOK),
    BuiltinPredicate(STORY_TITLE, Role.HOOK),
    BuiltinPredicate(STORY_AUTHOR, Role.HOOK),
    BuiltinPredicate(STORY_NOUN, Role.HOOK),
    BuiltinPredicate(STORY_BLURB, Role.HOOK),
    BuiltinPredicate(STORY_RELEASE, Role.HOOK, "-"),
    BuiltinPredicate(STYLE_CLASS, Role.HOOK, "+"),
    BuiltinPredicate(WORD_ENDINGS, Role.HOOK),
    BuiltinPredicate(LIBRARY_VERSION, Role.HOOK),
    BuiltinPredicate(DEFINE_RESOURCE, Role.HOOK, "+"),
)

BUILTINS: Final = {builtin.name: builtin for builtin in _TABLE}
SYSTEM_BUILTINS: Final = {builtin.name: builtin for builtin in _TABLE if builtin.role is Role.SYSTEM}

# The names that a source can write. It is free to use the name of an internal built-in for a predicate of its own.
PUBLIC: Final = frozenset(builtin.name for builtin in _TABLE if not builtin.internal)
_UNWRITABLE: Final = frozenset(name for name in BUILTINS if "(" in name)
# The names that mean a built-in wherever they stand in the front end.
ALL: Final = PUBLIC | _UNWRITABLE
HOOKS: Final = frozenset(name for name in PUBLIC if BUILTINS[name].role is Role.HOOK)
# A program may query these but not give them rules.
RESERVED: Final = PUBLIC - HOOKS - {PARENT}
# These are carried out directly, without rules.
DIRECT: Final = frozenset(name for name in ALL if BUILTINS[name].role in (Role.CORE, Role.SYSTEM, Role.STATEMENT))
LAYOUT: Final = frozenset(builtin.name for builtin in _TABLE if Effect.LAYOUT in builtin.effects)

_OPERATIONS: Final[dict[Operator, Callable[[int, int], int]]] = {
    "plus": lambda first, second: first + second,
    "minus": lambda first, second: first - second,
    "times": lambda first, second: first * second % (MAX_NUMBER + 1),
    "divided": lambda first, second: first // second,
    "modulo": lambda first, second: first % second,
}


def calculate(operator: Operator, first: int, second: int) -> int | None:
    """The result of any operator but "random", or None if the query fails."""
    if operator in ("divided", "modulo") and second == 0:
        return None
    result = _OPERATIONS[operator](first, second)
    return result if 0 <= result <= MAX_NUMBER else None
