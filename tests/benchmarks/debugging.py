"""`dgz debug` on The Impossible Stairs: its first prompt, a whole walkthrough, and a live edit."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from dgz.cli.console import columns
from dgz.cli.debugging.garbage import few_collections
from dgz.options import Options
from dgz.workbench.debugger.scripted import Scripted
from dgz.workbench.debugger.settings import Settings
from dgz.workbench.debugger.workspace import Workspace

STORY, LIBRARY, SCRIPT = "test/impossible/ImpossibleStairs.dg", "stdlib.dg", "test/impossible/impossible.in"
DGZ = [sys.executable, "-m", "dgz"]
ROUNDS = 5
MOST_TIMES_DGDEBUG = 10
SLOWEST_EDIT = 0.4  # seconds
MOST_MEGABYTES = 300


def measured(command, folder, script=os.devnull):
    """The processor seconds and the peak megabytes of a whole process, and what it printed."""
    environment = os.environ | {"XDG_CACHE_HOME": str(folder / "cache")}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed dgz has its byte code
    with open(script, "rb") as keys, open(folder / "output", "wb") as output:
        child = subprocess.Popen(command, stdin=keys, stdout=output, stderr=subprocess.DEVNULL, env=environment)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    assert child.returncode == 0, command
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10, (folder / "output").read_bytes()


def one_round(home, files, folder):
    """Seconds by what was run, and the most memory that `dgz debug` took."""
    script, story = home / SCRIPT, folder / "story.z8"
    dated = ["--override-serial", "2026-01-01", *files]  # or the banners differ in a round that passes midnight
    runs = {
        "dgdebug starts": measured([home / "src/dgdebug", *files], folder),
        "starts": measured([*DGZ, "debug", *files], folder),
        "builds": measured([*DGZ, "build", *dated, "-o", story], folder),
        "runs": measured([*DGZ, "run", "--seed", "1", story], folder, script),
        "plays": measured([*DGZ, "debug", "--seed", "1", *files], folder, script),
        "plays like z8": measured([*DGZ, "debug", "--like", "z8", "--seed", "1", *dated], folder, script),
    }
    assert runs["plays like z8"][2] == runs["runs"][2], "the transcripts differ"
    return {name: run[0] for name, run in runs.items()}, max(runs["plays"][1], runs["plays like z8"][1])


def edit_seconds(files):
    """From the saving of an edit to the end of a query that shows it."""
    story = Path(files[0])
    original = story.read_text(encoding="utf-8")
    workspace = Workspace([Path(file) for file in files], Options())
    assert workspace.load()
    game = Scripted(workspace, Settings(seed=1, width=-1))
    game.start()
    for number in range(2 * ROUNDS):
        story.write_text(f"(latest edit) Edit number {number}.\n{original}", encoding="utf-8")
        start = time.process_time()
        shown = game.send("(latest edit)")
        yield time.process_time() - start
        assert f"Edit number {number}." in shown


def debug_a_large_game():
    home = Path(os.environ.get("DIALOG_HOME", ""))
    if not (home / "src/dgdebug").exists() or sys.platform != "linux":
        print("Not measured: that needs Linux, and DIALOG_HOME set to a checkout of Dialog with src/dgdebug built")
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = [shutil.copy(home / file, folder) for file in (STORY, LIBRARY)]
        cold = measured([*DGZ, "debug", *files], folder)[0]
        rounds = [one_round(home, files, folder) for _ in range(ROUNDS)]
        with few_collections():  # as in `dgz debug`
            edit = median(edit_seconds(files))
    usual = {name: median(seconds[name] for seconds, _ in rounds) for name in rounds[0][0]}
    started, compiled = usual["dgdebug starts"], usual["builds"] + usual["runs"]
    comparisons = [
        ("first prompt", usual["starts"], "dgdebug", started, MOST_TIMES_DGDEBUG),
        ("the same, with nothing cached", cold, "dgdebug", started, MOST_TIMES_DGDEBUG),
        ("walkthrough", usual["plays"], "dgz build and dgz run", compiled, 1),
        ("the same, with --like z8", usual["plays like z8"], "dgz build and dgz run", compiled, 1),
        ("an edit is live", edit, "the limit", SLOWEST_EDIT, 1),
    ]
    rows = [["", "dgz debug", "against", "", "ratio", ""]]
    for what, ours, peer, theirs, most in comparisons:
        verdict = "MISSED" if ours > most * theirs else ""
        rows.append([what, f"{ours:.2f} s", peer, f"{theirs:.2f} s", f"{ours / theirs:.2f}", verdict])
    print(columns(rows, "<><>><"))
    megabytes = max(peak for _, peak in rounds)
    print(f"Peak memory in the walkthrough: {megabytes} MB{': MISSED' if megabytes > MOST_MEGABYTES else ''}")
