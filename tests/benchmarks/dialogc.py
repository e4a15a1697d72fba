"""dgz against dialogc: cycles, paging, size, time on Frotz, room and time to compile. See docs/performance.md."""

import os
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

from dgz.cli.console import columns
from dgzvm import Machine
from tests.benchmarks.compilers import FROTZ, both_compilers, on_frotz

CLOAK, STAIRS, GOSLING = "Cloak of Darkness", "The Impossible Stairs", "Miss Gosling's Last Case"
GAMES = {
    CLOAK: (["test/cloak/cloak.dg", "stdlib.dg"], "test/cloak/win.in"),
    STAIRS: (["test/impossible/ImpossibleStairs.dg", "stdlib.dg"], "test/impossible/impossible.in"),
    GOSLING: (["test/gosling/gosling_complete_unicode.dg"], "test/gosling/gosling.in"),
}
FORUM_FILES = ["forum-generator.dg", "forum-driver.dg"]
FORUM_PUZZLES = ["16 8 20", "27 13 30"]
FROTZ_ROUNDS = 15
COMPILE_ROUNDS = 12  # a build of seconds seldom finds a busy machine quiet throughout
ROOM_SEEDS = range(1, 6)


class Comparison:
    def __init__(self, home, dialogc, folder):
        self.home = home
        self.folder = folder
        self.compilers = both_compilers(dialogc, folder)
        self.rows = [["measure", "dgz", "dialogc", "ratio", "target", ""]]
        self.differing = []

    def add(self, measure, figures, most=None, *, least=None, ratio=None):
        """`most` bounds the ratio, and `least` dgz's own figure."""
        ratio = ratio or figures[0] / figures[1]
        shown = [f"{figure:.3f} s" if isinstance(figure, float) else figure for figure in figures]
        target = f"<= {most:g}" if most else f">= {least}" if least else ""
        missed = (most and ratio > most) or (least and figures[0] < least)
        self.rows.append([measure, *shown, f"{ratio:.3f}", target, "MISSED" if missed else ""])

    def add_each(self, title, pairs, each=None, mean=None):
        for name, figures in pairs.items():
            self.add(f"{title}, {name}", figures, each)
        if mean:
            ratio = geometric_mean(ours / theirs for ours, theirs in pairs.values())
            self.add(f"{title}, geometric mean", ["", ""], mean, ratio=ratio)

    def played(self, name, stories, script):
        """The counters of dgz's story and of dialogc's."""
        (ours, our_counters), (theirs, their_counters) = (
            compiler.play(story, script) for compiler, story in zip(self.compilers, stories, strict=True)
        )
        if ours != theirs:
            self.differing.append(name)
        return our_counters, their_counters

    def sources(self, game):
        return [self.home / file for file in GAMES[game][0]]

    def games(self):
        ours, theirs = self.compilers
        plain, tuned, small, seconds = {}, {}, {}, {}
        for name, (_, walkthrough) in GAMES.items():
            script, files = (self.home / walkthrough).read_text(encoding="utf-8"), self.sources(name)
            story, peer = ours.build(files), theirs.build(files)
            plain[name] = self.played(name, [story, peer], script)
            tuned[name] = self.played(name, [ours.build(files, "--tune", self.first_half(script)), peer], script)
            small[name] = self.played(name, [ours.build(files, "-Os"), peer], script)
            if FROTZ and name != CLOAK:
                rounds = [[on_frotz(each, script)[1] for each in (story, peer)] for _ in range(FROTZ_ROUNDS)]
                seconds[name] = list(map(min, zip(*rounds, strict=True)))

        def counted(figure, builds=plain):
            return {name: [each[figure] for each in pair] for name, pair in builds.items()}

        self.add_each("cycles", counted("cycles"), mean=0.155)
        self.add_each("cycles with --tune", counted("cycles", tuned), mean=0.135)
        self.add_each("page faults", counted("page_faults"), mean=0.45)
        self.add_each("page faults with --tune", counted("page_faults", tuned), mean=0.28)
        self.add_each("story bytes", counted("story_bytes"), mean=0.7)
        self.add_each("story bytes with -Os", counted("story_bytes", small), mean=0.6)
        self.add_each("cycles with -Os", counted("cycles", small), mean=0.35)
        self.add_each("instructions", counted("instructions"), mean=0.15)
        self.add_each("worst turn", counted("worst_turn"), each=0.19)
        self.add_each("time on Frotz", seconds, each=0.31)
        self.add_each("dynamic bytes", counted("dynamic_bytes"), each=1.1)

    def first_half(self, script):
        """To tune on, so that the second half is new to the compiler."""
        lines, path = script.splitlines(keepends=True), Path(self.folder, "half.in")
        path.write_text("".join(lines[: (len(lines) + 1) // 2]), encoding="utf-8")
        return path

    def forum(self, files):
        stories = [compiler.build(files, "-H", "8000") for compiler in self.compilers]
        for puzzle in FORUM_PUZZLES:
            pair = self.played(f"the forum listing, {puzzle}", stories, puzzle)
            self.add(f"instructions, forum listing, {puzzle}", [each["instructions"] for each in pair], 0.25)
        for heap, least in [("1000", 27), ("8190", 200)]:
            people = [most_people(compiler.build(files, "-H", heap)) for compiler in self.compilers]
            self.add(f"people held, forum listing, -H {heap}", people, least=least)

    def compiling(self):
        (ours, theirs), files = self.compilers, self.sources(STAIRS)
        rounds = [
            [ours.timed_build(files)[1], ours.timed_build(files, "-O0")[1], theirs.timed_build(files)[1]]
            for _ in range(COMPILE_ROUNDS)
        ]
        optimised, quick, peer = map(min, zip(*rounds, strict=True))
        self.add(f"compiling {STAIRS}", [optimised, peer], 45)
        self.add(f"compiling {STAIRS}, -O0", [quick, peer], 30)


def most_people(story):
    """The largest puzzle that comes out under every seed, by doubling and then halving."""

    def holds(people):
        line = f"{people} {people // 2} {people + 3}\n"
        texts = (on_frotz(story, line, s)[0] if FROTZ else Machine(story, seed=s).play(line) for s in ROOM_SEEDS)
        return all("Knaves:" in text and "Fatal error" not in text for text in texts)

    held = 6
    while holds(2 * held):
        held *= 2
    too_many = 2 * held
    while held + 1 < too_many:
        middle = (held + too_many) // 2
        held, too_many = (middle, too_many) if holds(middle) else (held, middle)
    return held


def compare_with_dialogc():
    home = Path(os.environ.get("DIALOG_HOME", "")).resolve()
    dialogc = shutil.which("dialogc", path=home / "src")
    if dialogc is None:
        print("Not compared: set DIALOG_HOME to a checkout of Dialog-IF/dialog with dialogc built")
        return
    forum = [Path(os.environ.get("FORUM_HOME", ""), name) for name in FORUM_FILES]
    with tempfile.TemporaryDirectory() as folder:
        comparison = Comparison(home, dialogc, folder)
        comparison.games()
        if all(path.exists() for path in forum):
            comparison.forum(forum)
        else:
            print(f"The forum listing is left out: set FORUM_HOME to a folder with {' and '.join(FORUM_FILES)}")
        comparison.compiling()
    print(columns(comparison.rows, "<>>><<"))
    print("Cycles and page faults are modelled. The Å-machine, measured apart, takes 0.10 to 0.12 of dialogc's cycles.")
    if not FROTZ:
        print("Frotz is not timed: that needs dfrotz")
    if comparison.differing:
        sys.exit(f"The transcripts differ for {', '.join(comparison.differing)}")
    print("The transcripts of the two compilers' stories are the same.")
