"""All that a program meets outside itself."""

from abc import ABC, abstractmethod
from typing import Any

from dgz.evaluate.events import Event
from dgz.evaluate.values import Value
from dgz.evaluate.words import Lexicon
from dgz.language.builtins import EMBED_NUMBER
from dgz.options import Options
from dgz.program.model import Program


class Host(ABC):
    """The defaults are those of dgdebug, without saved games."""

    undo_levels = 50
    # The commands that do nothing inside (collect words), besides spacing and styles.
    silenced = frozenset({"uppercase", "serial number", "compiler version", EMBED_NUMBER})

    def __init__(self, options: Options, seed: int = 1) -> None:
        self.options = options
        self.seed = seed

    @abstractmethod
    def show(self, event: Event) -> None: ...

    @abstractmethod
    def holds(self, name: str) -> bool:
        """Answers "interpreter supports ...", "transcript active" and "transcript on", which it also carries out."""

    @abstractmethod
    def measure(self, name: str) -> int | None:
        """Answers "current div width $" and "current div height $". None makes the query fail."""

    def allows_body_style(self, open_areas: set[str]) -> bool:
        """Given the kinds of the areas around (body style $)."""
        return open_areas.isdisjoint({"div", "span", "status bar", "inline status bar"})

    def can_embed(self, resource: Value) -> bool:
        """The resource is given by its index in `Program.resources`."""
        return False

    def lexicon_for(self, program: Program) -> Lexicon:
        """Called for each program that is loaded."""
        return Lexicon(program, self.options.word_separators)

    def draw(self, count: int) -> int:
        """A random number from 0 to `count` - 1, from Borland's congruential generator."""
        self.seed = (self.seed * 22695477 + 1) & 0xFFFFFFFF
        return (self.seed >> 16 & 0x7FFF) % count

    def write_save(self, data: bytes) -> bool:
        return False

    def read_save(self) -> bytes | None:
        return None

    def complain(self, message: str) -> None:  # noqa: B027
        """Tells the player why a saved game cannot be restored."""

    def state(self) -> Any:
        """What undo and saved games should keep of the output's state: anything that JSON can hold."""
        return None

    def load_state(self, state: Any) -> None:  # noqa: B027
        """Goes back to what `state` gave."""
