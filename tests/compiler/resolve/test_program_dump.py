"""A source beside the dump of its resolved program."""

from dgz.diagnostics import Report
from dgz.language.capabilities import WEB
from dgz.options import Options
from dgz.program.dump import dump
from dgz.resolve.load import load_program
from dgz.syntax.reader import SourceText

SOURCE = """\
(program entry point)
	(exhaust) { *(show $) } (div @box) (link [go]) { Go on. }
@($X is dark) ~($X is lit)
(show #lamp/#torch)
	(if) (#lamp is dark) (then) (now) (#lamp is lit) (else) (select) a (or) 1 (cycling) (endif)
(#torch is lit)
(style class @box) color: Red;
"""
SHOW = """\
%% (show $): rules
(show $0)  %% a.dg:4
    {
        ($0 = #lamp)
    (or)
        ($0 = #torch)
    }
    (if)
        ~{
            (#lamp is lit)
        }
    (then)
        (now) (#lamp is lit)
    (else)
        (select)
            "a"
        (or)
            1
        (cycling)
    (endif)
"""
WHOLE = f"""\
target: web
objects: #lamp #torch
dictionary: @go
style @box: color: Red;

%% (program entry point): rules
(program entry point)  %% a.dg:1
    (exhaust) {{
        *(show $0)
    }}
    (div @box) {{
        (link [@go]) {{
            "Go on."
        }}
    }}

%% (error $ entry point): rules

{SHOW}
%% ($ is lit): per-object flag
(#torch is lit)
"""


def dumped(source, only=None):
    return dump(load_program([SourceText("a.dg", source)], Options(), Report(), WEB), only)


def test_the_whole_program():
    assert dumped(SOURCE) == WHOLE


def test_one_predicate():
    assert dumped(SOURCE, "show $") == SHOW
    assert dumped(SOURCE, "missing") == ""


def test_searches():
    source = """(program entry point)
        (collect words) x (into $Words)
        (determine object $Thing) *(object $Thing) (from words) y (matching all of $Words)"""
    assert dumped(source, "program entry point").splitlines()[2:] == [
        "    (collect words)",
        '        "x"',
        "    (into $Words)",
        "    (determine object $Thing)",
        "        *(object $Thing)",
        "    (from words)",
        '        "y"',
        "    (matching all of $Words)",
    ]
