"""Follows the manual as a reader would."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig

import pytest

import dgz
from dgz.cli.main import COMMANDS, main
from dgz.workbench.project.starter import create_project
from dgzvm import Machine
from tests.project.own_stories import compiled
from tests.tools import ROOT, need

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
IN_AN_EMPTY_FOLDER = ["first-story", "commands", "architecture"]
IN_A_PROJECT = ["debugging", "memory", "api", "from-dialogc", "performance"]


def text_of(page):
    return page.read_text(encoding="utf-8")


class Reader:
    def __init__(self, folder):
        self.folder = folder

    def run(self, command):
        path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
        environment = os.environ | {"PATH": path, "PYTHONUTF8": "1"}
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(command, cwd=self.folder, env=environment, encoding="utf-8", **pipes)

    def sh(self, block):
        for line in block.splitlines():
            if line.startswith("cd "):
                self.folder /= line.removeprefix("cd ")
            else:
                done = self.run([need("sh"), "-c", line])
                assert done.returncode == 0, f"{line}\n{done.stdout}"

    def console(self, block):
        command, _, shown = block.removeprefix("$ ").partition("\n")
        output = self.run([need("sh"), "-c", command]).stdout
        assert re.fullmatch("(?s:.*)".join(map(re.escape, shown.split("...\n"))), output), output

    def python(self, block):
        done = self.run([sys.executable, "-c", block])
        assert done.returncode == 0, done.stdout

    def dialog(self, block):
        story = self.folder / "story.dg"
        story.write_text(f"{text_of(story)}\n{block}" if story.exists() else block, encoding="utf-8")

    def diff(self, block):
        story, (old, new) = self.folder / "story.dg", (line[1:] for line in block.splitlines())
        assert old in text_of(story)
        story.write_text(text_of(story).replace(old, new), encoding="utf-8")


@pytest.mark.parametrize("name", IN_AN_EMPTY_FOLDER + IN_A_PROJECT)
def test_the_commands_run_as_written(name, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    if name in IN_A_PROJECT:
        create_project(tmp_path)
        shutil.copy(tmp_path / "library.dg", tmp_path / "stdlib.dg")
    reader = Reader(tmp_path)
    blocks = re.findall(r"(?ms)^```(sh|console|python|dialog|diff)\n(.*?)^```", text_of(ROOT / f"docs/{name}.md"))
    assert blocks
    for kind, block in blocks:
        getattr(reader, kind)(block)


def test_the_transcript_in_the_readme_is_real():
    shown = re.search(r"(?ms)^```text\n(.*?)^```", text_of(ROOT / "README.md"))[1]
    transcript = Machine(compiled("knaves2"), seed=1).play(re.findall(r"(?m)^> (.*)", shown))
    assert " ".join(shown.split()) in " ".join(transcript.split())


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_described(command, capsys):
    main([command, "--help"])
    manual = text_of(ROOT / "docs/commands.md") + text_of(ROOT / "docs/interpreter.md")
    options = set(re.findall(r"--[a-z][a-z-]+", capsys.readouterr().out.split("\n\n")[0]))
    assert options <= set(re.findall(r"--[a-z][a-z-]+", manual))


def test_every_public_name_is_described():
    names = [*dgz.__all__, *dgz.Options.__dataclass_fields__]
    assert [name for name in names if f"`{name}`" not in text_of(ROOT / "docs/api.md")] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    assert page.name == "README.md" or f"(docs/{page.name})" in text_of(ROOT / "README.md")
    prose = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "", text_of(page))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", text_of(target).lower())
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
