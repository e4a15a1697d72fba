"""Each value can be traced to the characters that it was written with."""

from dgz.diagnostics import Report, Span
from dgz.options import Options
from dgz.syntax.reader import SourceText, read_sources
from dgz.syntax.spans import ValueSpans
from dgz.syntax.tree import Number, Object, Topic, Variable, Word


def spans_of(text):
    separators = Options().word_separators
    (file,) = read_sources([SourceText("a.dg", text)], separators, Report())
    return ValueSpans(file, separators)


def written(text):
    lines = text.split("\n")
    return [(value, lines[span.line - 1][span.column - 1 :][: span.length]) for value, span in spans_of(text)]


def test_every_kind_of_value():
    assert written("#lamp\n@(p * [Go 7 | $Rest]) %% $Comment\n\t\\$5 is 12, @caf\\x{e9} { (q #a) }") == [
        (Object("lamp"), "#lamp"),
        (Topic(), "*"),
        (Word("Go"), "Go"),
        (Number(7), "7"),
        (Variable("Rest"), "$Rest"),
        (Number(12), "12"),
        (Word("café"), "@caf\\x{e9}"),
        (Object("a"), "#a"),
    ]


def test_a_repeated_query_has_spans_of_its_own():
    spans = spans_of("%% first\n(p $X) (q $X)\n(p $X)\n\t(q $X)")
    assert [span.start for _, span in spans.in_clause_at(4)] == [(3, 4), (4, 5)]
    assert spans.in_clause_at(1) == []
    assert spans.find(Variable("X"), Span("a.dg", 2, 8)) == Span("a.dg", 2, 11, 2)


def test_a_broken_clause_has_spans_and_spoils_no_other():
    assert written("(p [$X # \n(q) go $Y") == [(Variable("X"), "$X"), (Variable("Y"), "$Y")]
