"""Code for entering and leaving divs, spans, status bars and links.

A style's numbers are spelt out once, in a routine for each class and kind of area, so that a use costs one short call.
"""

from __future__ import annotations

from typing import Final

from dgz.codegen.areas_css import DEFAULT_COLOUR, INHERITED_COLOUR, INVISIBLE, REVERSE, Look, look_of
from dgz.codegen.io_calls import RETURN_IF_COLLECTING, call, define
from dgz.program.model import Area, BodyStyle, Builtin, Print, StyleClass, Text
from dgz.support.builtins import BUILTINS
from dgz.zcode.code import LOCALS, Code, Global, Instr, Operand
from dgz.zcode.image import Image

_NEW_LINE: Final = 5  # the spacing state after a margin of no lines
_SPANS: Final = Global("spans")
_WANTS_COLOURS: Final = 0x40  # in the header's second flags
_REFUSED_IN_SPAN: Final = frozenset({"clear", "clear all", "clear status bar", "save $", "save undo $"})


class Areas:
    def __init__(self, styles: list[StyleClass], image: Image, may_collect: bool) -> None:
        self._image = image
        self._guard: Code = [RETURN_IF_COLLECTING] if may_collect else []
        self._looks = {style.name: look_of(style) for style in styles}
        self.has_colours = any(look.has_colour for look in self._looks.values())
        self.has_invisible = any(look.added == INVISIBLE for look in self._looks.values())
        if self.has_colours:
            image.flags2 |= _WANTS_COLOURS

    def enter(self, area: Area, height: Operand | None) -> Code:
        look = self._look(area.style)
        top = _NEW_LINE + look.margin_top
        match area.kind:
            case "link":
                return [] if _ignores_spans(area) else [Instr("inc", (_SPANS,))]
            case "inline status bar":
                return [call(self._routine("enter", area, [call("open_inline_status_bar")]))]
            case "status bar":
                push = self._push(look, 0 if look.removed & REVERSE else REVERSE)
                name = self._routine("enter", area, [push, call("open_status_bar", look.height, LOCALS[0])], 1)
                return [call(name) if height is None else call(name, height)]
            case "span":
                opening = call("open_span")
            case "div" if look.floats:
                opening = call("open_float", look.width, top, int(look.floats == "right"))
            case "div":
                opening = call("open_div", top)
        return [call(self._routine("enter", area, [self._push(look), opening]))]

    def leave(self, area: Area) -> Code:
        look = self._look(area.style)
        if area.kind == "link":
            return [] if _ignores_spans(area) else [Instr("dec", (_SPANS,))]
        if area.kind == "div":
            closing = "close_float" if look.floats else "close_div"
            body = [*self._guard, call(closing, _NEW_LINE + look.margin_bottom)]
            return [call(define(self._image, f"{closing}_with_margin_{look.margin_bottom}", body))]
        closing = "close_" + area.kind.replace(" ", "_")
        if self._guard:
            closing = define(self._image, closing + "_unless_collecting", [*self._guard, call(closing)])
        return [call(closing)]

    def body_style(self, goal: BodyStyle) -> Code:
        look = self._look(goal.style)
        colours = [DEFAULT_COLOUR if c == INHERITED_COLOUR else c for c in (look.foreground, look.background)]
        return [call("set_body_style", look.added & ~INVISIBLE, *colours)]

    def _look(self, style: StyleClass | None) -> Look:
        return (self._looks.get(style.name) if style else None) or look_of(style)

    def _push(self, look: Look, implied: int = 0) -> Instr:
        added = look.added if look.added == INVISIBLE else look.added | implied
        colours = (look.foreground, look.background) if self.has_colours else ()
        return call("push_style", added, 0xFF & ~look.removed, *colours)

    def _routine(self, verb: str, area: Area, body: Code, parameters: int = 0) -> str:
        name = f"{verb}_{area.kind.replace(' ', '_')}_{area.style.name if area.style else ''}"
        return define(self._image, name, self._guard + body, parameters)


def _ignores_spans(link: Area) -> bool:
    """A link shows nothing on the Z-machine. It only forbids what a span forbids, and most hold nothing like that."""
    return all(
        isinstance(goal, Text | Print)
        or (isinstance(goal, Builtin) and goal.name in BUILTINS and goal.name not in _REFUSED_IN_SPAN)
        for goal in link.body
    )
