"""Dialog's run-time errors, in words."""

from typing import Final

HEAP_OF_ERROR: Final = {1: "heap", 2: "aux", 6: "long_term"}  # by their names in Options
HEAP_NAMES: Final = {"heap": "main heap", "aux": "auxiliary heap", "long_term": "long-term heap"}
HEAP_FLAGS: Final = {"heap": "-H", "aux": "-A", "long_term": "-L"}
UPDATE_ERRORS: Final = (3, 4, 6)  # only (now) raises these

CAUSES: Final = {
    **{code: f"the {HEAP_NAMES[heap]} is full" for code, heap in HEAP_OF_ERROR.items()},
    3: "an object was expected, and the value is something else",
    4: "a bound value was expected, and the value is or contains an unbound variable",
    5: "an invalid operation on a dynamic predicate",
    7: "invalid output state: this is not allowed in the enclosing span, link or status bar",
}
ADVICE: Final = {
    1: "look for a recursion that never ends or a list that contains itself; otherwise raise -H (see `dgz fit`)",
    2: "look for a (collect) that never ends; otherwise raise -A, as each binding takes a word too (see `dgz fit`)",
    3: "a per-object flag, a per-object variable and ($ has parent $) take objects; test with (object $X) first",
    4: "(now) can store only a value that is bound all through; test with (fully bound $X) first",
    6: "it holds the lists in global and per-object variables; unset those no longer needed, or raise -L",
    7: "a div, a status bar, (clear), (save $) and their like must stand outside spans, links and status bars",
}


def describe_error(code: int) -> str:
    return f"run-time error {code}: {CAUSES.get(code, 'of no known kind')}"
