import pytest

from dgzvm.encoding import decode

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-32", "utf-16-le", "utf-16-be", "cp1252"]
SHORT = ["", "n", "é\n", "café", "£5\n", "?! ?!\n", "ÅÄÖ\n", "¿qué?\n", "— …\n", "(a) \x07\n", "%% coding: cp1252 é\n"]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_short_files_are_read_in_every_encoding(encoding):
    assert [decode(text.encode(encoding)).text for text in SHORT] == SHORT


@pytest.mark.parametrize("encoding", ENCODINGS[:-1])
def test_other_alphabets_and_symbols(encoding):
    texts = [
        "hola¿que,tal\n",
        "[$ $ $]\n$\n",
        "%" * 40 + "\n",
        "да\n",
        "北\n",
        "ξ\n",
        "(a) ╔══╗ ║é║ ╚══╝\n" * 9,
        "😀\n",
    ]
    assert [decode(text.encode(encoding)).text for text in texts] == texts
