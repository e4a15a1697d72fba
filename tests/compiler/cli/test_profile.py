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
