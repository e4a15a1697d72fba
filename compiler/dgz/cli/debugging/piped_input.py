"""Standard input as lines and as single keys, which a tool may send with no line break after them."""

from dgzvm.player.console import Leave
from dgzvm.player.lines import Lines


class PipedInput(Lines):
    def __init__(self) -> None:
        super().__init__(None)
        self._rest = ""  # of a line from which keys have been taken, with its line break

    def line(self) -> str | None:
        if self._rest:
            line, self._rest = self._rest[:-1], ""
            return line
        try:
            return self.read()
        except Leave:
            return None

    def key(self) -> str | None:
        while not (self._rest or self._waiting or self._ended):
            if key := self._partial.decode(errors="ignore")[:1]:
                self._partial = self._partial.partition(key.encode())[2]
                return key
            self._take(self._next_bytes())
        if not self._rest:
            line = self.line()
            if line is None:
                return None
            self._rest = line + "\n"
        key, self._rest = self._rest[0], self._rest[1:]
        return key
