"""Plays a story in the interpreter alone and again as translated code, which must agree in everything."""

import sys
from contextlib import contextmanager
from unittest.mock import patch

from dgzvm import Fault, Files, LimitReached, Machine
from dgzvm.cpu import library
from tests.runtime.assembler import assemble


class MemoryFiles(Files):
    def __init__(self, **files):
        self.files = files
        self.complaints = []

    def read(self, kind, name="", ask=True):
        return self.files.get(name or kind.name)

    def write(self, kind, data, name="", ask=True):
        self.files[name or kind.name] = data
        return True

    def start_log(self, kind):
        self.files[kind.name] = b""
        return lambda text: self.write(kind, self.files[kind.name] + text.encode())

    def complain(self, message):
        self.complaints.append(message)


@contextmanager
def hot_after(calls):
    with patch.object(library, "HOT", calls):
        yield


def tiers():
    """Yields three times: nothing is translated; all that has run is; and code is translated while it first runs."""
    library.shared_library.cache_clear()
    for calls in (sys.maxsize, 1, 2):
        if calls == 2:
            library.shared_library.cache_clear()
        with hot_after(calls):
            yield


def outcome(story, script="", limit=100_000, **options):
    """The transcript, the cause and address of any fault, the counters and the memory."""
    machine = Machine(story, seed=1, limit=limit, **options)
    fault = None
    try:
        machine.play(script)
    except LimitReached:
        return "", "limit", None, None
    except Fault as problem:
        fault = problem.cause, problem.address
    return machine.transcript, fault, machine.counters, machine._engine.memory.dynamic_bytes()


def agreed(story, script="", **options):
    first, *others = [outcome(story, script, **options) for _ in tiers()]
    assert others == [first, first]
    return first


def run(source, version=5, script="", **layout):
    """The text that a program prints, with its globals at an even address and at an odd one."""
    even, odd = (agreed(assemble(source, version, odd_globals=odd, **layout), script)[:2] for odd in (False, True))
    assert even == odd
    assert even[1] is None
    return even[0].strip(" ")
