"""Connects the protocol's methods to the features."""

from __future__ import annotations

import gc
import logging
import sys
from pathlib import Path
from typing import Any, Final

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from dgz.version import VERSION
from dgz.workbench.lsp.documents import Document
from dgz.workbench.lsp.features import colouring, completion, hover, navigation, outline, rename
from dgz.workbench.lsp.features.diagnostics import fix_edits
from dgz.workbench.lsp.projects import OptionsReader
from dgz.workbench.lsp.publisher import Publisher
from dgz.workbench.lsp.story import Story, Target
from dgz.workbench.lsp.workspace import Workspace
from dgz.workbench.project.reader import FILE_NAMES

_ALLOCATIONS_BETWEEN_COLLECTIONS: Final = 20_000  # at Python's own rate, scanning a library is mostly collecting


class DialogServer(LanguageServer):
    """`files` and `publisher` exist once the editor has said how it counts columns."""

    read_options: OptionsReader
    files: Workspace
    publisher: Publisher
    was_shut_down = False

    def capability(self, name: str) -> Any:
        """By its dotted name. None if the editor says nothing of it."""
        found: Any = self.client_capabilities
        for part in name.split("."):
            found = getattr(found, part, None)
        return found

    def target(self, document: types.TextDocumentIdentifier, position: types.Position) -> tuple[Story, Target] | None:
        story, found = self.files.locate(document.uri)
        target = story.target_at(found, position)
        return (story, target) if target else None

    def workspace_edit(self, edits: dict[Document, list[types.TextEdit]]) -> types.WorkspaceEdit:
        """With versions where the editor takes them, so that it refuses edits to text that has changed since."""
        if not self.capability("workspace.workspace_edit.document_changes"):
            return types.WorkspaceEdit(changes={document.uri: changes for document, changes in edits.items()})
        return types.WorkspaceEdit(
            document_changes=[
                types.TextDocumentEdit(types.OptionalVersionedTextDocumentIdentifier(each.uri, each.version), changes)
                for each, changes in edits.items()
            ]
        )


# The editor sends the whole text at each change. To apply a partial one, pygls would also break lines at a form feed.
server: Final = DialogServer("dgz", VERSION, text_document_sync_kind=types.TextDocumentSyncKind.Full)


def serve(read_options: OptionsReader) -> bool:
    """Serves standard input and output. Returns whether the editor asked for a shutdown before the end."""
    server.read_options = read_options
    logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_not_refusal)
    gc.freeze()  # spares every collection a walk over the modules
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:  # pygls closes the stream that it is given
        server.start_io(sys.stdin.buffer, output)
    return server.was_shut_down


def _is_not_refusal(record: logging.LogRecord) -> bool:
    return not (record.exc_info and isinstance(record.exc_info[1], _RequestFailed))


class _RequestFailed(JsonRpcException):
    CODE = types.LSPErrorCodes.RequestFailed.value


@server.feature(types.INITIALIZE)
def _initialize(parameters: types.InitializeParams) -> None:
    folders = [folder.uri for folder in parameters.workspace_folders or ()]
    root_uri = folders[0] if folders else server.workspace.root_uri
    root = to_fs_path(root_uri) if root_uri else None
    server.files = Workspace(Path(root) if root else None, server.workspace.position_codec, server.read_options)
    server.publisher = Publisher(server, server.files)


@server.feature(types.INITIALIZED)
def _watch_files(parameters: types.InitializedParams) -> None:
    if server.capability("workspace.did_change_watched_files.dynamic_registration"):
        watchers = [types.FileSystemWatcher(f"**/{name}") for name in ("*.dg", *FILE_NAMES)]
        options = types.DidChangeWatchedFilesRegistrationOptions(watchers)
        registration = types.Registration("sources", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        server.client_register_capability(types.RegistrationParams([registration]))


@server.feature(types.SHUTDOWN)
async def _shutdown(parameters: None) -> None:
    server.was_shut_down = True
    await server.publisher.close()


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def _did_open(parameters: types.DidOpenTextDocumentParams) -> None:
    document = parameters.text_document
    server.files.open(document.uri, document.text, document.version)
    server.publisher.note_change()


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def _did_change(parameters: types.DidChangeTextDocumentParams) -> None:
    uri, version = parameters.text_document.uri, parameters.text_document.version
    server.files.edit(uri, server.workspace.get_text_document(uri).source, version)
    server.publisher.note_change()


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def _did_close(parameters: types.DidCloseTextDocumentParams) -> None:
    server.files.close(parameters.text_document.uri)
    server.files.find_projects(for_all=True)
    server.publisher.note_change()


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def _did_save(parameters: types.DidSaveTextDocumentParams) -> None:
    server.files.find_projects(for_all=True)
    server.publisher.note_change()


@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _files_changed(parameters: types.DidChangeWatchedFilesParams) -> None:
    server.files.find_projects(for_all=True)
    server.publisher.note_change()


@server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
async def _code_actions(parameters: types.CodeActionParams) -> list[types.CodeAction]:
    """The fixes for the diagnostics on the lines that are asked about."""
    if parameters.context.only and types.CodeActionKind.QuickFix not in parameters.context.only:
        return []
    lines = range(parameters.range.start.line, parameters.range.end.line + 1)
    actions = []
    for shown in await server.publisher.shown_in(parameters.text_document.uri):
        for fix in shown.diagnostic.fixes:
            if shown.sent.range.start.line in lines and (edits := fix_edits(fix, shown.documents)):
                actions.append(
                    types.CodeAction(
                        title=fix.title,
                        kind=types.CodeActionKind.QuickFix,
                        diagnostics=[shown.sent],
                        is_preferred=fix is shown.diagnostic.fixes[0],
                        edit=server.workspace_edit(edits),
                    )
                )
    return actions


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def _definition(parameters: types.DefinitionParams) -> list[types.Location] | None:
    found = server.target(parameters.text_document, parameters.position)
    return navigation.definitions(*found) if found else None


@server.feature(types.TEXT_DOCUMENT_DECLARATION)
def _declaration(parameters: types.DeclarationParams) -> list[types.Location] | None:
    found = server.target(parameters.text_document, parameters.position)
    return navigation.declarations(*found) if found else None


@server.feature(types.TEXT_DOCUMENT_REFERENCES)
def _references(parameters: types.ReferenceParams) -> list[types.Location] | None:
    found = server.target(parameters.text_document, parameters.position)
    return navigation.references(*found, parameters.context.include_declaration) if found else None


@server.feature(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
def _highlights(parameters: types.DocumentHighlightParams) -> list[types.DocumentHighlight] | None:
    found = server.target(parameters.text_document, parameters.position)
    return navigation.highlights(*found) if found else None


@server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
def _prepare_rename(parameters: types.PrepareRenameParams) -> types.PrepareRenamePlaceholder | None:
    found = server.target(parameters.text_document, parameters.position)
    try:
        return rename.prepare(found[1]) if found else None
    except rename.Refused as refusal:
        raise _RequestFailed(str(refusal)) from None


@server.feature(types.TEXT_DOCUMENT_RENAME)
def _rename(parameters: types.RenameParams) -> types.WorkspaceEdit:
    server.files.find_projects(for_all=True)  # a file that has just been added must not be missed
    sources = server.files.sources_of(parameters.text_document.uri)
    if any(problem.severity == "error" for problem in sources.problems):
        raise _RequestFailed(f"first mend {sources.project_file}, which says what files to search")
    found = server.target(parameters.text_document, parameters.position)
    if found is None:
        raise _RequestFailed("there is no predicate, object, variable or style class here")
    try:
        return server.workspace_edit(rename.rename(*found, parameters.new_name))
    except rename.Refused as refusal:
        raise _RequestFailed(str(refusal)) from None


@server.feature(types.TEXT_DOCUMENT_HOVER)
async def _hover(parameters: types.HoverParams) -> types.Hover | None:
    found = server.target(parameters.text_document, parameters.position)
    if found is None:
        return None
    facts = await server.publisher.facts(server.files.sources_of(parameters.text_document.uri))
    formats = server.capability("text_document.hover.content_format") or ()
    return hover.hover(*found, facts, markdown=types.MarkupKind.Markdown in formats)


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=completion.TRIGGERS))
def _completion(parameters: types.CompletionParams) -> types.CompletionList:
    story, document = server.files.locate(parameters.text_document.uri)
    snippets = server.capability("text_document.completion.completion_item.snippet_support")
    return completion.complete(story, document, parameters.position, bool(snippets))


@server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _outline(parameters: types.DocumentSymbolParams) -> list[types.DocumentSymbol] | list[types.SymbolInformation]:
    _, document = server.files.locate(parameters.text_document.uri)
    if server.capability("text_document.document_symbol.hierarchical_document_symbol_support"):
        return outline.outline(document)
    return outline.flat_outline(document)


@server.feature(types.WORKSPACE_SYMBOL)
def _search(parameters: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
    return outline.search(list(map(server.files.story, server.files.open_projects())), parameters.query)


@server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, colouring.LEGEND)
def _colours(parameters: types.SemanticTokensParams) -> types.SemanticTokens:
    return colouring.semantic_tokens(server.files.locate(parameters.text_document.uri)[1])


@server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE, colouring.LEGEND)
def _colours_in_range(parameters: types.SemanticTokensRangeParams) -> types.SemanticTokens:
    return colouring.semantic_tokens(server.files.locate(parameters.text_document.uri)[1], parameters.range)
