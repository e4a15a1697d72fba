"""What each target keeps of a program, and what the front end knows after an error."""

import pytest

from dgz.diagnostics import Report
from dgz.language import builtins
from dgz.language.capabilities import DEBUGGER, WEB, Z_MACHINE
from dgz.options import Options
from dgz.program import model, walk
from dgz.program.model import NIL, List, Number, Word
from dgz.resolve.check import check
from dgz.resolve.load import load_program
from dgz.syntax.reader import SourceText, read_sources
from tests.compiler.resolve.sources import FOOTER, predicate

MAIN = "\n(program entry point) "
RESOURCES = "(define resource @map) art/Map.png, loop; A map, old\n(define resource @web) https://example.com/"


def load(source, target, **how):
    report = Report()
    program = load_program([SourceText("story.dg", source + FOOTER)], Options(), report, target, **how)
    assert program, report.diagnostics
    return program


def main_body(source, target, **how):
    return load(source, target, **how).entry.rules[0].body


def test_a_link_keeps_its_destination_where_there_are_links():
    source = MAIN + "(link [go north]) north"
    assert main_body(source, WEB)[0].destination == List((Word("go"), Word("north")), NIL)
    assert main_body(source, Z_MACHINE)[0].destination is None


def test_resources_are_read_whole():
    resources = load(RESOURCES + MAIN, WEB).resources
    assert [(each.name, each.location, each.options, each.alt_text) for each in resources] == [
        (Word("map"), "art/Map.png", "loop", "A map, old"),
        (Word("web"), "https://example.com/", "", "https://example.com/"),
    ]


def test_a_resource_link_looks_up_the_number():
    lookup, link = main_body(RESOURCES + MAIN + "(link resource @web) here", WEB)
    assert [rule.head for rule in lookup.predicate.rules] == [(Word("map"), Number(0)), (Word("web"), Number(1))]
    assert (link.kind, link.destination) == ("resource link", lookup.args[1])


def test_embedding_prints_the_alt_text_only_where_it_must():
    source = RESOURCES + MAIN + "(embed resource @map)"
    embed = predicate(load(source, WEB), builtins.EMBED).rules[0].body[1]
    assert (embed.name, embed.args) == (builtins.EMBED_NUMBER, (Number(0),))
    assert predicate(load(source, Z_MACHINE), builtins.EMBED).rules[0].body[1].text == "[A map, old]"


@pytest.mark.parametrize(
    ("target", "kept"),
    [
        (Z_MACHINE, ["fail"]),
        (WEB, ["clear links", "clear old", "clear div"]),
        (DEBUGGER, ["breakpoint", "trace off", "clear links", "clear old", "clear div", "interpreter supports links"]),
    ],
)
def test_the_target_decides_about_built_ins(target, kept):
    source = MAIN + "(breakpoint) (trace off) (clear links) (clear old) (clear div) (interpreter supports links)"
    assert [goal.name for goal in main_body(source, target)] == kept


def test_only_the_debugger_has_logs_and_their_words():
    source = MAIN + "(log) (note @logged)\n(note $)"
    debugged, compiled = load(source, DEBUGGER), load(source, Z_MACHINE, as_written=True)
    (log,) = debugged.entry.rules[0].body
    assert (log.kind, log.body[0].predicate.name, debugged.dictionary) == ("log", "note $", ["logged"])
    assert (compiled.entry.rules[0].body, compiled.dictionary) == ((), [])


def test_a_style_keeps_its_case():
    (style,) = load("(style class @s) Font-Family: Georgia;" + MAIN + "(div @s) x", WEB).styles
    assert (style.declarations, style.written) == ([("font-family", "georgia")], [("Font-Family", "Georgia")])


WASTEFUL = (
    "(unused $Thing) $Thing @rare\n(dead) (nothing) x\n(interface (nothing))\n(forward $X) (trait $X)\n"
    "(trait #a)\n(trait #a)\n(lit)" + MAIN + "(trace on) (now) ~(lit) (forward #a) (dead) @after"
)


@pytest.mark.parametrize("target", [Z_MACHINE, DEBUGGER])
def test_a_program_as_written_has_every_rule_and_no_tracing(target):
    program = load(WASTEFUL, target, as_written=True)
    (unused,) = predicate(program, "unused $").rules
    assert (unused.variables, unused.span.line) == (["Thing"], 1)
    assert [type(goal) for goal in predicate(program, "dead").rules[0].body] == [model.Query, model.Text]
    assert (len(predicate(program, "trait $").rules), predicate(program, "trait $").members) == (2, {1})
    assert [rule.span.line for rule in predicate(program, "lit").initial_rules] == [7]
    goals = list(walk.walk(program.entry.rules[0].body))
    assert goals[0].name == "trace on"
    assert [goal.predicate.name for goal in goals[1:4]] == ["lit", "forward $", "dead"]
    assert goals[4].value == Word("after")


def test_a_program_as_written_has_the_dictionary_of_its_target():
    assert load(WASTEFUL, Z_MACHINE, as_written=True).dictionary == load(WASTEFUL, Z_MACHINE).dictionary == ["after"]
    assert sorted(load(WASTEFUL, DEBUGGER).dictionary) == ["after", "rare"]


def test_checking_goes_on_after_errors():
    report = Report()
    source = SourceText("unsaved.dg", "#lamp\r\n(a *) (b)\r\n(broken) {\r\n(b) (now) word\r\n(b) (a #lamp)")
    checked = check(read_sources([source], Options().word_separators, report), Options(), report)
    assert [each.span.line for each in report.diagnostics if each.severity == "error"] == [3, 4]
    assert [rule.span.line for rule in checked.procedures["b"].written_rules] == [4, 5]
    assert [span.line for span in checked.procedures["a $"].queried_at] == [5]
    assert checked.objects == ["lamp"]
