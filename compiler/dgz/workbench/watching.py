"""Notices when a source file is saved."""

import atexit
import os
import threading
from collections.abc import Sequence
from pathlib import Path


class Watcher:
    """Sees every change from its creation until it is closed, or the process ends. A folder stands for its sources."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._files = {os.path.realpath(path) for path in paths if not os.path.isdir(path)}
        self._folders = {os.path.realpath(path) for path in paths if os.path.isdir(path)}
        self._started = threading.Event()
        self._changed = threading.Event()
        self._closed = threading.Event()
        self._failure: Exception | None = None
        self._thread = threading.Thread(target=self._watch, name="watcher", daemon=True)
        self._thread.start()
        atexit.register(self.close)  # Python may crash at exit while a thread is in a native library
        self._started.wait()
        if self._failure:
            raise self._failure

    def changed(self) -> bool:
        return self._changed.is_set()

    def settle(self) -> None:
        """Takes the files as they are now."""
        self._changed.clear()

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _concerns(self, path: str) -> bool:
        folder, name = os.path.split(path)
        return path in self._files or (folder in self._folders and name.endswith(".dg") and not name.startswith("."))

    def _watch(self) -> None:
        try:
            from watchfiles import watch

            # Many editors save by replacing a file, which would end a watch on the file itself.
            folders = {folder for folder in map(os.path.dirname, self._files) if os.path.isdir(folder)}
            for changes in watch(
                *(folders | self._folders),
                watch_filter=lambda _, path: self._concerns(path),
                recursive=False,
                stop_event=self._closed,
                rust_timeout=1,
                yield_on_timeout=True,  # the first timeout shows that the watch has begun
            ):
                self._started.set()
                if changes:
                    self._changed.set()
        except Exception as failure:
            self._failure = failure
        finally:
            self._started.set()
