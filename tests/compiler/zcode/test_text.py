import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dgz.zcode.errors import LimitError
from dgz.zcode.image import Image
from dgz.zcode.instructions import Instr, Routine
from dgz.zcode.text.charset import DEFAULT_ALPHABET, Charset
from dgz.zcode.text.dictionary import Dictionary, encode_word, truncate_word
from dgz.zcode.text.encoder import TextEncoder
from dgzvm.formats.zscii import DEFAULT_EXTRAS
from tests.compiler.zcode.stories import image_of, play

ASCII = "".join(map(chr, range(32, 127)))
GREEK = "αβγδεζηθικλμνξοπρστυφχψω"
texts = st.text(ASCII + "\n" + DEFAULT_EXTRAS + GREEK)


def decode(data, charset, abbreviations=()):
    """Section 3 of the Standard, read directly."""
    words = [int.from_bytes(data[at : at + 2]) for at in range(0, len(data), 2)]
    assert [word >> 15 for word in words] == [0] * (len(words) - 1) + [1]
    zchars = iter([word >> shift & 31 for word in words for shift in (10, 5, 0)])
    rows = [charset.alphabet[:26], charset.alphabet[26:52], " \n" + charset.alphabet[52:]]
    text, row = "", 0
    for z in zchars:
        if z == 0:
            text += " "
        elif z < 4:
            text += abbreviations[32 * (z - 1) + next(zchars)]
        elif z == 6 and row == 2:
            code = next(zchars) << 5 | next(zchars)
            text += chr(code) if code < 127 else charset.extra[code - 155]
        elif z > 5:
            text += rows[row][z - 6]
        row = z - 3 if z in (4, 5) else 0
    return text


@given(texts, st.booleans(), st.booleans())
def test_text_decodes_to_itself(text, default_unicode, optimize_alphabet):
    charset = Charset([text], default_unicode=default_unicode, optimize_alphabet=optimize_alphabet)
    assert decode(TextEncoder(charset).encode(text), charset) == text


@given(st.text("ab .T\n*"), st.lists(st.text("ab .T\n*", min_size=2, max_size=5), unique=True, max_size=96))
def test_abbreviated_text_decodes_to_itself_and_is_no_longer(text, abbreviations):
    charset = Charset()
    encoded = TextEncoder(charset, abbreviations).encode(text)
    assert decode(encoded, charset, abbreviations) == text
    assert len(encoded) <= len(TextEncoder(charset).encode(text))


@settings(max_examples=25)
@given(st.lists(texts, max_size=5), st.booleans(), st.sampled_from([5, 8]))
def test_a_story_prints_its_text(lines, typable, version):
    code = [*(Instr("print", text=line) for line in lines), Instr("print_ret", text="")]
    charset = Charset(lines if typable else [], optimize_alphabet=True)
    image = Image(version, "main", {"main": Routine("main", code)}, charset=charset)
    assert play(image) == "".join(lines) + "\n"


def test_a_very_long_text_is_printed_whole():
    text = "0123456789" * 3000
    assert play(image_of(f'routine main\njz 1 ?end\nprint "{text}"\nend: print_ret "."')) == text + ".\n"


def test_characters_beyond_sixteen_bits_become_question_marks():
    assert play(image_of('routine main\nprint_ret "a\N{PILE OF POO}b"')) == "a?b\n"


def test_a_dictionary_entry_has_nine_zchars():
    assert encode_word("i", Charset()).hex() == "38a514a594a5"


@pytest.mark.parametrize(("word", "kept"), [("lighthouse", "lighthous"), ("no-one's", "no-one'"), ("éééa", "éé")])
def test_truncation(word, kept):
    assert truncate_word(word, Charset()) == kept


@given(st.lists(st.text("abc-é", min_size=1, max_size=12)))
def test_the_dictionary_is_sorted_and_finds_its_words(words):
    dictionary = Dictionary(words, Charset())
    assert dictionary.entries == sorted(set(dictionary.entries))
    assert all(dictionary.entries[dictionary.index(word)] == encode_word(word, Charset()) for word in words)
    assert dictionary.find("zebra") is None


def test_the_default_tables_are_left_out():
    assert Charset().alphabet == DEFAULT_ALPHABET
    assert Charset(["café"]).unicode_table() == Charset().alphabet_table() == b""


def test_unused_accented_letters_make_room():
    wanted = "".join(map(chr, range(0x400, 0x400 + 96))) + "é"
    charset = Charset([wanted])
    assert charset.can_encode(wanted)
    assert charset.zscii("é") == Charset().zscii("é")


def test_too_many_typable_characters():
    with pytest.raises(LimitError, match="needs 100 characters beyond ASCII, which is 3 over the limit of 97"):
        Charset(map(chr, range(0x400, 0x400 + 100)))
