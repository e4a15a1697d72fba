"""Tries many generated programs, and prints a small example of each difference: python -m tests.fuzz --help."""

import argparse
import sys
import time
from collections import Counter
from random import Random

from tests.fuzz.builds import BUILDS, DIALOGC, REFERENCE, STRAINED, disagreement, find_dialogc, outcomes
from tests.fuzz.programs import generate, story_source
from tests.fuzz.strains import strain
from tests.fuzz.tree import shrink

# Programs in one story share the code of closures and built-ins, which is then less specialised.
BATCHES = [24, 8, 24, 4, 24, 2, 24, 1]
PROGRESS = 200  # programs between two reports


def main():
    parser = argparse.ArgumentParser(
        prog="python -m tests.fuzz",
        description="Compares the optimised, -O0 and always-collecting builds of random programs, "
        "and dialogc's too if DIALOG_HOME is set.",
    )
    parser.add_argument("--count", type=int, default=2000, help="how many programs (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0, help="of the first program; the next has the next number")
    parser.add_argument("--most", type=int, default=5, help="stop after so many differences (default: %(default)s)")
    parser.add_argument("--no-shrink", action="store_true", help="print only the seed of each difference")
    parser.add_argument("--show", action="store_true", help="print the first program, and do nothing else")
    args = parser.parse_args()
    if args.show:
        print(story_source([generate(Random(args.seed))]))
        return 0
    if (dialogc := find_dialogc()) and not dialogc.is_file():
        parser.error(f"DIALOG_HOME is set, but there is no {dialogc}")
    names = [*BUILDS, *([DIALOGC] if dialogc else [])]
    tally, started = Counter(), time.process_time()
    for seeds in batches(args.seed, args.count):
        programs = [generate(Random(seed)) for seed in seeds]
        for index, results in enumerate(outcomes(programs, names, strain(seeds[0]))):
            culprits = disagreement(results)
            tally["differ" if culprits else verdict(results)] += 1
            if culprits:
                print(f"=== seed {seeds[index]}: {' against '.join(culprits)}", flush=True)
                if not args.no_shrink:
                    explain(programs, seeds, index, culprits)
        if seeds[-1] // PROGRESS != (seeds[0] - 1) // PROGRESS:
            print(f"to seed {seeds[-1]}: {summary(tally)}", flush=True)
        if tally["differ"] >= args.most:
            break
    print(f"{', '.join(names)}; {time.process_time() - started:.0f} s; {summary(tally)}")
    return 1 if tally["differ"] else 0


def batches(seed, count):
    end = seed + count
    while seed < end:
        for size in BATCHES:
            if seed < end:
                yield range(seed, min(seed + size, end))
            seed += size


def verdict(results):
    """How far the comparison of builds that agree could go."""
    if results[REFERENCE].ending == "rejected":
        return "rejected by the compiler"
    if any(outcome.is_cut_short for outcome in results.values()):
        return "agree until out of room or time"
    if find_dialogc() and (DIALOGC not in results or results[DIALOGC].ending != "finished"):
        return "agree without dialogc"
    return "agree"


def summary(tally):
    return f"{tally.total()} programs, " + ", ".join(f"{count} {what}" for what, count in tally.most_common())


def explain(programs, seeds, index, culprits):
    """Prints the smallest programs, and the fewest thresholds, with which the difference remains."""
    thresholds = strain(seeds[0]) if STRAINED in culprits else {}

    def fails(batch):
        return disagreement(outcomes(batch, culprits, thresholds)[-1]) == culprits

    others = []
    if not fails([programs[index]]):
        others = programs[:index] + programs[index + 1 :]
        for other in list(others):
            if fails([*(fewer := [each for each in others if each is not other]), programs[index]]):
                others = fewer
        if not fails([*others, programs[index]]):
            print(f"It shows only among the seeds {seeds[0]} to {seeds[-1]}, in that order.", flush=True)
            return
    batch = [*others, shrink(programs[index], lambda program: fails([*others, program]))]
    for position in range(len(others)):
        batch[position] = shrink(batch[position], lambda new, at=position: fails([*batch[:at], new, *batch[at + 1 :]]))
    for name in list(thresholds):
        value = thresholds.pop(name)
        if not fails(batch):
            thresholds[name] = value
            print(f"%% with {name} = {value}")
    print(story_source(batch).removeprefix(story_source([])), end="")
    for name, outcome in outcomes(batch, culprits, thresholds)[-1].items():
        print(f"--- {name}\n{outcome}", flush=True)


if __name__ == "__main__":
    sys.exit(main())
