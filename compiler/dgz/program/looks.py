"""What the Z-machine can show of a style class."""

from __future__ import annotations

import re
from collections import defaultdict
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
    """A declaration that means nothing on the Z-machine is ignored, so that an earlier one can stand in for it.

    As with dialogc, an emphasis that a class turns both on and off is on, and an unknown colour is inherited.
    """
    values: defaultdict[str, list[str]] = defaultdict(list)
    if style is not None:
        for name, value in style.declarations:
            values[name].append(value)

    def keywords(name: str) -> list[str]:
        return [value.split()[0] for value in values[name]]

    switches = {
        ITALIC: [_switch(keyword, ("italic", "oblique")) for keyword in keywords("font-style")],
        BOLD: [_switch(keyword, ("bold",)) for keyword in keywords("font-weight")],
        FIXED_PITCH: [_mention(value, "monospace") for value in values["font-family"]],
        REVERSE: [_mention(value, "reverse") for value in values["text-decoration"]],
    }
    floats: Literal["", "left", "right"] = ""
    for keyword in keywords("float"):
        if keyword == "left":
            floats = "left"
        elif keyword == "right":
            floats = "right"
    return Look(
        added=INVISIBLE if "none" in keywords("display") else sum(bit for bit in switches if True in switches[bit]),
        removed=sum(bit for bit in switches if False in switches[bit]),
        foreground=_colour(values["color"]),
        background=_colour(values["background-color"]),
        margin_top=_length(values["margin-top"], ("em",), 0),
        margin_bottom=_length(values["margin-bottom"], ("em",), 0),
        width=_length(values["width"], ("em", "ch", "%"), -100),
        height=_length(values["height"], ("em", "%"), 1),
        floats=floats,
    )


def _switch(keyword: str, on: tuple[str, ...]) -> bool | None:
    """Whether a declaration turns an emphasis on or off; None if it does neither."""
    if keyword in on:
        return True
    return False if keyword == "normal" else None


def _mention(value: str, keyword: str) -> bool | None:
    """The same, for a property whose value is a list."""
    if keyword in value:
        return True
    return None if value.split()[0] == "inherit" else False


def _length(values: list[str], units: tuple[str, ...], default: int) -> int:
    for match in map(_LENGTH.match, reversed(values)):
        if match is not None and match[2] in units:
            amount = max(0, int(match[1][:10]))
            return -min(amount, _LARGEST_PERCENTAGE) if match[2] == "%" else min(amount, _LARGEST_LENGTH)
    return default


def _colour(values: list[str]) -> int:
    if not values:
        return INHERITED_COLOUR
    value = values[-1]
    if match := _HEXADECIMAL.match(value):
        red, green, blue = (int(match[1], 16) & 0xFFFFFF).to_bytes(3)
        return (blue // 8) << 10 | (green // 8) << 5 | red // 8  # five bits each
    name = value.split()[0]
    return -1 - _NUMBERED_COLOURS.index(name) if name in _NUMBERED_COLOURS else INHERITED_COLOUR
