"""Moves the compiler's thresholds, so that small programs take the paths that otherwise only large ones do."""

from contextlib import ExitStack
from random import Random
from types import SimpleNamespace
from unittest import mock

# No value of these may change what a program prints.
THRESHOLDS = {
    "lower.rules.MOST_GOALS_REPEATED": [0, 4],
    "lower.indexing.FEWEST_TURNS": [2],
    "lower.indexing.FEWEST_SEARCHED": [2],
    "lower.fixpoint.SMALL": [0, 3],
    "lower.fixpoint.MEDIUM": [1, 8],
    "lower.fixpoint.MOST_FINE_VARIANTS": [1],
    "lower.fixpoint.MOST_OUTPUT_PATTERNS": [0, 1],
    "lower.fixpoint.MOST_TRANSLATIONS": [1, 2],
    "lower.indexing.MOST_COPIES": [1],
    "lower.symbolic.MOST_PAIRS_WALKED": [2],
    "lower.symbolic.MOST_SLOTS_JOINED": [2],
    "lower.sections.LONGEST_BODY": [SimpleNamespace(goals=41, choices=5)],
    "lower.sections.FULL_SECTION": [SimpleNamespace(goals=4, choices=2)],
    "codegen.plan.inlining.MOST_OPEN_CHOICES": [1],
    "codegen.plan.inlining.MOST_MOVED_IN": [10],
    "codegen.passes.spilled_locals.LARGEST_TABLE": [0],
    "codegen.passes.spacing.states.MOST_SWEEPS": [1],
    "zcode.opt.dead_code.MOST_SWEEPS": [1],
    "codegen.plan.inlining.LARGEST_ONLY_USE": [0],
    "codegen.plan.inlining.MOST_IN_TAIL_CYCLE": [0],
    "codegen.plan.inlining.MOST_LOCALS": [0, 40],
    "codegen.plan.inlining.NO_LARGER_THAN_A_CALL": [0, 12],
    "codegen.emit.routine.SMALLEST_WRAPPED": [0],
    "codegen.plan.storage.ATTRIBUTES": [0],
    "codegen.plan.storage.MOST_GLOBALS": [0],
    "codegen.emit.switches.FEWEST_SCANNED": [4],
    "codegen.emit.switches.MOST_COMPARISONS": [1],
    "zcode.regalloc.recycle.SHORTEST_ROUTINE": [0],
    "codegen.build.OTHER_MEMORY": [65535],  # tables and constant lists move into code
}


def strain(seed):
    """Some of the thresholds, with a value for each."""
    random = Random(seed)
    return {name: random.choice(values) for name, values in THRESHOLDS.items() if random.random() < 0.4}


def strained(thresholds):
    """A context in which the compiler has these thresholds."""
    patches = ExitStack()
    for name, value in thresholds.items():
        patches.enter_context(mock.patch(f"dgz.{name}", value))
    return patches
