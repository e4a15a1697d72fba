"""The story on Frotz, ZVM, Bocfel, fizmo and jzip."""

import re

import pytest

from dgz.zcode.text.charset import LOOKALIKES
from tests.interpreters import ASCII_ONLY, INTERPRETERS, play_on
from tests.stories.knaves2 import frotz
from tests.stories.knaves2.player import game
from tests.stories.knaves2.reading import STATEMENT, read_puzzle, read_solution
from tests.stories.knaves2.solving import check_classic
from tests.stories.knaves2.test_links import check_links

SCRIPT = [
    "new 27 13 30 seed 5",
    "solution",
    "new hard 6 seed 9",
    "hint",
    "accuse b",
    "undo",
    "look",
    "links",
    "explain",
]


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    path = tmp_path_factory.mktemp("story") / "knaves2.z8"
    path.write_bytes(game().file)
    return path


def play(interpreter, story, script):
    shown = play_on(interpreter, story, [*script, "quit"])
    assert "The court is adjourned." in shown
    return shown


@pytest.mark.parametrize("interpreter", INTERPRETERS)
def test_each_answer_is_the_same_as_on_dgzvm(interpreter, story, player):
    shown = " ".join(play(interpreter, story, SCRIPT).split())
    for line in SCRIPT:
        answer = " ".join(player.type(line).split())
        if interpreter == "jzip":  # it has no Unicode
            answer = answer.translate(str.maketrans(LOOKALIKES))
        if interpreter in ASCII_ONLY:
            answer = answer.encode("ascii", "replace").decode()
        assert answer in shown
        shown = shown.partition(answer)[2]


@pytest.mark.parametrize("people, knaves, statements", [(500, 250, 1000), (500, 0, 500), (32, 1, 992)])
def test_the_largest_puzzles_are_sound_and_every_command_fits(people, knaves, statements):
    """Frotz plays these, as they take millions of instructions."""
    script = [
        f"new {people} {knaves} {statements} seed 1",
        "links",
        "explain",
        "look",
        "suppose all are guilty",
        "hide",
    ]
    script += ["keep", "check", "hint", "hint", "about 1"]
    text, links, explanation, *_ = frotz.answers(game().file, script)
    puzzle = read_puzzle(text)
    check_classic(puzzle, read_solution(explanation), people, knaves, statements)
    check_links(puzzle, links)
    assert len(re.findall(STATEMENT, explanation)) == (people - 1 if knaves else 0)


def test_frotz_saves_and_restores(story):
    shown = play(
        "frotz", story, ["new 5 2 6 seed 1", "accuse a", "save", "case.qzl", "new easy", "restore", "case.qzl"]
    )
    assert "Restored. The puzzle is 5 2 6 seed 1. You have marked 1 of 5." in shown
