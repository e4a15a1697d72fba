import asyncio

import pytest
import pytest_lsp
from lsprotocol import types
from pytest_lsp import LanguageClient, client_capabilities

from tests.compiler.lsp.editor import LIBRARY, SERVER, STORY, Editor


@pytest_lsp.fixture(config=SERVER, scope="session", loop_scope="session")
async def client(lsp_client: LanguageClient):
    """One server for most tests, since it takes a moment to start. Each test has a folder of its own."""

    @lsp_client.feature(types.CLIENT_REGISTER_CAPABILITY)
    def register(parameters):
        lsp_client.registrations = parameters.registrations

    parameters = types.InitializeParams(client_capabilities("visual-studio-code"))
    lsp_client.initialized_as = await lsp_client.initialize_session(parameters)
    yield
    await asyncio.wait_for(lsp_client.shutdown_session(), 60)


@pytest.fixture
def editor(client, tmp_path):
    editor = Editor(client, tmp_path)
    editor.save("story.dg", STORY)
    editor.save("lib.dg", LIBRARY)
    yield editor
    for uri in list(editor.buffers):
        editor.close(uri)
    assert client.messages == []  # the server shows a fault of its own as a message
