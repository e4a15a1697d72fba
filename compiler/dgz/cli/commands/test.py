"""Runs a story's tests: scripts, skeins and unit tests.

A script, NAME.in, is played under a fixed seed, and its transcript is compared with NAME.gold. The exit status is 1 if
a test fails.
"""

import argparse
from pathlib import Path

from dgz.cli.arguments.project import nearest_project
from dgz.cli.arguments.scripted import add_script_arguments
from dgz.cli.arguments.sources import add_source_arguments
from dgz.cli.errors import CommandError
from dgz.cli.reports.coverage import coverage_report
from dgz.cli.testing import TestRun
from dgz.workbench.project.model import Project
from dgz.workbench.scripts import ScriptError
from dgz.workbench.testing.finding import UNIT_RUNNER, has_unit_tests, is_test, tests_at, tests_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("testing")
    add = group.add_argument
    add("--scripts", type=Path, action="append", metavar="DIR", help="only this folder of scripts, script or skein")
    add("--update", action="store_true", help="record what the story says wherever that differs")
    add("--in-debugger", action="store_true", help="play every script in the debugger, as dgdebug would")
    add("--coverage", action="store_true", help="list the rules that never ran, apart from the library's")
    add("--library-coverage", action="store_true", help="list the library's too")
    add_script_arguments(group, "for the random numbers", parallel=True)
    add_source_arguments(parser)


def run(args: argparse.Namespace) -> int:
    places = [*(args.scripts or []), *(file for file in args.files if is_test(file) or file.is_dir())]
    args.files = [file for file in args.files if file not in places]
    project = None if args.files else nearest_project(args)
    try:
        paths, has_units = _chosen(places, project, args.files)
    except ScriptError as error:
        raise CommandError(str(error)) from None

    covering = args.coverage or args.library_coverage
    tests = TestRun(args, project, update=args.update, covering=covering)
    if has_units:
        tests.run_unit_tests()
    tests.run(paths, in_debugger=args.in_debugger)
    if covering:
        print("\n" + coverage_report(tests.rule_uses(), tests.texts, tests.library_files, args.library_coverage))
    print(f"\n{tests.summary()}")
    return 1 if tests.failed else 0


def _chosen(places: list[Path], project: Project | None, files: list[Path]) -> tuple[list[Path], bool]:
    """The scripts and skeins to play, and whether to run unit tests."""
    if places:
        return list(dict.fromkeys(path for place in places for path in tests_at(place))), False
    if project is None:
        if any(file.name == UNIT_RUNNER for file in files) and not any(Path("tests").glob("*.in")):
            return [], True
        return tests_at(Path("tests")), False
    paths, has_units = tests_of(project), has_unit_tests(project)
    if not paths and not has_units:
        script = project.folder / "tests" / "NAME.in"
        raise CommandError(f"the project has no tests; write commands in {script}, and --update makes NAME.gold")
    return paths, has_units
