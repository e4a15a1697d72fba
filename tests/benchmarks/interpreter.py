"""`dgz run` against xyppy and ZVM on dialogc's build of The Impossible Stairs, and its start-up on knaves2.

DIALOG_HOME names a checkout of Dialog-IF/dialog with dialogc built, and XYPPY_HOME one of theinternetftw/xyppy.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.tools import EXTRA_FOLDERS

DGZ = [sys.executable, "-m", "dgz"]
LAST_WORDS = b"Thanks for playing"
ROUNDS = 3
STARTS = 9


def play(command, script):
    """The seconds and the peak megabytes of a whole process, which must reach the end of the game.

    On Linux the seconds are processor time, which other work on the machine disturbs less than it does the clock.
    """
    with script.open("rb") as keys:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdin=keys, stdout=subprocess.PIPE, env=os.environ | {"PYTHONUTF8": "1"})
        output = process.stdout.read()
    seconds, megabytes = time.perf_counter() - start, float("nan")
    if sys.platform == "linux":
        usage = os.wait4(process.pid, 0)[2]
        seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    process.wait()
    assert LAST_WORDS in output, f"{command} did not finish the game"
    return seconds, megabytes


def peers(story):
    found = {"dgz run": [*DGZ, "run", story]}
    if home := os.environ.get("XYPPY_HOME"):
        found["xyppy"] = [sys.executable, Path(__file__).with_name("xyppy_peer.py"), home, story]
    else:
        print("xyppy is not timed: set XYPPY_HOME to a checkout of theinternetftw/xyppy")
    if zvm := shutil.which("zvm", path=os.pathsep.join([os.environ.get("PATH", ""), *EXTRA_FOLDERS])):
        found["ZVM on Node"] = [zvm, story]
    return found


def time_walkthrough(folder):
    home = Path(os.environ.get("DIALOG_HOME", ""))
    dialogc, game, story = shutil.which("dialogc", path=home / "src"), home / "test/impossible", folder / "stairs.z8"
    if dialogc is None:
        print("The walkthrough is not timed: set DIALOG_HOME to a checkout of Dialog-IF/dialog with dialogc built")
        return
    sources = [game / "ImpossibleStairs.dg", home / "stdlib.dg"]
    subprocess.run([dialogc, "-t", "z8", "-o", story, *sources], check=True, capture_output=True)
    commands = peers(story)
    rounds = [[play(command, game / "impossible.in") for command in commands.values()] for _ in range(ROUNDS)]
    best = [min(runs) for runs in zip(*rounds, strict=True)]
    print(f"The Impossible Stairs, best of {ROUNDS}{'time':>10}{'/ dgz':>8}{'memory':>10}")
    for name, (seconds, megabytes) in zip(commands, best, strict=True):
        print(f"{name:32}{seconds:8.2f} s{seconds / best[0][0]:8.1f}{megabytes:7.0f} MB")


def start_piped(story):
    start = time.perf_counter()
    subprocess.run([*DGZ, "run", story], input=b"", check=True, capture_output=True)
    return time.perf_counter() - start


def start_full_screen(story):
    import pexpect

    start = time.perf_counter()
    environment = os.environ | {"TERM": "xterm"}
    with pexpect.spawn(DGZ[0], [*DGZ[1:], "run", str(story)], env=environment, dimensions=(50, 100)) as child:
        child.expect_exact(">")
        return time.perf_counter() - start


def time_start(folder):
    story = folder / "knaves2.z8"
    subprocess.run([*DGZ, "demo", "knaves2", "-o", story], check=True, capture_output=True)
    ways = {"piped": start_piped} | ({"full screen": start_full_screen} if os.name == "posix" else {})
    for name, start in ways.items():
        seconds = min(start(story) for _ in range(STARTS))
        print(f"{'First prompt, ' + name:32}{seconds:8.2f} s by the clock, best of {STARTS}")


def compare_with_xyppy():
    with tempfile.TemporaryDirectory() as folder:
        time_walkthrough(Path(folder))
        time_start(Path(folder))


if __name__ == "__main__":
    compare_with_xyppy()
