"""What players type to give verdicts. The case has twelve people, from Alice to Liam."""

import re

import pytest

from tests.stories.knaves2.reading import NAME, NAMES

EVERYONE = set(NAMES[:12])


def marks(player):
    """Who is marked guilty, and who innocent."""
    found = set(re.findall(rf"({NAME}) \[(\w+)\]", player.type("look")))
    return tuple({name for name, mark in found if mark == verdict} for verdict in ["guilty", "innocent"])


@pytest.mark.parametrize(
    "line",
    [
        "Bob is a knave",
        "bob is lying",
        "bob guilty",
        "i think bob is guilty",
        "I believe that Bob is a liar.",
        "Bob's guilty!",
        "Bob’s guilty",
        "bob isn’t innocent",
        "bob lies",
        "bob is not innocent",
        "bob isn't telling the truth",
        "bob must be guilty",
        "so bob is guilty too",
        "guilty: bob",
        "the knave is bob",
        "mark bob as a knave",
        "i accuse bob",
        "i suspect bob",
        "a bob",
        "2 is guilty",
    ],
)
def test_ways_to_accuse_bob_and_nobody_else(case, line):
    assert case.type(line) == "You accuse Bob.\n"
    assert marks(case) == ({"Bob"}, set())


@pytest.mark.parametrize(
    "line, guilty, innocent",
    [
        ("alice is innocent and dave is innocent", set(), {"Alice", "Dave"}),
        ("bob tells the truth", set(), {"Bob"}),
        ("bob is not guilty", set(), {"Bob"}),
        ("bob and dave are both knaves", {"Bob", "Dave"}, set()),
        ("bob is a knight, but dave is a knave", {"Dave"}, {"Bob"}),
        ("bob is guilty and i think dave is innocent", {"Bob"}, {"Dave"}),
        ("accuse bob, clear dave", {"Bob"}, {"Dave"}),
        ("accuse b c d", {"Bob", "Claire", "Dave"}, set()),
        ("accuse bob, c, dave", {"Bob", "Claire", "Dave"}, set()),
        ("a is a knave", {"Alice"}, set()),
        ("accuse i", {"Isabelle"}, set()),
        ("isa is guilty", {"Isabelle"}, set()),
        ("Knaves: Alice Bob", {"Alice", "Bob"}, set()),
        ("the knaves are alice, bob and dave", {"Alice", "Bob", "Dave"}, set()),
        ("accuse bob and clear the rest", {"Bob"}, EVERYONE - {"Bob"}),
        ("bob is guilty; everyone else is innocent", {"Bob"}, EVERYONE - {"Bob"}),
        ("accuse everyone except bob and dave", EVERYONE - {"Bob", "Dave"}, set()),
        ("all but bob are innocent and bob is guilty", {"Bob"}, EVERYONE - {"Bob"}),
    ],
)
def test_a_line_marks_just_those_that_it_means(case, line, guilty, innocent):
    case.type(line)
    assert marks(case) == (guilty, innocent)


@pytest.mark.parametrize(
    "line, answer",
    [
        ("accuse bob, c dave", "Is “c” Claire or CLEAR? Please spell it out."),
        ("clear bob a dave", "Is “a” Alice or ACCUSE? Please spell it out."),
        ("clear bob, i accuse dave", "Is “i” Isabelle or you? Please spell it out."),
        ("accuse bob is", "Is “is” Isabelle, or is a verdict missing?"),
        ("accuse bob is innocent", "Which verdict do you mean for Bob?"),
        ("accuse bob, clear bob", "Which verdict do you mean for Bob?"),
        ("bob is guilty and dave", "Which verdict do you mean for Dave?"),
        ("bob is guilty or dave is guilty", "To give a verdict, say"),
        ("if bob is guilty then dave is guilty", "To give a verdict, say"),
        ("bob says dave is guilty", "To give a verdict, say"),
        ("accuse bob but not dave", "To give a verdict, say"),
        ("don't accuse bob", "To give a verdict, say"),
        ("i don’t think bob is guilty", "To give a verdict, say"),
        ("i am guilty", "To give a verdict, say"),
        ("bob did it", "To give a verdict, say"),
        ("is bob guilty", "That is for you to work out."),
        ("bob is guilty?", "That is for you to work out."),
        ("who is lying", "That is for you to work out."),
        ("i think so", "There is no command “i”."),
        ("bob is guilty and moriarty is innocent", "Nobody here is called “moriarty”."),
    ],
)
def test_an_unclear_line_marks_nobody(case, line, answer):
    assert case.type(line).startswith(answer)
    assert marks(case) == (set(), set())
