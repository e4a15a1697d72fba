"""The lying riddle on Frotz against the integer program on HiGHS: solving the article's board and proving it unique.

`python -m tests.benchmarks.lying FOLDER` instead runs both solvers on each NAME.board there that has a NAME.solution.
"""

import functools
import importlib.util
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.stories.lying import boards
from tests.stories.lying.boards import ilp
from tests.stories.lying.player import Player, story
from tests.tools import EXTRA_FOLDERS

UNIQUE = "exactly one solution"
REPEATS = 100  # one solve is too short to tell from the noise in starting a process
MODELS = {"distances": "HiGHS, the article's distances", "cuts": "HiGHS, with cuts"}


def seconds(action, runs):
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def run_process(command, script="", verdicts=1):
    output = subprocess.run(command, input=script, capture_output=True, text=True, check=True).stdout
    assert output.count(UNIQUE) == verdicts, output


def time_frotz(frotz):
    """The whole process, and the `solve` command alone. `article` makes the story forget its solution."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "lying.z8")
        path.write_bytes(story())
        play = functools.partial(run_process, [frotz, "-m", "-q", path])
        whole = seconds(lambda: play("solve\nquit\n"), 31)
        solving = seconds(lambda: play("article\nsolve\n" * REPEATS + "quit\n", REPEATS), 5)
        loading = seconds(lambda: play("article\n" * REPEATS + "quit\n", 0), 5)
    return whole, (solving - loading) / REPEATS


def time_highs(connect):
    """The whole process, and building and solving the model alone."""
    command = [sys.executable, boards.SCRIPT, boards.ARTICLE_ADDRESS, "--connect", connect]
    return seconds(lambda: run_process(command), 3), seconds(lambda: ilp.solve(boards.ARTICLE, connect), 3)


def instructions_to_solve(player):
    before = player.machine.counters.instructions
    count = player.solve()
    return count, player.machine.counters.instructions - before


def compare_with_highs():
    player = Player()
    _, solving = instructions_to_solve(player)
    total = player.machine.counters.instructions
    print(f"The article's board: {solving:,} instructions to solve and prove unique, {total:,} with start-up")
    frotz = shutil.which("dfrotz", path=os.pathsep.join([os.environ.get("PATH", ""), *EXTRA_FOLDERS]))
    if frotz is None or importlib.util.find_spec("highspy") is None:
        print("Not timed: that needs dfrotz and highspy")
        return
    ours = time_frotz(frotz)
    print(f"{'':32}{'whole process':>14}{'/ Frotz':>9}{'solving alone':>16}{'/ Frotz':>9}")
    for name, (whole, alone) in [("Frotz", ours), *((name, time_highs(key)) for key, name in MODELS.items())]:
        print(f"{name:32}{whole * 1000:11.1f} ms{whole / ours[0]:9.1f}{alone * 1000:13.1f} ms{alone / ours[1]:9.1f}")


def solve_folder(folder):
    player, wrong = Player(), 0
    paths = [path for path in sorted(Path(folder).glob("*.board")) if path.with_suffix(".solution").exists()]
    print(f"{'board':24}{'instructions':>14}{'HiGHS':>10}")
    for path in paths:
        board, solution = ilp.load(str(path)), boards.shading(path.with_suffix(".solution").read_text())
        count, instructions = instructions_to_solve(player.restart().enter(board))
        start = time.perf_counter()
        found = ilp.solve(board)
        elapsed = time.perf_counter() - start
        right = count == 1 and [boards.shading(player.rows())] == found == [solution]
        wrong += not right
        print(f"{path.stem:24}{instructions:14,}{elapsed:8.2f} s{'' if right else '  WRONG'}")
    print(f"{len(paths) - wrong} of {len(paths)} boards get their solution, as the only one, from both solvers")
    return 1 if wrong or not paths else 0


if __name__ == "__main__":
    sys.exit(solve_folder(sys.argv[1]) if sys.argv[1:] else compare_with_highs())
