"""Tries many generated programs, and gives a small example of each kind of failure: python -m tests.fuzz --help."""

import argparse
import multiprocessing
import os
import sys
from collections import Counter
from pathlib import Path

from tests.fuzz.builds import find_dialogc
from tests.fuzz.programs import generate
from tests.fuzz.reducing import example, reduced
from tests.fuzz.settings import stories
from tests.fuzz.worker import collect_seldom, judge

PROGRESS = 1000  # programs between two reports
LONGEST_WAIT = 600  # seconds for one story
STORIES_PER_PROCESS = 100  # the compiler and the interpreter keep caches, which would grow without end


def parse_arguments():
    parser = argparse.ArgumentParser(
        prog="python -m tests.fuzz",
        description="Compares builds of random programs with the evaluator, and with dialogc if DIALOG_HOME is set.",
    )
    parser.add_argument("--count", type=int, default=2000, help="how many programs (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0, help="of the first program; the next has the next number")
    parser.add_argument("--jobs", type=int, default=1, help="how many processes (default: %(default)s)")
    parser.add_argument("--most", type=int, help="stop after so many failures (default: go on)")
    parser.add_argument("--reduce", type=int, default=2, metavar="N", help="failures of each kind (default: 2)")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="write each failure there, as SEED.dg")
    parser.add_argument("--show", action="store_true", help="print the first program and what it does, and no more")
    parser.add_argument("--coverage", action="store_true", help="list what the programs do not reach, and no more")
    args = parser.parse_args()
    if (dialogc := find_dialogc()) and not dialogc.is_file():
        parser.error(f"DIALOG_HOME is set, but there is no {dialogc}")
    return args


def main():
    args = parse_arguments()
    chosen = list(stories(range(args.seed, args.seed + args.count)))
    if args.show:
        setting, seeds = chosen[0]
        print(example([generate(seeds[0], setting)], setting))
        return 0
    if args.coverage:
        from tests.fuzz.reach import report_reach

        report_reach(chosen)
        return 0
    passed, failed = Counter(), Counter()
    with multiprocessing.Pool(args.jobs, initializer=collect_seldom, maxtasksperchild=STORIES_PER_PROCESS) as pool:
        judged = pool.imap(judge, chosen)
        for setting, seeds in chosen:
            try:
                verdicts = judged.next(LONGEST_WAIT)
            except multiprocessing.TimeoutError:
                print(f"=== seeds {seeds[0]} to {seeds[-1]}: still running after {LONGEST_WAIT} s, with {setting}")
                failed["a story hangs"] += 1
                break
            for seed, (wrong, how_far) in zip(seeds, verdicts, strict=True):
                if wrong:
                    failed[wrong] += 1
                    print(f"=== seed {seed}: {wrong}, with {setting}", flush=True)
                    explain(seed, seeds, setting, failed[wrong] <= args.reduce, args.keep)
                else:
                    passed[how_far] += 1
            if args.most and failed.total() >= args.most:
                break
            if seeds.stop % PROGRESS == 0:
                print(f"to seed {seeds[-1]}: {summary(passed, failed)}", flush=True)
        else:
            pool.close()
            pool.join()
    print(f"{summary(passed, failed)}; {sum(os.times()[:4]):.0f} s of processor time")
    return 1 if failed else 0


def explain(seed, seeds, setting, reduces, folder):
    if reduces:
        text = example(*reduced([generate(each, setting) for each in seeds], seeds.index(seed), setting))
        print(text, flush=True)
    elif folder:
        text = example([generate(seed, setting)], setting)
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{seed}.dg").write_text(text, encoding="utf-8")


def summary(passed, failed):
    counts = [f"{count} {what}" for what, count in passed.most_common()]
    counts += [f"{count} FAILED: {what}" for what, count in failed.most_common()]
    return f"{passed.total() + failed.total()} programs: {'; '.join(counts)}"


if __name__ == "__main__":
    sys.exit(main())
