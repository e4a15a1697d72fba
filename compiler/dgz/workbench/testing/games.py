"""A story in play, as a test sees it: compiled, or run from its sources."""

from collections.abc import Callable
from typing import Any, Final, Literal, Protocol

from dgz.workbench.scripts import too_long
from dgz.workbench.target import Target
from dgzvm import Fault, LimitReached, Machine, Snapshot
from dgzvm.core.randomness import Generator
from dgzvm.formats.story import Header
from dgzvm.probes import Call, Probes

KEY_NAMES: Final = {"enter": "\r", "space": " ", "backspace": "\b"}


class Stopped(Exception):
    """The story cannot go on, and the text says why."""


class Game(Protocol):
    """Each turn returns the text that follows it, up to and with the next prompt, and may raise `Stopped`."""

    serial: str  # what (serial number) prints

    @property
    def errors(self) -> list[int]:
        """The run-time errors so far, from which the story may have recovered."""

    @property
    def waiting(self) -> Literal["line", "key"] | None: ...

    def start(self) -> str: ...

    def send(self, line: str) -> str: ...

    def press(self, character: str) -> str: ...

    def snapshot(self) -> Any: ...

    def restore(self, snapshot: Any) -> None: ...


class CompiledGame:
    def __init__(
        self, target: Target, seed: int, turn_limit: int, *, counts: bool = False, generator: Generator | None = None
    ) -> None:
        self.errors: list[int] = []
        self.probes = Probes(count_executions=counts, generator=generator)
        self.probes.break_at(target.entry("evaluate"), self._evaluation_begins)
        self.machine = Machine(target.zcode, seed=seed, stack_limit=target.stack_limit, probes=self.probes)
        self.serial = target.zcode[Header.SERIAL :][:6].decode(errors="replace")
        self._turn_limit = turn_limit

    def _evaluation_begins(self, calls: list[Call]) -> None:
        """The program starts with the number of the error that stopped it, or with 0."""
        self.errors.extend(filter(None, calls[-1].locals[:1]))

    @property
    def waiting(self) -> Literal["line", "key"] | None:
        return self.machine.waiting

    def start(self) -> str:
        return self._turn(self.machine.start)

    def send(self, line: str) -> str:
        return self._turn(lambda: self.machine.send(line))

    def press(self, character: str) -> str:
        names = {"\r": "enter", "\b": "backspace"}
        return self._turn(lambda: self.machine.press(names.get(character, character)))

    def snapshot(self) -> Snapshot:
        return self.machine.snapshot()

    def restore(self, snapshot: Snapshot) -> None:
        self.machine.restore(snapshot)

    def _turn(self, play: Callable[[], str]) -> str:
        self.machine.limit = self.machine.counters.instructions + self._turn_limit
        try:
            return play()
        except LimitReached:
            raise Stopped(too_long(self._turn_limit)) from None
        except Fault as fault:
            raise Stopped(fault.cause) from None
