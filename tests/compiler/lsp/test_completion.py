"""What is offered at the cursor, and what accepting it writes."""

import pytest

from tests.compiler.lsp.editor import STORY

pytestmark = pytest.mark.asyncio(loop_scope="session")


@pytest.mark.parametrize(
    ("typed", "label", "result"),
    [
        ("(des‸", "(descr $Obj)", "(descr ${1:\\$Obj})"),
        ("(des‸)", "(descr $Obj)", "(descr ${1:\\$Obj})"),
        ("(des‸ #box)", "(descr $Obj)", "(descr #box)"),
        ("(des‸\n\t(line)", "(descr $Obj)", "(descr ${1:\\$Obj})\n\t(line)"),
        ("🦉 *(‸", "(item $)", "🦉 *(item ${1:\\$})"),
        ("(#box is o‸", "($Obj is open)", "(#box is open)"),
        ("([a b] ‸", "($Obj is $Rel $Parent)", "([a b] is ${1:\\$Rel} ${2:\\$Parent})"),
        ("(ope‸", "($Obj is open)", "(${1:\\$Obj} is open)"),
        ("(run { (no sp‸ })", "(no space)", "(run { (no space) })"),
        ("(collect w‸", "(collect words)", "(collect words)"),
        ("(descr #‸)", "#cloak", "(descr #cloak)"),
        ("[#oa‸", "#cloak", "[#cloak"),
        ("(name $Thing) $T‸", "$Thing", "(name $Thing) $Thing"),
        ("(div @‸)", "@entry", "(div @entry)"),
        ("(span @e‸", "@entry", "(span @entry"),
    ],
)
async def test_accepting(editor, typed, label, result):
    items = await editor.completions(editor.type("story.dg", f"{STORY}(go) {typed}"))
    assert editor.edited("story.dg", [items[label].text_edit]) == f"{STORY}(go) {result}"


async def test_only_what_fits_is_offered(editor):
    async def labels(typed):
        return list(await editor.completions(editor.type("story.dg", f"{STORY}(go) {typed}")))

    assert await labels("(descr #‸)") == ["#box", "#cloak", "#hall", "#in"]
    assert await labels("(descr #h‸)") == ["#hall"]
    assert await labels("(wea‸)") == ["(wearable $)"]
    assert await labels("(#box has ‸") == ["($ has parent $)", "($ has relation $)"]
    assert await labels("$Own $‸") == ["$Own"]
    assert "($ is one of $)" in await labels("(#box is o‸")
    assert await labels("\n(#box is o‸") == ["($Obj is open)"]  # a built-in can have no rule
    for prose in ("des‸", "%% (des‸", "\\(des‸", "(try [des‸"):
        assert await labels(prose) == []
