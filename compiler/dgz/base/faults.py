"""Words for a fault in dgz itself."""

import os
from typing import Final

TRACEBACK_VARIABLE: Final = "DGZ_TRACEBACK"


def traceback_wanted() -> bool:
    return os.environ.get(TRACEBACK_VARIABLE, "0") not in ("", "0")


def _is_lack_of_memory(fault: Exception) -> bool:
    """Python has no MemoryError for the stack of a new thread, or for the code of a compiled module."""
    if isinstance(fault, RuntimeError | ImportError):
        return "can't start new thread" in str(fault) or "failed to map segment" in str(fault)
    return isinstance(fault, MemoryError)


def describe_fault(fault: Exception) -> tuple[str, str | None]:
    """Returns a message and advice."""
    if _is_lack_of_memory(fault):
        return "dgz ran out of memory", "allow it more, if a limit such as `ulimit -v` is set"
    innermost = fault.__traceback__
    while innermost and innermost.tb_next:
        innermost = innermost.tb_next
    place = f" in {innermost.tb_frame.f_globals.get('__name__')}, line {innermost.tb_lineno}" if innermost else ""
    return (
        f"internal fault{place}: {type(fault).__name__}: {fault}",
        f"this is a bug in dgz, and -O0 may avoid it; set {TRACEBACK_VARIABLE}=1 to get a traceback for a bug report",
    )
