"""A Z-machine interpreter. The names in `__all__` are its whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING

from dgzvm.errors import Fault, LimitReached, StoryError

if TYPE_CHECKING:
    from dgzvm.core.engine import Counters
    from dgzvm.io.files import FileKind, Files
    from dgzvm.machine import Machine, Snapshot

__all__ = ["Counters", "Fault", "FileKind", "Files", "LimitReached", "Machine", "Snapshot", "StoryError"]

# These are imported on first use, so that the compiler can use `dgzvm.formats` without loading the interpreter.
_MODULE_OF = {
    "Counters": "dgzvm.core.engine",
    "FileKind": "dgzvm.io.files",
    "Files": "dgzvm.io.files",
    "Machine": "dgzvm.machine",
    "Snapshot": "dgzvm.machine",
}

if not TYPE_CHECKING:  # A type checker would take any name at all for an attribute.

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'dgzvm' has no attribute {name!r}")
        return getattr(import_module(_MODULE_OF[name]), name)

    def __dir__() -> list[str]:
        return [*globals(), *_MODULE_OF]
