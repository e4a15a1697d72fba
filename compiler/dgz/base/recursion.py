"""Runs the compiler with the stack that its recursion needs, and without Python's cycle collector."""

import gc
import sys
import threading
from collections.abc import Callable
from typing import Final, TypeVar

T = TypeVar("T")

# Only a call through C takes machine stack, at well under 1 KB a frame, so the limit is met before the stack ends.
RECURSION_LIMIT: Final = 100_000
STACK_BYTES: Final = 128 << 20
_LARGE_FRAME_WORDS: Final = 1 << 17

_process_settings = threading.Lock()


def _on_a_large_frame(work: Callable[[], T]) -> T:
    return work()


# CPython keeps frames in chunks of 16 KB, and maps and unmaps one each time that a recursion crosses a border. A large
# frame gets a chunk of twice its size, whose other half then holds the frames of all that it calls.
_on_a_large_frame.__code__ = _on_a_large_frame.__code__.replace(co_stacksize=_LARGE_FRAME_WORDS)


def run_deep(work: Callable[[], T]) -> T:
    """Returns what `work` returns, or raises what it raises. The process's settings are put back afterwards."""
    results: list[T] = []
    failures: list[BaseException] = []

    def run() -> None:
        with _process_settings:
            limit, collecting = sys.getrecursionlimit(), gc.isenabled()
            sys.setrecursionlimit(max(limit, RECURSION_LIMIT))
            gc.disable()  # the compiler keeps nearly all that it allocates, so collections would only cost time
            try:
                results.append(_on_a_large_frame(work))
            except BaseException as failure:
                failures.append(failure)
            finally:
                sys.setrecursionlimit(limit)
                if collecting:
                    gc.enable()

    thread = threading.Thread(target=run, name="dgz", daemon=True)
    with _process_settings:
        usual = threading.stack_size(STACK_BYTES)
        try:
            thread.start()
        finally:
            threading.stack_size(usual)
    while thread.is_alive():
        thread.join(0.25)  # on Windows, Ctrl-C cannot interrupt a wait that has no timeout
    if failures:
        raise failures[0]
    return results[0]
