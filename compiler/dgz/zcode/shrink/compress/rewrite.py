"""Replaces passages by calls to the decoder, as far as addressable memory has room for their compressed text."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from importlib.resources import files
from typing import Final

from dgz.tuning import Tuning
from dgz.zcode.image import Image
from dgz.zcode.instructions import LOCALS, STACK, Code, Instr, Label, Routine, Symbol, callee
from dgz.zcode.shrink.compress.grammar import (
    LONG_PER_BYTE,
    MOST_WORDS,
    SYLLABLE_LETTERS,
    Grammar,
    first_bytes_for,
)
from dgz.zcode.shrink.compress.passages import Action, Kind, Passage, Passages
from dgz.zcode.shrink.compress.tables import MOST_ROW_NIBBLES, PAGE, Tables, letters_of
from dgz.zcode.shrink.estimate import SizeEstimator
from dgz.zcode.zasm import Library

PRINT_PASSAGE: Final = Symbol("print_passage")
CALL_BYTES: Final = 3
# For choosing the passages: about what English prose comes to, and less than any text is likely to.
BYTES_PER_CHARACTER: Final = 0.35
FEWEST_BYTES_PER_CHARACTER: Final = 0.25
LONGEST_PASSAGE: Final = MOST_ROW_NIBBLES // 4  # characters
FIRST_ACTION: Final = 2  # the decoder gives 0 and 1 other meanings


def compress_text(image: Image, room: int, tuning: Tuning) -> None:
    """Compresses the text in `image.prose`, into at most `room` bytes. Constants must be folded anew."""
    passages = Passages(image)
    places: dict[str, list[Passage]] = defaultdict(list)
    for passage in passages.all:
        if len(passage.text) <= LONGEST_PASSAGE:
            places[passage.text].append(passage)
    texts = _most_gainful(places, room, SizeEstimator(image.charset, ()))
    if sum(map(len, texts)) < tuning.least_compressed_text or not texts:
        return

    words = _dictionary_words(image)
    first_bytes = first_bytes_for(max(words.values(), default=-1) + 1, LONG_PER_BYTE)
    grammar = Grammar(texts, words, letters_of(image.charset), first_bytes)
    grammar.search(words)
    while (tables := Tables(grammar, passages.actions, words, image.charset)).size > room:
        grammar.drop(_last_texts(grammar, tables.size - room))
        if not grammar.texts:
            return

    tables.add_to(image)
    _call_the_decoder([each for each in passages.all if each.text in tables.passages], tables.passages)
    image.routines["perform_action"] = _performer([passages.actions[each] for each in tables.actions])
    decoder = files("dgz.zcode.shrink.compress") / "decoder.zasm"
    Library({decoder.name: decoder.read_text(encoding="utf-8")}).supply(image)


def _most_gainful(places: dict[str, list[Passage]], room: int, estimator: SizeEstimator) -> list[str]:
    """The texts that might fit, in order of what they save for each byte that they take."""
    yields = {}
    for text, passages in places.items():
        code = passages[0].routine.code[passages[0].extent.start : passages[0].extent.stop]
        saved = sum(estimator.size(instr) for instr in code if type(instr) is Instr) - CALL_BYTES
        yields[text] = len(passages) * saved / (1 + len(text) * BYTES_PER_CHARACTER)
    texts = []
    characters = 0
    for text in sorted(yields, key=yields.__getitem__, reverse=True):
        characters += len(text)
        if yields[text] <= 1 or characters * FEWEST_BYTES_PER_CHARACTER > room:
            break
        texts.append(text)
    return texts


def _last_texts(grammar: Grammar, excess: int) -> list[str]:
    """Enough of them to free that many bytes."""
    texts = []
    nibbles = 2 * excess
    for text in reversed(grammar.texts):
        if nibbles <= 0:
            break
        texts.append(text)
        nibbles -= grammar.size_of(grammar.texts[text])
    return texts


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


def _call_the_decoder(passages: list[Passage], numbers: dict[str, int]) -> None:
    for routine, extent, text in reversed(passages):
        first, last = routine.code[extent.start], routine.code[extent.stop - 1]
        assert type(first) is Instr and type(last) is Instr
        code = [Instr("call", (PRINT_PASSAGE, numbers[text]))]
        if last.op == "print_ret":
            code.append(Instr("rtrue"))
        for instr in code:
            instr.origin, instr.heat = first.origin, first.heat
        routine.code[extent.start : extent.stop] = code


def call_by_page(image: Image) -> None:
    """Sends each call for a known passage to a routine for its page, so that its argument takes one byte."""
    for routine in list(image.routines.values()):
        for position, instr in enumerate(routine.code):
            if type(instr) is Instr and callee(instr) == PRINT_PASSAGE.name and type(number := instr.args[1]) is int:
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


def _performer(actions: Iterable[Action]) -> Routine:
    """It is given an action's number, and perhaps a letter. It returns whether the action opens a word."""
    number, letter = LOCALS[:2]
    code: Code = []
    for each, (kind, step) in enumerate(actions, FIRST_ACTION):
        other = Label()
        code += [
            Instr("je", (number, each), target=other, when=False),
            Instr(step.op, (*step.args, letter) if step.takes_letter else step.args),
            Instr("rtrue" if kind is Kind.OPENS else "rfalse"),
            other,
        ]
    return Routine("perform_action", [*code, Instr("rfalse")], locals=2)
