"""What full-screen and linear play have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from dgzvm.core.engine import Engine
from dgzvm.io.screen import Screen

POLL_SECONDS = 0.1


class Leave(Exception):
    """The input has ended, or the caller has asked to stop."""


class Console(Screen, ABC):
    @abstractmethod
    def host(self, engine: Engine, play: Callable[[], None]) -> None:
        """Calls `play` with the console open, and closes it however that ends."""

    @abstractmethod
    def attend(self, engine: Engine) -> None:
        """Waits for the input that the story wants, and gives it to the story."""

    @abstractmethod
    def ask(self, question: str) -> str:
        """Puts the interpreter's own question to the player."""

    @abstractmethod
    def tell(self, message: str) -> None:
        """Shows a line of the interpreter's own."""
