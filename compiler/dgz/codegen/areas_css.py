"""What the Z-machine can show of a style class."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Final, Literal

from dgz.program.model import StyleClass

REVERSE: Final = 1
BOLD: Final = 2
ITALIC: Final = 4
FIXED_PITCH: Final = 8
INVISIBLE: Final = 128

# As in styles.zasm: a true colour, or minus a numbered one.
DEFAULT_COLOUR: Final = -1
INHERITED_COLOUR: Final = -16
_NUMBERED_COLOURS: Final = ("initial", "black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")

_LENGTH: Final = re.compile(r"([+-]?[0-9]+)\s*(\S+)")
_HEXADECIMAL: Final = re.compile(r"#\s*([0-9a-f]+)")
_LARGEST_LENGTH: Final = 0x3FFF
_LARGEST_PERCENTAGE: Final = 100


@dataclass(frozen=True, slots=True)
class Look:
    """A negative width or height is a percentage."""

    added: int = 0
    removed: int = 0
    foreground: int = INHERITED_COLOUR
    background: int = INHERITED_COLOUR
    margin_top: int = 0
    margin_bottom: int = 0
    width: int = -100
    height: int = 1
    floats: Literal["", "left", "right"] = ""

    @property
    def has_colour(self) -> bool:
        return not {self.foreground, self.background} <= {INHERITED_COLOUR, DEFAULT_COLOUR}


def look_of(style: StyleClass | None) -> Look:
    """Properties and values that mean nothing on the Z-machine are hints to ignore."""
    if style is None:
        return Look()
    values = {name.lower(): value.lower() for name, value in style.properties.items() if value.strip()}
    keywords = {name: value.split()[0] for name, value in values.items()}
    switches = {
        ITALIC: _switch(keywords.get("font-style"), ("italic", "oblique")),
        BOLD: _switch(keywords.get("font-weight"), ("bold",)),
        FIXED_PITCH: _mention(values.get("font-family"), "monospace"),
        REVERSE: _mention(values.get("text-decoration"), "reverse"),
    }
    side = keywords.get("float")
    return Look(
        added=INVISIBLE if keywords.get("display") == "none" else sum(bit for bit, on in switches.items() if on),
        removed=sum(bit for bit, on in switches.items() if on is False),
        foreground=_colour(values.get("color", "inherit")),
        background=_colour(values.get("background-color", "inherit")),
        margin_top=_length(values.get("margin-top"), ("em",), 0),
        margin_bottom=_length(values.get("margin-bottom"), ("em",), 0),
        width=_length(values.get("width"), ("em", "ch", "%"), -100),
        height=_length(values.get("height"), ("em", "%"), 1),
        floats="left" if side == "left" else "right" if side == "right" else "",
    )


def _switch(keyword: str | None, on: tuple[str, ...]) -> bool | None:
    return True if keyword in on else False if keyword == "normal" else None


def _mention(value: str | None, keyword: str) -> bool | None:
    if value is None:
        return None
    return True if keyword in value else None if value.split()[0] == "inherit" else False


def _length(value: str | None, units: tuple[str, ...], default: int) -> int:
    match = _LENGTH.match(value or "")
    if match is None or match[2] not in units:
        return default
    amount = max(0, int(match[1][:10]))
    return -min(amount, _LARGEST_PERCENTAGE) if match[2] == "%" else min(amount, _LARGEST_LENGTH)


def _colour(value: str) -> int:
    if match := _HEXADECIMAL.match(value):
        red, green, blue = (int(match[1], 16) & 0xFFFFFF).to_bytes(3)
        return blue >> 3 << 10 | green >> 3 << 5 | red >> 3
    name = value.split()[0]
    return -1 - _NUMBERED_COLOURS.index(name) if name in _NUMBERED_COLOURS else INHERITED_COLOUR
