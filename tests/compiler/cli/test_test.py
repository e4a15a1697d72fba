import codecs
import re
import unicodedata
from pathlib import Path

import pytest

STORY = """
(program entry point)
    (serial number) (line) *(repeat forever) > (get input [$Word]) (do $Word) (line) (fail)
(do @café) (if) (shiny #cup) (then) Espresso. (endif)
(do @roll) (random from 1 to 1000 into $N) $N
(do @wait) (idle)
(do @quit) (quit)
(do @loop) *(repeat forever) (fail)
(idle) Time passes.
(forgotten) Nobody asks.
#cup
(shiny *)
"""
SCRIPT = "café\nroll\n"


@pytest.fixture(autouse=True)
def project(dgz, source):
    source(STORY)
    Path("tests").mkdir()
    Path("tests/a.in").write_text(SCRIPT, encoding="utf-8")


def test_from_no_gold_file_to_a_pass(dgz):
    status, report, _ = dgz("test a.dg")
    assert status == 1 and "there is no" in report and "--update" in report
    assert dgz("test a.dg --update").out.endswith("0 passed, 0 failed, 1 updated\n")
    assert re.fullmatch(r"000101\n> café\nEspresso.\n> roll\n\d+\n> ", Path("tests/a.gold").read_bytes().decode())
    assert dgz("test a.dg --scripts tests/a.in").status == 0
    assert dgz("test a.dg --seed 2").status == 1


def test_a_difference_is_shown_and_changes_no_file(dgz, source):
    dgz("test a.dg --update")
    gold = Path("tests/a.gold").read_bytes()
    source(STORY.replace("Espresso", "Tea"))
    status, report, _ = dgz("test a.dg")
    assert status == 1 and Path("tests/a.gold").read_bytes() == gold
    assert "@@ line 3, after > café\n" in report and "    - Espresso.\n    + Tea.\n" in report


@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-16-le"),
        lambda text: text.encode("utf-16-be"),
        lambda text: text.encode("utf-32"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: unicodedata.normalize("NFD", text).encode(),
        lambda text: text.rstrip().encode(),
    ],
)
def test_files_as_editors_save_them(dgz, save):
    dgz("test a.dg --update")
    for path in Path("tests").iterdir():
        path.write_bytes(save(path.read_text(encoding="utf-8")))
    assert dgz("test a.dg").status == 0


def test_a_run_that_is_cut_off_is_never_recorded(dgz):
    Path("tests/a.in").write_text("loop\n")
    status, report, _ = dgz("test a.dg --update --turn-limit 5000")
    assert status == 1 and "still going" in report and not Path("tests/a.gold").exists()


def test_commands_after_the_end_get_a_note(dgz):
    Path("tests/a.in").write_text("quit\nroll\nroll\n")
    assert "2 commands unread" in dgz("test a.dg --update").out


@pytest.mark.parametrize("level", ["-O0", "-O1"])
def test_coverage_adds_up_all_the_scripts(dgz, level):
    Path("tests/b.in").write_text("quit\n")
    report = dgz(f"test a.dg --update --coverage {level}").out
    assert re.findall(r"a\.dg:(\d+): \(", report) == ["5", "7", "8", "9"]
    assert re.search(r"\(forgotten\)  \(it cannot run\)\n\nRules that ran:\n +4 +of +8 +50% +a.dg", report)


def test_the_library_is_listed_on_request(dgz, source):
    Path("story.dg").write_text("(do @xyzzy) Hollow.\n")
    assert re.findall(r"(\w+)\.dg:\d", dgz("test story.dg a.dg --update --coverage").out) == ["story"]
    assert "a.dg:5: (do @wait)" in dgz("test story.dg a.dg --library-coverage").out


@pytest.fixture
def failing(source):
    source(STORY + "(do @boom) (heat 3)\n(heat $X) (now) ($X is hot) (#cup is hot)\n(error $ entry point) Ouch.")
    Path("tests/a.in").write_text("boom\n")


def test_a_run_time_error_is_recorded_only_if_it_is_expected(dgz, failing):
    status, report, _ = dgz("test a.dg --update")
    assert status == 1 and "run-time error 3" in report and not Path("tests/a.gold").exists()
    Path("tests/a.errors").write_text("3\n")
    assert [dgz(f"test a.dg {flag}").status for flag in ("--update", "")] == [0, 0]
    for listed, words in [("", "does not expect"), ("3, 4", "none came"), ("three", "is not one")]:
        Path("tests/a.errors").write_text(listed)
        status, report, _ = dgz("test a.dg --update")
        assert status == 1 and words in report


def test_a_gold_file_that_shows_an_error_passes_with_a_note(dgz, failing):
    Path("tests/a.gold").write_text("000101\n> boom\nOuch.\n")
    status, report, _ = dgz("test a.dg")
    assert status == 0 and "note: run-time error 3" in report
