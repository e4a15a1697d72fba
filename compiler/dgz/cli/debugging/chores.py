"""Work that can wait until the user is thinking."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

from dgz.workbench.debugger.session import Session

_NEVER: Final = 1 << 30


@contextmanager
def few_collections() -> Iterator[None]:
    """A full collection of garbage walks the whole program, so it is left to `Chores`."""
    usual = gc.get_threshold()
    gc.set_threshold(*usual[:2], _NEVER)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


class Chores:
    """There are some after each edit and each restart."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._done_for = session.workspace.edition, id(session.game)

    def do(self) -> None:
        workspace = self._session.workspace
        present = workspace.edition, id(self._session.game)
        if self._done_for != present:
            workspace.review()
            gc.collect()
        self._done_for = present
