"""Notices when a source file is saved."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Final

SETTLING_SECONDS: Final = 0.1
MOST_WAITS: Final = 20


class Watcher:
    """Compares times and sizes, which works on every system and file system."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = paths
        self._seen = self._stamps()

    def changed(self) -> bool:
        return self._stamps() != self._seen

    def settle(self) -> None:
        """Waits until an editor has finished writing, and takes the files as they are then."""
        for _ in range(MOST_WAITS):
            self._seen = self._stamps()
            time.sleep(SETTLING_SECONDS)
            if None not in self._seen and not self.changed():
                return

    def _stamps(self) -> list[tuple[int, int, int] | None]:
        return [_stamp(path) for path in self._paths]


def _stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
