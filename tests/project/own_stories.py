"""The project's own stories, their scripts, and what those cost."""

import argparse
from pathlib import Path
from typing import NamedTuple

import dgz
from dgz.cli.arguments.sources import add_source_arguments, options_from
from dgz.workbench.project.bundled import build_arguments
from dgz.workbench.scripts import read_script
from dgzvm import Machine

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
    parser = argparse.ArgumentParser()
    add_source_arguments(parser)
    args = parser.parse_args(build_arguments()[name])
    return dgz.compile(args.files, options_from(args)).story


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
