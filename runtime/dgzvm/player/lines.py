"""Reads standard input a line at a time, in whatever form an editor saved it."""

import codecs
import os
import queue
import re
import sys
import threading
from collections import deque
from collections.abc import Callable
from functools import cache

from dgzvm.encoding import NotText, decode
from dgzvm.player.console import POLL_SECONDS, Leave

MAX_LINE_BYTES = 1 << 16  # a story can take 255 characters


class Lines:
    def __init__(self, stop: Callable[[], bool] | None) -> None:
        self._stop = stop
        self._waiting: deque[bytes] = deque()
        self._partial = b""
        self._after_return = False  # so that a line feed which follows is part of the same line break
        self._first = True
        self._lines_read = 0
        self._ended = sys.stdin is None

    def read(self) -> str:
        while not self._waiting:
            if self._ended:
                raise Leave
            self._take(self._next_bytes())
        self._lines_read += 1
        return _decoded(self._waiting.popleft(), f"line {self._lines_read} of the input")

    def _take(self, data: bytes) -> None:
        if self._first and b"\0" in data:  # Wide characters cannot be cut into lines before they are decoded.
            data = _decoded(data + b"".join(iter(self._next_bytes, b"")), "the input").encode()
        self._first = False
        if not data:
            self._ended = True
            self._waiting += filter(None, [self._partial.removeprefix(codecs.BOM_UTF8)])
            return
        fresh = data.removeprefix(b"\n") if self._after_return else data
        self._after_return = data.endswith(b"\r")
        *complete, self._partial = re.split(rb"\r\n?|\n", self._partial + fresh)
        self._waiting += complete
        if len(self._partial) > MAX_LINE_BYTES:
            raise OSError(f"a line of input is longer than the limit of {MAX_LINE_BYTES} bytes")

    def _next_bytes(self) -> bytes:
        if self._stop is None:
            if not hasattr(sys.stdin, "buffer"):
                return str(sys.stdin.readline()).encode()
            return sys.stdin.buffer.read1(MAX_LINE_BYTES)  # type: ignore[union-attr, no-any-return]
        while not self._stop():
            try:
                data = _background_reader().get(timeout=POLL_SECONDS)
            except queue.Empty:
                continue
            if not data:
                _background_reader().put(data)  # The end stays the end.
            return data
        raise Leave


def _decoded(data: bytes, what: str) -> str:
    try:
        return decode(data).text
    except NotText:
        raise OSError(f"{what} is not readable as text; save it as UTF-8") from None


@cache
def _background_reader() -> "queue.Queue[bytes]":
    """A wait for standard input cannot be cut short on every system, so one thread does all the waiting."""
    chunks: queue.Queue[bytes] = queue.Queue()
    descriptor = sys.stdin.fileno()

    def read() -> None:
        try:
            while data := os.read(descriptor, MAX_LINE_BYTES):
                chunks.put(data)
        finally:
            chunks.put(b"")

    threading.Thread(target=read, daemon=True).start()
    return chunks
