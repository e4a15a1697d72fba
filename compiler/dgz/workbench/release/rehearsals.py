"""The commands on which a release is tuned, and with which its heaps are checked."""

from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import Final

from dgz.workbench.project.model import Project
from dgz.workbench.scripts import read_script
from dgz.workbench.testing.finding import is_skein, tests_listed
from dgz.workbench.testing.games import KEY_NAMES
from dgz.workbench.testing.skeins import Knot, read_skein
from dgz.workbench.testing.transcripts import has_queries

PATHS_PER_SKEIN: Final = 4  # a skein may have a hundred, which share most of their commands


def rehearsals(tests: Sequence[Path]) -> dict[str, list[str]]:
    """Each script, and the longest paths through each skein, as far as a player could type them. A key names one."""
    found: dict[str, list[str]] = {}
    for path in tests:
        if not is_skein(path):
            found[str(path)] = _typable(read_script(path))
            continue
        paths = {}
        for knot in read_skein(path).knots():
            if not knot.children:
                knots = knot.path()[1:]
                commands = _typable([_line(each) for each in knots])
                if commands:
                    paths[f"{path}:{knots[len(commands) - 1].line}"] = commands
        found |= sorted(paths.items(), key=lambda item: -len(item[1]))[:PATHS_PER_SKEIN]
    return found


def listed_for_tuning(project: Project) -> list[Path]:
    """The files that the project names under `tune`, and the scripts and skeins in the folders that it names."""
    found = []
    for entry in project.tune or ():
        place = project.path(entry)
        found += [place] if place.is_file() else tests_listed(project, entry)
    return found


def _line(knot: Knot) -> str:
    """In a script, a key is the first character of a line, and Return is an empty one."""
    if knot.parent and knot.parent.wants_key:
        return KEY_NAMES.get(knot.command, knot.command).strip("\r")
    return knot.command


def _typable(script: list[str]) -> list[str]:
    return list(takewhile(lambda line: not has_queries([line]), script))
