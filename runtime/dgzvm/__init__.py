"""A Z-machine interpreter. The names in `__all__` are its whole public API."""

from dgzvm.core.engine import Counters
from dgzvm.errors import Fault, LimitReached, StoryError
from dgzvm.io.files import FileKind, Files
from dgzvm.machine import Machine, Snapshot

__all__ = ["Counters", "Fault", "FileKind", "Files", "LimitReached", "Machine", "Snapshot", "StoryError"]
