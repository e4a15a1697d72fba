"""Plays one of the stories that come with dgz: knaves2, a knights-and-knaves game, or lying, a grid riddle.

knaves2-pocket is the same game for up to 27 people, which fits a Commodore 64.
"""

import argparse
from functools import partial
from pathlib import Path

from dgz.cli.commands.run import add_play_arguments, play_story
from dgz.cli.errors import CommandError
from dgz.workbench.project import bundled, released
from dgzvm.atomic import write_whole


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name", nargs="?", default="knaves2", metavar="NAME", help="knaves2 (the default), knaves2-pocket or lying"
    )
    add = parser.add_mutually_exclusive_group().add_argument
    add("-o", "--output", type=Path, metavar="STORY", help="write the story file instead of playing it")
    add("--sources", action="store_true", help="print its build flags and source files, one a line")
    add_play_arguments(parser)


def run(args: argparse.Namespace) -> int:
    stories = bundled.build_arguments()
    if args.name not in stories:
        raise CommandError(f"there is no demo {args.name!r}; choose from {', '.join(stories)}")
    if args.sources:
        print(*stories[args.name], sep="\n")
    elif args.output:
        if args.output.suffix.lower() == ".dg":
            raise CommandError(f"the output {args.output} is named as a source file; -o takes a name like story.z8")
        args.output.parent.mkdir(parents=True, exist_ok=True)
        write_whole(args.output, _compiled(stories[args.name], args.output))
    else:
        cached = bundled.cached_story(args.name)
        story = cached.load()
        if story is None:
            story = _compiled(stories[args.name])
            cached.store(story)
        play_story(story, args.name, args, other_builds=partial(released.find, args.name))
    return 0


def _compiled(arguments: list[str], output: Path | None = None) -> bytes:
    from dgz.cli.arguments.sources import add_source_arguments, build_or_stop, misleading_name, options_from, show

    parser = argparse.ArgumentParser()
    add_source_arguments(parser)
    args = parser.parse_args(arguments)
    if output:
        show(misleading_name(output, args.format, takes_format=False), args)
    return build_or_stop(args, options_from(args)).file
