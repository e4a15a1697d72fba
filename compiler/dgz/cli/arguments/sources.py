"""What the commands that compile have in common: their options, and showing the compiler's messages."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

from dgz.cli.console import progress, wants_colour
from dgz.cli.errors import AlreadyReported
from dgz.diagnostics import Report
from dgz.options import FORMATS, HEAP_SIZES, STACK_SIZES, Options, suffix_of

if TYPE_CHECKING:
    from dgz.pipeline import Build

DEFAULTS: Final = Options()
# The format for which an interpreter takes a file, by its suffix.
SUFFIX_FORMATS: Final = {
    **{f".z{version}": f"z{version}" for version in range(1, 9)},
    **dict.fromkeys((".zblorb", ".zlb", ".blorb", ".blb"), "zblorb"),
    **dict.fromkeys((".html", ".htm"), "web"),
    ".aastory": "Å-machine",
    ".ulx": "Glulx",
    ".gblorb": "Glulx",
}


def number_in(allowed: range) -> Callable[[str], int]:
    def number(text: str) -> int:
        try:
            if int(text) in allowed:
                return int(text)
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"expected a number from {allowed[0]} to {allowed[-1]}, not {text!r}")

    return number


def _format(text: str) -> str:
    if text == "aa":
        raise argparse.ArgumentTypeError(
            "the Å-machine is not a target of dgz; -t web builds a page with its links and styles"
        )
    if text not in FORMATS:
        raise argparse.ArgumentTypeError(f"expected z5, z8, zblorb or web, not {text!r}")
    return text


def date(text: str) -> str:
    try:
        Options(release_date=text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return text


class _SourceFiles(argparse.Action):
    """The shells of Windows leave it to each program to expand a pattern such as *.dg."""

    def __call__(self, parser: object, args: argparse.Namespace, words: Any, option: str | None = None) -> None:
        args.files = [Path(name) for word in words for name in _matches(word) or [word]]


def _matches(pattern: str) -> list[str]:
    if sys.platform == "win32" and ("*" in pattern or "?" in pattern):
        import glob

        return sorted(glob.glob(pattern.replace("[", "[[]")))
    return []


def add_debugging_arguments(parser: argparse.ArgumentParser) -> None:
    for flag, value, what in [("--with-debugging", True, "include"), ("--without-debugging", False, "leave out")]:
        help = f"{what} the project's debugging sources"
        parser.add_argument(flag, dest="debugging", action="store_const", const=value, help=help)


def add_file_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        action=_SourceFiles,
        metavar="FILE",
        help="Dialog sources, with the library last (default: the project's)",
    )
    add_debugging_arguments(parser)


def add_text_arguments(group: argparse._ArgumentGroup) -> None:
    add = group.add_argument
    add(
        "-W",
        "--word-seps",
        default=DEFAULTS.word_separators,
        metavar="CHARS",
        help="characters that are words by themselves (default: %(default)s)",
    )
    add("--no-default-unicode", action="store_true", help="replace the default table of accented letters")
    add("--basic-zscii", action="store_true", help="accept only the default characters in input")
    add("--optimize-alphabet", action="store_true", help="fit more non-English letters in each dictionary word")


def add_message_arguments(group: argparse._ArgumentGroup) -> None:
    add = group.add_argument
    add("--message-format", choices=("human", "json", "dialogc"), default="human", help="json and dialogc suit editors")
    for flag, value, when in [("--warn-not-topic", True, "always"), ("--no-warn-not-topic", False, "never")]:
        add(flag, dest="topics", action="store_const", const=value, help=f"{when} warn of objects that are no topic")


def add_source_arguments(parser: argparse.ArgumentParser) -> None:
    add_file_arguments(parser)

    add = parser.add_argument_group("memory").add_argument
    for short, name, what in [("-H", "heap", "main"), ("-A", "aux", "auxiliary"), ("-L", "long_term", "long-term")]:
        add(
            short,
            f"--{name.replace('_', '-')}",
            type=number_in(HEAP_SIZES[name]),
            default=getattr(DEFAULTS, name),
            metavar="WORDS",
            help=f"size of the {what} heap (default: %(default)s)",
        )
    add(
        "--stack",
        type=number_in(STACK_SIZES),
        default=DEFAULTS.stack,
        metavar="WORDS",
        help="the interpreter's call stack to fit (default: %(default)s, as on Ozmoo; Frotz has 1024)",
    )

    add = parser.add_argument_group("code").add_argument
    add(
        "-O",
        dest="level",
        choices=("0", "1", "s"),
        default="1",
        help="-O0 compiles sooner, to a slower and larger story; -Os gives the smallest",
    )
    add(
        "--tune",
        type=Path,
        action="append",
        default=[],
        metavar="SCRIPT",
        help="optimise for what runs when SCRIPT is played; repeatable, or a folder of .in files",
    )
    add("-s", "--strip", action="store_true", help="leave out the objects' internal names")
    add("--collect-always", action="store_true", help="collect garbage at every safe point, to test the collector")

    add_text_arguments(parser.add_argument_group("text"))

    add = parser.add_argument_group("story file").add_argument
    add("-t", "--format", type=_format, default=DEFAULTS.format, help="z5, z8, zblorb or web (default: %(default)s)")
    add("-r", "--resources", type=Path, default=DEFAULTS.resources, metavar="DIR", help="folder of resources")
    add(
        "-c",
        "--cover",
        type=Path,
        metavar="IMAGE",
        help="cover art: PNG or JPEG, at most 1200 by 1200",
    )
    add("-a", "--cover-alt", metavar="TEXT", help="a description of the cover")
    add("--override-serial", type=date, metavar="YYYY-MM-DD", help="the release date and serial (default: today)")

    messages = parser.add_argument_group("messages")
    add = messages.add_argument
    add("--strict", action="store_true", help="fail if there is a warning")
    add("--pedantic", action="store_true", help="make the notes on likely slips warnings")
    add_message_arguments(messages)


def options_from(args: argparse.Namespace) -> Options:
    return Options(
        format=args.format,
        heap=args.heap,
        aux=args.aux,
        long_term=args.long_term,
        stack=args.stack,
        optimise=args.level != "0",
        smallest=args.level == "s",
        collect_always=args.collect_always,
        word_separators=args.word_seps,
        strip=args.strip,
        warn_not_topic=args.topics,
        strict=args.strict,
        pedantic=args.pedantic,
        release_date=args.override_serial,
        default_unicode=not args.no_default_unicode,
        basic_zscii=args.basic_zscii,
        optimize_alphabet=args.optimize_alphabet,
        resources=args.resources,
        cover=args.cover,
        cover_alt=args.cover_alt,
    )


def misleading_name(output: Path, format: str, *, takes_format: bool = True) -> Report:
    """Has a note if the name of a story file promises another format."""
    report = Report()
    promised = SUFFIX_FORMATS.get(output.suffix.lower(), format)
    if promised != format:
        advice = f"name it {output.with_suffix(suffix_of(format)).name}"
        if promised not in FORMATS:
            advice += f"; dgz makes no {promised} stories"
        elif takes_format:
            advice += f", or build with -t {promised}"
        report.note(f"{output} is a {format} file, in spite of its name", help=advice)
    return report


def show(report: Report, args: argparse.Namespace) -> None:
    if "command_line" in args:
        report = args.command_line.without_repeats(report)
    if report.diagnostics:
        from dgz.diagnostics.render import render

        sys.stderr.write(render(report, args.message_format, colour=wants_colour(sys.stderr)))
        sys.stderr.flush()


def show_or_stop(report: Report, args: argparse.Namespace) -> None:
    show(report, args)
    if report.has_errors:
        raise AlreadyReported


def tuned(args: argparse.Namespace, options: Options, report: Report) -> Options:
    """With the counts that --tune asks for."""
    if args.tune and not options.optimise:
        report.note("--tune has no effect with -O0")
    if not args.tune or not options.optimise or options.debug:
        return options
    from dgz.workbench.measure.counting import counts_for

    return replace(options, counts=counts_for(args.files, options, args.tune, report))


def build_or_stop(args: argparse.Namespace, options: Options, report: Report | None = None) -> Build:
    """Compiles the files on the command line, and shows the messages."""
    from dgz.pipeline import build

    report = Report() if report is None else report
    with progress() as status:
        if args.tune:
            status("Playing the scripts to tune on...")
            options = tuned(args, options, report)
        status("Compiling...")
        built = None if report.has_errors else build(args.files, options, report)
    show(report, args)
    if built is None:
        raise AlreadyReported
    return built
