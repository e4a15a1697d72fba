"""The three published games, built as pages and for the Å-machine.

DIALOG_HOME names a checkout of Dialog-IF/dialog with dialogc built, and AAMACHINE_HOME one of Dialog-IF/aamachine.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.benchmarks.dialogc import GAMES
from tests.tools import need

DIALOG_HOME = Path(os.environ.get("DIALOG_HOME", "")).resolve()
AAMACHINE_HOME = Path(os.environ.get("AAMACHINE_HOME", "")).resolve()
HAS_GAMES = (DIALOG_HOME / "src/dialogc").exists()
HAS_PEER = HAS_GAMES and (AAMACHINE_HOME / "src/js/engine.js").exists()


def sources_of(game):
    return [DIALOG_HOME / file for file in GAMES[game][0]]


def walkthrough_of(game):
    return (DIALOG_HOME / GAMES[game][1]).read_text(encoding="utf-8").splitlines()


def build_page(game, sources, folder):
    return _build([sys.executable, "-m", "dgz", "build", "-t", "web"], game, sources, folder / "story.html")


def build_aastory(game, sources, folder):
    return _build([DIALOG_HOME / "src/dialogc", "-t", "aa"], game, sources, folder / "story.aastory")


def _build(command, game, sources, output):
    flags = ["--no-warn-not-topic", "--override-serial", "2026-01-01", "-r", sources_of(game)[0].parent]
    done = subprocess.run([*command, *flags, "-o", output, *sources], capture_output=True)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return output


def on_aamachine(story, lines):
    """The transcript, the commands of the links, and the seconds of processor time."""
    command = [need("node"), Path(__file__).with_name("aamachine_peer.js"), AAMACHINE_HOME / "src/js/engine.js", story]
    return json.loads(subprocess.run(command, input=json.dumps(lines).encode(), capture_output=True, check=True).stdout)
