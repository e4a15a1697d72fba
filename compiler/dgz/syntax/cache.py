"""Keeps the trees of large files between builds, so that a library is parsed only once.

An entry is used only if a digest of its contents, the source text, the options and the parser's own code is right.
Anything else, and any failure to read or write, is a miss.
"""

from __future__ import annotations

import hashlib
import io
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Final

from dgz import diagnostics
from dgz.base.folders import cache_folder
from dgz.diagnostics import Span
from dgz.syntax import tree
from dgz.version import VERSION

SMALLEST_SOURCE: Final = 16_000  # characters; a shorter file parses in a moment
MOST_ENTRIES: Final = 64
_LARGEST_ENTRY: Final = 128 << 20
_DIGEST_BYTES: Final = 32
_CLASSES: Final = {
    (kind.__module__, kind.__name__): kind
    for kind in (Span, *vars(tree).values())
    if kind is Span or (isinstance(kind, type) and kind.__module__ == tree.__name__)
}


class Entry:
    """The place for one source file. A new version of the file replaces the old one."""

    def __init__(self, path: str, text: str, separators: str) -> None:
        self._file: Path | None = None
        if len(text) >= SMALLEST_SOURCE:
            with suppress(OSError, RuntimeError):
                place = repr((os.path.abspath(path), path, separators)).encode()
                self._key = hashlib.sha256(_parser_digest() + place + text.encode()).digest()
                self._file = cache_folder() / f"{hashlib.sha256(place).hexdigest()[:32]}.tree"

    def load(self) -> tree.File | None:
        if self._file is None:
            return None
        try:
            with open(self._file, "rb") as stream:
                size = min(os.fstat(stream.fileno()).st_size, _LARGEST_ENTRY)
                digest, data = stream.read(_DIGEST_BYTES), stream.read(size)
            found = _TreeUnpickler(io.BytesIO(data)).load() if digest == self._digest(data) else None
        except (OSError, pickle.UnpicklingError):
            return None
        return found if isinstance(found, tree.File) else None

    def store(self, file: tree.File) -> None:
        """Needs no lock: a reader that meets a half-written entry finds the digest wrong."""
        if self._file is None:
            return
        with suppress(OSError, RecursionError, MemoryError):
            data = io.BytesIO()
            pickler = pickle.Pickler(data, pickle.HIGHEST_PROTOCOL)
            pickler.dispatch_table = _REDUCERS
            pickler.dump(file)
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._file.write_bytes(self._digest(data.getvalue()) + data.getvalue())
            entries = sorted(self._file.parent.glob("*.tree"), key=lambda entry: entry.stat().st_mtime)
            for oldest in entries[:-MOST_ENTRIES]:
                oldest.unlink()

    def _digest(self, data: bytes) -> bytes:
        return hashlib.sha256(self._key + data).digest()


# Rebuilding the commonest nodes from their constructors' arguments is much quicker than pickle's own way.
_REDUCERS: Final[dict[type, Callable[[Any], Any]]] = {
    Span: lambda span: (Span, tuple(span)),
    tree.Query: lambda node: (tree.Query, (node.name, node.args, node.multi, node.negated, node.span)),
    tree.Prose: lambda node: (tree.Prose, (node.items, node.span)),
    tree.Compound: lambda node: (tree.Compound, (node.kind, node.args, node.bodies, node.span)),
    tree.Clause: lambda node: (tree.Clause, (node.kind, node.head, node.body)),
    tree.Word: lambda node: (tree.Word, (node.text,)),
}


class _TreeUnpickler(pickle.Unpickler):
    """Makes nothing but tree nodes, so an entry cannot run code."""

    def find_class(self, module: str, name: str) -> type:
        if (module, name) not in _CLASSES:
            raise pickle.UnpicklingError(name)
        return _CLASSES[module, name]


@cache
def _parser_digest() -> bytes:
    digest = hashlib.sha256(f"{VERSION} {sys.version}".encode())
    for module in [*sorted(Path(__file__).parent.glob("*.py")), Path(diagnostics.__file__)]:
        digest.update(module.read_bytes())
    return digest.digest()
