"""Lists the Z-code of a story file.

If `dgz build --debug-map` left a map beside the story, the list names the predicates and their source lines.
"""

import argparse
from pathlib import Path

from dgz.cli.arguments.project import built_story
from dgz.cli.console import printable
from dgz.cli.errors import CommandError
from dgz.workbench.debug.listing import listing, routines_named
from dgz.workbench.debugmap import DebugMap, DebugMapError
from dgz.workbench.signatures import signature
from dgzvm import StoryError
from dgzvm.formats.story import load_story


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("story", nargs="?", type=Path, metavar="STORY", help="a story file from any compiler (default: the project's)")
    add("--only", action="append", default=[], metavar="PREDICATE", help="list only its code; needs the debug map")
    add("--no-map", action="store_true", help="ignore the debug map")


def run(args: argparse.Namespace) -> int:
    args.story = args.story or built_story()
    try:
        zcode = load_story(args.story).data
        debug_map = None if args.no_map else DebugMap.beside(args.story, zcode)
        for _, line in listing(zcode, debug_map, routines_or_stop(args.only, debug_map)):
            print(line)
    except (StoryError, DebugMapError) as error:
        raise CommandError(printable(str(error))) from None
    return 0


def routines_or_stop(names: list[str], debug_map: DebugMap | None) -> set[int]:
    chosen = set()
    for name in names:
        if debug_map is None:
            raise CommandError("--only needs the story's debug map; `dgz build --debug-map` writes one")
        if not (found := routines_named(debug_map, name)):
            raise CommandError(f"the story has no code for ({signature(name)})")
        chosen |= found
    return chosen
