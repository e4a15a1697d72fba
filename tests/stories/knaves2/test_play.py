"""The commands of the game. In `new 12 5 14 seed 77` the knaves are Alice, Bob, Dave, Isabelle and Liam."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.stories.knaves2.reading import read_puzzle
from tests.tools import ROOT


@pytest.fixture
def game(player):
    player.new("12 5 14 seed 77")
    return player


def test_the_opening_offers_a_small_puzzle(player):
    assert "Type YES" in player.opening
    assert read_puzzle(player.type("yes")).people == 4
    assert player.type("yes").startswith("A case is open already.")


@pytest.mark.parametrize("command", ["look", "solution", "hint", "explain", "check", "links", "accuse a", "about a"])
def test_commands_need_a_puzzle(player, command):
    assert player.type(command) == "There is no puzzle yet. Type NEW to get one.\n"


@pytest.mark.parametrize(
    "words, people",
    [
        ("Claire", "Claire"),
        ("CLAIRE", "Claire"),
        ("cl", "Claire"),
        ("c", "Claire"),
        ("3", "Claire"),
        ("dave, bob and bob.", "Bob and Dave"),
        ("pe", "Pedro"),
        ("27", "Person #27"),
        ("#28", "Person #28"),
        ("Person #29 zen person 30", "Zen, Person #29 and Person #30"),
    ],
)
def test_people_go_by_name_prefix_or_number(player, words, people):
    player.new("30 9 30 seed 1")
    assert player.type(f"accuse {words}") == f"You accuse {people}.\n"


@pytest.mark.parametrize(
    "command, answer",
    [
        ("accuse alice clare", "Nobody here is called “clare”. Did you mean Claire?"),
        ("clear moriarty", "Nobody here is called “moriarty”."),
        ("accuse alice zen", "There is no such suspect in this case. They run from Alice to Liam."),
        ("accuse 0", "There is no such suspect in this case. They run from Alice to Liam."),
        ("accuse", "Say whom you mean, by name or by number."),
        ("acuse alice", "There is no command “acuse”. Did you mean ACCUSE?"),
        ("hnit", "There is no command “hnit”. Did you mean HINT?"),
        ("sol", "There is no command “sol”. Did you mean SOLUTION?"),
        ("xyzzy", "There is no command “xyzzy”. Type HELP to see them all."),
        ("check alice", "Type CHECK on its own."),
        ("12 5 14", "Did you mean NEW 12 5 14?"),
        ("", "Type a command, or HELP to see them all."),
    ],
)
def test_a_mistake_gets_a_helpful_answer_and_changes_nothing(game, command, answer):
    assert game.type(command) == answer + "\n"
    assert "Marked 0 of 12" in game.machine.status


def test_plain_english_and_short_forms_are_understood(game):
    assert game.type("Alice and Bob are guilty.") == "You accuse Alice and Bob.\n"
    assert game.type("c is innocent") == game.type("c c") == "You clear Claire.\n"
    assert game.type("emma") == game.type("look at e") == game.type("x 5") == game.type("about emma")


def test_help_names_every_command(player):
    commands = "NEW ACCUSE CLEAR UNMARK CHECK LOOK ABOUT RULES LINKS HINT EXPLAIN SOLUTION UNDO SAVE RESTORE QUIT"
    assert set(commands.split()) <= set(re.findall("[A-Z]+", player.type("help")))


def test_look_and_about_show_the_marks(game):
    game.type("accuse alice")
    game.type("clear emma")
    seen = game.type("look")
    assert "Alice [guilty] says: “Emma [innocent] is guilty!”\nBob says: “Fred is guilty!”\n" in seen
    assert seen.endswith("Still to decide: Bob, Claire, Dave, Fred, Gwen, Harry, Isabelle, Jake, Kyra and Liam.\n")
    assert game.type("about emma") == (
        "You have marked Emma innocent.\n"
        "  Emma [innocent] says: “Harry is innocent!”\n"
        "  Alice [guilty] says: “Emma [innocent] is guilty!”\n"
    )
    assert " ".join(game.machine.status.split()) == "12 5 14 seed 77 Marked 2 of 12 Solved 0"


def test_check_counts_wrong_marks_and_shows_a_clash(game):
    assert game.type("check").startswith("You have not marked anyone")
    game.type("accuse alice")
    assert game.type("check") == "So far, so good: no mark is wrong. You have marked 1 of 12.\n"
    game.type("accuse kyra")
    assert game.type("check") == "1 of your 2 marks is wrong.\n"
    game.type("accuse dave")
    assert game.type("check").endswith("fit this:\n  Kyra [guilty] says: “Dave [guilty] is guilty!”\n")


def test_the_last_right_mark_closes_the_case(game):
    game.type("accuse a b d i l")
    assert game.type("clear the rest").endswith("Case closed! You solved it with no help. Type NEW for another.\n")
    assert "Solved 1" in game.machine.status
    assert game.type("accuse emma") == "This case is closed. Type NEW for another.\n"
    game.new("")
    assert game.machine.status.split()[-6:] == ["Marked", "0", "of", "12", "Solved", "1"]


def test_accusing_just_the_knaves_passes_the_check(game):
    game.type("hint")
    game.type("hint")
    game.type("accuse b d i l")
    assert "Case closed! You solved it with one hint." in game.type("check")


def test_the_mirror_image_of_the_solution_does_not_close_the_case(game):
    game.type("clear a b d i l")
    assert game.type("accuse the others").endswith("something is wrong. The number of knaves should be 5.\n")


def test_a_case_is_not_counted_once_its_answer_was_seen(game):
    game.type("explain")
    game.type("accuse a b d i l")
    assert "not counted" in game.type("check")
    assert "Solved 0" in game.machine.status


def test_undo_takes_back_changes_and_passes_over_the_rest(game):
    for command in ["accuse alice", "hint", "hint", "look", "accuse nobody", "new easy", "about a"]:
        game.type(command)
    for marks in [2, 1, 1, 0]:
        assert game.type("undo") == f"Undone. The puzzle is 12 5 14 seed 77. You have marked {marks} of 12.\n"
    assert game.type("undo") == "Undone.\n"
    assert game.type("undo") == "There is nothing to undo.\n"


def test_restore_brings_back_the_puzzle_and_the_marks(game):
    assert game.type("restore") == "No game was restored.\n"
    game.type("accuse alice")
    before = game.type("look")
    assert game.type("save") == "Saved.\n"
    game.new("medium")
    assert game.type("restore").startswith("Restored.")
    assert game.type("look") == before


def test_quit_ends_the_story(game):
    game.type("quit")
    assert game.machine.finished


WORDS = "new easy seed accuse clear unmark about look check hint links undo all rest person # #3 a bob zen 0 2 3 5 , *"


@settings(max_examples=12)
@given(st.lists(st.lists(st.sampled_from(WORDS.split()) | st.text("ab1#é!(", max_size=70), max_size=6), max_size=12))
def test_any_input_gets_an_answer(shared_player, lines):
    shared_player.restart().new("5 2 6 seed 1")
    for words in lines:
        assert shared_player.type(" ".join(words)).strip()


def test_the_transcripts_in_the_manual_are_real(player):
    page = (ROOT / "docs/knaves2.md").read_text(encoding="utf-8")
    transcripts = "".join(re.findall(r"```text\n(.*?)```", page, re.DOTALL))
    turns = re.findall(r"^> (.*)\n([^>]*)", transcripts, re.MULTILINE)
    assert turns
    for command, answer in turns:
        assert player.type(command).split() == answer.split()
