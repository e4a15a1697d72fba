"""What a machine needs from the outside to keep files."""

from collections.abc import Callable
from enum import Enum


class FileKind(Enum):
    """The value is the file's suffix."""

    SAVE = ".qzl"
    TRANSCRIPT = ".txt"
    COMMANDS = ".rec"
    DATA = ".aux"


class Files:
    """Refuses every request, so that a story's saves fail and it touches no file. `SaveFolder` grants them.

    `name` is the story's own suggestion and cannot be trusted. With `ask` false the player is not consulted.
    """

    def read(self, kind: FileKind, name: str = "", ask: bool = True) -> bytes | None:
        return None

    def write(self, kind: FileKind, data: bytes, name: str = "", ask: bool = True) -> bool:
        return False

    def start_log(self, kind: FileKind) -> Callable[[str], None] | None:
        """Returns a function that appends text to a file of the player's choice."""
        return None

    def complain(self, message: str) -> None:
        """Tells the player why a file could not be used."""
