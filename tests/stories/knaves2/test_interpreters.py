"""The story on Frotz, ZVM, Bocfel, fizmo and jzip."""

import re

import pytest

from dgz.zcode.text.charset import LOOKALIKES
from tests.interpreters import ASCII_ONLY, INTERPRETERS, play_on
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


@pytest.mark.parametrize("people, knaves, statements", [(500, 250, 1000), (32, 1, 992)])
def test_the_largest_puzzles_are_sound_and_every_command_fits(story, people, knaves, statements):
    """Frotz plays these, as they take millions of instructions."""
    script = ["links", "explain", "accuse all", "look", "check", "hint", "about 1"]
    shown = play("frotz", story, [f"new {people} {knaves} {statements} seed 1", *script])
    assert "more memory" not in shown
    answers = re.split(r"^>", re.sub(r"”\n+(?=.* says:)", "”\n", shown), flags=re.MULTILINE)  # without page breaks
    puzzle = read_puzzle(answers[1])
    answer = re.sub(r"\s+", " ", answers[3].partition("Knaves:")[2]).rstrip()
    check_classic(puzzle, read_solution(f"Knaves:{answer}"), people, knaves, statements)
    check_links(puzzle, answers[2])
    assert len(re.findall(STATEMENT, answers[3])) == people - 1


def test_frotz_saves_and_restores(story):
    shown = play(
        "frotz", story, ["new 5 2 6 seed 1", "accuse a", "save", "case.qzl", "new easy", "restore", "case.qzl"]
    )
    assert "Restored. The puzzle is 5 2 6 seed 1. You have marked 1 of 5." in shown
