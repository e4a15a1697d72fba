"""A mistake on either side of the contract with the support routines stops the build."""

from pathlib import Path

import pytest

from dgz.codegen.abi import library, support
from dgz.codegen.abi.features import Feature
from dgz.codegen.abi.symbols import STORY_SYMBOLS
from dgz.codegen.emit.builder import Builder
from dgz.diagnostics import Report
from dgz.options import Options
from dgz.pipeline import build
from dgz.zcode.errors import CodeError
from dgz.zcode.image import Image
from dgz.zcode.instructions import Temp
from dgz.zcode.link.linker import link
from dgz.zcode.zasm import Library
from tests.compiler.zcode.stories import image_of

STORY = "(library version)\n(program entry point) (select) a (or) b (cycling)\n"


def error_of_building(folder: Path):
    source, report = folder / "story.dg", Report()
    source.write_text(STORY, encoding="utf-8")
    assert build([source], Options(), report) is None
    return report.diagnostics[-1].message


@pytest.fixture(autouse=True)
def faults_are_reported(monkeypatch):
    monkeypatch.setattr("dgz.pipeline.traceback_wanted", lambda: False)


@pytest.fixture
def edit(monkeypatch):
    """Replaces the first occurrence of some text in a .zasm file, as the compiler reads it."""

    def replace(file, old, new):
        sources = library.read_sources()
        assert old in sources[file]
        sources[file] = sources[file].replace(old, new, 1)
        monkeypatch.setattr(library, "read_sources", lambda: sources)
        monkeypatch.setattr(library, "_checked_sources", library._checked_sources.__wrapped__)
        monkeypatch.setattr(library, "_library", library._library.__wrapped__)

    return replace


def test_a_dropped_argument_stops_the_build(tmp_path, monkeypatch):
    call = Builder.call
    monkeypatch.setattr(Builder, "call", lambda self, routine, *args, **store: call(self, routine, *args[:-1], **store))
    assert "a call to select_cycling has 1 arguments, but it takes 2" in error_of_building(tmp_path)


def test_optional_arguments_come_together():
    support.ENTER_STYLE.call(1, 2)
    support.ENTER_STYLE.call(1, 2, 3, 4)
    with pytest.raises(CodeError, match="has 3 arguments, but it takes 2 or 4"):
        support.ENTER_STYLE.call(1, 2, 3)


def test_a_result_that_is_not_there_is_refused():
    with pytest.raises(CodeError, match="end_line wants a result"):
        support.END_LINE.call(store=Temp())


# The story links `main` and `select_cycling`. It links none of the other routines that are changed here.
@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("control.zasm", "call start_output", "call start_ouptut", "start_ouptut is not defined"),
        ("objects.zasm", "mod last branches", "mod last brunches", "brunches is not defined"),
        ("words.zasm", "SPELLING+2", "SPELING+2", "SPELING is not defined"),
        ("status.zasm", "@box_room width", "@box_rom width", "@box_rom is not defined"),
        ("input.zasm", "call suspend_inline_status", "call suspend_status", "suspend_status is not defined"),
        ("objects.zasm", "call cons objects sp", "call conz objects sp", "conz is not defined"),
        ("styles.zasm", "global foreground DEFAULT_COLOUR", "global foreground DEFAULT", "DEFAULT is not defined"),
        ("input.zasm", "if ENDINGS", "if ENDING", "there is no such feature"),
        ("words.zasm", "?~spell", "?~smell", "the label smell is not defined"),
        ("words.zasm", "call spell word", "call print_characters word", "print_characters is not defined for every"),
        ("styles.zasm", "?plain", "?true_colour", "the label true_colour is not defined for every"),
        ("words.zasm", "call cons word ending", "call cons word", "cons cannot take 1 arguments"),
        ("words.zasm", "call look_up text length", "call look_up text", "look_up cannot take 1 arguments"),
        ("control.zasm", "routine save_locals", "routine store_locals", "generated code may call save_locals"),
        ("status.zasm", "progress_bar done total", "progress_bar total done", "differ about its parameters"),
        ("styles.zasm", "set_text_style 0\n    rtrue", "rfalse", "set_roman and codegen/abi/support.py differ"),
        ("objects.zasm", "remove_obj object", "call new_variable", "differ about its effect on the heap"),
        ("objects.zasm", "remove_obj object", "dec @trail", "differ about its effect on the trail"),
        ("objects.zasm", "remove_obj object", "call end_line", "differ about its effect on spacing"),
    ],
)
def test_a_mistake_in_the_library_stops_the_build(tmp_path, edit, file, old, new, message):
    edit(file, old, new)
    assert message in error_of_building(tmp_path)


def test_a_mistake_is_located(tmp_path, edit):
    line = library.read_sources()["control.zasm"].split("\n").index("    call start_output") + 1
    edit("control.zasm", "call start_output", "call start")
    assert f"control.zasm:{line}: start is not defined" in error_of_building(tmp_path)


@pytest.mark.parametrize("features", [[], list(Feature), *([each] for each in Feature)], ids="+".join)
def test_the_whole_library_links_with_only_the_symbols_that_a_story_defines(features):
    routines = library.support_library(features)
    image = Image(8, "main")
    image.constants.update(dict.fromkeys(STORY_SYMBOLS, 0x1234))
    assert routines.supply(image, routines) == []
    names = " ".join(image.routines)
    image.routines |= image_of("routine main\nret 0").routines
    Library({"all.zasm": f"table ALL static words = {names}"}).supply(image, ["ALL"])
    image.tables["ALL"].memory = "first static"
    assert set(link(image).routines) >= set(names.split())
