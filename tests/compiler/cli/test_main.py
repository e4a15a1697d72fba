import subprocess
import sys
from pathlib import Path

import pytest

import dgz as package
from dgz.base.cache import cache_folder
from dgz.cli.main import COMMANDS
from dgzvm import Machine


def test_the_tour_names_every_command(dgz):
    status, tour, _ = dgz("--help")
    assert status == 0 and all(f"dgz {command}" in tour for command in COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(dgz, command):
    status, text, _ = dgz(f"help {command}")
    assert status == 0 and text.startswith(f"usage: dgz {command}")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("biuld a.dg", "Did you mean `dgz build`?"),
        ("a.dg", "put `build` before them"),
        ("build", "no source files"),
        ("build absent.dg", "absent.dg"),
        ("build a.dg -t aa", "Å-machine is not a target"),
        ("build a.dg -H many", "expected a number from"),
        ("build a.dg --override-serial 260101", "YYYY-MM-DD"),
        ("build a.dg -o absent/a.z8", "there is no folder absent"),
        ("demo zork", "knaves2-pocket"),
        ("dis a.dg", "not a Z-machine story"),
        ("fit a.dg --script absent.in", "absent.in"),
        ("test a.dg", "--scripts"),
        ("test a.dg --scripts .", "holds no script"),
        ("profile a.dg --turn 1", "there is no turn 1"),
        ("profile a.dg --script a --script b", "once"),
        ("new a.dg", "exists"),
    ],
)
def test_a_mistake_on_the_command_line(dgz, source, line, words):
    source("(program entry point) Hello.")
    status, _, message = dgz(line)
    assert status != 0 and words in message


def test_a_new_project_builds_cleanly_and_passes_its_test(dgz, monkeypatch):
    assert dgz("new", "my tålë").status == 0
    monkeypatch.chdir("my tålë")
    assert dgz("build story.dg library.dg --strict -t zblorb") == (0, "", "")
    assert dgz("test story.dg library.dg --scripts tests").out.endswith("1 passed, 0 failed\n")


def test_a_demo_is_compiled_once_and_again_if_its_copy_is_damaged(dgz, monkeypatch, source):
    source("(program entry point) A demo.")
    monkeypatch.setattr("dgz.workbench.project.bundled.build_arguments", lambda: {"knaves2": ["a.dg"]})
    assert dgz("demo").out == "A demo.\n"
    source("(program entry point) Compiled again.")
    assert dgz("demo").out == "A demo.\n"
    (kept,) = cache_folder().glob("*.story")
    kept.write_bytes(kept.read_bytes()[:-1] + b"?")
    assert dgz("demo").out == "Compiled again.\n"
    assert dgz("demo -o build/a.z8").status == 0
    assert Machine("build/a.z8").play() == "Compiled again.\n"


def test_the_api_returns_a_story_or_the_reasons_for_none(source, capsys):
    source("(program entry point) Hello (nothing).")
    story, (warning,) = vars(package.compile("a.dg", package.Options(format="z5"))).values()
    assert story[0] == 5 and (warning.severity, *warning.span[:2]) == ("warning", "a.dg", 1)
    failed = package.compile([Path("a.dg"), "absent.dg"])
    assert failed.story is None and "absent.dg" in failed.diagnostics[0].message
    assert capsys.readouterr() == ("", "") and [path.name for path in Path().iterdir()] == ["a.dg"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and a limit on address space")
@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("dgz --help >/dev/full", 1, "No space left"),
        ("dgz --version >&-", 1, "cannot write to standard output"),
        ("dgz build a.dg >&- 2>&-", 0, ""),
        ("dgz build absent.dg 2>/dev/full", 1, ""),
        ("ulimit -v 120000; dgz build a.dg", 1, "ran out of memory"),
    ],
)
def test_a_broken_stream_or_scarce_memory_gets_a_plain_message(source, monkeypatch, line, status, message):
    source("(program entry point) Hello.")
    monkeypatch.delenv("DGZ_TRACEBACK")
    done = subprocess.run(line.replace("dgz", f"'{sys.executable}' -m dgz"), shell=True, capture_output=True, text=True)
    assert done.returncode == status and message in done.stderr
    assert "Traceback" not in done.stderr and "Exception" not in done.stderr
