"""Code for everything that a program prints, reads or asks of the interpreter.

`printing` and `collecting` say in which modes a goal can run: normally, and inside (collect words).
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Final

from dgz.codegen.abi import support
from dgz.codegen.abi.callees import SupportRoutine
from dgz.codegen.abi.features import Feature
from dgz.codegen.abi.symbols import CAPITAL_PENDING, SPACING, UNSHOWN_CAPITAL
from dgz.codegen.abi.values import ZERO, is_number
from dgz.codegen.emit.output.areas import Areas
from dgz.codegen.emit.output.collecting import define_unless_collecting
from dgz.codegen.emit.output.prose import Prose
from dgz.codegen.emit.output.web import WebOutput
from dgz.codegen.plan.vocabulary import Vocabulary
from dgz.options import Options
from dgz.program.looks import BOLD, FIXED_PITCH, ITALIC, REVERSE
from dgz.program.model import Area, BodyStyle, Program, Text
from dgz.version import VERSION
from dgz.zcode.image import Image
from dgz.zcode.instructions import LOCALS, Code, Instr, Operand, Place, Symbol

_FLAGS_1: Final = 0x01
_FLAGS_2: Final = 0x11  # its low byte
_WANTS_UNDO: Final = 0x10
_STOP_TRANSCRIPT: Final = -2
_SPACES_IN_LINE: Final = 3  # as many as fit in one word of text

# The support routine for each built-in, and the arguments that come before the built-in's own.
_ROUTINES: Final[dict[str, tuple[SupportRoutine, tuple[int, ...]]]] = {
    "progress bar $ of $": (support.PROGRESS_BAR, ()),
    "quit $": (support.QUIT_WITH_STATUS, ()),
    "clear": (support.CLEAR_WINDOW, (0,)),
    "clear all": (support.CLEAR_WINDOW, (-1,)),
    "clear status bar": (support.CLEAR_WINDOW, (1,)),
    "current div width $": (support.DIV_WIDTH, ()),
    "current div height $": (support.DIV_HEIGHT, ()),
    "get input $": (support.GET_INPUT, ()),
    "get key $": (support.GET_KEY, ()),
    "unknown word $": (support.IS_UNKNOWN_WORD, ()),
    "split word $ into $": (support.SPLIT_WORD, ()),
    "join words $ into $": (support.JOIN_WORDS, ()),
    "restart": (support.RESTART_STORY, ()),
    "save $": (support.SAVE_GAME, ()),
    "restore": (support.RESTORE_GAME, ()),
    "save undo $": (support.SAVE_UNDO_STATE, ()),
    "undo": (support.UNDO, ()),
    "transcript on": (support.START_TRANSCRIPT, ()),
    "transcript active": (support.HAS_HEADER_FLAGS, (_FLAGS_2, 0x01)),
    "interpreter supports undo": (support.HAS_HEADER_FLAGS, (_FLAGS_2, _WANTS_UNDO)),
    "interpreter supports styling": (support.HAS_HEADER_FLAGS, (_FLAGS_1, 0x0C)),
    "interpreter supports color": (support.HAS_HEADER_FLAGS, (_FLAGS_1, 0x01)),
    "serial number": (support.PRINT_SERIAL_NUMBER, ()),
    "trace line": (support.END_TRACE_LINE, ()),
    "trace value $": (support.TRACE_VALUE, ()),
}
# The same for those that do nothing inside (collect words).
_LAYOUT_ROUTINES: Final[dict[str, tuple[SupportRoutine, tuple[int, ...]]]] = {
    "no space": (support.NO_SPACE, ()),
    "nbsp": (support.HARD_SPACE, ()),
    "space": (support.FORCE_SPACE, ()),
    "space $": (support.SPACE_TIMES, ()),
    "line": (support.END_LINE, ()),
    "par": (support.END_PARAGRAPH, ()),
    "roman": (support.SET_ROMAN, ()),
    "unstyle": (support.APPLY_STYLE, ()),
    "bold": (support.ADD_STYLE, (BOLD,)),
    "italic": (support.ADD_STYLE, (ITALIC,)),
    "reverse": (support.ADD_STYLE, (REVERSE,)),
    "fixed pitch": (support.ADD_STYLE, (FIXED_PITCH,)),
}
# A feature of the support routines is on if the program uses any of these.
_FEATURES: Final = {
    Feature.COLLECT_WORDS: {"collect words", "determine object"},
    Feature.MAKES_WORDS: {"get input $", "get key $", "join words $ into $"},
    Feature.EXTENDED_WORDS: {"get input $", "join words $ into $"},
    Feature.UPPERCASE: {"uppercase"},
    Feature.SPACE: {"space"},
    Feature.NBSP: {"nbsp"},
    Feature.SPANS: {"span", "link", "resource link"},
    Feature.WINDOWS: {"status bar", "inline status bar"},
    Feature.INLINE_STATUS: {"inline status bar"},
}
_WINDOW_FEATURES: Final = {Feature.WINDOWS, Feature.INLINE_STATUS, Feature.HIDES_TEXT}  # a web page has no windows


class InputOutput:
    """`used` holds the reachable built-ins and kinds of area, and "collect words" and "determine object"."""

    def __init__(
        self, program: Program, options: Options, image: Image, vocabulary: Vocabulary, *, used: Collection[str]
    ) -> None:
        self._options = options
        self._image = image
        self._vocabulary = vocabulary
        self.charset = self._vocabulary.charset
        self.features = {feature for feature, causes in _FEATURES.items() if not causes.isdisjoint(used)}
        self._prose = Prose(self._vocabulary, image, Feature.UPPERCASE in self.features)
        self._web = WebOutput(program, image, self._prose) if options.format == "web" else None
        self._areas = self._web or Areas(program.styles, image, "body style" in used)
        further = {
            Feature.COLOURS: self._areas.has_colours,
            Feature.INVISIBLE: self._areas.has_invisible,
            Feature.HIDES_TEXT: self._areas.has_invisible or "inline status bar" in used,
            Feature.QUICK_WORDS: self._vocabulary.reads_quickly,
            Feature.ENDINGS: bool(program.endings),
            Feature.OBJECT_NAMES: bool(program.objects) and not options.strip,
        }
        self.features.update(feature for feature, on in further.items() if on)
        if self._web:
            self.features = (self.features - _WINDOW_FEATURES) | {Feature.WEB}
        image.flags2 |= _WANTS_UNDO

    def text(self, goal: Text, printing: bool, collecting: bool) -> Code:
        return self._prose.code(goal, printing, collecting)

    def value(self, operand: Operand, printer: SupportRoutine, printing: bool, collecting: bool) -> Code:
        """`printer` is the quickest support routine that can print what the operand may be."""
        if collecting:
            routine = support.PRINT_OR_COLLECT if printing else support.COLLECT_PUSH
            return [routine.call(operand)]
        if not printing:
            return []
        if isinstance(operand, int) and is_number(operand):
            return self._prose.printed(str(operand - ZERO))
        return [printer.call(operand)]

    def enter(self, area: Area, argument: Operand | None, collecting: bool = True) -> Code:
        """Empty if the area needs no code, and then so is `leave`."""
        return self._areas.enter(area, argument, collecting and Feature.COLLECT_WORDS in self.features)

    def leave(self, area: Area, collecting: bool = True) -> Code:
        """The globals `aux` and `collecting` must be as `enter` left them."""
        return self._areas.leave(area, collecting and Feature.COLLECT_WORDS in self.features)

    def body_style(self, goal: BodyStyle) -> Code:
        return self._areas.body_style(goal)

    def builtin(
        self, name: str, args: Sequence[Operand], store: Place | None, printing: bool, collecting: bool
    ) -> Code:
        """`args` are the inputs. `store` gets the truth or the value, for a built-in that has one."""
        if self._web and (code := self._web.builtin(name, args, store, collecting)) is not None:
            return code
        if name in _LAYOUT_ROUTINES:
            return self._layout(name, args, collecting) if printing else []
        match name:
            case "uppercase" if Feature.INLINE_STATUS in self.features:
                # Text in an inline status bar is never shown, so it must not use up a request.
                return [Instr("move", (1,), CAPITAL_PENDING), Instr("move", (1,), UNSHOWN_CAPITAL)]
            case "uppercase":
                return [Instr("move", (1,), CAPITAL_PENDING)]
            case "quit":
                return [Instr("quit")]
            case "transcript off":
                return [Instr("output_stream", (_STOP_TRANSCRIPT,))]
            case "compiler version":
                return self._prose.printed(f"Dialog compiler dgz version {VERSION}")
            case "display memory statistics":
                return [
                    support.PRINT_MEMORY_STATISTICS.call(self._options.heap, self._options.aux, self._options.long_term)
                ]
        routine, constants = _ROUTINES[name]
        return [routine.call(*constants, *args, store=store)]

    def _layout(self, name: str, args: Sequence[Operand], collecting: bool) -> Code:
        if not collecting and name == "space $" and isinstance(args[0], int) and 0 < args[0] - ZERO <= _SPACES_IN_LINE:
            return [Instr("print", text=" " * (args[0] - ZERO)), Instr("move", (Symbol("TIGHT"),), SPACING)]
        routine, constants = _LAYOUT_ROUTINES[name]
        operands = (*constants, *args)
        if collecting:
            body: Code = [routine.call(*LOCALS[: len(operands)])]
            return [define_unless_collecting(self._image, routine.name, body, len(operands)).call(*operands)]
        return [routine.call(*operands)]

    def finish(self, names_in_code: bool) -> None:
        """Adds the tables and routines that the support routines expect. Call it before they are supplied."""
        if self._vocabulary.has_cut_a_word:
            self.features.add(Feature.EXTENDED_WORDS)
        self._vocabulary.add_tables(self._image)
        if Feature.OBJECT_NAMES in self.features:
            self._vocabulary.add_object_names(self._image, names_in_code)
        self._prose.add_routines()
