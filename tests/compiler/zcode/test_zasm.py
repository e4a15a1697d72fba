import re
from importlib.resources import files

import pytest

from dgz.codegen.abi.library import support_library
from dgz.zcode.errors import CodeError
from dgz.zcode.image import Image
from dgz.zcode.link.linker import link
from dgz.zcode.zasm import Library
from tests.compiler.zcode.stories import image_of, listing, routine_of

SUPPORT = [path.read_text("utf-8") for path in files("dgz.codegen.lib").iterdir() if path.name.endswith(".zasm")]
FEATURES = sorted({name for text in SUPPORT for name in re.findall(r"^\s*if (?:not )?(\w+)", text, re.MULTILINE)})


@pytest.mark.parametrize("features", [[], FEATURES, *([name] for name in FEATURES)], ids="+".join)
def test_all_the_support_code_links(features):
    library = support_library(features)
    image = Image(8, "main")
    undefined = library.supply(image, library)
    image.constants.update((name, 0x1234) for name in undefined if name != "main")
    names = " ".join(image.routines)
    image.routines |= image_of("routine main\nret 0").routines
    Library({"all.zasm": f"table ALL static words = {names}"}).supply(image, ["ALL"])
    image.tables["ALL"].memory = "first static"
    assert set(link(image).routines) >= set(names.split())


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
