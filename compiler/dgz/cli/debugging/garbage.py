"""Keeps the collection of garbage out of the time that an answer takes."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

from dgz.workbench.debugger.session import Session

_NEVER: Final = 1 << 30
_PROGRAMS_PER_COLLECTION: Final = 8


@contextmanager
def few_collections() -> Iterator[None]:
    """A full collection of garbage walks the whole program, so it is left to a `Collector`."""
    usual = gc.get_threshold()
    gc.set_threshold(*usual[:2], _NEVER)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


class Collector:
    """Each edit and each restart leaves a program's worth of garbage."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._collected_at = 0

    def collect_if_due(self) -> None:
        dropped = self._session.workspace.edition + self._session.restarts
        if dropped - self._collected_at >= _PROGRAMS_PER_COLLECTION:
            self._collected_at = dropped
            gc.collect()
