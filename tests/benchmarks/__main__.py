"""`make bench`: runs the benchmarks that are named, or all of them."""

import argparse
import importlib
import subprocess
import sys

# The function to call, by its module. Only that one is imported, to keep this process small.
BENCHMARKS = {
    "stories": "own_figures",
    "dialogc": "compare_with_dialogc",
    "scale": "compile_large_games",
    "growth": "compile_growing_programs",
    "editing": "edit_a_large_game",
    "debugging": "debug_a_large_game",
    "lying": "compare_with_highs",
    "interpreter": "compare_with_xyppy",
    "web": "compare_with_aamachine",
}

parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
names = parser.parse_args().names or list(BENCHMARKS)
for name in set(names) - set(BENCHMARKS):
    parser.error(f"there is no benchmark {name!r}")
if len(names) > 1:
    # A child starts with its parent's peak of memory, so each benchmark gets a fresh parent.
    sys.exit(max(subprocess.run([sys.executable, "-m", "tests.benchmarks", name]).returncode for name in names))
print(f"== {names[0]}", flush=True)
getattr(importlib.import_module(f"tests.benchmarks.{names[0]}"), BENCHMARKS[names[0]])()
print()
