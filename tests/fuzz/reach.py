"""Measures which branches of lowering, code generation and the support routines the programs reach."""

import sys
from collections import defaultdict
from dataclasses import replace
from importlib.resources import files
from itertools import pairwise
from unittest import mock

import coverage

from dgz import codegen, lower, optimise
from dgz.codegen import lib
from dgz.zcode import zasm
from dgzvm.probes import Probes
from tests.fuzz.builds import build, outcomes
from tests.fuzz.judging import MOST_INSTRUCTIONS
from tests.fuzz.playing import Outcome, Player
from tests.fuzz.programs import generate

MEASURED = [lower, optimise, codegen]


def report_reach(stories):
    """Prints what the programs of these stories miss."""
    python = coverage.Coverage(data_file=None, branch=True, include=[f"{each.__path__[0]}/*" for each in MEASURED])
    routines = SupportReach()
    with python.collect(), routines.marking_lines():
        for setting, seeds in stories:
            unmerged = replace(setting, options=replace(setting.options, share_code=False))
            outcomes(routines.compile, [generate(seed, setting) for seed in seeds], unmerged, MOST_INSTRUCTIONS)
    python.report(show_missing=True, skip_covered=True, file=sys.stdout)
    routines.report()


class SupportReach:
    """Each is a set of (file, line number). A branch is in `taken`, `passed` or both."""

    def __init__(self):
        self.executed, self.taken, self.passed = set(), set(), set()

    def marking_lines(self):
        """A context in which each instruction of a support routine has its line as its origin."""
        parse = zasm._RoutineParser._instruction

        def marked(parser, tokens, line):
            instruction = parse(parser, tokens, line)
            instruction.origin = line
            return instruction

        return mock.patch.object(zasm._RoutineParser, "_instruction", marked)

    def compile(self, source, setting):
        built = build(source, setting)
        if isinstance(built, Outcome):
            return built
        probes = Probes(count_executions=True)
        probes.executions = _Trace(self, built.story.origins)
        return Player(built.file, probes)

    def report(self):
        reached = total = 0
        for path in sorted(files(lib).rglob("*.zasm")):
            missing = defaultdict(list)
            for routine, number, is_branch in _instructions(path):
                place = path.name, number
                ways = {" taken": self.taken, " passed": self.passed} if is_branch else {"": self.executed}
                missed = [way for way, places in ways.items() if place not in places]
                total, reached = total + len(ways), reached + len(ways) - len(missed)
                if missed:
                    missing[routine].append(f"{number}{missed[0] if place in self.executed else ''}")
            for routine, numbers in missing.items():
                print(f"{path.name} {routine}: {', '.join(numbers)}")
        print(f"support routines: {reached} of {total} instructions and ways out of branches, {reached / total:.0%}")


class _Trace(dict):
    """Stands in for the interpreter's counts by address, and so sees the instructions in the order that they run."""

    def __init__(self, reach, origins):
        self._reach = reach
        self._lines = {
            address: ((origin.file, origin.number), end)
            for (address, origin), (end, _) in pairwise([*origins, (0, None)])
            if isinstance(origin, zasm.Line)
        }
        self._last, self._start, self._end = None, 0, 0

    def __getitem__(self, address):
        return 0

    def __setitem__(self, address, count):
        if self._last and self._start < address < self._end:
            return  # the jump that a far branch needs
        if self._last:
            (self._reach.passed if address == self._end else self._reach.taken).add(self._last)
        self._start, (self._last, self._end) = address, self._lines.get(address, (None, 0))
        self._reach.executed.add(self._last)


def _instructions(path):
    """Yields the routine and line number of each instruction, and whether it branches."""
    routine = None
    for number, text in enumerate(path.read_text(encoding="utf-8").split("\n"), 1):
        tokens = zasm.Line(path.name, number, text).tokens()
        if tokens and tokens[0] in ("routine", "table"):
            routine = tokens[1] if tokens[0] == "routine" else None
        elif routine and tokens and text[0] == " " and not tokens[-1].endswith(":"):
            yield routine, number, tokens[-1][0] == "?" and "jump" not in tokens
