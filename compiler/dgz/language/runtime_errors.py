"""Dialog's run-time errors, in words."""

from enum import IntEnum
from typing import Final


class ErrorCode(IntEnum):
    """What (error $ entry point) is told."""

    HEAP_FULL = 1
    AUX_HEAP_FULL = 2
    OBJECT_EXPECTED = 3
    BOUND_VALUE_EXPECTED = 4
    INVALID_DYNAMIC_OPERATION = 5
    LONG_TERM_HEAP_FULL = 6
    INVALID_OUTPUT_STATE = 7


# The heaps go by their names in Options.
HEAP_OF_ERROR: Final[dict[int, str]] = {
    ErrorCode.HEAP_FULL: "heap",
    ErrorCode.AUX_HEAP_FULL: "aux",
    ErrorCode.LONG_TERM_HEAP_FULL: "long_term",
}
HEAP_NAMES: Final = {"heap": "main heap", "aux": "auxiliary heap", "long_term": "long-term heap"}
HEAP_FLAGS: Final = {"heap": "-H", "aux": "-A", "long_term": "-L"}
# Only (now) raises these.
UPDATE_ERRORS: Final = (ErrorCode.OBJECT_EXPECTED, ErrorCode.BOUND_VALUE_EXPECTED, ErrorCode.LONG_TERM_HEAP_FULL)

CAUSES: Final[dict[int, str]] = {
    **{code: f"the {HEAP_NAMES[heap]} is full" for code, heap in HEAP_OF_ERROR.items()},
    ErrorCode.OBJECT_EXPECTED: "an object was expected, and the value is something else",
    ErrorCode.BOUND_VALUE_EXPECTED: "a bound value was expected, and the value is or contains an unbound variable",
    ErrorCode.INVALID_DYNAMIC_OPERATION: "an invalid operation on a dynamic predicate",
    ErrorCode.INVALID_OUTPUT_STATE: (
        "invalid output state: this is not allowed in the enclosing span, link or status bar"
    ),
}
ADVICE: Final[dict[int, str]] = {
    ErrorCode.HEAP_FULL: (
        "look for a recursion that never ends or a list that contains itself; otherwise raise -H (see `dgz fit`)"
    ),
    ErrorCode.AUX_HEAP_FULL: (
        "look for a (collect) that never ends; otherwise raise -A, as each binding takes a word too (see `dgz fit`)"
    ),
    ErrorCode.OBJECT_EXPECTED: (
        "a per-object flag, a per-object variable and ($ has parent $) take objects; test with (object $X) first"
    ),
    ErrorCode.BOUND_VALUE_EXPECTED: (
        "(now) can store only a value that is bound all through; test with (fully bound $X) first"
    ),
    ErrorCode.LONG_TERM_HEAP_FULL: (
        "it holds the lists in global and per-object variables; unset those no longer needed, or raise -L"
    ),
    ErrorCode.INVALID_OUTPUT_STATE: (
        "a div, a status bar, (clear), (save $) and their like must stand outside spans, links and status bars"
    ),
}


def describe_error(code: int) -> str:
    return f"run-time error {code}: {CAUSES.get(code, 'of no known kind')}"
