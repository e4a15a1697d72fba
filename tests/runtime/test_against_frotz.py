"""Stories built by Inform 6 play as they do on Frotz, and saves pass both ways."""

import re
import subprocess
from pathlib import Path

import pytest

from tests.runtime.commands import dgz_run
from tests.tools import need

BARE = "look\ntake anvil\ntake candlesticks\nTAKE Table\ninventory\ncount\ncount\nxyzzy, plugh\nquit\n"
SHED = (
    "n\nlook\ns\ntake all from basket\nx brass\nlamp\nswitch it on\ni\nn\nunlock chest with kye\noops key\n"
    "open chest\nundo\nopen chest\ntake seeds\nquit\n"
)


def inform(name, version, folder):
    story = folder / f"{name}.z{version}"
    source = Path(__file__).with_name(f"{name}.inf")
    subprocess.run([need("inform6"), f"-v{version}", "-e", "-~S", source, story], check=True, capture_output=True)
    return story


def on_frotz(story, script):
    command = [need("dfrotz"), "-m", "-q", story]
    return subprocess.run(command, input=script.encode(), cwd=story.parent, capture_output=True, timeout=20).stdout


def on_ours(story, script):
    status, output, errors = dgz_run(story, "--saves", story.parent, script=script)
    assert (status, errors) == (0, "")
    return output.encode()


def transcript(play, story, script):
    """Frotz wraps its transcript file, so only the words are compared."""
    path = story.with_name(f"{play.__name__}.txt")
    play(story, f"script\n{path.name}\n{script}")
    return re.sub(r"\(\d[A-Z]\)", "(interpreter)", path.read_text("utf-8")).replace("-\n", "-").split()


@pytest.mark.parametrize(
    ("name", "version", "script", "landmark"),
    [*(("bare", version, BARE, "café") for version in (3, 4, 5, 7, 8)), *(("shed", v, SHED, "won") for v in (5, 8))],
    ids=lambda value: str(value)[:4],
)
def test_the_same_transcript(name, version, script, landmark, tmp_path):
    story = inform(name, version, tmp_path)
    ours = transcript(on_ours, story, script)
    assert ours == transcript(on_frotz, story, script)
    assert landmark in ours


@pytest.mark.parametrize("version", [3, 4, 5, 8])
@pytest.mark.parametrize(("saver", "restorer"), [(on_ours, on_frotz), (on_frotz, on_ours)])
def test_saves_pass_both_ways(version, saver, restorer, tmp_path):
    story = inform("bare", version, tmp_path)
    saver(story, "take table\ncount\nsave\ngame.qzl\nquit\n")
    output = restorer(story, "restore\ngame.qzl\ninventory\nquit\n")
    assert b"restored at move 3.\n3001" in output
    assert b"table (-7)" in output
