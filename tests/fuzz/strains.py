"""Moves the compiler's thresholds, so that small programs take the paths that otherwise only large ones do."""

from contextlib import ExitStack
from random import Random
from unittest import mock

from dgz.analysis.sections import Load

# No value of these may change what a program prints.
THRESHOLDS = {
    "analysis.bodies.MOST_GOALS_REPEATED": [0, 4],
    "analysis.matching.FEWEST_TURNS": [2],
    "analysis.matching.FEWEST_SEARCHED": [2],
    "analysis.variants.SMALL": [0, 3],
    "analysis.variants.MEDIUM": [1, 8],
    "analysis.variants.MOST_FINE_VARIANTS": [1],
    "analysis.variants.MOST_OUTPUT_PATTERNS": [0, 1],
    "analysis.variants.MOST_TRANSLATIONS": [1, 2],
    "analysis.matching.MOST_COPIES": [1],
    "analysis.path.MOST_PAIRS_WALKED": [2],
    "analysis.path.MOST_SLOTS_JOINED": [2],
    "analysis.sections.LONGEST_BODY": [Load(goals=41, choices=5)],
    "analysis.sections.FULL_SECTION": [Load(goals=4, choices=2)],
    "codegen.inlining.MOST_OPEN_CHOICES": [1],
    "codegen.inlining.MOST_MOVED_IN": [10],
    "codegen.spills.LARGEST_TABLE": [0],
    "codegen.text_states.MOST_SWEEPS": [1],
    "zcode.dead.MOST_SWEEPS": [1],
    "codegen.inlining.LARGEST_ONLY_USE": [0],
    "codegen.inlining.MOST_IN_TAIL_CYCLE": [0],
    "codegen.inlining.MOST_LOCALS": [0, 40],
    "codegen.inlining.NO_LARGER_THAN_A_CALL": [0, 12],
    "codegen.routines.SMALLEST_WRAPPED": [0],
    "codegen.storage.ATTRIBUTES": [0],
    "codegen.storage.MOST_GLOBALS": [0],
    "codegen.switches.FEWEST_SCANNED": [4],
    "codegen.switches.MOST_COMPARISONS": [1],
    "zcode.recycle.SHORTEST_ROUTINE": [0],
    "codegen.story.OTHER_MEMORY": [65535],  # tables and constant lists move into code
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
