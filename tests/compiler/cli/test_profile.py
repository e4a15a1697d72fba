import re
from pathlib import Path

import pytest

from dgz import Options, compile
from dgzvm import Machine

STORY = """
(program entry point)
    *(repeat forever) (get input [$N]) (count $N $List) (show $List) (fail)
(count 0 [])
(count $N [$N | $Rest]) ($N minus 1 into $M) (count $M $Rest)
(show [])
(show [$Head | $Tail]) $Head (show $Tail)
"""


@pytest.fixture(autouse=True)
def story(source):
    source(STORY)
    Path("a.in").write_text("10\n200\n")


def table(report):
    """By name and place: the instructions, the third column and the heap words."""
    rows = re.findall(r"(?m)^ *([\d,]+) +[\d.]+% +([\d,]+) +([\d,]+)  (.*)$", report)
    return {" ".join(name.split()): [int(n.replace(",", "")) for n in numbers] for *numbers, name in rows}


@pytest.mark.parametrize("view", ["predicate", "rule", "routine", "predicate --top 1"])
def test_every_instruction_is_counted_once(dgz, view):
    machine = Machine(compile("a.dg", Options(share_code=False)).story)
    machine.play("10\n200\n")
    report = dgz(f"profile a.dg --script a.in --by {view}").out
    assert report.startswith(f"{machine.counters.instructions:,} instructions")
    assert sum(row[0] for row in table(report).values()) == machine.counters.instructions
    assert f'{machine.counters.worst_turn:,} instructions, at a.in:2, "200"' in report


def test_costs_fall_on_the_rules_that_cause_them(dgz):
    rows = table(dgz("profile a.dg --script a.in --by rule --sort heap").out)
    assert next(iter(rows)) == "(count $ $) a.dg:4" and rows["(count $ $) a.dg:4"][2] == 2 * 210
    _, printing, words = rows["(show $) a.dg:6"]
    assert printing > 210 and words == 0


def test_one_turn(dgz):
    assert table(dgz("profile a.dg --script a.in --turn 1").out)["(count $ $) a.dg:3"][2] == 2 * 10


def test_the_code_of_a_predicate_with_counts(dgz):
    assert re.search(r"(?m)^ +210  \w{5}:? +storew", dgz("profile a.dg --script a.in --code", "count _ _").out)


def machine_tables(report):
    """The total, and then each table: by label, the cycles and the page faults."""
    summary, *tables = report.split("\n\n")
    total = [int(n.replace(",", "")) for n in re.match(r"([\d,]+) cycles and ([\d,]+) page fault", summary).groups()]
    rows = [re.findall(r"(?m)^ *([\d,]+) +[\d.]+% +[\d.]+ +([\d,]+)  (.*)$", each) for each in tables]
    return total, *(
        {" ".join(name.split()): [int(n.replace(",", "")) for n in numbers] for *numbers, name in each} for each in rows
    )


@pytest.mark.parametrize("flags", ["", "--by rule", "--by routine --sort faults", "--top 1", "--tune a.in"])
def test_on_a_c64_the_turns_and_the_predicates_each_add_up(dgz, flags):
    total, *tables = machine_tables(dgz(f"profile a.dg --script a.in --machine c64 {flags}").out)
    assert len(tables) == 2 and min(total) > 0
    for rows in tables:
        assert list(map(sum, zip(*rows.values(), strict=True))) == total


def test_on_a_c64_the_dearest_come_first(dgz):
    _, turns, predicates = machine_tables(dgz("profile a.dg --script a.in --machine c64").out)
    assert list(turns) == ["2 200", "1 10", "0 (the opening)"]
    assert next(iter(predicates)).startswith("(show $)")
    total, _ = machine_tables(dgz("profile a.dg --script a.in --machine c64 --turn 1").out)
    assert total == turns["1 10"]


def test_a_story_that_a_c64_cannot_load_is_said_to_be(dgz):
    assert "Ozmoo would refuse this story" in dgz("profile a.dg --machine c64 -H 16000 -A 4000").out
    assert "refuse" not in dgz("profile a.dg --machine c64").out


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--sort faults", "needs --machine"),
        ("--machine c64 --sort heap", "does not go"),
        ("--machine c64 -t web", "web"),
    ],
)
def test_flags_that_do_not_suit_the_machine(dgz, flags, message):
    run = dgz(f"profile a.dg {flags}")
    assert run.status == 1 and message in run.err
