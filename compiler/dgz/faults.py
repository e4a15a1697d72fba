"""Words for a fault in dgz itself."""

import os
from typing import Final

TRACEBACK_VARIABLE: Final = "DGZ_TRACEBACK"


def traceback_wanted() -> bool:
    return os.environ.get(TRACEBACK_VARIABLE, "0") not in ("", "0")


def describe_fault(fault: Exception) -> tuple[str, str | None]:
    """Returns a message and advice."""
    if isinstance(fault, MemoryError):
        return "dgz ran out of memory", None
    innermost = fault.__traceback__
    while innermost and innermost.tb_next:
        innermost = innermost.tb_next
    place = f" in {innermost.tb_frame.f_globals.get('__name__')}, line {innermost.tb_lineno}" if innermost else ""
    return (
        f"internal fault{place}: {type(fault).__name__}: {fault}",
        f"this is a bug in dgz, and -O0 may avoid it; set {TRACEBACK_VARIABLE}=1 to get a traceback for a bug report",
    )
