import json

import pytest

from dgz.diagnostics import MAX_SHOWN, Label, Report, Span
from dgz.diagnostics.render import render
from dgz.diagnostics.suggest import nearest


@pytest.fixture
def report():
    report = Report(sources={"a.dg": "(one)\n\t猫 (tow)\n"})
    report.warning(
        "no such rule", Span("a.dg", 2, 4, 5), "did you mean (two)?", (Label(Span("a.dg", 1, 1, 5), "here"),)
    )
    return report


def test_for_people(report):
    assert render(report).split("\n") == [
        "a.dg:2:4: warning: no such rule",
        " 2 |     猫 (tow)",
        "   |        ^^^^^",
        "   = help: did you mean (two)?",
        "a.dg:1:1: note: here",
        " 1 | (one)",
        "   | -----",
        "",
    ]
    assert "\x1b[1;33mwarning:" in render(report, colour=True)


def test_as_dialogc(report):
    report.error("a.dg is gone")
    assert (
        render(report, "dialogc") == "Warning: a.dg, line 2: No such rule. Did you mean (two)?\nError: a.dg is gone.\n"
    )


def test_as_json(report):
    assert json.loads(render(report, "json")) == {
        "severity": "warning",
        "message": "no such rule",
        "file": "a.dg",
        "line": 2,
        "column": 4,
        "end_column": 9,
        "help": "did you mean (two)?",
        "related": [{"message": "here", "file": "a.dg", "line": 1, "column": 1, "end_column": 6}],
    }


def test_source_text_cannot_act_on_the_terminal_or_flood_it():
    report = Report(sources={"f": "x" * 5000 + "\x1b[2J" + "y" * 5000})
    report.error("\x1b[31m" + "z" * 5000, Span("f", 1, 5001))
    assert "\x1b" not in render(report) + render(report, "dialogc")
    assert len(render(report)) < 1000


def test_repeats_and_floods_are_dropped():
    report = Report()
    for number in range(4 * MAX_SHOWN):
        report.warning(str(number // 2))
    report.error("still heard")
    assert len(report.diagnostics) == MAX_SHOWN + 2
    assert "not shown" in report.diagnostics[-2].message


@pytest.mark.parametrize(
    "name, meant",
    [("lantren", "lantern"), ("LAMP", "lamp"), ("gate open", "open gate"), ("ab", None), ("candle", None)],
)
def test_suggestions(name, meant):
    assert nearest(name, ["lamp", "lantern", "open gate", "ac"]) == meant
