"""Code for what a web page shows differently from the Z-machine: areas, links, resources and clearing.

The page has the style classes themselves, so the code only names one by its number.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from dgz.codegen.abi import support
from dgz.codegen.abi.callees import Result, SupportRoutine, define, made_to_order
from dgz.codegen.abi.values import ZERO
from dgz.codegen.emit.output.collecting import define_unless_collecting
from dgz.codegen.emit.output.prose import Prose
from dgz.language.builtins import CAN_EMBED_NUMBER, EMBED_NUMBER
from dgz.program.looks import look_of
from dgz.program.media import MediaKind, media_of
from dgz.program.model import Area, BodyStyle, Program, StyleClass
from dgz.zcode.image import Image
from dgz.zcode.instructions import LOCALS, RETURN_TRUE, Code, Instr, Label, Operand, Place, Routine
from dgz.zcode.link.printing import PRINT_CHARACTER
from dgzvm.formats.page import AreaKind, Dimension, Part

_NEW_LINE: Final = 5  # the spacing state after a margin of no lines

# The support routine for each built-in, and the arguments that come before the built-in's own.
_ROUTINES: Final[dict[str, tuple[SupportRoutine, tuple[int, ...]]]] = {
    "clear": (support.CLEAR_PAGE, (Part.TEXT.value,)),
    "clear all": (support.CLEAR_PAGE, (Part.ALL.value,)),
    "clear status bar": (support.CLEAR_PAGE_STATUS, ()),
    "clear old": (support.CLEAR_OLD_TEXT, ()),
    "current div width $": (support.PAGE_DIV_SIZE, (Dimension.WIDTH.value,)),
    "current div height $": (support.PAGE_DIV_SIZE, (Dimension.HEIGHT.value,)),
}


class WebOutput:
    """Stands in for `Areas`. Where `collecting` is true, the code may run inside (collect words)."""

    has_colours = False  # the support routines need to know of neither
    has_invisible = False

    def __init__(self, program: Program, image: Image, prose: Prose) -> None:
        self._image = image
        self._prose = prose
        self._resources = program.resources
        self._style_numbers = {style.name: number for number, style in enumerate(program.styles, 1)}
        image.constants.update({f"{kind.name}_AREA": kind.value for kind in AreaKind})
        image.constants.update({f"{part.name}_PART": part.value for part in Part})
        # A page can show any character, so there is no need to ask.
        define(image, PRINT_CHARACTER, [Instr("print_unicode", (LOCALS[0],))], parameters=1)

    def enter(self, area: Area, argument: Operand | None, collecting: bool) -> Code:
        """`argument` is where a link leads. A page takes the height of a status bar from its style alone."""
        style = self._number_of(area.style)
        match area.kind:
            case "div":
                margin = _NEW_LINE + look_of(area.style).margin_top
                return self._layout(support.OPEN_PAGE_DIV, (style, margin), collecting)
            case "span":
                return self._layout(support.OPEN_PAGE_SPAN, (AreaKind.SPAN.value, style), collecting)
            case "status bar":
                return self._layout(support.OPEN_PAGE_STATUS, (AreaKind.STATUS.value, style), collecting)
            case "inline status bar":
                return self._layout(support.OPEN_PAGE_STATUS, (AreaKind.INLINE_STATUS.value, style), collecting)
        if argument is None:
            return self._layout(support.OPEN_PAGE_SPAN, (AreaKind.SELF_LINK.value, 0), collecting)
        opening = support.OPEN_LINK if area.kind == "link" else support.OPEN_RESOURCE_LINK
        return self._layout(opening, (argument,), collecting)

    def leave(self, area: Area, collecting: bool) -> Code:
        match area.kind:
            case "div":
                margin = _NEW_LINE + look_of(area.style).margin_bottom
                return self._layout(support.CLOSE_PAGE_DIV, (margin,), collecting)
            case "status bar" | "inline status bar":
                return self._layout(support.CLOSE_PAGE_STATUS, (), collecting)
        return self._layout(support.CLOSE_PAGE_SPAN, (), collecting)

    def body_style(self, goal: BodyStyle) -> Code:
        return [support.SET_PAGE_STYLE.call(self._number_of(goal.style))]

    def builtin(self, name: str, args: Sequence[Operand], store: Place | None, collecting: bool) -> Code | None:
        """None for a built-in that is the same as on the Z-machine."""
        if name in _ROUTINES:
            routine, constants = _ROUTINES[name]
            return [routine.call(*constants, *args, store=store)]
        if name == EMBED_NUMBER:
            return self._embed(args[0], collecting)
        if name == CAN_EMBED_NUMBER:
            return self._can_embed(args[0], store)
        match name:
            case "clear links":
                return [Instr("clear_part", (Part.LINKS.value,))]
            case "clear div":
                return [Instr("clear_part", (Part.DIV.value,))]
            case "roman":
                return self._layout(support.SET_PAGE_ROMAN, (), collecting)
            case "progress bar $ of $":
                return self._layout(support.PAGE_PROGRESS_BAR, args, collecting)
        return None

    def _number_of(self, style: StyleClass | None) -> int:
        return self._style_numbers[style.name] if style else 0

    def _layout(self, routine: SupportRoutine, operands: Sequence[Operand], collecting: bool) -> Code:
        if not collecting:
            return [routine.call(*operands)]
        body: Code = [routine.call(*LOCALS[: len(operands)])]
        return [define_unless_collecting(self._image, routine.name, body, len(operands)).call(*operands)]

    def _embed(self, resource: Operand, collecting: bool) -> Code:
        body: Code = []
        if isinstance(resource, int):
            name, body = f"embed_resource_{resource - ZERO}", self._embedding(resource - ZERO)
        else:
            name = "embed_resource"
            for number in range(len(self._resources)):
                other = Label()
                body.append(Instr("je", (LOCALS[0], ZERO + number), target=other, when=False))
                body += [*self._embedding(number), Instr("rtrue"), other]
        if collecting:
            return [define_unless_collecting(self._image, name, body, 1).call(resource)]
        return [define(self._image, name, body, parameters=1).call(resource)]

    def _embedding(self, number: int) -> Code:
        resource = self._resources[number]
        match media_of(resource).kind:
            case MediaKind.IMAGE:
                return [support.BEGIN_TEXT.call(), Instr("embed", (number,))]
            case MediaKind.SOUND:
                return [Instr("embed", (number,))]
            case MediaKind.OTHER:
                return self._prose.printed(f"[{resource.alt_text}]")
        return []  # the page takes in its fonts and stylesheets as it loads

    def _can_embed(self, resource: Operand, store: Place | None) -> Code:
        name = "can_embed_resource"
        body: Code = [
            Instr("je", (LOCALS[0], ZERO + number), target=RETURN_TRUE)
            for number, each in enumerate(self._resources)
            if media_of(each).kind in (MediaKind.IMAGE, MediaKind.SOUND)
        ]
        self._image.routines.setdefault(name, Routine(name, [*body, Instr("rfalse")], locals=1))
        return [made_to_order(name, 1, Result.TRUTH).call(resource, store=store)]
