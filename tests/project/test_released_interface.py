"""What release 0.1.0 documented. Lines may be added here, and none may change or go."""

import argparse
import inspect
import subprocess
import sys
import tomllib
from importlib import import_module
from pathlib import Path

import pytest

import dgz
import dgzvm
from dgz.cli.main import dgzc, main
from dgz.workbench.project.bundled import build_arguments
from tests.tools import ROOT

BUILDING = [
    *("-t z5", "--format z8", "-t zblorb", "-H 900", "--heap 900", "-A 400", "--aux 400", "-L 400", "--long-term 400"),
    *("--stack 1024", "-O0", "-s", "--strip", "-W .,", "--word-seps .,", "--no-default-unicode", "--basic-zscii"),
    *("--optimize-alphabet", "-c c.png", "--cover c.png", "-a text", "--cover-alt text", "-r art", "--resources art"),
    *("--override-serial 2026-01-01", "--strict", "--warn-not-topic", "--no-warn-not-topic", "--collect-always"),
    *(f"--message-format {form}" for form in ("human", "json", "dialogc")),
]
PLAYING = ["--seed 7", "--limit 9", "--stats", "--saves here", "--plain", "--status", "--no-status"]
SCRIPTED = ["--seed 7", "--turn-limit 9"]
PARALLEL = ["-j 2", "--jobs 2"]
COMMAND_LINES = {
    "demo": [*PLAYING, "knaves2", "lying", "-o a.z8", "--output a.z8", "--sources"],
    "new cellar": [""],
    "build a.dg b.dg": [
        *BUILDING,
        *("-o a.z8", "--output a.z8", "-v", "-vv", "--verbose", "--sizes", "--explain _", "--debug-map"),
    ],
    "run a.z8": PLAYING,
    "play a.dg b.dg": [*BUILDING, *PLAYING, "--watch", "--keep-going"],
    "test a.dg b.dg": [
        *(*BUILDING, *SCRIPTED, *PARALLEL),
        *("--scripts one --scripts two.in", "--update", "--coverage", "--library-coverage"),
    ],
    "fit a.dg b.dg": [*BUILDING, *SCRIPTED, *PARALLEL, "--script a.in --script b.in", "--seeds 3", "--no-search"],
    "profile a.dg b.dg": [
        *(*BUILDING, *SCRIPTED, "--script a.in", "--top 0", "--turn 3", "--code _"),
        *("--by predicate", "--by rule", "--by routine", "--sort instructions", "--sort heap"),
    ],
    "dis a.z8": ["--only _", "--no-map"],
}
OPTION_DEFAULTS = {
    "format": "z8",
    "heap": 1000,
    "aux": 500,
    "long_term": 500,
    "stack": 512,
    "optimise": True,
    "strip": False,
    "word_separators": '.,;"()*',
    "default_unicode": True,
    "basic_zscii": False,
    "optimize_alphabet": False,
    "cover": None,
    "cover_alt": None,
    "resources": Path(),
    "release_date": None,
    "serial": None,
    "strict": False,
    "warn_not_topic": None,
    "collect_always": False,
}
PARAMETERS = {
    dgz.compile: {"files": ..., "options": None},
    dgzvm.Machine: {"story": ..., "seed": None, "limit": None, "stack_limit": 32768, "strict": False, "files": None},
    dgzvm.Machine.send: {"self": ..., "line": ..., "terminator": "enter"},
    dgzvm.Machine.press: {"self": ..., "key": ...},
    dgzvm.Machine.play: {"self": ...},
    dgzvm.Machine.restore: {"self": ..., "snapshot": ...},
}
ECHO = "(program entry point) Hello. (get input [$Word]) You said $Word. (get key $)\n"


@pytest.fixture
def story(tmp_path):
    (tmp_path / "a.dg").write_text(ECHO)
    return dgz.compile(tmp_path / "a.dg").story


@pytest.mark.parametrize("line", COMMAND_LINES)
def test_every_command_takes_its_options(line, monkeypatch):
    parsed = []
    module = import_module(f"dgz.cli.commands.{line.split()[0]}")
    monkeypatch.setattr(module, "run", lambda args: parsed.append(args) or 0)
    assert [options for options in COMMAND_LINES[line] if main(f"{line} {options}".split()) != 0] == []
    assert [type(args) for args in parsed] == [argparse.Namespace] * len(COMMAND_LINES[line])


def test_the_programs(capsys):
    assert set(tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["scripts"]) >= {"dgz", "dgzc"}
    assert [main(["--version"]), main(["build", "-V"]), dgzc(["--version"])] == [0, 0, 0]
    assert capsys.readouterr().out == f"dgz {dgz.__version__}\n" * 3
    assert b"dgz build" in subprocess.check_output([sys.executable, "-m", "dgz", "--help"])
    assert {"knaves2", "lying"} <= set(build_arguments())
    assert (ROOT / "stories/lying_ilp.py").is_file()


def test_the_exit_statuses(tmp_path):
    assert [main(["build", str(tmp_path / "absent.dg")]), main(["build", "--absent"])] == [1, 2]


def test_the_public_names():
    assert {"compile", "Result", "Diagnostic", "Span", "Options", "__version__"} <= set(dgz.__all__)
    names = {"Machine", "Snapshot", "Counters", "Files", "FileKind", "StoryError", "Fault", "LimitReached"}
    assert names <= set(dgzvm.__all__)
    assert all(hasattr(package, name) for package in (dgz, dgzvm) for name in package.__all__)
    assert issubclass(dgzvm.LimitReached, dgzvm.Fault) and issubclass(dgzvm.Fault, dgzvm.StoryError)
    assert list(inspect.signature(dgzvm.Files.read).parameters) == ["self", "kind", "name", "ask"]
    assert list(inspect.signature(dgzvm.Files.write).parameters) == ["self", "kind", "data", "name", "ask"]


@pytest.mark.parametrize("function", PARAMETERS, ids=lambda function: function.__name__)
def test_the_parameters(function):
    found = inspect.signature(function).parameters.values()
    defaults = [(each.name, ... if each.default is each.empty else each.default) for each in found]
    assert defaults[: len(PARAMETERS[function])] == list(PARAMETERS[function].items())


def test_the_options():
    assert {name: getattr(dgz.Options(), name) for name in OPTION_DEFAULTS} == OPTION_DEFAULTS
    assert dgz.Options(**OPTION_DEFAULTS) == dgz.Options()
    with pytest.raises(ValueError):
        dgz.Options(heap=-1)


def test_a_result_and_its_diagnostics(tmp_path):
    path = tmp_path / "a.dg"
    path.write_text("(program entry point)\n\t(if)\n")
    result = dgz.compile([path], dgz.Options())
    found = result.diagnostics[0]
    assert (result.story, found.severity, found.span.path, found.span.line) == (None, "error", str(path), 2)
    assert str(found.span) == f"{path}:2:{found.span.column}" and found.span.length > 0
    assert found.message and isinstance(found.help, str | None) and isinstance(found.related, tuple)


def test_a_machine(story):
    machine = dgzvm.Machine(story, seed=1)
    assert (machine.start().strip(), machine.waiting, machine.status.strip()) == ("Hello.", "line", "")
    before = machine.snapshot()
    assert isinstance(before, dgzvm.Snapshot) and callable(machine.tick)
    assert ("You said one." in machine.send("one"), machine.waiting) == (True, "key")
    machine.press("enter")
    assert machine.finished
    machine.restore(before)
    assert machine.play(script=["two"]) == machine.transcript and "said two" in machine.transcript
    for counter in ("instructions", "worst_turn", "inputs", "peak_stack_words", "dynamic_bytes", "story_bytes"):
        assert getattr(machine.counters, counter) > 0


def test_a_fault(story):
    machine = dgzvm.Machine(story)
    machine.limit = 1
    with pytest.raises(dgzvm.LimitReached) as caught:
        machine.start()
    assert caught.value.cause and caught.value.address
