"""Plays every program in tests/conformance/programs, built in each way and on the evaluator.

NAME.dg is the program and NAME.txt what it must print, input included. NAME.in has the input, if any: a line for each
line or key that is asked for. NAME.opts has flags for `dgz build`. With DIALOG_HOME set, the transcripts are also
checked against dialogc's stories, except where the program has the comment "%% Unlike dialogc".
"""

from functools import lru_cache

import pytest

from dgz.evaluate.z8 import story as evaluated
from dgzvm import Machine
from tests.conformance.building import (
    DIALOG_HOME,
    MODES,
    PROGRAMS,
    as_written,
    beside,
    built,
    by_dialogc,
    options_for,
    story_with,
)

SOURCES = sorted(PROGRAMS.glob("*.dg"))
SMALLEST_STACK = 1024
MOST_INSTRUCTIONS = 20_000_000
MOST_STEPS = 3_000_000
MOST_ALIVE = 50_000
OUTGROW_THEIR_HEAPS = {"t_spilled_locals_fill_heap"}  # the evaluator has room for these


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


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.stem)
def test_the_evaluator_prints_the_same(source):
    options, wanted = options_for(source, beside(source, ".opts")), beside(source, ".txt")
    shown = evaluated.transcript(
        as_written(source, options), options, beside(source, ".in"), seed=1, limit=MOST_STEPS, most_alive=MOST_ALIVE
    )
    if source.stem in OUTGROW_THEIR_HEAPS:
        assert shown.startswith(wanted[: wanted.index("\nERROR 1")])
    else:
        assert shown == wanted


if DIALOG_HOME:
    AGREED = [source for source in SOURCES if "%% Unlike dialogc" not in beside(source, ".dg")]

    @pytest.mark.parametrize("source", AGREED, ids=lambda source: source.stem)
    def test_dialogc_prints_the_same(source, tmp_path):
        story = by_dialogc(source, tmp_path, beside(source, ".opts"))
        assert transcript(story, source) == beside(source, ".txt")
