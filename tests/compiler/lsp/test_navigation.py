"""Definitions, references, hover, the outline and colours."""

import pytest
from lsprotocol import types

from tests.compiler.lsp.editor import STORY, lines_of

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_rules_are_listed_in_the_order_in_which_they_are_tried(editor):
    expected = ["story.dg:10 (descr *)", "story.dg:17 (descr #box/#hall)", "lib.dg:7 (descr $Obj)"]
    for marked in ("{ ‸(descr $Obj)", "{ (de‸scr $Obj)", "{ (descr‸ $Obj)"):
        assert await editor.definition(editor.at("lib.dg", marked)) == expected


async def test_rules_that_an_access_predicate_makes(editor):
    assert await editor.definition(editor.at("lib.dg", "is ‸closed")) == ["story.dg:16 (* is open)"]
    assert await editor.definition(editor.at("story.dg", "is ‸open")) == ["lib.dg:10 ($Obj is open)"]


async def test_a_predicate_without_rules_is_defined_by_its_interface_or_by_now(editor):
    editor.type("story.dg", "(interface (hook $))\n(go) (hook 1) (seen) (now) (seen) (line) (unknown)")
    assert await editor.definition(editor.at("story.dg", "(‸hook 1")) == ["story.dg:1 (hook $)"]
    assert await editor.definition(editor.at("story.dg", "(‸seen")) == ["story.dg:2 (seen)"]
    assert await editor.definition(editor.at("story.dg", "(‸line")) == []


async def test_the_declaration_is_the_interface(editor):
    request = types.DeclarationParams(**editor.at("story.dg", "(‸descr"))
    assert editor.shown(await editor.client.text_document_declaration_async(request)) == ["lib.dg:5 (descr $<Obj)"]


async def test_objects_variables_and_style_classes(editor):
    assert await editor.definition(editor.at("lib.dg", "#‸hall")) == ["story.dg:1 #hall"]
    assert await editor.definition(editor.at("story.dg", "(item ‸*)")) == ["story.dg:12 #box"]
    assert await editor.definition(editor.at("lib.dg", "(name $‸Where)")) == ["lib.dg:17 $Where"]
    assert await editor.definition(editor.at("lib.dg", "(div @‸entry)")) == ["lib.dg:21 @entry"]
    assert await editor.definition(editor.at("story.dg", "It is ‸black")) == []


async def test_references(editor):
    place = editor.at("lib.dg", "(‸item")
    uses = ["lib.dg:16 *(item $Obj)"]
    assert await editor.references(place, definitions=False) == uses
    assert await editor.references(place) == [
        *("story.dg:14 (item *)", "lib.dg:11 (item *(wearable $))", "lib.dg:12 (item $)", *uses)
    ]
    assert await editor.references(editor.at("lib.dg", "@‸entry")) == ["lib.dg:16 @entry", "lib.dg:21 @entry"]
    assert await editor.references(editor.at("lib.dg", "(descr $‸Obj) Just")) == ["lib.dg:7 $Obj"] * 2


async def test_a_star_refers_to_its_topic_even_in_the_next_file(editor):
    editor.save("tail.dg", "(wearable *)\n")
    found = await editor.references(editor.at("story.dg", "#‸box"), definitions=False)
    stars = [f"story.dg:{line} *" for line in (13, 14, 15, 16)]
    assert found == ["story.dg:10 #box", *stars, "story.dg:17 #box", "tail.dg:1 *"]


async def test_each_closure_has_a_parameter_of_its_own(editor):
    place = editor.type("story.dg", "(go $X)\n\t(run { $‸_ $X\n\t(run { $_ }) $_ })")
    assert await editor.references(place) == ["story.dg:2 $_", "story.dg:3 $_"]
    assert await editor.references(editor.at("story.dg", "$‸X")) == ["story.dg:1 $X", "story.dg:2 $X"]


async def test_highlights_stay_in_the_file(editor):
    request = types.DocumentHighlightParams(**editor.at("story.dg", "#‸hall"))
    found = await editor.client.text_document_document_highlight_async(request)
    assert [(each.range.start.line, each.kind.name) for each in found] == [
        *((0, "Write"), (1, "Read"), (8, "Read"), (14, "Read"), (16, "Read"))
    ]


async def test_hover_on_a_predicate(editor):
    assert await editor.hover(editor.at("story.dg", "(‸descr")) == (
        "```dialog\n(descr $<Obj)\n```\n\nPrints what the player sees  \non looking closely.\n\n"
        "3 rules, in story.dg, lib.dg."
    )
    assert "@($Obj is open) ~($Obj is closed)\n" in await editor.hover(editor.at("story.dg", "is ‸open"))
    assert "a per-object flag" in await editor.hover(editor.at("lib.dg", "is ‸closed"))
    assert "margin-top: 1em;" in await editor.hover(editor.at("lib.dg", "@‸entry"))


@pytest.mark.parametrize("mistake", ["", "(broken [\n"])
async def test_hover_on_an_object(editor, mistake):
    editor.type("story.dg", STORY + mistake + "(#cloak is closed)")
    text = await editor.hover(editor.at("story.dg", "(wearable ‸*)"))
    assert text == (
        "```dialog\n#cloak\n```\n\nThe first puzzle.\n\n```text\nName: velvet cloak\n"
        "Traits: (wearable *), (item *)\nAt the start: (* is closed)\nStarts #in #hall\n```"
    )


async def test_hover_shows_a_starting_place_that_a_rule_computes(editor):
    editor.type("story.dg", STORY + "(*(wearable $) is #in #box)\n#hat\n(wearable *)")
    assert (await editor.hover(editor.at("story.dg", "#‸hat"))).endswith("Starts #in #box\n```")


async def test_a_comment_cannot_become_markup(editor):
    place = editor.type("story.dg", "%% <img src=x> [a](b)\n(g‸o \\`\\`\\` $X) $X")
    assert "\\<img src=x> \\[a](b)" in await editor.hover(place)


async def test_the_outline_is_by_topic(editor):
    editor.type("story.dg", "(story title) T\n#a\n(name *)\n\tx\n\n%% end\n#b\n~(go [x\n\ty]) z\n@(p $X)\n(broken")
    found = await editor.client.text_document_document_symbol_async(
        types.DocumentSymbolParams(editor.identifier("story.dg"))
    )
    assert [(top.name, [child.name for child in top.children or ()]) for top in found] == [
        *(("(story title)", []), ("#a", ["(name *)"]), ("#b", ["~(go [x y])", "@(p $X)", "(broken"]))
    ]
    assert editor.covered("story.dg", found[1].range) == "#a\n(name *)\n\tx"


async def test_searching_the_project(editor):
    editor.type("story.dg")
    found = await editor.client.workspace_symbol_async(types.WorkspaceSymbolParams("box DESC"))
    assert [(each.name, each.container_name) for each in found] == [("(descr #box/#hall)", "#box")]


async def test_prose_stands_apart_from_code(editor):
    text = "#owl\n(say *) 🦉 \\(hoots\\) %% why\n\t(if) ~($X = [go 1]) (then) (span @big) at $X. (endif"
    editor.type("story.dg", text)
    data = (
        await editor.client.text_document_semantic_tokens_full_async(
            types.SemanticTokensParams(editor.identifier("story.dg"))
        )
    ).data
    names = editor.client.initialized_as.capabilities.semantic_tokens_provider.legend.token_types
    found, line, start = [], 0, 0
    for index in range(0, len(data), 5):
        down, along, length, kind, _ = data[index : index + 5]
        line, start = line + down, along if down else start + along
        stretch = types.Range(types.Position(line, start), types.Position(line, start + length))
        found.append(f"{editor.covered('story.dg', stretch)}:{names[kind]}")
    assert found == [
        *("#owl:class", "say:function", "*:class", "🦉 \\(hoots\\):string", "%% why:comment", "if:keyword"),
        *("~:operator", "$X:variable", "=:function", "go:enumMember", "1:number", "then:keyword", "span:keyword"),
        *("@big:property", "at:string", "$X:variable", ".:string", "endif:keyword"),
    ]
    first_line = types.Range(types.Position(0, 0), types.Position(0, len(lines_of(text)[0])))
    request = types.SemanticTokensRangeParams(editor.identifier("story.dg"), first_line)
    assert list((await editor.client.text_document_semantic_tokens_range_async(request)).data) == list(data[:5])


async def test_it_answers_inside_and_around_a_broken_rule(editor):
    place = editor.type("story.dg", "(go) { (if) (de‸scr #box) [\n" + STORY)
    assert len(await editor.definition(place)) == 3
    assert await editor.definition(editor.at("story.dg", "#‸box")) == ["story.dg:13 #box"]
    beyond = {"text_document": editor.identifier("story.dg"), "position": types.Position(999, 999)}
    assert await editor.definition(beyond) == []
