"""Renaming leaves a story that says the same, or is refused."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

import dgzvm
from dgz import pipeline
from dgz.diagnostics import Report
from dgz.options import Options
from dgz.syntax.reader import SourceText
from tests.compiler.lsp.editor import STORY

pytestmark = pytest.mark.asyncio(loop_scope="session")


def played(editor):
    sources = [SourceText(name, editor.text(name)) for name in ("story.dg", "lib.dg")]
    report = Report()
    built = pipeline.build(sources, Options(optimise=False), report)
    assert built and not report.has_warnings, report.diagnostics
    return dgzvm.Machine(built.file).play("")


async def test_renaming_across_files_leaves_a_story_that_says_the_same(editor):
    before = played(editor)
    assert "It is black, unlike box." in before and "shut" not in before
    for file, marked, name in [
        ("story.dg", "(‸descr", "look $ over"),
        ("story.dg", "(‸name", "($Obj spelt out)"),
        ("story.dg", "is ‸open", "ajar $"),
        ("story.dg", "‸is #in", "put $ $ of $"),
        ("lib.dg", "is ‸closed", "$ is sealed"),
        ("lib.dg", "(‸wearable", "$ can be worn"),
        ("story.dg", "#‸hall", "foyer"),
        ("story.dg", "(item ‸*)", "#crate"),
        ("lib.dg", "@‸entry", "listing"),
        ("lib.dg", "$‸Where", "$Place"),
    ]:
        await editor.rename(editor.at(file, marked), name)
    assert played(editor) == before
    assert editor.text("story.dg").endswith(
        "#crate\n(* spelt out) box\n(item *)\n(put * #in of #foyer)\n(ajar *)\n(look #crate/#foyer over) Square.\n"
    )
    for gone in ("descr", "name", "is open", "closed", "wearable", "#hall", "#box", "@entry", "$Where"):
        assert gone not in editor.text("story.dg") + editor.text("lib.dg")


@pytest.mark.parametrize(
    ("written", "name", "renamed"),
    [
        ("(p‸ay $X to $Y) (pay$X to[a])", "$ gives $ away", "($X gives $Y away) ($X gives [a] away)"),
        ("(a ‸b %% why\n\tc $X) (a b c {(a b c 1)})", "d $", "(d %% why\n\t $X) (d {(d 1)})"),
        ("(‸a $X,$Y) \\(a 1,2\\) %% (a 1,2)", "b $ $", "(b $X $Y) \\(a 1,2\\) %% (a 1,2)"),
        ("(global variable (‸n 0))\n(generate 2 (n $))", "m $", "(global variable (m 0))\n(generate 2 (m $))"),
        ("(caf‸e\u0301) (café) (caf\\x{e9})", "thé", "(thé) (thé) (thé)"),
        ("(a $‸X) (b {$X $_}) $X.\n(a $X)", "Y", "(a $Y) (b {$Y $_}) $Y.\n(a $X)"),
        ("(interface (a $<‸In))", "Given", "(interface (a $<Given))"),
        ("#‸a\n(b *) #a, #ab \\#a [#a/#a] @a", "c", "#c\n(b *) #c, #ab \\#a [#c/#c] @a"),
        ("(a) (div @‸b) @b (body style @b) [b]", "c", "(a) (div @c) @b (body style @c) [b]"),
        ("(‸a)\n(b) (if)", "c", "(c)\n(b) (if)"),
    ],
)
async def test_what_is_rewritten(editor, written, name, renamed):
    await editor.rename(editor.type("story.dg", written), name)
    assert editor.text("story.dg") == renamed


@pytest.mark.parametrize(
    ("written", "name", "reason"),
    [
        ("(‸a $)", "descr $", "there is already a (descr $), in lib.dg, line 5"),
        ("(‸a $)", "$ is open", "there is already a ($ is open)"),
        ("(‸a)", "line", "part of the language"),
        ("(‸a)", "endif", "part of the language"),
        ("(a) (‸line)", "b", "part of the language"),
        ("(‸story title)", "b", "part of the language"),
        ("(‸a $)", "b", "as many parameters as (a $)"),
        ("(‸a)", "chapter 2", "as many parameters"),
        ("(‸a $)", "$", "needs a word"),
        ("(‸a)", "b) (c", "is not the name of a predicate"),
        ("(‸a)", "b %% c", "is not the name of a predicate"),
        ("(‸a)", "", "needs a word"),
        ("#‸a", "hall", "there is already a #hall"),
        ("#‸a", "two words", "cannot be the name of an object"),
        ("#‸a", "b.", "cannot be the name of an object"),
        ("(a $‸X) (b { $Y })", "Y", "there is already a $Y"),
        ("(a $‸X) (b { $X })", "_", "kept for the parameter of a closure"),
        ("(a $‸X)", "$", "cannot be the name of a variable"),
        ("(a) (b { $‸_ })", "X", "can have no other name"),
        ("(style class @‸a)", "Entry", "there is already a @entry"),
        ("(style class @‸a)", "b.c", "cannot be the name of a style class"),
        ("(‸a)\n(b) (a\n\t(line)", "c", "first mend the syntax error in the rule at story.dg, line 2"),
        ("(‸a)\n(b) (if) (a)", "c", "first mend the syntax error in the rule at story.dg, line 2"),
        ("(a $‸X) (b {(select) $X (or) (cycling)})\n(c $X) (b {(select) $X (or) (cycling)})", "Y", "part this one"),
        ("(a $‸X) (b { $X })\n(b { $Y })", "Y", "join this one to the one in story.dg, line 2"),
        ("(a) pro‸se", "b", "there is no predicate, object, variable or style class here"),
    ],
)
async def test_what_is_refused(editor, written, name, reason):
    with pytest.raises(JsonRpcException) as refusal:
        await editor.rename(editor.type("story.dg", written), name)
    assert reason in refusal.value.message


async def test_a_closed_file_is_edited_where_the_editor_will_find_the_name(editor):
    editor.save("more.dg", "\ufeff(descr #in) e\u0301🦉 #box\r\n(item #box)\r\n")
    await editor.rename(editor.at("story.dg", "#‸box"), "crate")
    assert editor.text("more.dg") == "(descr #in) e\u0301🦉 #crate\r\n(item #crate)\r\n"


async def test_the_name_that_is_offered_for_editing(editor):
    editor.type("story.dg", STORY)
    for marked, covered, offered in [("‸is #in", "(* is #in #hall)", "$ is $ $"), ("#‸hall", "hall", "hall")]:
        request = types.PrepareRenameParams(**editor.at("story.dg", marked))
        found = await editor.client.text_document_prepare_rename_async(request)
        assert (editor.covered("story.dg", found.range), found.placeholder) == (covered, offered)
