"""Compressed text prints as it did before, from addressable memory and from beyond it."""

import struct
from itertools import product
from random import Random
from string import ascii_lowercase

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dgz.tuning import Tuning
from dgz.zcode.instructions import Instr, Routine, Symbol
from dgz.zcode.link.linker import link
from dgz.zcode.shrink.compress import far
from dgz.zcode.shrink.passes import shrink
from dgz.zcode.text.charset import Charset
from dgz.zcode.text.dictionary import Dictionary
from dgzvm import Machine
from tests.compiler.zcode.stories import image_of

HELPERS = """
routine main
    call story
    print_num @count
    rtrue
routine story
    call mark
    call bracket 0
    call divide
    rtrue
global count
routine mark
    print_char '^'
    rtrue
routine bracket letter
    print_char '<'
    print_char letter
    print_char '>'
    rtrue
routine divide
    print_char '|'
    call story
    rtrue
"""
WORDS = ["lighthouse", "keeper", "the", "gate", "rusty", "watches", "a", "behind", "café", "of", "storm", "x"]
PIECES = [*WORDS, "The", "Keeper", "OK", " ", " ", " ", "  ", "\n", ".", ",", "&", "é", "7"]
NEAR, FAR = 60_000, 420


def call(name, *args):
    return Instr("call", (Symbol(name), *args))


def story_of(passages, letters=WORDS, **charset):
    """A passage is a list of texts and instructions. A number is printed between each two."""
    image = image_of(HELPERS, charset=Charset(letters, **charset), prose={"story"})
    image.dictionary = Dictionary([word for word in WORDS if len(word) > 1], image.charset)
    code = []
    for number, passage in enumerate(passages):
        code += [Instr("print", text=each) if isinstance(each, str) else each for each in passage]
        code.append(Instr("print_num", (number,)))
    image.routines["story"] = Routine("story", [*code, Instr("rtrue")])
    return image


def played(image):
    return Machine(link(image).data, strict=True, limit=10_000_000).play()


def compressed(image, room):
    """Checks that it says the same."""
    text = played(image)
    shrink(image, verify=True, tuning=Tuning(least_compressed_text=0, most_room_for_text=room))
    assert played(image) == text
    return image


STEPS = st.sampled_from([call("mark"), call("bracket", ord("k")), call("bracket", ord("t")), call("bracket", 33)])
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=30).map("".join)


@settings(max_examples=40)
@given(st.lists(st.lists(TEXTS | STEPS, max_size=5), max_size=12), st.sampled_from([NEAR, FAR]), st.booleans())
def test_any_passages_print_the_same(passages, room, own_alphabet):
    compressed(story_of(passages * 2, optimize_alphabet=own_alphabet), room)


@pytest.mark.parametrize(("room", "own_alphabet"), [(NEAR, False), (3000, False), (3000, True)])
def test_prose_is_near_while_there_is_room_and_smaller_than_z_text(room, own_alphabet):
    random = Random(1)
    words = WORDS + ["".join(random.choices("aeinorst", k=random.randrange(3, 9))) for _ in range(200)]
    sentences = [" ".join(random.choices(words, k=random.randrange(12, 120))).capitalize() for _ in range(70)]
    passages = [[call("mark"), sentence + "."] for sentence in sentences]
    letters = [word for word in WORDS if word.isascii()]
    plain = story_of(passages, letters, optimize_alphabet=own_alphabet)
    shrink(plain)
    image = compressed(story_of(passages, letters, optimize_alphabet=own_alphabet), room)
    assert ("end_far_passage" in image.routines) == (room != NEAR)
    assert len(image.tables["TEXT_SPELLINGS"].data) < room
    assert len(link(image).data) < len(link(plain).data)


def test_passages_of_one_size_fill_several_pages():
    texts = ["".join(letters) for letters in product("qwzjkvy", repeat=3)] * 2
    image = compressed(story_of([[f"{text}, {text}!"] for text in texts]), NEAR)
    assert sum(name.startswith("print_passage on page") for name in image.routines) == 2


def test_a_routine_that_may_print_a_passage_is_no_directive():
    image = story_of([[call("divide"), "the rusty gate of the keeper"]] * 6)
    shrink(image, verify=True, tuning=Tuning(least_compressed_text=0))
    assert "print_passage" in image.routines
    assert all(Symbol("divide") not in getattr(each, "args", ()) for each in image.routines["perform_directive"].code)


def test_a_little_text_is_left_alone():
    image = story_of([["the rusty gate of the keeper"]])
    shrink(image, tuning=Tuning().for_size())
    assert "print_passage" not in image.routines


def test_the_decoder_reads_nothing_beyond_its_table():
    """It reads a word at the last code, and ZVM and Bocfel refuse that at the end of the file."""
    image = compressed(story_of([["aaaaaaaaaaaa"], ["aaaaaaaaaaaaa"]] * 5), NEAR)
    *_, (offset, size, last) = struct.iter_unpack(">HHB", image.tables["TEXT_ROWS"].data)
    last_code = offset + ((last + 1) * size - 2) // 2
    assert last_code + 2 <= len(image.tables["TEXT_SPELLINGS"].data)


def test_far_text_has_no_word_too_long_for_frotz():
    text = far.as_text("7" * 1000, ascii_lowercase)
    assert far.LONGEST_WORD - 3 <= max(map(len, text.split())) <= far.LONGEST_WORD + 3


def test_groups_that_only_end_a_word_are_skipped(monkeypatch):
    monkeypatch.setattr(far, "LONGEST_WORD", 4)
    random = Random(2)
    image = compressed(story_of([[" ".join(random.choices(WORDS, k=40))] for _ in range(30)]), FAR)
    assert "end_far_passage" in image.routines


def test_no_text_is_far_if_the_digits_would_not_be_ascii():
    random = Random(2)
    passages = [[" ".join(random.choices(WORDS, k=40))] for _ in range(30)]
    image = compressed(story_of(passages, optimize_alphabet=True), 900)
    assert "é" in image.charset.alphabet[:26]
    assert "print_passage" in image.routines and "end_far_passage" not in image.routines


def test_far_parts_begin_at_spaces_that_are_printed():
    text = "^ Rusty, the" + " lighthouse" * 50
    head, parts = far.cut(text, opening="^")
    assert head == "^ Rusty,"
    assert head + "".join(parts) == text
    assert [(part[0], len(part)) for part in parts] == [(" ", 400), (" ", 154)]
    assert far.cut("x" * 100, opening="") is None
