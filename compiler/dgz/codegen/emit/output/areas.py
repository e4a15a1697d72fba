"""Code for entering and leaving divs, spans, status bars and links.

A style's numbers are spelt out once, in a routine for each class and kind of area, so that a use costs one short call.
"""

from __future__ import annotations

from typing import Final

from dgz.codegen.abi import support
from dgz.codegen.abi.callees import Callee, define
from dgz.codegen.abi.symbols import SPANS
from dgz.codegen.emit.output.collecting import define_unless_collecting
from dgz.language.builtins import SYSTEM_BUILTINS
from dgz.program.looks import DEFAULT_COLOUR, INHERITED_COLOUR, INVISIBLE, REVERSE, Look, look_of
from dgz.program.model import Area, BodyStyle, Builtin, Print, StyleClass, Text
from dgz.zcode.image import Image
from dgz.zcode.instructions import LOCALS, STACK, Code, Instr, Operand

_NEW_LINE: Final = 5  # the spacing state after a margin of no lines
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
            return [] if _ignores_spans(area) else [Instr("inc", (SPANS,))]
        name = f"enter_{area.kind.replace(' ', '_')}_{area.style.name if area.style else ''}"
        body = self._opening(area, height is not None)
        if height is None:
            return [self._routine(name, body, collecting).call()]
        return [self._routine(name + " with height", body, collecting, parameters=1).call(height)]

    def leave(self, area: Area, collecting: bool) -> Code:
        look = self._look(area.style)
        name = "leave_" + area.kind.replace(" ", "_")
        bottom = _NEW_LINE + look.margin_bottom
        match area.kind:
            case "link":
                return [] if _ignores_spans(area) else [Instr("dec", (SPANS,))]
            case "span":
                body: Code = [Instr("dec", (SPANS,)), self._restoring(look)]
                name += "" if self._has_style(look) else "_plain"
            case "div" if look.floats:
                name, body = f"leave_float_{look.margin_bottom}", [support.CLOSE_FLOAT.call(bottom)]
            case "div":
                body = [self._restoring(look), support.LEAVE_BLANK_LINES.call(bottom)]
                name += f"_{look.margin_bottom}" if self._has_style(look) else f"_plain_{look.margin_bottom}"
            case _:
                is_inline = area.kind == "inline status bar"
                closing = (support.CLOSE_INLINE_STATUS_BAR if is_inline else support.CLOSE_STATUS_BAR).call()
                if not collecting:
                    return [closing]
                body = [closing]
        return [self._routine(name, body, collecting).call()]

    def body_style(self, goal: BodyStyle) -> Code:
        look = self._look(goal.style)
        colours = [DEFAULT_COLOUR if c == INHERITED_COLOUR else c for c in (look.foreground, look.background)]
        return [support.SET_BODY_STYLE.call(look.added & ~INVISIBLE, *colours)]

    def _look(self, style: StyleClass | None) -> Look:
        return (self._looks.get(style.name) if style else None) or look_of(style)

    def _opening(self, area: Area, takes_height: bool) -> Code:
        look = self._look(area.style)
        top = _NEW_LINE + look.margin_top
        code: Code = [support.HIDE_TEXT.call()] if look.added == INVISIBLE else []
        match area.kind:
            case "inline status bar":
                return [support.OPEN_INLINE_STATUS_BAR.call()]
            case "status bar":
                height: Operand = look.height
                if takes_height or look.height < 1:
                    height = STACK
                    asked = [LOCALS[0]] if takes_height else []
                    code.append(support.STATUS_LINES.call(look.height, *asked, store=STACK))
                style = self._entering(look, 0 if look.removed & REVERSE else REVERSE)
                return [*code, support.OPEN_STATUS_BAR.call(height), style, support.FILL_STATUS_BAR.call()]
            case "div" if look.floats:
                return [
                    *code,
                    support.OPEN_FLOAT.call(look.width, top, int(look.floats == "right")),
                    self._entering(look),
                ]
            case "div":
                code.append(support.OPEN_DIV.call(top))
            case _:
                code.append(support.OPEN_SPAN.call())
        return [*code, self._entering(look) if self._has_style(look) else support.APPLY_STYLE.call()]

    def _has_style(self, look: Look) -> bool:
        """Whether the style around the area must be saved. Any area ends what (bold) and the like have begun."""
        is_coloured = self.has_colours and {look.foreground, look.background} != {INHERITED_COLOUR}
        return bool(look.added or look.removed or is_coloured or self._sets_body_style)

    def _entering(self, look: Look, implied: int = 0) -> Instr:
        added = look.added if look.added == INVISIBLE else look.added | implied
        colours = (look.foreground, look.background) if self.has_colours else ()
        return support.ENTER_STYLE.call(added, 0xFF & ~look.removed, *colours)

    def _restoring(self, look: Look) -> Instr:
        return support.LEAVE_STYLE.call() if self._has_style(look) else support.APPLY_STYLE.call()

    def _routine(self, name: str, body: Code, collecting: bool, parameters: int = 0) -> Callee:
        if collecting:
            return define_unless_collecting(self._image, name, body, parameters)
        return define(self._image, name, body, parameters=parameters)


def _ignores_spans(link: Area) -> bool:
    """A link shows nothing on the Z-machine. It only forbids what a span forbids, and most hold nothing like that."""
    return all(
        isinstance(goal, Text | Print)
        or (isinstance(goal, Builtin) and goal.name in SYSTEM_BUILTINS and goal.name not in _REFUSED_IN_SPAN)
        for goal in link.body
    )
