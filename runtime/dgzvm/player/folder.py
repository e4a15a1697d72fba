"""The player's save folder. The player may name any path; a story can only suggest a plain name within it."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from dgzvm.atomic import write_whole
from dgzvm.formats.zscii import printable
from dgzvm.io.files import FileKind, Files

MAX_FILE_BYTES = 4 << 20
MAX_NAME_LENGTH = 32
MAX_UNASKED_FILES = 256  # that a story may make in one sitting
_DEVICE_NAME = re.compile(r"CON|PRN|AUX|NUL|COM\d|LPT\d")  # on Windows, whatever the suffix
_VERBS = {
    FileKind.SAVE: ("Restore from", "Save as"),
    FileKind.DATA: ("Read data from", "Write data to"),
    FileKind.COMMANDS: ("Replay commands from", "Record commands in"),
    FileKind.TRANSCRIPT: ("", "Write the transcript to"),
}


class Questioner(Protocol):
    """The part of a `Console` that files need."""

    def ask(self, question: str) -> str: ...

    def tell(self, message: str) -> None: ...


class SaveFolder(Files):
    def __init__(self, folder: Path, story_name: str, console: Questioner) -> None:
        self._folder = folder
        self._console = console
        self._defaults = {kind: story_name + kind.value for kind in FileKind}
        self._unasked: set[Path] = set()

    def read(self, kind: FileKind, name: str = "", ask: bool = True) -> bytes | None:
        path = self._choose_to_read(kind, name, ask)
        return None if path is None else self._read(path)

    def _choose_to_read(self, kind: FileKind, name: str, ask: bool) -> Path | None:
        path = self._choose(_VERBS[kind][0], kind, name, ask)
        return path if path and (ask or os.path.isfile(path)) else None

    def _read(self, path: Path) -> bytes | None:
        try:
            if path.exists() and not path.is_file():
                raise OSError("it is not an ordinary file")
            with path.open("rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
            if len(data) > MAX_FILE_BYTES:
                raise OSError(f"it is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
        except OSError as problem:
            self._report("read", path, problem)
            return None
        return data

    def write(self, kind: FileKind, data: bytes, name: str = "", ask: bool = True) -> bool:
        return self._write(kind, data, name, ask) is not None

    def start_log(self, kind: FileKind) -> Callable[[str], None] | None:
        path = self._write(kind, b"", "", True)
        return None if path is None else _Log(path, self._report).append

    def complain(self, message: str) -> None:
        self._console.tell(printable(message))

    def _write(self, kind: FileKind, data: bytes, name: str, ask: bool) -> Path | None:
        path = self._choose(_VERBS[kind][1], kind, name, ask)
        if path is None:
            return None
        try:
            if path.exists() and not path.is_file():
                raise OSError("it is not an ordinary file")
            if ask and path.exists() and not self._agrees(f"{path.name} exists. Overwrite it? (y/n) "):
                return None
            if not ask and len(self._unasked | {path}) > MAX_UNASKED_FILES:
                raise OSError(f"the story has made {MAX_UNASKED_FILES} files, which is the limit")
            if not ask:
                self._unasked.add(path)
            self._folder.mkdir(parents=True, exist_ok=True)
            write_whole(path, data)
        except OSError as problem:
            self._report("write", path, problem)
            return None
        return path

    def _choose(self, verb: str, kind: FileKind, suggestion: str, ask: bool) -> Path | None:
        default = _plain_name(suggestion) + kind.value if suggestion else self._defaults[kind]
        answer = printable(self._console.ask(printable(f"{verb} [{default}]: "))).strip() if ask else ""
        path = self._folder / (os.path.expanduser(answer) or default)
        if not path.suffix and not os.path.exists(path):
            path = Path(f"{path}{kind.value}")
        if kind is FileKind.DATA and not answer and os.path.islink(path):
            self.complain(f"The story cannot use {path}, because that is a link.")
            return None
        if answer and kind is not FileKind.DATA:
            self._defaults[kind] = answer
        return path

    def _agrees(self, question: str) -> bool:
        return self._console.ask(printable(question)).strip().lower() in ("y", "yes")

    def _report(self, verb: str, path: Path, problem: OSError) -> None:
        self.complain(f"Cannot {verb} {path}: {problem.strerror or problem}.")


class _Log:
    """A file that is open only while text is added, so that it is whole whenever play ends."""

    def __init__(self, path: Path, report: Callable[[str, Path, OSError], None]) -> None:
        self._path = path
        self._report = report
        self._broken = False

    def append(self, text: str) -> None:
        if self._broken:
            return
        try:
            with self._path.open("a", encoding="utf-8") as file:
                file.write(text)
        except OSError as problem:
            self._broken = True
            self._report("write", self._path, problem)


def _plain_name(suggestion: str) -> str:
    """Section 7.6.1 of the Standard asks for upper case. The story's own suffix stays, as part of the name."""
    name = re.sub(r"[^A-Z0-9-]+", "_", suggestion.upper().removesuffix(".AUX")).strip("_-")[:MAX_NAME_LENGTH]
    return f"_{name}" if _DEVICE_NAME.fullmatch(name) else name or "NULL"
