"""Compiles Dialog source files to a Z-machine story file."""

import argparse
from pathlib import Path

from dgz.cli.errors import AlreadyReported
from dgz.cli.sources import add_source_arguments, build_or_stop, options_from, show
from dgz.diagnostics import Report
from dgz.tools.files import write_whole
from dgz.version import VERSION


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-V", "--version", action="version", version=f"dgz {VERSION}", help="show the version and exit")
    add("-o", "--output", type=Path, metavar="STORY", help="(default: the first FILE, ending in the format)")
    add("-v", "--verbose", action="count", default=0, help="say what was built; twice, also how long each stage took")
    add_source_arguments(parser)


def run(args: argparse.Namespace) -> int:
    options = options_from(args)
    output: Path = args.output or default_output(args.files[0], options.format)
    _check_output(output, args)
    built = build_or_stop(args, options)
    write_whole(output, built.file)
    return 0


def default_output(source: Path, format: str) -> Path:
    stem, dot, _ = source.name.rpartition(".")
    return source.parent / f"{stem if dot else source.name}.{format}"


def _check_output(output: Path, args: argparse.Namespace) -> None:
    """Stops before the work, rather than after it, if the output would destroy an input or cannot be written."""
    report = Report()
    inputs = [*args.files, *filter(None, [args.cover])]
    if output.is_dir():
        report.error(f"the output {output} is a folder", help="give -o the name of a file")
    elif not output.parent.is_dir():
        report.error(f"cannot write {output}: there is no folder {output.parent}")
    elif output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        report.error(f"the output {output} is also a source file", help="choose another name with -o")
    elif output.suffix.lower() == ".dg":
        report.error(f"the output {output} is named as a source file", help=f"-o takes a name like story.{args.format}")
    if report.has_errors:
        show(report, args)
        raise AlreadyReported
