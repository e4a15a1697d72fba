"""The optimiser settles spacing at compile time where it can. That must never show."""

from random import Random

import pytest

from dgz.zcode.instructions import Global, Instr, Symbol
from tests.conformance.building import as_written, built, built_from_text, story_with
from tests.conformance.prose import Writer
from tests.conformance.screens import ERASED, Showing

KEYS = ["k"] * 200


@pytest.mark.parametrize("seed", range(20))
def test_random_programs_look_as_they_do_on_the_evaluator(seed, tmp_path):
    source = tmp_path / "story.dg"
    source.write_text(Writer(Random(seed)).program(), encoding="utf-8")
    build = built(source)
    wanted = Showing(as_written(source, build.options), KEYS).everything
    assert Showing(build.file, KEYS).everything == wanted
    assert Showing(story_with(build, optimise=False), KEYS).everything == wanted


def played(folder, text):
    """The transcript, and how many calls to settle spacing are left in the rules' code."""
    build = built_from_text(folder, text)
    routines = [routine for name, routine in build.generated.image.routines.items() if name.startswith("(")]
    operands = [arg for routine in routines for instr in routine.code if type(instr) is Instr for arg in instr.args]
    names = [operand.name.lstrip("=") for operand in operands if isinstance(operand, Global | Symbol)]
    return Showing(build.file).main.removeprefix(ERASED), sum(name.startswith(("begin_", "end_")) for name in names)


def test_only_the_first_of_several_texts_asks_about_spacing(tmp_path):
    text = "(program entry point) One (select) two (or) 2 (cycling), three (line) four (par) five"
    assert played(tmp_path, text) == ("One two, three\nfour\n\nfive\n", 1)


def test_spacing_is_known_across_recursion_and_silent_generators(tmp_path):
    text = """
(program entry point) Go (count [1 2]) and *(pick $X) ($X > 2) stop
(count [])
(count [$ | $Rest]) (count $Rest) on
(pick 1)
(pick $X) (random from 1 to 1 into 1) *(pick $Y) ($Y plus 1 into $X)
"""
    transcript, calls = played(tmp_path, text)
    assert transcript == "Go on on and stop\n"
    assert calls == 2
