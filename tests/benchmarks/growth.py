"""How the time of a build grows when a program grows tenfold in one direction."""

import tempfile
import time
from pathlib import Path

from dgz.cli.console import columns
from tests.benchmarks.shapes import SHAPES
from tests.conformance.building import built_from_text


def seconds_to_build(source):
    with tempfile.TemporaryDirectory() as folder:
        started = time.process_time()
        built_from_text(Path(folder), source, "")
        return time.process_time() - started


def compile_growing_programs():
    seconds_to_build("(program entry point) This loads the compiler.")
    rows = [["shape", "size", "time", "at ten times the size", "ratio"]]
    for name, (write, size) in SHAPES.items():
        small, large = (seconds_to_build(write(each)[0]) for each in (size, 10 * size))
        rows.append([name, size, f"{small:.2f} s", f"{large:.2f} s", f"{large / small:.1f}"])
    print(columns(rows, "<>>>>"))
