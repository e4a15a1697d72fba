"""The web page against dialogc's Å-machine build: its size, and the speed of its interpreter under Node."""

import subprocess
import tempfile
from pathlib import Path

from dgz.cli.console import columns
from dgzvm.formats.story import load_story
from tests.benchmarks.dialogc import CLOAK, STAIRS
from tests.web import games
from tests.web.headless import Game, raw_results

ROUNDS = 9
LARGEST_CLOAK = 160_000
LAST_WORDS = "Would you like to"


def size_row(folder):
    sources = games.sources_of(CLOAK)
    ours = games.build_page(CLOAK, sources, folder).stat().st_size
    target = [f"<= {LARGEST_CLOAK:,} bytes", "MISSED" * (ours > LARGEST_CLOAK)]
    aambundle = games.AAMACHINE_HOME / "src/aambundle"
    if not aambundle.exists():
        return [f"bytes, {CLOAK}", ours, "no aambundle", "", *target]
    subprocess.run([aambundle, "-o", folder / "site", games.build_aastory(CLOAK, sources, folder)], check=True)
    theirs = sum(path.stat().st_size for path in (folder / "site").rglob("*") if path.is_file())
    return [f"bytes, {CLOAK}", ours, theirs, f"{ours / theirs:.2f}", *target]


def time_row(folder):
    sources, lines = games.sources_of(STAIRS), games.walkthrough_of(STAIRS)
    game = Game(load_story(games.build_page(STAIRS, sources, folder)).data, lines)
    aastory = games.build_aastory(STAIRS, sources, folder)
    rounds = [(raw_results([game])[0], games.on_aamachine(aastory, lines)) for _ in range(ROUNDS)]
    assert all(LAST_WORDS in result["transcript"] for pair in rounds for result in pair), "a game was not finished"
    ours, theirs = (min(result["seconds"] for result in results) for results in zip(*rounds, strict=True))
    figures = [f"{ours:.3f} s", f"{theirs:.3f} s", f"{ours / theirs:.2f}"]
    return [f"time, {STAIRS}", *figures, "<= 1", "MISSED" * (ours > theirs)]


def compare_with_aamachine():
    if not games.HAS_PEER:
        print("Not compared: set DIALOG_HOME, and AAMACHINE_HOME to a checkout of Dialog-IF/aamachine")
        return
    with tempfile.TemporaryDirectory() as folder:
        rows = [size_row(Path(folder)), time_row(Path(folder))]
    print(columns([["measure", "dgz", "Å-machine", "ratio", "target", ""], *rows], "<>>><<"))
