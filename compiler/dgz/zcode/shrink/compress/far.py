"""Lets compressed text lie beyond addressable memory, where a story can read nothing but can print Z-text.

A *far* passage is stored as the Z-text of a `print`, which the story sends to a buffer through output stream 3. Three
Z-characters are the digits of a number in base 27, and hold 14 bits. So it takes an eighth more bytes than a near one.
"""

from __future__ import annotations

from collections.abc import Container
from typing import Final, NamedTuple

BASE: Final = 27
GROUP_BITS: Final = 14
NIBBLE_BITS: Final = 4
SHORTEST_FAR: Final = 36  # characters; fewer are smaller as plain Z-text
LONGEST_PART: Final = 400  # characters, unless it has no space; this keeps the buffer small
# Frotz holds each word in a buffer, which in some builds has 200 places, even on its way to stream 3.
LONGEST_WORD: Final = 120


def suits(letters: str) -> bool:
    """Whether they can be the digits. jzip does not send every other letter to stream 3 as its own code."""
    return letters.isascii()


class FarPassage(NamedTuple):
    head: str  # a near passage, or empty
    parts: list[str]


def cut(text: str, opening: Container[str]) -> FarPassage | None:
    """Each part begins with a space that is printed, since Frotz may break a line wherever a stream is selected."""
    spaces = [at for at, character in enumerate(text) if character == " " and (at == 0 or text[at - 1] not in opening)]
    if not spaces or len(text) - spaces[0] < SHORTEST_FAR:
        return None
    starts = spaces[:1]
    for space, following in zip(spaces[1:], [*spaces[2:], len(text)], strict=False):
        if following - starts[-1] > LONGEST_PART:
            starts.append(space)
    parts = [text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=True)]
    return FarPassage(text[: starts[0]], parts)


def as_text(nibbles: str, letters: str) -> str:
    """`nibbles` are hexadecimal digits. One more goes before them, and says how many are only padding."""
    digits = " " + letters
    groups = (NIBBLE_BITS * (len(nibbles) + 1) + GROUP_BITS - 1) // GROUP_BITS
    spare_bits = GROUP_BITS * groups - NIBBLE_BITS * (len(nibbles) + 1)
    bits = int(f"{spare_bits // NIBBLE_BITS:x}{nibbles}", 16) << spare_bits
    text = ""
    for group in reversed(range(groups)):
        if len(text) - text.rfind(" ") > LONGEST_WORD:
            text += digits[-1] + "  "  # a group that is too large, which the decoder skips
        first, rest = divmod((bits >> GROUP_BITS * group) % (1 << GROUP_BITS), BASE * BASE)
        text += digits[first] + digits[rest // BASE] + digits[rest % BASE]
    return text
