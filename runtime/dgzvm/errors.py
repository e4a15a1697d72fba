"""What can go wrong with a story or a save."""


class StoryError(Exception):
    """A story cannot be loaded or cannot go on. The message gives the cause."""


class Fault(StoryError):
    """A running story did something illegal, in the instruction at `address`."""

    def __init__(self, cause: str, address: int | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.address = address

    def __str__(self) -> str:
        return self.cause if self.address is None else f"at address {self.address:#x}: {self.cause}"


class LimitReached(Fault):
    """A story ran more instructions than it was allowed."""


class FormatError(Exception):
    """A Blorb or Quetzal file is damaged, or is not the one wanted."""
