"""The built-in predicates, by signature."""

from typing import Final

# Every name that a Builtin goal can have. The back end implements exactly these.
PRIMITIVES: Final = frozenset(
    {
        # control
        "fail",
        "just",
        "stop",
        "repeat forever",
        # values
        "$ = $",
        "number $",
        "word $",
        "unknown word $",
        "empty $",
        "nonempty $",
        "list $",
        "object $",
        "bound $",
        "fully bound $",
        # numbers
        "$ < $",
        "$ > $",
        "$ plus $ into $",
        "$ minus $ into $",
        "$ times $ into $",
        "$ divided by $ into $",
        "$ modulo $ into $",
        "random from $ to $ into $",
        # lists and words
        "$ is one of $",
        "append $ $ $",
        "split $ by $ into $ and $",
        "split word $ into $",
        "join words $ into $",
        # output
        "no space",
        "nbsp",
        "space",
        "space $",
        "line",
        "par",
        "uppercase",
        "roman",
        "bold",
        "italic",
        "reverse",
        "fixed pitch",
        "unstyle",
        "clear",
        "clear all",
        "clear div",
        "clear links",
        "clear old",
        "clear status bar",
        "progress bar $ of $",
        "current div width $",
        "current div height $",
        "serial number",
        "compiler version",
        "display memory statistics",
        "trace line",  # ends the line, even while words are being collected
        "trace value $",  # prints as a trace does, with @ before a word and + after its essential part
        # input
        "get input $",
        "get key $",
        # the interpreter
        "quit",
        "quit $",  # only in a debug build; elsewhere it is a synonym
        "restart",
        "save $",
        "restore",
        "save undo $",
        "undo",
        "transcript on",
        "transcript off",
        "transcript active",
        "interpreter supports undo",
        "interpreter supports quit",
        "interpreter supports status bar",
        "interpreter supports inline status bar",
        "interpreter supports styling",
        "interpreter supports color",
        "interpreter supports text alignment",
    }
)

# What these mean on the Z-machine: a primitive without parameters, or nothing at all.
SYNONYMS: Final = {
    "interpreter supports colour": "interpreter supports color",
    "interpreter supports links": "fail",
    "quit $": "quit",
    "breakpoint": None,
}

PARENT: Final = "$ has parent $"
ENTRY: Final = "program entry point"
ERROR_ENTRY: Final = "error $ entry point"
CLOSURES: Final = "query $ $"
RESOURCES: Final = "(resource) $"  # no source can write a name with parentheses in it

# Built-ins that the front end turns into goals of other kinds, or gives rules of its own.
STATEMENTS: Final = frozenset({"body style $", "reset body style", "trace on", "trace off"})
WITH_RULES: Final = frozenset({"query $", CLOSURES, "embed resource $", "interpreter can embed $"})

# Built-ins that the back end or the front end carries out directly.
DIRECT: Final = (PRIMITIVES - {"trace line", "trace value $"}) | SYNONYMS.keys() | STATEMENTS

# A program may query these but not give them rules.
RESERVED: Final = DIRECT | WITH_RULES

# The compiler queries these, so a program gives them rules.
HOOKS: Final = frozenset(
    {
        ENTRY,
        ERROR_ENTRY,
        "story ifid",
        "story title",
        "story author",
        "story noun",
        "story blurb",
        "story release $",
        "style class $",
        "removable word endings",
        "library version",
        "define resource $",
    }
)

ALL: Final = RESERVED | HOOKS | {PARENT, RESOURCES}

# These do nothing inside (collect words).
LAYOUT: Final = frozenset(
    {
        "no space",
        "nbsp",
        "space",
        "space $",
        "line",
        "par",
        "roman",
        "bold",
        "italic",
        "reverse",
        "fixed pitch",
        "unstyle",
    }
)
