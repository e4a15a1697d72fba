"""The inputs that lead from the start of the game to where it is now."""

from typing import Literal, NamedTuple


def is_query(line: str) -> bool:
    return line.startswith(("(", "*("))


def is_for_debugger(line: str) -> bool:
    return is_query(line) or line.startswith("@")


class Input(NamedTuple):
    text: str
    kind: Literal["line", "key", "query"] = "line"

    @property
    def as_line(self) -> str:
        """For a script, where an empty line is the Return key. A script has no way to give an arrow key."""
        return self.text if self.kind != "key" or self.text.isprintable() else ""


class InputLog:
    """It keeps the queries that changed something too, as a test needs them. A replay leaves them out."""

    def __init__(self) -> None:
        self.entries: list[Input] = []

    def latest_turn(self) -> int:
        """The position of the last line or key, or 0."""
        positions = range(len(self.entries) - 1, -1, -1)
        return next((position for position in positions if self.entries[position].kind != "query"), 0)

    def cut(self, length: int) -> None:
        del self.entries[length:]

    def of_player(self) -> list[Input]:
        return [entry for entry in self.entries if entry.kind != "query"]
