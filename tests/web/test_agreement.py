"""The page's interpreter agrees with dgzvm, and a story built for the web says what it does on the Z-machine."""

import os
import re
from dataclasses import replace
from itertools import count, cycle, islice

import pytest

from dgz import pipeline
from dgz.diagnostics import Report
from dgz.package.web.bundle import script
from dgzvm.core.randomness import Generator
from dgzvm.cpu.opcodes import opcodes
from tests.conformance.building import MODES, PROGRAMS, beside, options_for
from tests.fuzz.builds import build
from tests.fuzz.playing import MOST_INPUTS, Outcome
from tests.fuzz.programs import MOST_IN_STORY, generate
from tests.fuzz.settings import stories
from tests.fuzz.story import story_source
from tests.runtime.assembler import assemble
from tests.web.headless import Game, in_javascript, on_dgzvm

SOURCES = sorted(PROGRAMS.glob("*.dg"))
GENERATED = list(stories(range(int(os.environ.get("WEB_PROGRAMS", 100)))))
# What a page does in its own way, as docs/web.md says.
PAGE_FEATURES = re.compile(r"interpreter|resource|progress bar|display: *none|current div|transcript|\(save \$|\(clear")
ASTRAL = re.compile("[\U00010000-\U0010ffff]")
# Only the support routines for the Z-machine's screen use these, and a story for the web has others.
SCREEN_OPCODES = {
    *("split_window", "set_window", "erase_window", "erase_line", "set_cursor", "get_cursor", "show_status"),
    *("set_colour", "set_true_colour", "set_font", "buffer_mode", "sound_effect", "input_stream"),
}


def agreed(games):
    """The transcript of each game that ends in time."""
    expected = {at: outcome for at, game in enumerate(games) if (outcome := on_dgzvm(game))}
    found = in_javascript([games[at] for at in expected])
    for at, (result, links_made) in zip(expected, found, strict=True):
        wanted, links_left = expected[at]
        assert result == wanted, f"game {at}"
        made = iter(links_made)
        assert all(link in made for link in links_left), f"game {at}"
    return [result.transcript for result, _ in found]


@pytest.mark.parametrize("mode", ["optimised", "Os"])
def test_the_conformance_programs(mode):
    games = []
    for source in SOURCES:
        options = replace(options_for(source, beside(source, ".opts")), format="web", **MODES[mode])
        games.append(Game(pipeline.build([source], options, Report()).story.data, beside(source, ".in").splitlines()))
    for source, transcript in zip(SOURCES, agreed(games), strict=True):
        if not PAGE_FEATURES.search(beside(source, ".dg")):
            assert ASTRAL.sub("?", transcript) == beside(source, ".txt"), source.name


def seed_that_draws(number):
    return next(seed for seed in count(1) if Generator(seed).random(MOST_IN_STORY + 1) - 1 == number)


def lines_for(program):
    return list(islice(cycle(program.inputs), MOST_INPUTS))


@pytest.mark.parametrize(("setting", "seeds"), GENERATED, ids=[str(seeds.start) for _, seeds in GENERATED])
def test_generated_programs(setting, seeds):
    setting = replace(setting, options=replace(setting.options, format="web"))
    programs = [generate(seed, setting) for seed in seeds]
    story = build(story_source(programs, setting), setting)
    assert not isinstance(story, Outcome), story
    games = [
        Game(story.story.data, lines_for(program), seed_that_draws(program.number), limit=300_000, can_save=True)
        for program in programs
    ]
    assert len(agreed(games)) >= len(games) // 2


def test_every_opcode_that_a_story_may_have_is_there():
    numbers = {int(number) for number in re.findall(r"case (\d+):", script("machine/machine.js"))}
    missing = {opcode.name for number, opcode in opcodes(8).items() if number not in numbers}
    assert missing - {"nop"} == SCREEN_OPCODES


def test_opcodes_that_few_stories_have():
    source = """
        get_prop 1 7 -> l1 ; get_prop 1 5 -> l2 ; get_prop 1 9 -> l3 ; show l1 l2 l3
        get_prop_addr 1 3 -> l1 ; get_prop_len l1 -> l2 ; get_prop_addr 2 3 -> l3
        get_prop_len 0 -> l4 ; show l1 l2 l3 l4
        get_next_prop 1 0 -> l1 ; get_next_prop 1 l1 -> l2 ; get_next_prop 1 3 -> l3 ; show l1 l2 l3
        put_prop 1 7 -2 ; put_prop 1 5 0x1234 ; get_prop 1 7 -> l1 ; get_prop 1 5 -> l2 ; show l1 l2 ; print_obj 3
        art_shift -8 -2 -> l1 ; log_shift -1 -15 -> l2 ; div -11 2 -> l3 ; mod -13 5 -> l4 ; not 5 -> l5
        show l1 l2 l3 l4 l5 ; holds verify ; holds piracy ; holds check_arg_count 1
        push 1 ; push 2 ; inc &sp ; load &sp -> l1 ; pull &l2 ; store &sp 9 ; show l1 l2 sp
        remove_obj 3 ; get_sibling 2 -> l1 ?next ; next: ; show l1 ; print_astral 1 0xF600
    """
    (transcript,) = agreed([Game(assemble(source), [])])
    assert transcript.startswith("4660 86 109 ") and transcript.endswith("3 3 9 4 \N{GRINNING FACE}")
