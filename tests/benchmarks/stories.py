"""What the project's own stories cost, with the scripts that guard them in CI."""

import time

from dgz.cli.console import columns
from dgz.workbench.project.bundled import build_arguments
from tests.project.own_stories import Costs, compiled, costs


def own_figures():
    rows = [["", *(field.replace("_", " ") for field in Costs._fields), "compiling"]]
    for name in build_arguments():
        start = time.process_time()
        story = compiled(name)
        seconds = time.process_time() - start
        rows.append([name, *costs(name, story), f"{seconds:.1f} s"])
    print(columns(rows, "<>>>>>"))
