"""Builds a story, plays a script, and shows where the instructions and the heap words go.

The counts are exact. A predicate's figures leave out the predicates that it queries. They include its share of the
support code: unification, printing, collecting garbage and so on.
"""

import argparse
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from dgz.cli.arguments.scripted import add_script_arguments, script_from
from dgz.cli.arguments.sources import add_source_arguments, build_or_stop, number_in, options_from
from dgz.cli.commands.dis import routines_or_stop
from dgz.cli.console import columns, counted, printable, progress
from dgz.cli.errors import CommandError
from dgz.pipeline import Build
from dgz.workbench.debug.listing import listing
from dgz.workbench.debugmap import DebugMap
from dgz.workbench.measure.profiler import Profile, profile
from dgz.workbench.scripts import describe_turn
from dgz.workbench.target import Target

Row = tuple[str, str]  # a name and its place in the source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("profiling")
    add = group.add_argument
    add("--script", type=Path, action="append", dest="scripts", metavar="FILE", help="commands to play, one a line")
    add("--by", choices=("predicate", "rule", "routine"), default="predicate", help="what a row stands for")
    add("--sort", choices=("instructions", "heap"), default="instructions")
    add("--top", type=number_in(range(1 << 20)), default=25, metavar="N", help="rows to show; 0 for all (default: 25)")
    add("--turn", type=number_in(range(1 << 24)), metavar="LINE", help="count only this line's turn; 0 is the opening")
    add("--code", action="append", metavar="PREDICATE", help="list its Z-code with counts, instead of the table")
    add_script_arguments(group, "for the random numbers", parallel=False)
    add_source_arguments(parser)


def run(args: argparse.Namespace) -> int:
    args.script, *others = args.scripts or [None]
    if others:
        raise CommandError("a profile is of one script, so give --script once")
    script = script_from(args.script)
    if (args.turn or 0) > len(script):
        raise CommandError(f"there is no turn {args.turn}: the script has {counted(len(script), 'line')}")
    built = build_or_stop(args, replace(options_from(args), share_code=False))
    debug_map = DebugMap.of(built)
    shown = routines_or_stop(args.code or [], debug_map)
    with progress() as show:
        show("Playing the script...")
        found = profile(Target.of(built), debug_map, script, args.seed, args.turn_limit, args.turn)
    if found.ending.lines_sent < (args.turn or 0):
        raise CommandError(f"there is no turn {args.turn}: the story ends at line {found.ending.lines_sent}")

    print(printable(_summary(found, script, args)), end="\n\n")
    if shown:
        for address, line in listing(built.story.data, debug_map, shown):
            print(f"{found.executions.get(address) or '':>9}  {line}".rstrip())
    else:
        print(_table(found, debug_map, built, args))
    if found.ending.fault:
        raise CommandError(f"{describe_turn(args.script, script, found.ending.lines_sent)}: {found.ending.fault}")
    return 0


def _summary(found: Profile, script: list[str], args: argparse.Namespace) -> str:
    totals = f"{counted(found.executions.total(), 'instruction')} and {counted(found.heap_words.total(), 'heap word')}"
    if args.turn is not None:
        return f"{totals} {describe_turn(args.script, script, args.turn)}."
    most = max(found.turns)
    slowest = describe_turn(args.script, script, found.turns.index(most))
    return f"{totals} in {counted(len(found.turns), 'turn')}.\nThe slowest takes {most:,} instructions, {slowest}."


def _table(found: Profile, debug_map: DebugMap, built: Build, args: argparse.Namespace) -> str:
    row_of = _grouping(args.by, debug_map, built)
    words = _summed(found.heap_words, row_of)
    if args.by == "routine":
        instructions = _summed(found.executions, row_of)
        beside = Counter({(name, ""): found.executions[start + 1] for start, name in debug_map.routines.items()})
    else:
        beside = _summed(found.support, row_of)
        in_rules = Counter({at: count for at, count in found.executions.items() if debug_map.places(at)})
        instructions = _summed(in_rules, row_of) + beside

    order = sorted(instructions, key=lambda row: (-instructions[row], row))
    if args.sort == "heap":
        order.sort(key=lambda row: -words[row])
    shown, rest = order[: args.top or None], order[args.top or len(order) :]
    groups = [([row], row) for row in shown]
    if rest:
        groups.append((rest, (counted(len(rest), "other"), "")))
    rows: list[list[str | int]] = [
        ["instructions", "", "calls" if args.by == "routine" else "in support", "heap words", args.by, ""]
    ]
    for members, label in groups:
        cost, other, heap = (sum(counts[row] for row in members) for counts in (instructions, beside, words))
        rows.append([cost, f"{cost / instructions.total():.1%}", other, heap, *label])
    return columns(rows, ">>>><<")


def _grouping(by: str, debug_map: DebugMap, built: Build) -> Callable[[int], Row]:
    homes = {each.name: each.rules[0].span for each in built.program.predicates if each.rules}

    def row_of(address: int) -> Row:
        if by == "routine":
            return debug_map.routine_at(address) or "the start", ""
        if not (places := debug_map.places(address)):
            return "the start", ""
        predicate, file, line = places[0]
        if by == "rule":
            if file:
                return f"({predicate})", f"{file}:{line}"
            return f"({predicate})", "choosing a rule" if predicate in homes else ""
        home = homes.get(predicate)
        return f"({predicate})", f"{home.path}:{home.line}" if home and home.line else "built in"

    return row_of


def _summed(counts: Counter[int], row_of: Callable[[int], Row]) -> Counter[Row]:
    sums: Counter[Row] = Counter()
    for address, count in counts.items():
        sums[row_of(address)] += count
    return sums
