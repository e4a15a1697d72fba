"""Parsing only what an edit touched gives what parsing the whole file does."""

from hypothesis import given, settings
from hypothesis import strategies as st

from dgz.diagnostics import Report
from dgz.options import Options
from dgz.syntax.reader import ParsedFiles, SourceText, read_sources

STORY = """\
%% A story
(intro) (go #hall)
	(if) (#lamp is lit) (then) Light, $X. (else) (or) (endif)

#lamp
(name *) caf\\x{e9} #la\\mp
@($X is dark) ~($X is lit)
(perform [take #lamp/#hall (item $) | *])
	(query { (go #cellar) [{ #attic }] })
(broken #vault
(go #vault) (go #cellar)
#hall
(last #attic #hall)
"""
INSERTIONS = ["", "\n", "\n\n", "(", ")", "\t", "%%", "#", "p", "#attic", "\n(new #vault)\n", "\n(or)", "\\x{a}", "@"]
edits = st.lists(
    st.tuples(st.integers(0, len(STORY)), st.sampled_from([0, 0, 1, 5, 40]), st.sampled_from(INSERTIONS)), max_size=6
)


def read(text, parsed=None):
    report = Report()
    (file,) = read_sources([SourceText("a.dg", text)], Options().word_separators, report, parsed)
    return file.tree, report.diagnostics


@settings(max_examples=300)
@given(edits)
def test_edits(changes):
    parsed, text = ParsedFiles(), STORY
    read(text, parsed)
    for position, removed, inserted in changes:
        text = text[:position] + inserted + text[position + removed :]
        assert repr(read(text, parsed)) == repr(read(text))  # unlike ==, this compares the spans


def test_clauses_away_from_the_edit_are_not_parsed_again():
    parsed = ParsedFiles()
    before, _ = read(STORY, parsed)
    after, _ = read(STORY.replace("(name *)", "(title *)"), parsed)
    clauses = [(old, new) for old, new in zip(before.items, after.items, strict=True) if hasattr(old, "head")]
    assert [new.head.name for old, new in clauses if old is not new] == ["title $"]
