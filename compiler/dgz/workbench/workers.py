"""Spreads a long series of jobs over every core."""

import os
import signal
import time
from collections.abc import Callable, Generator, Sequence
from typing import Final, TypeVar

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

WORTH_SPREADING_SECONDS: Final = 1.0  # below this, starting processes costs more than it saves
MOST_WORKERS: Final = 60  # Windows cannot wait for more


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def each(work: Callable[[Job], Outcome], jobs: Sequence[Job], workers: int) -> Generator[Outcome, None, None]:
    """Yields the outcomes in order. Closing the generator abandons the other jobs.

    `work`, the jobs and the outcomes must be picklable, since Windows starts each process afresh.
    """
    started = time.perf_counter()
    for done, job in enumerate(jobs):
        left = len(jobs) - done
        expected = (time.perf_counter() - started) / done * left if done else 0
        if workers > 1 and left > 1 and expected > WORTH_SPREADING_SECONDS:
            yield from _spread(work, jobs[done:], min(workers, left, MOST_WORKERS))
            return
        yield work(job)


def _spread(work: Callable[[Job], Outcome], jobs: Sequence[Job], workers: int) -> Generator[Outcome, None, None]:
    import multiprocessing

    # Ctrl-C reaches every process of a terminal; the parent alone answers it, and leaving the pool ends the others.
    with multiprocessing.get_context("spawn").Pool(workers, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        yield from pool.imap(work, jobs)
