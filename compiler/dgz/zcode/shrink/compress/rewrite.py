"""Replaces passages by calls to the decoder."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from importlib.resources import files
from typing import Final

from dgz.tuning import Tuning
from dgz.zcode.image import Image
from dgz.zcode.instructions import LOCALS, STACK, Code, Instr, Label, Routine, Symbol
from dgz.zcode.shrink.compress.far import FarPassage
from dgz.zcode.shrink.compress.fitting import Fitting
from dgz.zcode.shrink.compress.grammar import MOST_WORDS, SYLLABLE_LETTERS
from dgz.zcode.shrink.compress.passages import Directive, Kind, Passage, Passages
from dgz.zcode.shrink.compress.tables import MOST_ROW_NIBBLES, PAGE, Tables, letters_of
from dgz.zcode.shrink.estimate import SizeEstimator
from dgz.zcode.zasm import Library

PRINT_PASSAGE: Final = Symbol("print_passage")
CALL_BYTES: Final = 3
BYTES_PER_CHARACTER: Final = 0.35  # about what English prose comes to
LEAST_ROOM: Final = 3000  # bytes; with fewer pieces than fit in that, far text is no smaller than Z-text
LONGEST_PASSAGE: Final = MOST_ROW_NIBBLES // 4  # characters
FIRST_DIRECTIVE: Final = 2  # the decoder gives 0 and 1 other meanings


def compress_text(image: Image, room: int, tuning: Tuning) -> None:
    """Compresses the text in `image.prose`, with at most `room` bytes of tables. Constants must be folded anew."""
    passages = Passages(image)
    places: dict[str, list[Passage]] = defaultdict(list)
    for passage in passages.all:
        if len(passage.text) <= LONGEST_PASSAGE:
            places[passage.text].append(passage)
    texts = _worth_compressing(places, SizeEstimator(image.charset, ()))
    if sum(map(len, texts)) < tuning.least_compressed_text or room < LEAST_ROOM:
        return
    fitting = Fitting(texts, passages.directives, _dictionary_words(image), image.charset)
    tables = fitting.fit(min(room, tuning.most_room_for_text))
    if tables is None:
        return

    tables.add_to(image)
    for passage in reversed(passages.all):
        if passage.text in fitting.near:
            _replace(passage, [Instr("call", (PRINT_PASSAGE, tables.passages[passage.text]))])
        elif passage.text in fitting.far:
            _replace(passage, _far_code(fitting.far[passage.text], tables))
    image.routines["perform_directive"] = _performer([passages.directives[each] for each in tables.directives])
    decoder = files("dgz.zcode.shrink.compress") / "decoder.zasm"
    Library({decoder.name: decoder.read_text(encoding="utf-8")}).supply(image)


def _worth_compressing(places: dict[str, list[Passage]], estimator: SizeEstimator) -> list[str]:
    """In order of what they save for each byte that they take."""
    yields = {}
    for text, passages in places.items():
        code = passages[0].routine.code[passages[0].extent.start : passages[0].extent.stop]
        saved = sum(estimator.size(instr) for instr in code if type(instr) is Instr) - CALL_BYTES
        yields[text] = len(passages) * saved / (1 + len(text) * BYTES_PER_CHARACTER)
    return [text for text in sorted(yields, key=yields.__getitem__, reverse=True) if yields[text] > 1]


def _dictionary_words(image: Image) -> dict[str, int]:
    """With a space before each, and its index. They are those that the decoder can read letter by letter."""
    if image.dictionary is None:
        return {}
    letters = set(letters_of(image.charset))
    words = {}
    for word, index in image.dictionary.whole_words().items():
        if len(word) > SYLLABLE_LETTERS and letters.issuperset(word) and index < MOST_WORDS:
            words[" " + word] = index
    return words


def _far_code(passage: FarPassage, tables: Tables) -> list[Instr]:
    code = [Instr("call", (PRINT_PASSAGE, tables.passages[passage.head]))] if passage.head else []
    for part in passage.parts:
        code += [
            Instr("call", (Symbol("begin_far_passage"),)),
            Instr("print", text=tables.far_texts[part]),
            Instr("call", (Symbol("end_far_passage"),)),
        ]
    return code


def _replace(passage: Passage, code: list[Instr]) -> None:
    routine, extent, _ = passage
    first, last = routine.code[extent.start], routine.code[extent.stop - 1]
    assert type(first) is Instr and type(last) is Instr
    if last.op == "print_ret":
        code.append(Instr("rtrue"))
    for instr in code:
        instr.origin, instr.heat = first.origin, first.heat
    routine.code[extent.start : extent.stop] = code


def call_by_page(image: Image) -> None:
    """Sends each call for a known passage to a routine for its page, so that its argument takes one byte."""
    for routine in list(image.routines.values()):
        for position, instr in enumerate(routine.code):
            match instr:
                case Instr(op="call", args=(called, int(number))) if called == PRINT_PASSAGE:
                    page, index = divmod(number, PAGE)
                    routine.code[position] = instr.with_operands((Symbol(_page_routine(image, page)), index), None)


def _page_routine(image: Image, page: int) -> str:
    name = f"print_passage on page {page}"
    code: Code = [
        Instr("add", (LOCALS[0], page * PAGE), STACK),
        Instr("call", (PRINT_PASSAGE, STACK)),
        Instr("rtrue"),
    ]
    image.routines.setdefault(name, Routine(name, code, locals=1))
    return name


def _performer(directives: Iterable[Directive]) -> Routine:
    """It is given a directive's number, and perhaps a letter. It returns whether the directive opens a word."""
    number, letter = LOCALS[:2]
    code: Code = []
    for each, (kind, step) in enumerate(directives, FIRST_DIRECTIVE):
        other = Label()
        code += [
            Instr("je", (number, each), target=other, when=False),
            Instr(step.op, (*step.args, letter) if step.takes_letter else step.args),
            Instr("rtrue" if kind is Kind.OPENS else "rfalse"),
            other,
        ]
    return Routine("perform_directive", [*code, Instr("rfalse")], locals=2)
