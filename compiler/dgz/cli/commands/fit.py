"""Builds a story, plays scripts under several seeds, and reports the memory it used and the least that would do.

Given a story file, it measures only the stack and dynamic memory. The exit status is 1 if something does not fit.
"""

import argparse
import sys
from pathlib import Path
from typing import Final

from dgz.cli.arguments.scripted import add_script_arguments, script_from
from dgz.cli.arguments.sources import SUFFIX_FORMATS, add_source_arguments, build_or_stop, number_in, options_from
from dgz.cli.console import columns, counted, printable, progress
from dgz.cli.errors import CommandError
from dgz.codegen.passes.stack_bound import OZMOO_FRAME
from dgz.language.runtime_errors import HEAP_FLAGS, HEAP_NAMES, describe_error
from dgz.pipeline import Build
from dgz.workbench.measure import c64
from dgz.workbench.measure.fitting import Case, Fitted, Fitter, flags_of
from dgz.workbench.measure.memory_use import Run, Stack
from dgz.workbench.scripts import describe_turn
from dgz.zcode.link.memory import MOST_ADDRESSABLE
from dgzvm import StoryError
from dgzvm.formats.story import Story, load_story

STORY_SUFFIXES: Final = {*SUFFIX_FORMATS, ".dat"}
MOST_LISTED: Final = 10
NOTABLY_SLOWER: Final = 1.05


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("fitting")
    add = group.add_argument
    add("--script", type=Path, action="append", metavar="FILE", help="commands to play, one a line; may be repeated")
    add("--seeds", type=number_in(range(1, 1_000_001)), default=10, metavar="N", help="runs of each (default: 10)")
    add("--no-search", action="store_true", help="only measure; do not look for the smallest heaps")
    add("--machine", choices=["c64"], help="check against the limits of Ozmoo on a Commodore 64")
    add_script_arguments(group, "that of the first run", parallel=True)
    add_source_arguments(parser)


def run(args: argparse.Namespace) -> int:
    formats = [args.format, *(SUFFIX_FORMATS.get(file.suffix.lower()) for file in args.files)]
    if args.machine and "web" in formats:
        raise CommandError("a web page cannot run on that machine; use -t z5 or -t z8")
    paths = list(dict.fromkeys(args.script or [None]))
    scripts = [script_from(path) for path in paths]
    if any(file.suffix.lower() in STORY_SUFFIXES for file in args.files):
        built, story = None, _story_file(args.files)
    else:
        built = build_or_stop(args, options_from(args))
        story = load_story(built.story.data)
    layout = c64.Layout.of(story) if args.machine else None
    stack = _stack(args)
    seeds = range(args.seed, args.seed + args.seeds)
    cases = [Case(script, seed) for script in range(len(scripts)) for seed in seeds]
    with progress() as show:
        fitter = Fitter(scripts, cases, args.turn_limit, args.jobs, show, stack)
        runs = fitter.measure(built).runs if built else fitter.measure_file(story.data)
        show("")
        loads = layout is None or layout.fits
        fitting = sum(run.fits for run in runs) if loads else 0
        which = f"seeds {seeds[0]} to {seeds[-1]}" if len(seeds) > 1 else f"seed {seeds[0]}"
        print(f"{fitting} of {counted(len(cases), 'run')} fit, under {which}.\n")
        print(_table(built, runs, stack, story, layout), flush=True)
        if layout:
            _report_on_c64(layout, built, has_script=bool(args.script))
        for index, path in enumerate(paths):
            of_script = [run for case, run in zip(cases, runs, strict=True) if case.script == index]
            _complain(of_script, scripts[index], path, has_sources=built is not None)
        if built and not args.no_search and not any(run.fault for run in runs):
            measured = Fitted(built, runs)
            advice = _advice(measured, fitter.smallest(measured), on_c64=layout is not None)
            show("")
            print(f"\n{advice}")
    return 0 if fitting == len(cases) else 1


def _story_file(files: list[Path]) -> Story:
    if len(files) > 1:
        raise CommandError("give one story file alone, or else the sources of a story")
    try:
        return load_story(files[0])
    except StoryError as problem:
        raise CommandError(printable(str(problem))) from problem


def _stack(args: argparse.Namespace) -> Stack:
    if args.machine and args.stack >= c64.STACK_WORDS:
        return Stack(c64.STACK_WORDS, OZMOO_FRAME, c64.MOST_STACK_USED)
    return Stack.of_size(args.stack)


def _table(built: Build | None, runs: list[Run], stack: Stack, story: Story, layout: c64.Layout | None) -> str:
    sizes = {}
    if built:
        sizes = {heap: getattr(built.options, heap) for heap in HEAP_NAMES} | {"aux": built.story.symbols["AUX_SIZE"]}
    sizes["stack"] = stack.size
    rows: list[list[str | int]] = [["", "peak", "limit", "", "", "seed"]]
    for name, size in sizes.items():
        worst = max(runs, key=lambda run: (run.full_heap == name, run.peaks[name]))
        label = f"{HEAP_NAMES[name]} ({HEAP_FLAGS[name]})" if name in HEAP_NAMES else "call stack"
        peak = size if worst.full_heap == name else worst.peaks[name]
        rows.append([label, peak, size, "words", "FULL" if worst.full_heap == name else f"{peak / size:.0%}"])
        rows[-1].append(str(worst.seed))
    dynamic, most = story.static_base, layout.most_dynamic_bytes if layout else MOST_ADDRESSABLE
    rows.append(["dynamic memory", dynamic, most, "bytes", f"{dynamic / most:.0%}", ""])
    return columns(rows, "<>><>>")


def _report_on_c64(layout: c64.Layout, built: Build | None, has_script: bool) -> None:
    if layout.fits:
        print(f"\nOn a Commodore 64, {_residence(layout)}", flush=True)
    else:
        print(f"\nerror: on a Commodore 64, {_residence(layout)}", file=sys.stderr)
    if built and built.options.stack > c64.STACK_WORDS:
        print(f"Other commands may overflow its stack. With --stack {c64.STACK_WORDS} none can.", flush=True)
    elif not built and not has_script:
        print("Without --script, the stack was measured only up to the first prompt.", flush=True)


def _residence(layout: c64.Layout) -> str:
    if not layout.fits:
        excess = counted(layout.dynamic_bytes - layout.most_dynamic_bytes, "byte")
        return f"Ozmoo refuses the story: it has {excess} too many of dynamic memory."
    blocks = f"{layout.resident_blocks:,} of {counted(layout.static_blocks, 'block')}"
    paging = "it never pages" if layout.resident_blocks == layout.static_blocks else "the others are paged from disk"
    return f"{blocks} stay resident besides dynamic memory: {paging}."


def _complain(runs: list[Run], script: list[str], path: Path, has_sources: bool) -> None:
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
        if has_sources:
            lines.append("`dgz play` with the same files, flags, commands and --seed shows the rules at fault.")
        print("", *map(printable, lines), sep="\n", file=sys.stderr)


def _advice(measured: Fitted, smallest: Fitted | None, on_c64: bool) -> str:
    if smallest is None:
        return "No heaps that the Z-machine has room for would do."
    built, runs = smallest
    advice = f"Smallest heaps that would do: {flags_of(built.options)}"
    advice += f"\nThey make {built.story.dynamic_bytes:,} bytes of dynamic memory, with no margin for other commands."
    if on_c64:
        advice += f"\nWith them, {_residence(c64.Layout.of(load_story(built.story.data)))}"
    slowdown = sum(run.instructions for run in runs) / sum(run.instructions for run in measured.runs)
    if slowdown > NOTABLY_SLOWER and all(run.fits for run in measured.runs):
        advice += f"\nThe script then takes {slowdown:.2f} times the instructions, as more garbage is collected."
    return advice
