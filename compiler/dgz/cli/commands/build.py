"""Compiles Dialog source files to a Z-machine story file."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from dgz import counts
from dgz.cli.arguments.sources import add_source_arguments, build_or_stop, misleading_name, options_from, show, tuned
from dgz.cli.console import counted, printable
from dgz.cli.errors import AlreadyReported, CommandError
from dgz.diagnostics import Report
from dgz.options import suffix_of
from dgz.version import VERSION
from dgz.workbench.files import debug_map_path
from dgzvm.atomic import write_whole

if TYPE_CHECKING:
    from dgz.options import Options
    from dgz.pipeline import Build
    from dgz.workbench.project.model import Product, Project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-V", "--version", action="version", version=f"dgz {VERSION}", help="show the version and exit")
    add("-o", "--output", type=Path, metavar="STORY", help="(default: the first FILE, ending in the format)")
    add("-v", "--verbose", action="count", default=0, help="say what was built; twice, also how long each stage took")
    add_source_arguments(parser)
    add = parser.add_argument_group("looking inside").add_argument
    add("--sizes", action="store_true", help="show where the bytes go")
    add("--explain", action="append", default=[], metavar="PREDICATE", help="say how it was compiled, as '(descr $)'")
    add("--debug-map", action="store_true", help="write STORY.dgmap too, from which `dgz dis` takes names")
    add("--d", dest="debug_map", action="store_true", help=argparse.SUPPRESS)  # else --dump would make it ambiguous
    add("--save-counts", type=Path, metavar="FILE", help="keep what --tune counted, for `--tune FILE.dgcounts`")
    add("--dump", choices=("tree", "program", "ir", "zcode"), help="print that stage, and write no story")
    add("--only", metavar="PREDICATE", help="with --dump, print only this predicate")


def run(args: argparse.Namespace) -> int:
    if args.files:
        return _build(args)
    from dgz.cli.arguments.project import chosen_product, nearest_project, product_arguments, require_cover

    project = nearest_project(args)
    args.command_line.avoid_repeats()
    chosen = chosen_product(args, project)
    if chosen is None and (args.output or args.dump):
        chosen = _product_for(args.output, project)
    for product in [chosen] if chosen else project.products:
        filled = product_arguments(args, project, product, strip=product.strips and not args.debugging)
        require_cover(filled, project, product)
        _spare_project_files(args.output or product.output, project)
        if args.output or args.dump:
            _build(filled)
            continue
        filled.output = product.output
        if filled.debugging and not product.has_debugging:  # it must not pass for the release
            filled.output = project.folder / "out" / "debug" / product.output.name
        filled.output.parent.mkdir(parents=True, exist_ok=True)
        _build(filled)
        if not filled.verbose:
            print(printable(f"Built {filled.output}"))
    return 0


def _spare_project_files(output: Path, project: Project) -> None:
    kept = [project.file, *(project.path(feelie.path) for feelie in project.feelies)]
    if output.is_file() and any(path.exists() and output.samefile(path) for path in kept):
        raise CommandError(printable(f"the output {output} would replace a file of the project; choose another name"))


def _product_for(output: Path | None, project: Project) -> Product:
    """The first that an output of that name can hold."""
    fitting = (product for product in project.products if output and suffix_of(product.format) == output.suffix)
    return next(fitting, project.products[0])


def _build(args: argparse.Namespace) -> int:
    options = options_from(args)
    if args.dump:
        if args.output or args.sizes or args.explain or args.debug_map:
            raise CommandError("--dump builds no story, so it cannot go with -o, --sizes, --explain or --debug-map")
        _print_stage(args, options)
        return 0
    if args.only is not None:
        raise CommandError("--only needs --dump, as in --dump ir --only 'descr _'")
    output: Path = args.output or default_output(args.files[0], options.format)
    _check_output(output, args)
    if args.save_counts and (not args.tune or not options.optimise or args.save_counts.suffix != counts.SUFFIX):
        raise CommandError(f"--save-counts needs --tune, no -O0, and a name that ends in {counts.SUFFIX}")
    report = Report()
    built = build_or_stop(args, options, report)
    if options.strip:
        from dgz.workbench.project.debugging import note_debugging_sources

        notes = Report(sources=report.sources)
        note_debugging_sources(args.files, notes)
        show(notes, args)
    show(misleading_name(output, options.format), args)
    reports = [_explanation(built, name) for name in args.explain]
    write_whole(output, built.file)
    _write_debug_map(output, built, args.debug_map)
    if args.save_counts and built.options.counts:
        write_whole(args.save_counts, built.options.counts.to_json())
    if args.sizes:
        from dgz.cli.reports.sizes import size_report

        reports.append(size_report(built))
    if reports:
        print("\n\n".join(reports))
    if args.verbose:
        print(printable(_summary(built, output, args.verbose)), file=sys.stderr)
    return 0


def default_output(source: Path, format: str) -> Path:
    stem, dot, _ = source.name.rpartition(".")
    return source.parent / f"{stem if dot else source.name}{suffix_of(format)}"


def _check_output(output: Path, args: argparse.Namespace) -> None:
    """Stops before the work, rather than after it, if the output would destroy an input or cannot be written."""
    report = Report()
    inputs = [*args.files, *args.tune, *filter(None, [args.cover])]
    if output.is_dir():
        report.error(f"the output {output} is a folder", help="give -o the name of a file")
    elif not output.parent.is_dir():
        report.error(f"cannot write {output}: there is no folder {output.parent}")
    elif output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        report.error(f"the output {output} is also a source file", help="choose another name with -o")
    elif output.suffix.lower() == ".dg":
        advice = f"-o takes a name like story{suffix_of(args.format)}"
        report.error(f"the output {output} is named as a source file", help=advice)
    if report.has_errors:
        show(report, args)
        raise AlreadyReported


def _write_debug_map(output: Path, built: Build, wanted: bool) -> None:
    """A map that is there already is kept up to date."""
    if wanted or debug_map_path(output).is_file():
        from dgz.workbench.debugmap import DebugMap

        write_whole(debug_map_path(output), DebugMap.of(built).to_json())


def _explanation(built: Build, text: str) -> str:
    from dgz.cli.reports.stages import unknown_predicate, why_unused
    from dgz.workbench.signatures import signature

    name = signature(text)
    if problem := unknown_predicate(name, built.program):
        raise CommandError(printable(f"--explain: {problem}"))
    return printable(why_unused(name, built.program) or built.generated.explain(name).rstrip())


def _print_stage(args: argparse.Namespace, options: Options) -> None:
    from dgz.cli.reports.stages import stage_dump
    from dgz.workbench.signatures import signature

    report = Report()
    only = None if args.only is None else signature(args.only)
    text = stage_dump(args.dump, args.files, only, tuned(args, options, report), report)
    show(report, args)
    if text is None:
        raise AlreadyReported
    print(printable(text.rstrip()))


def _summary(built: Build, output: Path, verbosity: int) -> str:
    program = built.program
    rules = sum(len(predicate.rules) for predicate in program.predicates)
    lines = [
        f"{output}: {counted(len(built.file), 'byte')}, {built.story.dynamic_bytes:,} of them dynamic memory",
        f"{counted(rules, 'rule')} of {counted(len(program.predicates), 'predicate')} in use,"
        f" {counted(len(program.objects), 'object')}, {counted(len(program.dictionary), 'dictionary word')}",
    ]
    if verbosity > 1:
        lines += (f"{stage}: {seconds:.2f} s" for stage, seconds in built.seconds.items())
    return "\n".join(lines)
