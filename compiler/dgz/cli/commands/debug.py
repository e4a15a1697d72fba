"""Plays a story from its source, with dgdebug's options.

At the prompt you can also type queries, such as *($ has parent #box), and commands such as @why and @help.
A source file that you save is merged into the running game.
"""

import argparse
import io
import os
import sys
from contextlib import suppress
from pathlib import Path

from dgz.cli.arguments import sources
from dgz.cli.debugging.screen import LeftAtMore, Screen
from dgz.cli.debugging.streams import Streams, reads_from_terminal
from dgz.cli.debugging.surroundings import CommandSurroundings
from dgz.cli.debugging.terminal import Terminal
from dgz.cli.errors import AlreadyReported, CommandError
from dgz.options import Options
from dgz.workbench.debugger.output.device import Device
from dgz.workbench.debugger.output.like_dgdebug import NAME
from dgz.workbench.debugger.session import Session
from dgz.workbench.debugger.settings import Settings
from dgz.workbench.debugger.workspace import Workspace

_SIZES = range(-(1 << 31), 16384)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    sources.add_file_arguments(parser)
    parser.add_argument("-V", "--version", action="store_true", help="show the version")

    add = parser.add_argument_group("running").add_argument
    add("--from", dest="script", type=Path, metavar="SCRIPT", help="play a script, and then take over")
    add("--like", choices=("dgdebug", "z8"), default="dgdebug", help="z8 behaves as the compiled story under `dgz run`")
    add("-s", "--seed", type=int, metavar="N", help="make the random numbers repeatable")
    add("-t", "--trace", action="store_true", help="trace from the start")
    add("-n", "--no-entry", action="store_true", help="do not query (program entry point)")
    add("-q", "--quit", action="store_true", help="leave when the program ends, and do not stop at its errors")
    add("-u", "--unit-test", action="store_true", help="the same as --quit --height=-1 --no-header")
    sources.add_text_arguments(parser.add_argument_group("words; all but -W are for --like z8"))

    add = parser.add_argument_group("output").add_argument
    add("-w", "--width", type=sources.number_in(_SIZES), default=0, metavar="N", help="-1 never wraps")
    add("-H", "--height", type=sources.number_in(_SIZES), default=0, metavar="N", help="-1 never pauses at [more]")
    add("-L", "--no-links", action="store_true", help="do not mark links")
    add("-D", "--dfquirks", action="store_true", help="as in dfrotz, leave no blank line after an input")
    add("-N", "--numbered", action="store_true", help="show the depth in a trace as a number")
    add("-T", "--tag-lines", action="store_true", help='begin output with "  ", and input with "> " or ") "')
    add("-f", "--formatting", choices=("default", "ansi", "none"), default="default", help="when to show styles")
    add("--no-header", action="store_true", help="do not show the version at the start")
    add("--transcripting", action="store_true", help="make (transcript active) succeed")
    add("--plain", action="store_true", help="no line editor and no status bar, for screen readers")

    add = parser.add_argument_group("with --like z8").add_argument
    add("--override-serial", type=sources.date, metavar="YYYY-MM-DD", help="the release date and serial")
    add("--strip", action="store_true", help="leave out the objects' internal names")
    for heap in ("--heap", "--aux", "--long-term"):  # a build's flags can be used as they are, but set no limit
        add(heap, type=int, help=argparse.SUPPRESS)
    add("--saves", type=Path, default=Path(), metavar="DIR", help="the save folder (default: the current folder)")

    group = parser.add_argument_group("messages")
    group.add_argument("-v", "--verbose", action="count", default=0, help="name the seed at the end")
    sources.add_message_arguments(group)


def run(args: argparse.Namespace) -> int:
    if args.version:
        print(NAME, file=sys.stderr)
        return 0
    named_files, args = args.files, _with_project(args)
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")
    script = _script(args.script)
    settings = _settings(args)
    surroundings = CommandSurroundings(args, named_files)
    workspace = Workspace(args.files, _options(args), like_z8=settings.like_z8)
    is_sound = workspace.load()
    if not is_sound:
        surroundings.show_diagnostics(workspace.report)
        raise AlreadyReported

    streams = _streams(args, settings)
    session = Session(workspace, settings, streams.device, surroundings)
    if isinstance(streams.device, Screen):
        streams.device.interrupt = session.interrupt
        streams.device.is_replaying = lambda: bool(session.pending)
    endings: list[type[Exception]] = [LeftAtMore]
    if settings.like_z8:
        from dgz.cli.debugging.saved_games import saved_games
        from dgzvm.player.console import Leave

        name = args.files[0].stem if args.files else "story"
        surroundings.files = saved_games(args.saves, name, session.out, streams.read_line)
        endings.append(Leave)
    with suppress(*endings):
        streams.attend(session, script)
    if streams.device.is_terminal:
        streams.device.set_emphasis(0)
        streams.device.set_colours(None, None)
        session.out.line()
    if args.verbose:
        surroundings.remark(f"The seed was {session.game.seed}.")
    return session.exit_status % 256


def _with_project(args: argparse.Namespace) -> argparse.Namespace:
    """With neither files nor a project, the built-in predicates can still be queried."""
    if args.files:
        return args
    from dgz.cli.arguments.project import debugger_arguments, nearest_project, product_arguments
    from dgz.workbench.project.reader import find_project_file

    if find_project_file() is None:
        return args
    project = nearest_project(args)
    if args.like == "z8":
        return product_arguments(args, project, project.z_machine_product())
    return debugger_arguments(args, project, tests=args.unit_test)


def _script(path: Path | None) -> list[str]:
    if path is None:
        return []
    from dgz.workbench.scripts import ScriptError, read_script

    try:
        return read_script(path)
    except ScriptError as problem:
        raise CommandError(str(problem)) from None


def _options(args: argparse.Namespace) -> Options:
    return Options(
        word_separators=args.word_seps,
        strip=args.strip,
        warn_not_topic=args.topics,
        release_date=args.override_serial,
        default_unicode=not args.no_default_unicode,
        basic_zscii=args.basic_zscii,
        optimize_alphabet=args.optimize_alphabet,
    )


def _settings(args: argparse.Namespace) -> Settings:
    like_z8 = args.like == "z8"
    is_attended = reads_from_terminal() and sys.stdout.isatty() and not args.tag_lines
    quits = args.quit or args.unit_test or (like_z8 and not is_attended)
    return Settings(
        like_z8=like_z8,
        seed=args.seed if like_z8 else args.seed or None,  # to dgdebug, 0 is no seed
        traces=args.trace,
        numbers_depth=args.numbered,
        has_entry=not args.no_entry,
        quits_at_end=quits,
        stops_at_errors=is_attended and not quits,
        has_header=not (args.no_header or args.unit_test),
        width=args.width or (-1 if like_z8 and not sys.stdout.isatty() else 0),
        height=args.height or (-1 if args.unit_test else 0),
        shows_links=not args.no_links,
        imitates_dfrotz=args.dfquirks,
        tags_lines=args.tag_lines,
        formatting=args.formatting,
        is_transcripting=args.transcripting,
    )


def _streams(args: argparse.Namespace, settings: Settings) -> Streams:
    if not sys.stdout.isatty():
        return Streams(settings, Device(sys.stdout.write, settings))
    is_dumb = os.environ.get("TERM", "").lower() in ("dumb", "unknown")
    is_plain = args.plain or args.tag_lines or is_dumb or not reads_from_terminal()
    screen = Screen(settings, is_plain=is_plain)
    return Streams(settings, screen) if is_plain else Terminal(settings, screen)
