"""The editor's scanner and the compiler's parser find the same names, and any text can be scanned."""

from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st
from lsprotocol import types
from pygls.workspace import PositionCodec

from dgz.diagnostics import Report
from dgz.options import Options
from dgz.syntax import tree
from dgz.syntax.keywords import SPECIAL
from dgz.syntax.reader import SourceText, read_sources
from dgz.syntax.spans import ValueSpans
from dgz.workbench.lsp.documents import Document
from dgz.workbench.lsp.facts import Facts
from dgz.workbench.lsp.features import colouring, completion, hover, navigation, outline
from dgz.workbench.lsp.features.flat_trees import nodes
from dgz.workbench.lsp.scanner import Kind
from dgz.workbench.lsp.story import Story
from tests.compiler.syntax.test_fuzz import SEEDS, edits, mutated
from tests.tools import ROOT

SEPARATORS = Options().word_separators


def document_of(text):
    return Document(uri="a:b", path="a.dg", text=text, version=1, separators=SEPARATORS, codec=PositionCodec())


def check_agreement(text):
    report = Report()
    files = read_sources([SourceText("a.dg", text)], SEPARATORS, report)
    if report.has_errors:
        return
    scans = [clause.scanned for clause in document_of(text).clauses]
    parsed = Counter(node.name for node in nodes(files[0].tree.items) if isinstance(node, tree.Query))
    scanned = Counter(phrase.name for each in scans for phrase in each.phrases)
    for keyword in SPECIAL:
        del parsed[keyword], scanned[keyword]
    assert scanned == parsed
    values = [value for value, _ in ValueSpans(files[0], SEPARATORS)]
    tokens = [token for each in scans for token in each.tokens]
    for kind, node in ((Kind.OBJECT, tree.Object), (Kind.VARIABLE, tree.Variable)):
        names = [value.name for value in values if isinstance(value, node) and value.name != "_"]
        assert [token.name for token in tokens if token.kind is kind and token.name != "_"] == names


def test_they_agree_on_a_real_story():
    files = sorted((ROOT / "stories/knaves2").glob("*.dg"))
    assert files
    for file in files:
        check_agreement(file.read_text(encoding="utf-8"))


@settings(max_examples=300)
@given(st.sampled_from([seed for seed in SEEDS if len(seed) < 2000]), edits, st.integers(0, 9), st.integers(0, 40))
def test_mutated_programs(seed, changes, line, column):
    text = mutated(seed, changes)
    check_agreement(text)
    document = document_of(text)
    story, position = Story([document]), types.Position(line % len(document.lines), column)
    data = colouring.semantic_tokens(document).data
    assert all(number >= 0 for number in data) and all(length > 0 for length in data[2::5])
    assert all(entry.name.strip() for entry in outline.flat_outline(document))
    completion.complete(story, document, position, snippets=True)
    if target := story.target_at(document, position):
        assert target.mention.location in navigation.references(story, target, include_definitions=True)
        navigation.definitions(story, target)
        hover.hover(story, target, Facts(), markdown=True)
