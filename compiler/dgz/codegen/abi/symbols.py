"""The names that generated code and the support routines share, other than those of routines."""

from typing import Final

from dgz.codegen.abi.values import ValueSpace
from dgz.zcode.instructions import Global, Symbol
from dgzvm.formats.page import AreaKind, Part

# The linker makes a global for any name, so a misspelt one would pass. check.py finds each of these in codegen/lib.
SHARED_GLOBALS: Final[list[Global]] = []


def _shared(name: str) -> Global:
    SHARED_GLOBALS.append(Global(name))
    return Global(name)


# The heaps, which values.py describes
HEAP: Final = _shared("heap")
HEAP_FLOOR: Final = _shared("heap_floor")
TRAIL: Final = _shared("trail")
AUX: Final = _shared("aux")
COLLECT_BELOW: Final = _shared("collect_below")
HEAD: Final = Symbol("HEAD")
TAIL: Final = Symbol("TAIL")

# Control
STOPPING: Final = _shared("stopping")  # set while (stop) is on its way out, as a failure that takes no alternative
UNWINDING: Final = _shared("unwinding")
CHARGED: Final = _shared("stack_charged")
SAVED_SITE: Final = _shared("site")
RESUMED_SITE: Final = _shared("resumed_site")
RESUMED_WITH: Final = _shared("resumed_with")

# Output
COLLECTING_DEPTH: Final = _shared("collecting")  # of (collect words)
SPACING: Final = _shared("spacing")
SPANS: Final = _shared("spans")
CAPITAL_PENDING: Final = _shared("uppercase")
UNSHOWN_CAPITAL: Final = _shared("unshown_uppercase")

_ANY_SPACE: Final = ValueSpace(objects=0, words=0, heap=0, long_term=0)
# What the compiler defines for the support routines, in each story that links a routine that uses it.
STORY_SYMBOLS: Final = frozenset(
    [
        *_ANY_SPACE.constants(),
        *_ANY_SPACE.bases(),
        *("HEAP", "AUX", "AUX_SIZE", "LONG_TERM", "LONG_TERM_SIZE", "SELECT_COUNTERS"),
        *("WORD_ENTRIES", "SHORT_ENTRY", "ENDINGS", "OBJECT_NAMES", "OBJECT_NAME_INDEX"),
        *(f"{kind.name}_AREA" for kind in AreaKind),
        *(f"{part.name}_PART" for part in Part),
        *("PROGRAM_ENTRY", "ERROR_ENTRY", "reset_depths", "print_hard_space", "print_accented_capital"),
    ]
)
