"""Fills in, from the nearest project file, the sources and options that a command line leaves out."""

from __future__ import annotations

import argparse
from getopt import GetoptError
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from dgz.cli.arguments.getopt_forms import spell_out
from dgz.cli.arguments.sources import add_source_arguments, options_from, show_or_stop
from dgz.cli.errors import AlreadyReported, CommandError
from dgz.diagnostics import Report, Span
from dgz.options import Options

if TYPE_CHECKING:
    from dgz.workbench.project.model import Product, Project, Word


class _FlagParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise argparse.ArgumentError(None, message)


def nearest_project(
    args: argparse.Namespace,
    wanted: str = "source files",
    advice: str = "name your story's .dg files, and then its library",
) -> Project:
    from dgz.workbench.project.reader import FILE_NAMES, find_project_file, read_project

    file = find_project_file()
    if file is None:
        where = f"there is no {' or '.join(FILE_NAMES)} in this folder or above it"
        raise CommandError(f"the command names no {wanted}, and {where}; {advice}")
    report = Report()
    project = read_project(file, report)
    _show_strictly(report, args)
    assert project is not None
    return project


def built_story() -> Path:
    """For a command that takes a story file: what `dgz build` has made of the project."""
    project = nearest_project(argparse.Namespace(message_format="human"), wanted="story file", advice="name one")
    story = project.z_machine_product().output
    if not story.is_file():
        raise CommandError(f"there is no {story} yet; `dgz build -t {project.z_machine_product().format}` makes it")
    return story


def chosen_product(args: argparse.Namespace, project: Project) -> Product | None:
    """The one that -t asks for, if it is given."""
    format = args.command_line.parse(argparse.Namespace(format=None)).format
    return project.product(format) if format else None


def one_story_arguments(args: argparse.Namespace) -> argparse.Namespace:
    project = nearest_project(args)
    filled = product_arguments(args, project, chosen_product(args, project) or project.z_machine_product())
    filled.project = project
    return filled


def watched_paths(args: argparse.Namespace) -> list[Path]:
    """What decides the story: its sources, and the project file and folders that they come from."""
    if "project" not in args:
        return list(args.files)
    project: Project = args.project
    entries = [project.path(entry) for kind in ("main", "debug", "library") for entry in project.sources[kind]]
    return [*args.files, project.file, *entries]


def refresh(args: argparse.Namespace) -> bool:
    """Takes in a change to the project, but keeps the seed and the screen. False if the project has a mistake."""
    if "project" in args:
        try:
            fresh = one_story_arguments(args)
        except AlreadyReported:
            return False
        vars(args).update(vars(fresh), seed=args.seed, plain=args.plain)
    return True


def product_arguments(
    args: argparse.Namespace, project: Project, product: Product, *, debugging: bool = False, strip: bool = False
) -> argparse.Namespace:
    """As if the product's options had been typed before those of `args`, and its sources after them."""
    report = project.report()
    defaults = _parsed_flags(project, product.flags, report)
    defaults.format = product.format
    defaults.strip |= strip
    filled: argparse.Namespace = args.command_line.parse(defaults)
    if filled.debugging is None:
        filled.debugging = debugging or product.has_debugging
    filled.files = project.files(product.format, report, debugging=filled.debugging)
    _show_strictly(report, filled)
    return filled


def _show_strictly(report: Report, args: argparse.Namespace) -> None:
    """A warning of the project's, such as a missing source, counts as one of the build."""
    if getattr(args, "strict", False) and report.has_warnings and not report.has_errors:
        report.error("--strict makes warnings fail the build")
    show_or_stop(report, args)


def require_cover(args: argparse.Namespace, project: Project, product: Product) -> None:
    """The build would say that it is missing too, but not where it is named."""
    report = project.report()
    for flag in product.flags:
        if project.path(flag) == args.cover and not args.cover.exists():
            report.error(f"there is no cover {args.cover}", flag.span)
    if args.format in ("zblorb", "web"):
        show_or_stop(report, args)


def debugger_arguments(args: argparse.Namespace, project: Project, *, tests: bool = False) -> argparse.Namespace:
    """The same for running the sources on the evaluator, with the debugging sources."""
    from dgz.workbench.project.model import DEBUGGER

    report = project.report()
    filled: argparse.Namespace = args.command_line.parse(_parsed_flags(project, project.flags[DEBUGGER], report))
    filled.files = project.files(DEBUGGER, report, debugging=filled.debugging is not False, tests=tests)
    show_or_stop(report, filled)
    return filled


def project_options(project: Project, target: str, report: Report) -> Options:
    """What the project file alone says, for a format or for DEBUGGER."""
    from dgz.workbench.project.model import DEBUGGER

    flags = project.flags[DEBUGGER] if target == DEBUGGER else project.product(target).flags
    parsed = _parsed_flags(project, flags, report)
    if target != DEBUGGER:
        parsed.format = target
    return options_from(parsed)


def _parsed_flags(project: Project, flags: tuple[Word, ...], report: Report) -> argparse.Namespace:
    """After a mistake, the defaults."""
    from dgz.workbench.project.model import path_from

    parser = _FlagParser(add_help=False)
    add_source_arguments(parser)
    parser.add_argument("-v", "--verbose", action="count", default=0)
    try:
        parsed = parser.parse_args(spell_out([flag.text for flag in flags], parser))
        if parsed.files:
            raise argparse.ArgumentError(None, f"{parsed.files[0]} is neither an option nor the value of one")
    except (GetoptError, argparse.ArgumentError) as error:
        advice = "write each option and each value as a string of its own; `dgz build --help` lists them"
        report.error(str(error), _culprit(flags, str(error)), advice)
        parsed = parser.parse_args([])
    del parsed.files
    parsed.resources = path_from(project.folder, str(parsed.resources))
    parsed.cover = parsed.cover and path_from(project.folder, str(parsed.cover))
    parsed.tune = [path_from(project.folder, str(script)) for script in parsed.tune]
    return parsed


def _culprit(flags: tuple[Word, ...], message: str) -> Span:
    named = [flag for flag in flags if flag.text.partition("=")[0] in message]
    return max(named or flags[:1], key=lambda flag: len(flag.text)).span
