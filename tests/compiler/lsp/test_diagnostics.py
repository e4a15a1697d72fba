"""Diagnostics on unsaved text, and their fixes."""

import pytest
from lsprotocol import types

from tests.compiler.lsp.editor import STORY

pytestmark = pytest.mark.asyncio(loop_scope="session")

NO_RULES = "(nmae $) has no rules, so this query always fails"


async def test_they_follow_the_unsaved_text(editor):
    editor.type("story.dg")
    assert await editor.problems("story.dg") == []
    editor.type("story.dg", STORY + "(descr $X) (nmae $X)\n(descr $) (if)")
    warning, error = await editor.diagnostics("story.dg")
    assert (warning.message, warning.severity.name) == (NO_RULES + "\ndid you mean (name $)?", "Warning")
    assert (editor.covered("story.dg", error.range), error.severity.name) == ("(if)", "Error")
    editor.type("story.dg", STORY)
    assert await editor.problems("story.dg") == []


async def test_they_arrive_unasked_with_the_version(editor):
    editor.type("story.dg", STORY)
    await editor.diagnostics("story.dg")
    editor.type("story.dg", STORY + ")")
    sent = await editor.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    assert (sent.uri, sent.version, len(sent.diagnostics)) == (editor.uri("story.dg"), 2, 1)


async def test_an_edit_shows_in_other_files_until_it_is_abandoned(editor):
    editor.type("story.dg", STORY.replace("(wearable *)", ""))
    assert await editor.problems("lib.dg") == [
        ("*(wearable $)", "(wearable $) has no rules, so this query always fails")
    ]
    editor.close("story.dg")
    assert await editor.problems("lib.dg") == []


async def test_the_later_stages_report_too(editor):
    editor.type("story.dg", STORY + "(descr #in) (name $)\n(#hall is #in #box)")
    found = await editor.diagnostics("story.dg")
    assert [each.message.split(",")[0] for each in found] == [
        "this query can pass parameter 1 of (name $) unbound",
        "this puts #hall inside itself",
    ]
    assert editor.shown([found[0].related_information[0].location]) == ["lib.dg:6 (name $<Obj)"]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("before", ["🦉🦉", "cafe\u0301 e\u0301", "\\x{1F989}", "a\fb\u2028c\x85d", "\t"])
async def test_columns_are_counted_as_the_protocol_does(editor, before, newline):
    rule = f"(descr $X) {before} (nmae $X) (item #box)\n"
    editor.type("story.dg", f"\ufeff{rule}{STORY}{rule}".replace("\n", newline))
    assert await editor.problems("story.dg") == [("(nmae $X)", NO_RULES)]
    assert (await editor.references(editor.at("story.dg", "(n‸mae"))) == [
        "story.dg:1 (nmae $X)",
        "story.dg:19 (nmae $X)",
    ]
    assert await editor.definition(editor.at("story.dg", "(item ‸#box")) == ["story.dg:13 #box"]


@pytest.mark.parametrize(
    ("written", "title", "mended"),
    [
        ("(descr $X) (nmae $X) (nmae\n\t\t#box)", "Change to (name $)", "(descr $X) (name $X) (name\n\t\t#box)"),
        ("(descr $X) ($X name)", "Change to (name $)", "(descr $X) (name $X)"),
        ("(desrc #in) x", "Change to (descr $)", "(descr #in) x"),
        ("(later $) x", "Declare an interface", "(interface (later $))\n(later $) x"),
        ("(descr $) a (very big) b", "Print it, with its parentheses", "(descr $) a \\(very big\\) b"),
        ("(descr $Thing) $Thing $Thnig", "Change to $Thing", "(descr $Thing) $Thing $Thing"),
        ("(descr $Unused)", "Change to $", "(descr $)"),
        ("(descr $) 🦉 $5", "Write \\$ for the character itself", "(descr $) 🦉 \\$5"),
        ("(descr #claok)", "Change to #cloak", "(descr #cloak)"),
        ("(descr $) (div @etnry) x", "Change to @entry", "(descr $) (div @entry) x"),
        ("(descr $) (if) (then) (endfi)", "Change to (endif)", "(descr $) (if) (then) (endif)"),
        ("(descr $) 1) one", "Write \\) for the character itself", "(descr $) 1\\) one"),
        ("(descr $) one }", "Remove the }", "(descr $) one "),
        ("(descr $) a | b", "Write \\| for the character itself", "(descr $) a \\| b"),
        ("(descr $)\nprose", "Indent the line", "(descr $)\n\tprose"),
        ("(descr $)\n\tx\n\n (descr #in)\n\ty", "Remove the indent", "(descr $)\n\tx\n\n(descr #in)\n\ty"),
        ("(descr $) (repeat forever)", "Make it a multi-query", "(descr $) *(repeat forever)"),
        ("(descr $X) (now) *($X is closed)", "Remove the *", "(descr $X) (now) ($X is closed)"),
    ],
)
async def test_a_fix_mends_the_source(editor, written, title, mended):
    editor.type("story.dg", (written + "\n" + STORY).replace("\n", "\r\n"))
    actions = {action.title: action for action in await editor.actions("story.dg")}
    editor.apply(actions[title].edit)
    assert editor.text("story.dg") == (mended + "\n" + STORY).replace("\n", "\r\n")
    assert [each for each in await editor.diagnostics("story.dg") if each.severity.name != "Information"] == []


async def test_what_has_no_place_goes_on_the_first_line(editor):
    editor.type("story.dg", STORY + "\n" * 100)
    assert ("#hall", "no IFID is declared") in await editor.problems("story.dg")
    for _ in range(4):
        editor.apply((await editor.actions("story.dg"))[0].edit)
    assert await editor.problems("story.dg") == []
