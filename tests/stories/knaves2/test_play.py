"""The commands of the game."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.stories.knaves2.player import Player, game
from tests.stories.knaves2.reading import read_puzzle
from tests.tools import ROOT


def test_the_opening_offers_a_small_puzzle(player):
    assert "Type YES" in player.opening
    assert read_puzzle(player.type("yes")).people == 4
    assert player.type("yes").startswith("A case is open already.")


def test_the_first_puzzle_never_has_everyone_guilty(player):
    """Asked for by their seeds, some of these do."""
    everyone = {1, 2, 3, 4}
    assert any(player.new(f"easy 4 seed {seed}") and player.answer() == everyone for seed in range(60))
    for seed in range(60):
        first = Player(game().file, seed)
        first.type("yes")
        assert first.answer() != everyone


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
        ("give me a hint", "There is no command “give”. Did you mean HINT?"),
        ("12 5 14", "Did you mean NEW 12 5 14?"),
        ("", "Type a command, or HELP to see them all."),
    ],
)
def test_a_mistake_gets_a_helpful_answer_and_changes_nothing(case, command, answer):
    assert case.type(command) == answer + "\n"
    assert "Marked 0 of 12" in case.machine.status


def test_plain_english_and_short_forms_are_understood(case):
    assert case.type("Alice and Bob are guilty.") == "You accuse Alice and Bob.\n"
    assert case.type("c is innocent") == case.type("c c") == "You clear Claire.\n"
    assert case.type("emma") == case.type("look at e") == case.type("x 5") == case.type("about emma")


def test_help_names_every_command(player):
    commands = "NEW ACCUSE CLEAR UNMARK CHECK LOOK ABOUT RULES LINKS HINT EXPLAIN SOLUTION UNDO SAVE RESTORE QUIT"
    commands += " SUPPOSE KEEP DROP HIDE SHOW"
    assert set(commands.split()) <= set(re.findall("[A-Z]+", player.type("help")))


def test_look_and_about_show_the_marks(case):
    case.type("accuse alice")
    case.type("clear emma")
    seen = case.type("look")
    assert "Alice [guilty] says: “Emma [innocent] is guilty!”\nBob says: “Fred is guilty!”\n" in seen
    assert seen.endswith("Still to decide: Bob, Claire, Dave, Fred, Gwen, Harry, Isabelle, Jake, Kyra and Liam.\n")
    assert case.type("about emma") == (
        "You have marked Emma innocent.\n"
        "  Emma [innocent] says: “Harry is innocent!”\n"
        "  Alice [guilty] says: “Emma [innocent] is guilty!”\n"
    )
    assert " ".join(case.machine.status.split()) == "12 5 14 seed 77 Marked 2 of 12 Solved 0"


def test_check_counts_wrong_marks_and_shows_a_clash(case):
    assert case.type("check").startswith("You have not marked anyone")
    case.type("accuse alice")
    assert case.type("check") == "So far, so good: no mark is wrong. You have marked 1 of 12.\n"
    case.type("accuse kyra")
    assert case.type("check") == "1 of your 2 marks is wrong.\n"
    case.type("accuse dave")
    assert case.type("check").endswith("fit this:\n  Kyra [guilty] says: “Dave [guilty] is guilty!”\n")


def test_the_last_right_mark_closes_the_case(case):
    case.type("accuse a b d i l")
    assert case.type("clear the rest").endswith("Case closed! You solved it with no help. Type NEW for another.\n")
    assert "Solved 1" in case.machine.status
    assert case.type("accuse emma") == "This case is closed. Type NEW for another.\n"
    case.new("")
    assert case.machine.status.split()[-6:] == ["Marked", "0", "of", "12", "Solved", "1"]


def test_accusing_just_the_knaves_passes_the_check(case):
    case.type("hint")
    case.type("hint")
    case.type("accuse b d i l")
    assert "Case closed! You solved it with one hint." in case.type("check")


def test_a_check_counts_as_help(case):
    case.type("accuse alice")
    case.type("check")
    case.type("hint")
    case.type("check")
    assert "You solved it with one hint and 2 checks." in case.type("accuse b d i l and clear the rest")


@pytest.mark.parametrize("command", ["solution", "explain", "give up"])
def test_undo_after_the_answer_keeps_the_puzzle_and_does_not_unsee_it(case, command):
    for _ in range(2):
        assert case.type(command).endswith("Knaves: Alice Bob Dave Isabelle Liam\n")
        assert case.type("undo") == "Undone. The puzzle is 12 5 14 seed 77. You have marked 0 of 12.\n"
    assert "not counted" in case.type("accuse a b d i l and clear the rest")


def test_the_mirror_image_of_the_solution_does_not_close_the_case(case):
    case.type("clear a b d i l")
    assert case.type("accuse the others").endswith("something is wrong. The number of knaves should be 5.\n")


def test_a_case_is_not_counted_once_its_answer_was_seen(case):
    case.type("explain")
    case.type("accuse a b d i l")
    assert "not counted" in case.type("check")
    assert "Solved 0" in case.machine.status


def test_undo_takes_back_changes_and_passes_over_the_rest(case):
    for command in ["accuse alice", "hint", "hint", "look", "accuse nobody", "new easy", "about a"]:
        case.type(command)
    for marks in [2, 1, 1, 0]:
        assert case.type("undo") == f"Undone. The puzzle is 12 5 14 seed 77. You have marked {marks} of 12.\n"
    assert case.type("undo") == "Undone.\n"
    assert case.type("undo") == "There is nothing to undo.\n"


def test_restore_brings_back_the_puzzle_and_the_marks(case):
    assert case.type("restore") == "No game was restored.\n"
    case.type("accuse alice")
    before = case.type("look")
    assert case.type("save") == "Saved.\n"
    case.new("medium")
    assert case.type("restore").startswith("Restored.")
    assert case.type("look") == before


def test_quit_ends_the_story(case):
    case.type("quit")
    assert case.machine.finished


WORDS = "new easy seed accuse clear unmark about look check hint links undo all rest person # #3 a bob zen 0 2 3 5 , *"
WORDS += " suppose keep drop hide is guilty innocent not i think but else ?"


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
