import pytest

from dgz.zcode.errors import CodeError
from dgz.zcode.zasm import Library
from tests.compiler.zcode.stories import image_of, listing, routine_of


def test_features_choose_lines():
    source = "routine r\nif A\nif not B\nret 1\nelse\nret 2\nend\nelse\nret 3\nend"
    found = [listing(Library({"f": source}, features).routine("r")) for features in ("A", "AB", "B")]
    assert found == ["ret 1", "ret 2", "ret 3"]


def test_operands():
    routine = routine_of("call f 'a' ';' -1 0x10 NAME-2 @g sp -> x ; a comment / rtrue")
    assert listing(routine) == "call f 97 59 -1 16 NAME-2 @g sp -> L3 / rtrue"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("rtrue", "1: expected routine"),
        ("routine main\nfly 1", "2: there is no instruction fly"),
        ("routine main\nadd 1 2\nrtrue", "2: add needs a -> variable"),
        ("routine main\njz 1\nrtrue", r"2: jz needs a \?label"),
        ("routine main\njump away", "2: there is no label away in main"),
        ("routine main\nret 70000", "2: 70000 does not fit in a word"),
        ("routine main\nnew_line", "1: control runs off the end of main"),
        ("routine main\nrtrue\nroutine main\nrtrue", "3: main is already defined at test.zasm:1"),
        ("routine main\nif A\nrtrue", "2: this has no end"),
    ],
)
def test_mistakes_are_located(source, message):
    with pytest.raises(CodeError, match=f"test.zasm:{message}"):
        image_of(source)
