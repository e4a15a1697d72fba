"""@why, @where and @changes, on a story with a library that parses with a table of grammar."""

from pathlib import Path

import pytest

from dgz.options import Options
from dgz.workbench.debugger.inspection.completion import completions
from dgz.workbench.debugger.scripted import Scripted
from dgz.workbench.debugger.settings import Settings
from dgz.workbench.debugger.workspace import Workspace

STORY = """\
#cellar
#attic
#lamp
(name *) brass lamp
(* has parent #cellar)
#rope
(name *) rope
(* has parent #attic)
(verb @rub means @polish)
(meaning of [tie | $Words] is [tie $A $B])
    *(split $Words by [to] into $Left and $Right)
    ($Left denotes $A)
    ($Right denotes $B)
(meaning of [say magic/secret word] is [chant])
(act [polish #lamp])
    ~(#lamp is shiny)
    You rub away, and (select) slowly (or) at last (stopping)
    the tarnish comes
    off in flakes.
    (mark #lamp)
"""
LIBRARY = """\
(library version) Small.
(global variable (turns 0))
(program entry point)
    *(repeat forever) (line) > (get input $Words) (turn $Words) (fail)
(turn $Words)
    (turns $N) ($N plus 1 into $M) (now) (turns $M) (now) (busy)
    (if) (meaning of $Words is $Action) (then) (act $Action) (else) Pardon? (endif)
    (now) ~(busy)
(meaning of [$Verb | $Words] is [$Action $Thing])
    *(verb $Verb means $Action)
    ($Words denotes $Thing)
($Words denotes $Thing)
    (determine object $Thing) *($Thing has parent #cellar) (from words) (name $Thing) (matching all of $Words)
(act $) Nothing happens.
(mark $Thing) (now) ($Thing is shiny)
"""


@pytest.fixture
def game():
    Path("story.dg").write_text(STORY)
    Path("lib.dg").write_text(LIBRARY)
    workspace = Workspace([Path("story.dg"), Path("lib.dg")], Options())
    assert workspace.load()
    game = Scripted(workspace, Settings(seed=1))
    game.start()
    return game


def answer(game, *lines):
    return [line.strip() for line in [game.send(line) for line in lines][-1].splitlines()[:-1]]


def test_why_names_the_rule_that_understood_and_those_that_ran(game):
    assert answer(game, "rub lamp", "@why")[:7] == [
        '"rub lamp":',
        "Understood:",
        "(meaning of [rub lamp] is [polish #lamp])",
        "by story.dg:9  (verb @rub means @polish)",
        "The rules that ran:",
        "story.dg:15  (act [polish #lamp])",
        'printed "You rub away, and slowly the tarnish comes off in flakes."',
    ]


def test_why_names_the_goal_at_which_a_rule_failed_and_who_answered_instead(game):
    assert answer(game, "rub lamp", "rub lamp", "@why")[5:9] == [
        "story.dg:15  (act [polish #lamp])",
        "failed at ~(#lamp is shiny)  story.dg:16",
        "lib.dg:14  (act [polish #lamp])",
        'printed "Nothing happens."',
    ]


def test_why_follows_a_line_of_grammar_to_the_object_that_is_not_here(game):
    assert answer(game, "rub rope", "@why")[1:10] == [
        "Not understood: (meaning of [rub rope] is $) has no solution.  lib.dg:7",
        "The rules that came nearest:",
        "story.dg:9  (verb @rub means @polish)",
        "failed at ([rope] denotes $)  lib.dg:11",
        'because no object fits "rope"',
        "The words:",
        '"rope" names #rope',
        "failed at *(#rope has parent #cellar)  lib.dg:13",
        "#rope has parent #attic",
    ]


@pytest.mark.parametrize(
    ("command", "line"),
    [
        ("tie lamp rope", "failed at *(split [lamp rope] by [to] into $ and $)  story.dg:11"),
        ("say hidden word", 'wants "magic" or "secret" in place of "hidden"'),
        ("say magic", 'wants "word" after "say magic"'),
        ("say magic word twice", 'wants nothing after "say magic word"'),
        ("rub lmap", '"lmap" is not in the dictionary; "lamp" is'),
        ("dance", 'No rule is for commands that begin with "dance".'),
    ],
)
def test_why_says_what_kept_a_command_from_parsing(game, command, line):
    assert line in answer(game, command, "@why")


def test_why_explains_a_query(game):
    assert answer(game, "rub lamp", "@why (act [polish #lamp])")[:3] == [
        "(act [polish #lamp]) succeeds.",
        "story.dg:15  (act [polish #lamp])",
        "failed at ~(#lamp is shiny)  story.dg:16",
    ]


def test_explaining_changes_nothing(game):
    assert "(#lamp is shiny)  lib.dg:15, for story.dg:20" in answer(game, "@why rub lamp", "@changes rub lamp")
    assert "slowly" in game.send("rub lamp")
    assert answer(game, "@why", "@changes", "(turns $)") == ["Query succeeded: (turns 1)"]


def test_changes_leaves_out_what_was_changed_back(game):
    assert answer(game, "rub lamp", "@changes") == [
        '"rub lamp":',
        "(turns 1), was 0  lib.dg:6",
        "(#lamp is shiny)  lib.dg:15, for story.dg:20",
    ]


def test_where_finds_the_line_within_a_passage(game):
    assert answer(game, "rub lamp", "@where In  FLAKES") == ["story.dg:19  off in flakes."]
    assert [line.split()[0] for line in answer(game, "@where slowly the tarnish")] == ["story.dg:17", "story.dg:18"]


def test_where_searches_the_source_for_what_was_not_printed(game):
    assert answer(game, "@where nothing happens")[1] == "lib.dg:14  (act $) Nothing happens."


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("@wh", ["@where", "@why"]),
        ("(mark #l", ["(mark #lamp"]),
        ("(now) (#lamp is sh", ["(now) (#lamp is shiny)"]),
        ("([brass lamp] de", ["([brass lamp] denotes "]),
        ("rub bra", ["rub brass"]),
    ],
)
def test_completion(game, typed, completed):
    assert [typed[: each.start] + each.text for each in completions(typed, game.session)] == completed
