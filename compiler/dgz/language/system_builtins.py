"""The built-in predicates that support routines carry out: what the rest of the compiler may assume of each."""

from dataclasses import dataclass
from typing import Final, Literal


@dataclass(frozen=True, slots=True)
class RoutineBuiltin:
    """The first `inputs` arguments are passed dereferenced. Nothing binds them or keeps them."""

    inputs: int = 0
    # "truth" and "value" give 0 for failure; a value is to be unified with the argument after the inputs.
    result: Literal["succeeds", "truth", "value", "never"] = "succeeds"
    # A "word" may be extended, or a number. "words" is a proper list of those, with no references in it.
    yields: Literal["", "number", "word", "words"] = ""
    allocates: bool = False
    pure: bool = False  # it has no effect, and its result depends on the inputs alone
    known: bool | None = None  # the truth, if it is the same on every Z-machine; then it needs no code


_ACTION: Final = RoutineBuiltin()
_TEST: Final = RoutineBuiltin(result="truth")
_NUMBER: Final = RoutineBuiltin(result="value", yields="number")
_IGNORED: Final = RoutineBuiltin(pure=True, known=True)
_ALWAYS: Final = RoutineBuiltin(result="truth", pure=True, known=True)
_NEVER: Final = RoutineBuiltin(result="truth", pure=True, known=False)

BUILTINS: Final[dict[str, RoutineBuiltin]] = {
    "no space": _ACTION,
    "nbsp": _ACTION,
    "space": _ACTION,
    "space $": RoutineBuiltin(inputs=1),
    "line": _ACTION,
    "par": _ACTION,
    "uppercase": _ACTION,
    "roman": _ACTION,
    "unstyle": _ACTION,
    "bold": _ACTION,
    "italic": _ACTION,
    "reverse": _ACTION,
    "fixed pitch": _ACTION,
    "progress bar $ of $": RoutineBuiltin(inputs=2),
    "clear": _ACTION,
    "clear all": _ACTION,
    "clear status bar": _ACTION,
    "clear links": _IGNORED,
    "clear div": _IGNORED,
    "clear old": _IGNORED,
    "current div width $": _NUMBER,
    "current div height $": _NUMBER,
    "get input $": RoutineBuiltin(result="value", yields="words", allocates=True),
    "get key $": RoutineBuiltin(result="value", yields="word"),
    "unknown word $": RoutineBuiltin(inputs=1, result="truth", pure=True),
    "split word $ into $": RoutineBuiltin(inputs=1, result="value", yields="words", allocates=True, pure=True),
    "join words $ into $": RoutineBuiltin(inputs=1, result="value", yields="word", allocates=True, pure=True),
    "quit": RoutineBuiltin(result="never"),
    "quit $": RoutineBuiltin(inputs=1, result="never"),
    "restart": _ACTION,
    "save $": _NUMBER,
    "restore": _ACTION,
    "save undo $": _NUMBER,
    "undo": _TEST,
    "transcript on": _TEST,
    "transcript off": _ACTION,
    "transcript active": _TEST,
    "serial number": _ACTION,
    "compiler version": _ACTION,
    "display memory statistics": _ACTION,
    "trace line": _ACTION,
    "trace value $": RoutineBuiltin(inputs=1),
    "interpreter supports undo": _TEST,
    "interpreter supports styling": _TEST,
    "interpreter supports color": _TEST,
    "interpreter supports quit": _ALWAYS,
    "interpreter supports status bar": _ALWAYS,
    "interpreter supports inline status bar": _NEVER,
    "interpreter supports text alignment": _NEVER,
}
