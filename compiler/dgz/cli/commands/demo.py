"""Plays one of the stories that come with dgz: knaves2, a knights-and-knaves game, or lying, a grid riddle.

knaves2-pocket is the same game for up to 27 people, which fits a Commodore 64.
"""

import argparse
from functools import partial
from pathlib import Path

from dgz.cli.browser import add_browser_arguments, serve_page
from dgz.cli.commands.run import add_play_arguments, play_story
from dgz.cli.errors import CommandError
from dgz.workbench.project import bundled, released
from dgzvm.atomic import write_whole


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name", nargs="?", default="knaves2", metavar="NAME", help="knaves2 (the default), knaves2-pocket or lying"
    )
    parser.add_argument("--web", action="store_true", help="as a web page, in a browser")
    add = parser.add_mutually_exclusive_group().add_argument
    add("-o", "--output", type=Path, metavar="STORY", help="write the story file instead of playing it")
    add("--sources", action="store_true", help="print its build flags and source files, one a line")
    add_play_arguments(parser)
    add_browser_arguments(parser)


def run(args: argparse.Namespace) -> int:
    stories = bundled.build_arguments()
    if args.name not in stories:
        raise CommandError(f"there is no demo {args.name!r}; choose from {', '.join(stories)}")
    arguments = ["-t", "web", *stories[args.name]] if args.web else stories[args.name]
    if args.sources:
        print(*arguments, sep="\n")
    elif args.output:
        if args.output.suffix.lower() == ".dg":
            raise CommandError(f"the output {args.output} is named as a source file; -o takes a name like story.z8")
        args.output.parent.mkdir(parents=True, exist_ok=True)
        write_whole(args.output, _compiled(arguments, args.output))
    elif args.web:
        serve_page(_cached(f"{args.name}-web", arguments), args)
    else:
        play_story(_cached(args.name, arguments), args.name, args, other_builds=partial(released.find, args.name))
    return 0


def _cached(name: str, arguments: list[str]) -> bytes:
    cached = bundled.cached_story(name)
    story = cached.load()
    if story is None:
        story = _compiled(arguments)
        cached.store(story)
    return story


def _compiled(arguments: list[str], output: Path | None = None) -> bytes:
    from dgz.cli.arguments.sources import add_source_arguments, build_or_stop, misleading_name, options_from, show

    parser = argparse.ArgumentParser()
    add_source_arguments(parser)
    args = parser.parse_args(arguments)
    if output:
        show(misleading_name(output, args.format, takes_format=False), args)
    return build_or_stop(args, options_from(args)).file
