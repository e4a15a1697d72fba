"""What each process of a run does. One that is spawned, and not forked, cannot import it from __main__."""

import gc

from tests.fuzz.judging import extent, failure, try_programs
from tests.fuzz.programs import generate


def collect_seldom():
    """Python's cycle collector would otherwise take a good part of the time."""
    gc.set_threshold(200_000, 2, 5)


def judge(story):
    setting, seeds = story
    trials = try_programs([generate(seed, setting) for seed in seeds], setting)
    return [(failure(trial), extent(trial)) for trial in trials]
