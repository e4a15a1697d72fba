"""What can go wrong between instructions and a story file."""

from __future__ import annotations

from collections.abc import Mapping

CONSUMERS_SHOWN = 5


def describe_largest(sizes: Mapping[str, int]) -> str:
    largest = sorted(sizes.items(), key=lambda item: -item[1])[:CONSUMERS_SHOWN]
    return ", ".join(f"{name} ({size:,})" for name, size in largest)


class CodeError(Exception):
    """The producer of the code made a mistake, such as naming a symbol that nothing defines."""


class LimitError(Exception):
    """The program does not fit the Z-machine. The message is meant for its author."""

    def __init__(
        self,
        what: str,
        unit: str,
        needed: int,
        limit: int,
        consumers: Mapping[str, int] | None = None,
        advice: str = "",
    ) -> None:
        self.what = what
        self.needed = needed
        self.limit = limit
        message = f"{what}: the story needs {needed:,} {unit}, which is {needed - limit:,} over the limit of {limit:,}."
        if consumers:
            message += f" Largest: {describe_largest(consumers)}."
        super().__init__(f"{message} {advice}".rstrip())


class TooLarge(LimitError):
    """The limit is that on the size of the file."""
