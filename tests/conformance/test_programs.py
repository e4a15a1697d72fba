"""Plays every program in tests/conformance/programs, built in each way, and compares its transcript.

NAME.dg is the program and NAME.txt what it must print, input included. NAME.in has the input, if any: a line for each
line or key that is asked for. NAME.opts has flags for `dgz build`. With DIALOG_HOME set, the transcripts are also
checked against dialogc's stories, except where the program has the comment "%% Unlike dialogc".
"""

from functools import lru_cache

import pytest

from dgzvm import Machine
from tests.conformance.building import DIALOG_HOME, MODES, PROGRAMS, beside, built, by_dialogc, story_with

SOURCES = sorted(PROGRAMS.glob("*.dg"))
SMALLEST_STACK = 1024
MOST_INSTRUCTIONS = 20_000_000


def transcript(story, source):
    machine = Machine(story, seed=1, limit=MOST_INSTRUCTIONS, stack_limit=SMALLEST_STACK, strict=True)
    return machine.play(beside(source, ".in"))


@lru_cache(maxsize=1)
def first_build(source):
    return built(source, beside(source, ".opts"))


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.stem)
def test_program_prints_its_transcript(source, mode):
    assert transcript(story_with(first_build(source), **MODES[mode]), source) == beside(source, ".txt")


if DIALOG_HOME:
    AGREED = [source for source in SOURCES if "%% Unlike dialogc" not in beside(source, ".dg")]

    @pytest.mark.parametrize("source", AGREED, ids=lambda source: source.stem)
    def test_dialogc_prints_the_same(source, tmp_path):
        story = by_dialogc(source, tmp_path, beside(source, ".opts"))
        assert transcript(story, source) == beside(source, ".txt")
