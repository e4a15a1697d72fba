"""Which files the server takes together, and editors of other kinds."""

import json
import subprocess
import sys

import pytest
import pytest_lsp
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.uris import from_fs_path
from pytest_lsp import LanguageClient

from tests.compiler.lsp.editor import LIBRARY, SERVER, STORY, Editor

asynchronous = pytest.mark.asyncio(loop_scope="session")
SOURCES = {"main": ["z.dg", "src"], "test": ["test"], "debug": ["debug"], "library": ["../lib.dg"]}


@pytest.fixture
def game(editor):
    editor.save("game/dialog.json", json.dumps({"sources": SOURCES}))
    editor.save("game/z.dg", "(descr #cloak) First.\n")
    editor.save("game/src/main.dg", STORY)
    editor.save("game/debug/cheats.dg", "(descr #in) (cheat)\n(cheat)\n")
    editor.save("game/test/checks.dg", "(name $) (cheat) (descr #box)\n")
    return editor


def errors_and_warnings(diagnostics):
    return [each.message for each in diagnostics if each.severity.name != "Information"]


@asynchronous
async def test_a_project_file_gives_the_order(game):
    found = await game.definition(game.at("game/src/main.dg", "(‸descr"))
    assert [each.split(":")[0] for each in found] == ["z.dg", "main.dg", "main.dg", "cheats.dg", "lib.dg"]
    assert errors_and_warnings(await game.diagnostics("game/src/main.dg")) == []


@asynchronous
async def test_a_file_is_checked_in_a_build_that_has_it(game):
    game.type("game/test/checks.dg")
    assert errors_and_warnings(await game.diagnostics("game/test/checks.dg")) == []
    game.type("game/z.dg", "(descr #cloak) (cheat)")
    assert await game.problems("game/z.dg") == [("(cheat)", "(cheat) has no rules, so this query always fails")]


@asynchronous
async def test_renaming_reaches_the_tests_and_the_debugging_sources(game):
    await game.rename(game.at("game/z.dg", "(‸descr"), "describe $")
    assert "(describe #box)" in game.text("game/test/checks.dg")
    assert "(describe #in)" in game.text("game/debug/cheats.dg")
    assert game.text("story.dg") == STORY  # it lies beside the library, but is no part of the project


@asynchronous
async def test_a_library_outside_the_folder_is_part_of_the_open_project(game):
    game.type("game/z.dg")
    assert (await game.definition(game.at("lib.dg", "(‸descr")))[0] == "z.dg:1 (descr #cloak)"


@asynchronous
async def test_a_file_that_the_project_does_not_list(game):
    place = game.type("game/notes.dg", "(interface (descr $))\n(descr $X) (na‸me $X) (nmae $X)")
    assert len(await game.definition(place)) == 5
    assert [marked for marked, _ in await game.problems("game/notes.dg")] == ["(nmae $X)"]
    assert await game.problems("lib.dg") == []


@asynchronous
async def test_dgt_project_with_word_separators_of_its_own(editor):
    editor.save("dialog.edn", '{:sources {:main ["story.dg"] :library ["lib.dg"]} :dgz {:options ["-W" ".!"]}}')
    editor.save("other.dg", ")")
    editor.type("story.dg", STORY + "(descr $) (hi !)\n(hi!)")
    assert await editor.definition(editor.at("story.dg", "(‸hi")) == ["story.dg:19 (hi!)"]
    assert await editor.problems("other.dg") == []


@asynchronous
async def test_a_mistake_in_the_project_file_is_shown_there_until_it_is_mended(editor):
    editor.save("dialog.json", '{\n"sources": 7}')
    assert len(await editor.definition(editor.at("story.dg", "(‸descr"))) == 3
    assert await editor.problems("dialog.json") == [("7", "sources must be keys and values, in { }")]
    with pytest.raises(JsonRpcException, match="first mend .*dialog.json"):
        await editor.rename(editor.at("story.dg", "(‸descr"), "show $")
    editor.save("dialog.json", json.dumps({"sources": {"main": ["story.dg", "lib.dg"]}}))
    assert editor.client.registrations[0].method == types.WORKSPACE_DID_CHANGE_WATCHED_FILES
    event = types.FileEvent(editor.uri("dialog.json"), types.FileChangeType.Changed)
    editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
    assert await editor.problems("dialog.json") == []


@asynchronous
async def test_files_that_change_on_disk_or_are_not_there_yet(editor):
    place = editor.type("new file é.dg", "(descr #in) (ex‸tra)")
    assert await editor.definition(place) == []
    editor.save("extra.dg", "(extra)", "utf-16")
    editor.type("new file é.dg")
    assert errors_and_warnings(await editor.diagnostics("new file é.dg")) == []
    (editor.folder / "extra.dg").write_bytes(bytes(range(256)) * 9)
    editor.type("new file é.dg")
    await editor.diagnostics("new file é.dg")
    assert any(
        "extra.dg is not readable" in each.message for found in editor.client.diagnostics.values() for each in found
    )


@asynchronous
async def test_an_untitled_buffer_with_no_folder(editor):
    place = editor.type("untitled:Untitled-1", "(program entry point) (g‸o) $X\n(go)")
    assert await editor.definition(place) == ["untitled:Untitled-1:2 (go)"]
    assert ("$X", "the variable $X appears only once in this rule") in await editor.problems("untitled:Untitled-1")


@asynchronous
async def test_input_past_the_limits(editor):
    place = editor.type("story.dg", "(des‸cr $) " + "{" * 5000 + "]" * 5000)
    assert await editor.definition(place) == ["story.dg:1 (descr $)", "lib.dg:7 (descr $Obj)"]
    assert await editor.problems("story.dg") == [("{", "this is nested more than 200 levels deep")]
    place = editor.type("story.dg", "(des‸cr $)\n" + "(a)" * 3_000_000)
    assert await editor.definition(place) == []
    assert "more than 8 MB" in (await editor.diagnostics("story.dg"))[0].message


@pytest_lsp.fixture(config=SERVER, loop_scope="session")
async def plain_client(lsp_client: LanguageClient, tmp_path):
    """It asks for UTF-8 columns, and for nothing else."""
    capabilities = types.ClientCapabilities(general=types.GeneralClientCapabilities(position_encodings=["utf-8"]))
    await lsp_client.initialize_session(types.InitializeParams(capabilities, root_uri=from_fs_path(str(tmp_path))))
    yield
    await lsp_client.shutdown_session()


@asynchronous
async def test_a_plain_editor(plain_client, tmp_path):
    editor = Editor(plain_client, tmp_path, "utf-8")
    editor.save("lib.dg", LIBRARY)
    editor.save("story.dg", STORY)
    name = "untitled:1"
    place = editor.type(name, "#owl\n(name *) é🦉 (nmae *) (des‸cr *)")
    assert [marked for marked, _ in await editor.problems(name)] == ["(nmae *)"]
    assert (await editor.hover(place)).startswith("(descr $<Obj)\n\nPrints what the player sees\non looking")
    await editor.rename(place, "show $")
    assert editor.text(name).endswith("é🦉 (nmae *) (show *)")
    outline = await plain_client.text_document_document_symbol_async(
        types.DocumentSymbolParams(editor.identifier(name))
    )
    assert [(each.name, each.container_name) for each in outline] == [("#owl", None), ("(name *)", "#owl")]
    items = await editor.completions(editor.type(name, "(sh‸"))
    assert items["(show $Obj)"].text_edit.new_text == "show $Obj)"


START = [{"id": 1, "method": "initialize", "params": {"capabilities": {}}}]


@pytest.mark.parametrize(
    ("messages", "status"), [(START, 1), ([*START, {"id": 2, "method": "shutdown"}, {"method": "exit"}], 0)]
)
def test_the_server_ends_quietly_when_asked_or_when_the_editor_is_gone(messages, status):
    bodies = [json.dumps({"jsonrpc": "2.0", **message}) for message in messages]
    stream = "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies)
    done = subprocess.run(SERVER.server_command, input=stream.encode(), capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (status, b"")
    assert done.stdout.startswith(b"Content-Length: ")


def test_other_commands_do_not_load_pygls():
    code = "import sys; from dgz.cli.main import main; main(['build', '--help']); main(['lsp', '--help'])"
    check = "; sys.exit('pygls' in sys.modules or 'lsprotocol' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code + check], capture_output=True).returncode == 0
