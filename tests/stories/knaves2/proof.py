"""Plays every seed for 20 to 27 people in the pocket edition, on Frotz, and prints the worst cases.

The independent checker reads one puzzle in 256. The exit status is 1 unless every puzzle is printed to its end.

Each batch of seeds is recorded when it is done, so an interrupted run goes on where it stopped. The records belong
to one story file.
"""

import argparse
import hashlib
import json
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from dgz.workbench.measure.fitting import Case, Fitter, flags_of
from dgzvm.atomic import write_whole
from tests.stories.knaves2 import frotz
from tests.stories.knaves2.player import pocket
from tests.stories.knaves2.reading import NAME, read_puzzle, read_solution
from tests.stories.knaves2.solving import GRADES, check_recipe
from tests.tools import ROOT

SIZES = range(20, 28)
SEEDS = 16_384
SEEDS_IN_A_BATCH = 1024
CHECK_ONE_IN = 256
MENTION = re.compile(f"{NAME}|I am")


class Batch(NamedTuple):
    recipe: str
    seeds: range


class Testimony(NamedTuple):
    """Its size is what varies from seed to seed, and it is most of what the heaps hold."""

    mentions: int
    command: str


def recipe_for(kind, people):
    return f"{people} {people // 2} {people + 3}" if kind == "classic" else f"{kind} {people}"


def largest_testimony(story, batch):
    """Plays the batch. Raises DoesNotFit, or AssertionError if the checker finds fault with a puzzle."""
    requests = [f"new {batch.recipe} seed {seed}" for seed in batch.seeds]
    checked = set(requests[::CHECK_ONE_IN])
    script = [command for request in requests for command in [request, "solution"][: 1 + (request in checked)]]
    answers, testimonies = iter(frotz.answers(story, script)), []
    for request in requests:
        puzzle = next(answers)
        if not puzzle.endswith(f"type: {request}"):
            raise frotz.DoesNotFit(f"`{request}` gave no whole puzzle: {puzzle[-100:]}")
        if request in checked:
            check_recipe(read_puzzle(puzzle), read_solution(next(answers)), batch.recipe)
        testimonies.append(Testimony(len(MENTION.findall(puzzle.rpartition("”")[0])), request))
    return max(testimonies)


def needs_of(built, request):
    """The least heaps and the stack for a puzzle and all that can be asked about it, measured on dgzvm."""
    script = [request, "hint", "hint", "look", "links", "explain"]
    fitter = Fitter([script], [Case(0, 1)], turn_limit=100_000_000, workers=1, show=lambda _: None)
    measured = fitter.measure(built)
    if not measured.runs[0].fits:
        raise frotz.DoesNotFit(f"`{script[measured.runs[0].turn - 1]}` does not fit after `{request}`")
    return f"{flags_of(fitter.smallest(measured).built.options)} and {measured.runs[0].peaks['stack']} words of stack"


def prove(built, kinds, sizes, seeds, jobs, records):
    folder = records / hashlib.sha256(built.file).hexdigest()[:12]
    folder.mkdir(parents=True, exist_ok=True)

    def recorded(batch):
        record = folder / f"{batch.recipe} {batch.seeds[0]} {batch.seeds[-1]}.json".replace(" ", "-")
        if not record.exists():
            write_whole(record, json.dumps(largest_testimony(built.file, batch)).encode())
        return batch.recipe, Testimony(*json.loads(record.read_bytes()))

    print(f"The story has {len(built.file):,} bytes, {built.story.dynamic_bytes:,} of them dynamic.")
    print(f"It is built with {flags_of(built.options)}, and its records are in {folder}.", flush=True)
    pool = ThreadPoolExecutor(jobs)
    try:
        outcomes = {kind: pool.map(recorded, batches_of(kind, sizes, seeds)) for kind in kinds}
        for kind in kinds:
            print()
            largest = []
            for recipe, results in groupby(outcomes[kind], key=lambda result: result[0]):
                largest.append(max(testimony for _, testimony in results))
                print(f"new {recipe}: {len(seeds):,} seeds fit, with up to {largest[-1].mentions} names", flush=True)
            worst = max(largest).command
            print(f"The largest, `{worst}`, needs {needs_of(built, worst)}.", flush=True)
    finally:
        pool.shutdown(cancel_futures=True)
    print(f"\nAll {len(kinds) * len(sizes) * len(seeds):,} puzzles fit.")


def batches_of(kind, sizes, seeds):
    starts = range(0, len(seeds), SEEDS_IN_A_BATCH)
    return [Batch(recipe_for(kind, people), seeds[at : at + SEEDS_IN_A_BATCH]) for people in sizes for at in starts]


def main(arguments=None):
    parser = argparse.ArgumentParser(prog="make proof", description=__doc__)
    add = parser.add_argument
    add("--kinds", nargs="+", choices=["classic", *GRADES], default=GRADES, help="(default: the three grades)")
    add("--sizes", nargs="+", type=int, default=SIZES, metavar="PEOPLE")
    add("--seeds", type=int, default=SEEDS, metavar="N", help="play only the first N")
    add("--jobs", type=int, default=os.cpu_count(), metavar="N", help="interpreters to run at once")
    add("--records", type=Path, default=ROOT / "build/proof", metavar="FOLDER")
    args = parser.parse_args(arguments)
    if not 1 <= args.seeds <= SEEDS:
        parser.error(f"--seeds must be from 1 to {SEEDS}")
    if args.jobs < 1:
        parser.error("--jobs must be at least 1")
    try:
        prove(pocket(), args.kinds, args.sizes, range(args.seeds), args.jobs, args.records)
    except frotz.DoesNotFit as failure:
        print(f"Not proved: {failure}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
