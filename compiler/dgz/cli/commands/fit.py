"""Builds a story, plays scripts under several seeds, and reports the memory it used and the least that would do.

The exit status is 1 if a run does not fit.
"""

import argparse
import sys
from pathlib import Path
from typing import Final

from dgz.cli.arguments.scripted import add_script_arguments, script_from
from dgz.cli.arguments.sources import add_source_arguments, build_or_stop, number_in, options_from
from dgz.cli.console import columns, counted, printable, progress
from dgz.codegen.passes.stack_bound import on_frotz
from dgz.language.runtime_errors import HEAP_FLAGS, HEAP_NAMES, describe_error
from dgz.workbench.measure.fitting import Case, Fitted, Fitter, flags_of
from dgz.workbench.measure.memory_use import Run
from dgz.workbench.scripts import describe_turn
from dgz.zcode.link.memory import MOST_ADDRESSABLE

MOST_LISTED: Final = 10
NOTABLY_SLOWER: Final = 1.05


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("fitting")
    add = group.add_argument
    add("--script", type=Path, action="append", metavar="FILE", help="commands to play, one a line; may be repeated")
    add("--seeds", type=number_in(range(1, 1_000_001)), default=10, metavar="N", help="runs of each (default: 10)")
    add("--no-search", action="store_true", help="only measure; do not look for the smallest heaps")
    add_script_arguments(group, "that of the first run", parallel=True)
    add_source_arguments(parser)


def run(args: argparse.Namespace) -> int:
    paths = list(dict.fromkeys(args.script or [None]))
    scripts = [script_from(path) for path in paths]
    built = build_or_stop(args, options_from(args))
    seeds = range(args.seed, args.seed + args.seeds)
    cases = [Case(script, seed) for script in range(len(scripts)) for seed in seeds]
    with progress() as show:
        fitter = Fitter(scripts, cases, args.turn_limit, args.jobs, show)
        measured = fitter.measure(built)
        show("")
        failed = [run for run in measured.runs if not run.fits]
        which = f"seeds {seeds[0]} to {seeds[-1]}" if len(seeds) > 1 else f"seed {seeds[0]}"
        print(f"{len(cases) - len(failed)} of {counted(len(cases), 'run')} fit, under {which}.\n")
        print(_table(measured), flush=True)
        for index, path in enumerate(paths):
            runs = [run for case, run in zip(cases, measured.runs, strict=True) if case.script == index]
            _complain(runs, scripts[index], path)
        if not args.no_search and not any(run.fault for run in failed):
            advice = _advice(measured, fitter.smallest(measured))
            show("")
            print(f"\n{advice}")
    return 1 if failed else 0


def _table(measured: Fitted) -> str:
    built, runs = measured
    sizes = {heap: getattr(built.options, heap) for heap in HEAP_NAMES}
    sizes |= {"aux": built.story.symbols["AUX_SIZE"], "stack": on_frotz(built.options.stack)}
    rows: list[list[str | int]] = [["", "peak", "limit", "", "", "seed"]]
    for name, size in sizes.items():
        worst = max(runs, key=lambda run: (run.full_heap == name, run.peaks[name]))
        label = f"{HEAP_NAMES[name]} ({HEAP_FLAGS[name]})" if name in HEAP_NAMES else "call stack"
        peak = size if worst.full_heap == name else worst.peaks[name]
        rows.append([label, peak, size, "words", "FULL" if worst.full_heap == name else f"{peak / size:.0%}"])
        rows[-1].append(str(worst.seed))
    dynamic = built.story.dynamic_bytes
    rows.append(["dynamic memory", dynamic, MOST_ADDRESSABLE, "bytes", f"{dynamic / MOST_ADDRESSABLE:.0%}", ""])
    return columns(rows, "<>><>>")


def _complain(runs: list[Run], script: list[str], path: Path) -> None:
    errors = [
        f"error: seed {run.seed} does not fit, {describe_turn(path, script, run.turn)}: "
        + (f"the {HEAP_NAMES[run.full_heap]} is full" if run.full_heap else str(run.fault))
        for run in runs
        if not run.fits
    ]
    warnings = [
        f"warning: seed {run.seed}, {describe_turn(path, script, turn)}: {describe_error(code)}"
        for run in runs
        for code, turn in run.other_errors
    ]
    lines = []
    for problems in (errors, warnings):
        lines += problems[:MOST_LISTED]
        if len(problems) > MOST_LISTED:
            lines.append(f"... and {counted(len(problems) - MOST_LISTED, 'more seed')}")
    if lines:
        advice = "`dgz play` with the same files, flags, commands and --seed shows the rules at fault."
        print("", *map(printable, lines), advice, sep="\n", file=sys.stderr)


def _advice(measured: Fitted, smallest: Fitted | None) -> str:
    if smallest is None:
        return "No heaps that the Z-machine has room for would do."
    built, runs = smallest
    advice = f"Smallest heaps that would do: {flags_of(built.options)}"
    advice += f"\nThey make {built.story.dynamic_bytes:,} bytes of dynamic memory, with no margin for other commands."
    slowdown = sum(run.instructions for run in runs) / sum(run.instructions for run in measured.runs)
    if slowdown > NOTABLY_SLOWER and all(run.fits for run in measured.runs):
        advice += f"\nThe script then takes {slowdown:.2f} times the instructions, as more garbage is collected."
    return advice
