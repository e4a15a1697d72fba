"""Keeps results between runs, in the user's cache folder.

An entry begins with a digest of its key and its contents. A wrong digest, and any failure to read or write, is a miss.
"""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Final

from dgzvm.atomic import write_whole

MOST_ENTRIES: Final = 64  # with each suffix
LARGEST_ENTRY: Final = 128 << 20
_DIGEST_BYTES: Final = 32
_UNUSABLE: Final = (OSError, RuntimeError)  # the second if the user has no home folder


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("dgz", appauthor=False, opinion=False)


class CacheEntry:
    """The place for one result. `key` stands for everything that the result depends on."""

    def __init__(self, file_name: str, key: bytes) -> None:
        self._file_name = file_name
        self._key = hashlib.sha256(key).digest()

    def load(self) -> bytes | None:
        with suppress(*_UNUSABLE):
            path = cache_folder() / self._file_name
            if path.stat().st_size <= LARGEST_ENTRY:
                stored = path.read_bytes()
                digest, data = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
                if digest == self._digest(data):
                    return data
        return None

    def store(self, data: bytes) -> None:
        with suppress(*_UNUSABLE):
            path = cache_folder() / self._file_name
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, self._digest(data) + data)
            entries = sorted(path.parent.glob(f"*{path.suffix}"), key=lambda entry: entry.stat().st_mtime)
            for oldest in entries[:-MOST_ENTRIES]:
                oldest.unlink()

    def _digest(self, data: bytes) -> bytes:
        return hashlib.sha256(self._key + data).digest()
