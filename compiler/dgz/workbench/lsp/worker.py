"""The process that runs the front end for the language server.

A check takes a few tenths of a second and leaves much garbage. In the server's own process, either would hold up
the requests. Jobs come pickled on standard input, and each answer goes to standard output after its length.
"""

from __future__ import annotations

import gc
import os
import pickle
import signal
import struct
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Final, NamedTuple

from dgz.diagnostics import Diagnostic, Report
from dgz.language.capabilities import Z_MACHINE
from dgz.options import Options
from dgz.pipeline import Stages
from dgz.resolve.analyse import analyse
from dgz.resolve.check import check
from dgz.resolve.specialise import specialise
from dgz.syntax.reader import ParsedFiles, SourceText, read_sources
from dgz.workbench.lsp.facts import Facts, gather

LENGTH: Final = struct.Struct("<Q")
_JOBS_BETWEEN_FULL_COLLECTIONS: Final = 10


class Job(NamedTuple):
    sources: list[Path | SourceText]
    options: Options
    paths_in_use: set[str]  # the trees of other files can be forgotten


class Answer(NamedTuple):
    diagnostics: list[Diagnostic]
    facts: Facts


def main() -> None:
    """Each job gets one answer. A None that follows a job asks to give it up, and the answer may then be None."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server decides when this ends
    inbox: SimpleQueue[Job | None] = SimpleQueue()
    threading.Thread(target=_receive, args=(inbox,), daemon=True).start()
    parsed = ParsedFiles()
    gc.disable()
    gc.freeze()
    done = 0
    while True:
        if job := inbox.get():
            _send(_answer(job, parsed, is_given_up=lambda: not inbox.empty()))
            done += 1
            # Nearly all of the garbage is young, and leaving the older objects alone halves the time.
            gc.collect(generation=2 if done % _JOBS_BETWEEN_FULL_COLLECTIONS == 0 else 0)


def _receive(inbox: SimpleQueue[Job | None]) -> None:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            inbox.put(pickle.load(sys.stdin.buffer))
    os._exit(0)  # the server has ended


def _send(answer: Answer | None) -> None:
    data = pickle.dumps(answer)
    try:
        sys.stdout.buffer.write(LENGTH.pack(len(data)) + data)
        sys.stdout.buffer.flush()
    except OSError:
        os._exit(0)


def _answer(job: Job, parsed: ParsedFiles, is_given_up: Callable[[], bool]) -> Answer | None:
    parsed.keep_only(job.paths_in_use)
    report = Report()

    def front_end() -> Facts | None:
        files = read_sources(job.sources, job.options.word_separators, report, parsed)
        if files is None or is_given_up():
            return None
        checked = check(files, job.options, report)
        if is_given_up():
            return None
        states = {}
        if not report.has_errors:
            specialise(checked, Z_MACHINE)
            states = analyse(checked, job.options, report).states
        return gather(checked, states)

    facts = Stages(job.options, report).guarded(front_end)
    return None if is_given_up() else Answer(report.diagnostics, facts or Facts())
