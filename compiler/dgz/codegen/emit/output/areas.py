"""Code for entering and leaving divs, spans, status bars and links.

A style's numbers are spelt out once, in a routine for each class and kind of area, so that a use costs one short call.
"""

from __future__ import annotations

from typing import Final

from dgz.codegen.emit.output.calls import RETURN_IF_COLLECTING, call, define
from dgz.codegen.emit.output.styles import DEFAULT_COLOUR, INHERITED_COLOUR, INVISIBLE, REVERSE, Look, look_of
from dgz.language.system_builtins import BUILTINS
from dgz.program.model import Area, BodyStyle, Builtin, Print, StyleClass, Text
from dgz.zcode.image import Image
from dgz.zcode.instructions import LOCALS, STACK, Code, Global, Instr, Operand

_NEW_LINE: Final = 5  # the spacing state after a margin of no lines
_SPANS: Final = Global("spans")
_WANTS_COLOURS: Final = 0x40  # in the header's second flags
_REFUSED_IN_SPAN: Final = frozenset({"clear", "clear all", "clear status bar", "save $", "save undo $"})


class Areas:
    """Where `collecting` is true, the code may run inside (collect words), and does nothing there."""

    def __init__(self, styles: list[StyleClass], image: Image, sets_body_style: bool) -> None:
        self._image = image
        self._sets_body_style = sets_body_style
        self._looks = {style.name: look_of(style) for style in styles}
        self.has_colours = any(look.has_colour for look in self._looks.values())
        self.has_invisible = any(look.added == INVISIBLE for look in self._looks.values())
        if self.has_colours:
            image.flags2 |= _WANTS_COLOURS

    def enter(self, area: Area, height: Operand | None, collecting: bool) -> Code:
        if area.kind == "link":
            return [] if _ignores_spans(area) else [Instr("inc", (_SPANS,))]
        name = f"enter_{area.kind.replace(' ', '_')}_{area.style.name if area.style else ''}"
        body = self._opening(area, height is not None)
        if height is None:
            return [call(self._routine(name, body, collecting))]
        return [call(self._routine(name + " with height", body, collecting, 1), height)]

    def leave(self, area: Area, collecting: bool) -> Code:
        look = self._look(area.style)
        name = "leave_" + area.kind.replace(" ", "_")
        bottom = _NEW_LINE + look.margin_bottom
        match area.kind:
            case "link":
                return [] if _ignores_spans(area) else [Instr("dec", (_SPANS,))]
            case "span":
                body: Code = [Instr("dec", (_SPANS,)), self._restoring(look)]
                name += "" if self._has_style(look) else "_plain"
            case "div" if look.floats:
                name, body = f"leave_float_{look.margin_bottom}", [call("close_float", bottom)]
            case "div":
                body = [self._restoring(look), call("leave_blank_lines", bottom)]
                name += f"_{look.margin_bottom}" if self._has_style(look) else f"_plain_{look.margin_bottom}"
            case _:
                closing = call("close_" + area.kind.replace(" ", "_"))
                if not collecting:
                    return [closing]
                body = [closing]
        return [call(self._routine(name, body, collecting))]

    def body_style(self, goal: BodyStyle) -> Code:
        look = self._look(goal.style)
        colours = [DEFAULT_COLOUR if c == INHERITED_COLOUR else c for c in (look.foreground, look.background)]
        return [call("set_body_style", look.added & ~INVISIBLE, *colours)]

    def _look(self, style: StyleClass | None) -> Look:
        return (self._looks.get(style.name) if style else None) or look_of(style)

    def _opening(self, area: Area, takes_height: bool) -> Code:
        look = self._look(area.style)
        top = _NEW_LINE + look.margin_top
        code: Code = [call("hide_text")] if look.added == INVISIBLE else []
        match area.kind:
            case "inline status bar":
                return [call("open_inline_status_bar")]
            case "status bar":
                height: Operand = look.height
                if takes_height or look.height < 1:
                    height = STACK
                    code.append(call("status_lines", look.height, *LOCALS[:takes_height], store=STACK))
                style = self._entering(look, 0 if look.removed & REVERSE else REVERSE)
                return [*code, call("open_status_bar", height), style, call("fill_status_bar")]
            case "div" if look.floats:
                return [*code, call("open_float", look.width, top, int(look.floats == "right")), self._entering(look)]
            case "div":
                code.append(call("open_div", top))
            case _:
                code.append(call("open_span"))
        return [*code, self._entering(look) if self._has_style(look) else call("apply_style")]

    def _has_style(self, look: Look) -> bool:
        """Whether the style around the area must be saved. Any area ends what (bold) and the like have begun."""
        is_coloured = self.has_colours and {look.foreground, look.background} != {INHERITED_COLOUR}
        return bool(look.added or look.removed or is_coloured or self._sets_body_style)

    def _entering(self, look: Look, implied: int = 0) -> Instr:
        added = look.added if look.added == INVISIBLE else look.added | implied
        colours = (look.foreground, look.background) if self.has_colours else ()
        return call("enter_style", added, 0xFF & ~look.removed, *colours)

    def _restoring(self, look: Look) -> Instr:
        return call("leave_style" if self._has_style(look) else "apply_style")

    def _routine(self, name: str, body: Code, collecting: bool, parameters: int = 0) -> str:
        if collecting:
            name, body = name + "_unless_collecting", [RETURN_IF_COLLECTING, *body]
        return define(self._image, name, body, parameters)


def _ignores_spans(link: Area) -> bool:
    """A link shows nothing on the Z-machine. It only forbids what a span forbids, and most hold nothing like that."""
    return all(
        isinstance(goal, Text | Print)
        or (isinstance(goal, Builtin) and goal.name in BUILTINS and goal.name not in _REFUSED_IN_SPAN)
        for goal in link.body
    )
