"""`make test-install`: installs dgz into a clean environment, and uses it far from the checkout."""

import os
import subprocess
import sys
import venv

import pytest

from tests.tools import ROOT, need


def wheel(folder):
    subprocess.run([sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", folder, ROOT], check=True)
    return next(folder.glob("dgz-*.whl"))


def git_url(folder):
    need("git")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_installed_dgz_works_and_writes_nothing_beside_itself(package, tmp_path):
    home, work = tmp_path / "an énvironment", tmp_path / "wörk"
    work.mkdir()
    venv.create(home)
    scripts = home / ("Scripts" if os.name == "nt" else "bin")
    install = ["--python", scripts / "python", "install", "--quiet", package(tmp_path)]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    installed = set(home.rglob("*"))

    def run(program, line, keys="", folder=work):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        environment["XDG_CACHE_HOME"] = str(tmp_path / "cache")
        command = [scripts / program, *line.split()]
        done = subprocess.run(command, input=keys.encode(), cwd=folder, env=environment, capture_output=True)
        assert (done.returncode, done.stderr.decode()) == (0, "")
        return done.stdout.decode()

    assert "Knaves: " in run("dgz", "demo", "new 6 3 8\nsolution\n")
    assert "exactly one solution" in run("dgz", "demo lying", "solve\n")
    sources = run("dgz", "demo --sources").splitlines()
    assert any(line.startswith(str(home)) and line.endswith("lists.dg") for line in sources)

    run("dgz", "new tale")
    tale = work / "tale"
    assert "1 passed" in run("dgz", "test story.dg library.dg --scripts tests", folder=tale)
    assert "You have the brass key." in run("dgz", "play story.dg library.dg", "take key\n", tale)
    assert "Smallest" in run("dgz", "fit story.dg library.dg --script tests/escape.in", folder=tale)
    assert "Query succeeded" in run("dgzdebug", "story.dg library.dg", "(portable $)\n", tale)
    run("dgzc", "story.dg library.dg --strict -t zblorb", folder=tale)
    assert "The Locked Door" in run("dgz", "run story.zblorb", folder=tale)
    run("dgz", "build story.dg library.dg -t web", folder=tale)
    assert "class Machine" in (tale / "story.html").read_text(encoding="utf-8")
    assert "The Locked Door" in run("dgz", "run story.html", folder=tale)
    assert set(home.rglob("*")) == installed
