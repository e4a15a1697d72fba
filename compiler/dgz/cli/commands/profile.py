"""Builds a story, plays a script, and shows where the instructions and the heap words go.

The counts are exact. A predicate's figures leave out the predicates that it queries. They include its share of the
support code: unification, printing, collecting garbage and so on.

With --machine c64 it shows instead the modelled cycles and page faults of a Commodore 64, by turn and by predicate.
"""

import argparse
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Final

from dgz.cli.arguments.scripted import add_script_arguments, script_from
from dgz.cli.arguments.sources import add_source_arguments, build_or_stop, number_in, options_from
from dgz.cli.commands.dis import routines_or_stop
from dgz.cli.console import columns, counted, printable, progress
from dgz.cli.errors import CommandError
from dgz.cli.reports import c64_profile
from dgz.cli.reports.c64_profile import Row, first_rows
from dgz.pipeline import Build
from dgz.workbench.debug.listing import listing
from dgz.workbench.debugmap import DebugMap
from dgz.workbench.measure.c64 import Layout
from dgz.workbench.measure.c64_profiler import Cost, profile_on_c64
from dgz.workbench.measure.profiler import Profile, profile
from dgz.workbench.scripts import Ending, describe_turn
from dgz.workbench.target import Target
from dgzvm.formats.story import load_story

SORTS: Final = {None: ("instructions", "heap"), "c64": ("cycles", "faults")}  # by machine


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("profiling")
    add = group.add_argument
    add("--script", type=Path, action="append", dest="scripts", metavar="FILE", help="commands to play, one a line")
    add("--by", choices=("predicate", "rule", "routine"), default="predicate", help="what a row stands for")
    add("--sort", choices=SORTS[None] + SORTS["c64"], help="the order of the rows (default: instructions, or cycles)")
    add("--machine", choices=["c64"], help="model the cycles and page faults of Ozmoo on a Commodore 64")
    add("--top", type=number_in(range(1 << 20)), default=25, metavar="N", help="rows to show; 0 for all (default: 25)")
    add("--turn", type=number_in(range(1 << 24)), metavar="LINE", help="count only this line's turn; 0 is the opening")
    add("--code", action="append", metavar="PREDICATE", help="list its Z-code with counts, instead of the table")
    add_script_arguments(group, "for the random numbers", parallel=False)
    add_source_arguments(parser)
    # --machine would make this ambiguous.
    parser.add_argument("--m", dest="message_format", choices=("human", "json", "dialogc"), help=argparse.SUPPRESS)


def run(args: argparse.Namespace) -> int:
    args.script, *others = args.scripts or [None]
    if others:
        raise CommandError("a profile is of one script, so give --script once")
    script = script_from(args.script)
    if (args.turn or 0) > len(script):
        raise CommandError(f"there is no turn {args.turn}: the script has {counted(len(script), 'line')}")
    if args.sort not in (None, *SORTS[args.machine]):
        raise CommandError(f"--sort {args.sort} {'does not go with' if args.machine else 'needs'} --machine")
    options = options_from(args)
    if args.machine and options.format == "web":
        raise CommandError("a web page does not run on a Commodore 64; profile with -t z8")
    # Paging depends on where everything lies, so a machine is given the very story that `dgz build` makes.
    built = build_or_stop(args, options if args.machine else replace(options, share_code=False))
    debug_map = DebugMap.of(built)
    shown = routines_or_stop(args.code or [], debug_map)
    ending = (_show_c64 if args.machine else _show_counts)(built, debug_map, shown, script, args)
    if ending.fault:
        raise CommandError(f"{describe_turn(args.script, script, ending.lines_sent)}: {ending.fault}")
    return 0


def _show_counts(
    built: Build, debug_map: DebugMap, shown: set[int], script: list[str], args: argparse.Namespace
) -> Ending:
    with progress() as show:
        show("Playing the script...")
        found = profile(Target.of(built), debug_map, script, args.seed, args.turn_limit, args.turn)
    _check_turn(found.ending, args.turn)
    print(printable(_summary(found, script, args)), end="\n\n")
    if shown:
        _show_code(built, debug_map, shown, found.executions)
    else:
        print(_table(found, debug_map, built, args))
    return found.ending


def _show_c64(
    built: Build, debug_map: DebugMap, shown: set[int], script: list[str], args: argparse.Namespace
) -> Ending:
    zcode = built.story.data
    with progress() as show:
        show("Playing the script...")
        charge_to_rules = None if args.by == "routine" or shown else debug_map
        found = profile_on_c64(zcode, charge_to_rules, script, args.seed, args.turn_limit, args.turn)
    _check_turn(found.ending, args.turn)
    when = f"in {counted(len(found.turns), 'turn')}"
    if args.turn is not None:
        when = describe_turn(args.script, script, args.turn)
    total = Cost(found.cycles.total(), found.page_faults.total())
    print(printable(c64_profile.summary(total, when, Layout.of(load_story(zcode)))), end="\n\n")
    if shown:
        _show_code(built, debug_map, shown, found.page_faults if args.sort == "faults" else found.cycles)
        return found.ending
    by_faults = args.sort == "faults"
    if args.turn is None:
        print(c64_profile.turn_table(found.turns, script, by_faults, args.top), end="\n\n")
    row_of = _grouping(args.by, debug_map, built)
    costs = c64_profile.costs_by_row(_summed(found.cycles, row_of), _summed(found.page_faults, row_of))
    print(c64_profile.cost_table(costs, (args.by, ""), by_faults, args.top))
    return found.ending


def _check_turn(ending: Ending, turn: int | None) -> None:
    if ending.lines_sent < (turn or 0):
        raise CommandError(f"there is no turn {turn}: the story ends at line {ending.lines_sent}")


def _show_code(built: Build, debug_map: DebugMap, routines: set[int], figures: Counter[int]) -> None:
    for address, line in listing(built.story.data, debug_map, routines):
        print(f"{figures.get(address) or '':>9}  {line}".rstrip())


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
    rows: list[list[str | int]] = [
        ["instructions", "", "calls" if args.by == "routine" else "in support", "heap words", args.by, ""]
    ]
    for members, label in first_rows(order, args.top):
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
