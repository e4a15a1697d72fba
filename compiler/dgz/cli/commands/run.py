"""Plays a Z-machine story file of version 1 to 5, 7 or 8, bare or in a Blorb.

At a terminal it takes the whole screen. With piped input it prints a plain transcript.
"""

import argparse
import json
import sys
from collections.abc import Callable
from pathlib import Path

from dgz.cli.console import printable
from dgz.cli.errors import CommandError
from dgzvm import StoryError
from dgzvm.core.engine import OtherBuilds
from dgzvm.player.replayed_folder import History
from dgzvm.player.sitting import Sitting
from dgzvm.probes import Probes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("story", nargs="?", type=Path, metavar="STORY", help="the story file (default: the project's)")
    add_play_arguments(parser)


def add_play_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("playing").add_argument
    add("--seed", type=_whole_number, metavar="N", help="make the random numbers repeatable")
    add("--limit", type=_whole_number, metavar="N", help="stop with an error after N instructions")
    add("--stats", action="store_true", help="at the end, print the counters to standard error as JSON")
    add("--saves", type=Path, default=Path(), metavar="DIR", help="the save folder (default: the current folder)")
    add("--plain", action="store_true", help="linear text instead of the full screen, for screen readers")
    add(
        "--status",
        action=argparse.BooleanOptionalAction,
        help="in linear text, show the status bar in brackets when it changes (default: at a terminal)",
    )


def run(args: argparse.Namespace) -> int:
    if args.story is None:
        from dgz.cli.arguments.project import built_story

        args.story = built_story()
    play_story(args.story, args.story.stem, args)
    return 0


def play_story(
    story: Path | bytes,
    name: str,
    args: argparse.Namespace,
    *,
    probes: Probes | None = None,
    history: History | None = None,
    stop: Callable[[], bool] | None = None,
    other_builds: OtherBuilds | None = None,
) -> bool:
    """Plays with the options of `add_play_arguments`. The other arguments and the result are `Sitting`'s."""
    try:
        sitting = Sitting(
            story,
            name,
            saves=args.saves,
            plain=args.plain,
            status=args.status,
            seed=args.seed,
            limit=args.limit,
            probes=probes,
            history=history,
            stop=stop,
            other_builds=other_builds,
        )
        try:
            return sitting.play()
        finally:
            if args.stats:
                print(json.dumps(sitting.counters._asdict()), file=sys.stderr)
    except StoryError as problem:
        raise CommandError(printable(str(problem))) from problem


def _whole_number(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)
