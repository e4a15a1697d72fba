"""Keeps the trees of large files between builds, so that a library is parsed only once.

An entry is used only while the source text, the options and the parser's own code are the same.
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
from dgz.base.cache import CacheEntry
from dgz.diagnostics import Span
from dgz.syntax import tree
from dgz.version import VERSION

SMALLEST_SOURCE: Final = 16_000  # characters; a shorter file parses in a moment
_CLASSES: Final = {
    (kind.__module__, kind.__name__): kind
    for kind in (Span, *vars(tree).values())
    if kind is Span or (isinstance(kind, type) and kind.__module__ == tree.__name__)
}


class Entry:
    """The place for one source file. A new version of the file replaces the old one."""

    def __init__(self, path: str, text: str, separators: str) -> None:
        self._entry: CacheEntry | None = None
        if len(text) >= SMALLEST_SOURCE:
            with suppress(OSError):
                place = repr((os.path.abspath(path), path, separators)).encode()
                name = hashlib.sha256(place).hexdigest()[:32]
                self._entry = CacheEntry(f"{name}.tree", _parser_digest() + place + text.encode())

    def load(self) -> tree.File | None:
        data = self._entry.load() if self._entry else None
        if data is None:
            return None
        try:
            found = _TreeUnpickler(io.BytesIO(data)).load()
        except pickle.UnpicklingError:
            return None
        return found if isinstance(found, tree.File) else None

    def store(self, file: tree.File) -> None:
        if self._entry is None:
            return
        with suppress(RecursionError, MemoryError):
            data = io.BytesIO()
            pickler = pickle.Pickler(data, pickle.HIGHEST_PROTOCOL)
            pickler.dispatch_table = _REDUCERS
            pickler.dump(file)
            self._entry.store(data.getvalue())


# Rebuilding the commonest nodes from their constructors' arguments is much quicker than pickle's own way.
_REDUCERS: Final[dict[type, Callable[[Any], Any]]] = {
    Span: lambda span: (Span, tuple(span)),
    tree.Query: lambda node: (tree.Query, (node.name, node.args, node.multi, node.negated, node.span)),
    tree.Prose: lambda node: (tree.Prose, (node.items, node.span)),
    tree.Compound: lambda node: (tree.Compound, (node.kind, node.args, node.bodies, node.span)),
    tree.Clause: lambda node: (tree.Clause, (node.kind, node.head, node.body)),
    tree.Word: lambda node: (tree.Word, (node.text,)),
    tree.Mention: lambda node: (tree.Mention, (node.name, node.span)),
    tree.Extent: lambda extent: (tree.Extent, tuple(extent)),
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
