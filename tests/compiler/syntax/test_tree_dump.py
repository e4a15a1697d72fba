"""A source beside the dump of its tree."""

from dgz.diagnostics import Report
from dgz.options import Options
from dgz.syntax.dump import dump
from dgz.syntax.reader import SourceText, read_sources

SOURCE = """\
#lamp
(descr */#torch)
	(if) ~(* is lit) (then) "Dark" (else) (run { *(glow [a | $]) }) (endif)
@(pay \\$ $X) (collect $Y) (coin $Y) (into $X)
"""
ACCESS = """\
access (pay \\$ $X)  %% a.dg:4
    (collect $Y) into $X
        query (coin $Y)
"""
RULE = """\
topic #lamp  %% a.dg:1
rule (descr */#torch)  %% a.dg:2
    (if)
        condition:
            query ~(* is lit)
        then:
            prose "\\"" glue "Dark" glue "\\""
        else:
            query (run {query *(glow [@a | $])})
"""


def dumped(source, only=None):
    return dump(read_sources([SourceText("a.dg", source)], Options().word_separators, Report()), only)


def test_the_whole_tree():
    assert dumped(SOURCE) == RULE + ACCESS


def test_one_predicate():
    assert dumped(SOURCE, "pay \\$ $") == ACCESS
    assert dumped(SOURCE, "missing") == ""


def test_nothing_in_a_dump_acts_on_the_terminal():
    assert dumped("(p @\\n) a\x9bb") == 'rule (p @\\n)  %% a.dg:1\n    prose "a?b"\n'
