"""The options of the commands that play scripts."""

import argparse
from pathlib import Path

from dgz.cli.arguments.sources import number_in
from dgz.cli.errors import CommandError
from dgz.workbench.scripts import TURN_LIMIT, ScriptError, read_script
from dgz.workbench.workers import cores


def add_script_arguments(group: argparse._ArgumentGroup, seed_help: str, *, parallel: bool) -> None:
    add = group.add_argument
    add("--seed", type=number_in(range(1 << 31)), default=1, metavar="N", help=f"{seed_help} (default: 1)")
    add(
        "--turn-limit",
        type=number_in(range(1, 1 << 60)),
        default=TURN_LIMIT,
        metavar="N",
        help=f"give up on a turn after N instructions (default: {TURN_LIMIT:,})",
    )
    # --tune would make these two ambiguous.
    add("--t", "--tu", dest="turn_limit", type=number_in(range(1, 1 << 60)), help=argparse.SUPPRESS)
    if parallel:
        add("-j", "--jobs", type=number_in(range(1, 1025)), default=cores(), metavar="N", help="(default: every core)")


def script_from(path: Path | None) -> list[str]:
    try:
        return read_script(path) if path else []
    except ScriptError as error:
        raise CommandError(str(error)) from None
