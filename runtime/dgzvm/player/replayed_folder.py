"""A save folder for sittings that replay earlier ones: nothing is asked twice, and a replay writes no file."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from dgzvm.io.files import FileKind
from dgzvm.player.console import Console
from dgzvm.player.folder import SaveFolder

Occasion = tuple[int, FileKind, int]  # the inputs so far, the kind of file, and the requests for one since that input


@dataclass
class History:
    """What the player has done so far."""

    inputs: list[str] = field(default_factory=list)
    files: dict[Occasion, Path | None] = field(default_factory=dict)  # None if the request came to nothing


class ReplayedFolder(SaveFolder):
    """What a replay saves stays in memory. It can be restored, whereas the file is that of an earlier build."""

    def __init__(
        self, folder: Path, story_name: str, console: Console, history: History, inputs_taken: Callable[[], int]
    ) -> None:
        super().__init__(folder, story_name, console)
        self._files = history.files
        self._inputs_to_replay = len(history.inputs)
        self._inputs_taken = inputs_taken
        self._requests: Counter[tuple[int, FileKind]] = Counter()
        self._in_memory: dict[Path, bytes] = {}

    def read(self, kind: FileKind, name: str = "", ask: bool = True) -> bytes | None:
        occasion = self._next_occasion(kind)
        if not self._is_past(occasion):
            self._files[occasion] = self._choose_to_read(kind, name, ask)
        path = self._files.get(occasion)
        return None if path is None else self._in_memory.get(path) or self._read(path)

    def start_log(self, kind: FileKind) -> Callable[[str], None] | None:
        append = super().start_log(kind)
        if append is None:
            return None

        def append_unless_replaying(text: str) -> None:
            if not self._inputs_to_replay or self._inputs_taken() > self._inputs_to_replay:
                append(text)

        return append_unless_replaying

    def _write(self, kind: FileKind, data: bytes, name: str, ask: bool) -> Path | None:
        occasion = self._next_occasion(kind)
        if self._is_past(occasion):
            if path := self._files.get(occasion):
                self._in_memory[path] = data
            return path
        path = self._files[occasion] = super()._write(kind, data, name, ask)
        if path:
            self._in_memory.pop(path, None)
        return path

    def _next_occasion(self, kind: FileKind) -> Occasion:
        inputs = self._inputs_taken()
        self._requests[inputs, kind] += 1
        return inputs, kind, self._requests[inputs, kind]

    def _is_past(self, occasion: Occasion) -> bool:
        return occasion in self._files or occasion[0] < self._inputs_to_replay
