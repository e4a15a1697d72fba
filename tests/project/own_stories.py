"""The project's own stories, their scripts, and what those cost."""

from pathlib import Path
from typing import NamedTuple

from dgz.workbench.project.bundled import build_arguments
from dgz.workbench.scripts import read_script
from dgzvm import Machine
from tests.stories.building import built_with

SCRIPTS = Path(__file__).with_name("scripts")


class Costs(NamedTuple):
    story_bytes: int
    dynamic_bytes: int
    instructions: int  # of all its scripts
    worst_turn: int


def scripts_of(name):
    """The pocket edition must say what the full one does."""
    return SCRIPTS / name.removesuffix("-pocket")


def dgz_test_arguments(name):
    return ["test", "--strict", *build_arguments()[name], "--scripts", str(scripts_of(name))]


def compiled(name):
    return built_with(build_arguments()[name]).file


def costs(name, story):
    runs = []
    for path in sorted(scripts_of(name).glob("*.in")):
        machine = Machine(story, seed=1)
        machine.play(read_script(path))
        runs.append(machine.counters)
    instructions, worst = sum(run.instructions for run in runs), max(run.worst_turn for run in runs)
    return Costs(len(story), runs[0].dynamic_bytes, instructions, worst)


if __name__ == "__main__":
    from dgz.cli.main import main

    raise SystemExit(max(main([*dgz_test_arguments(name), "--update"]) for name in build_arguments()))
