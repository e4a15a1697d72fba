"""Drives `dgz lsp` as an editor does. It counts in UTF-16 by itself, so as not to share a mistake with the server."""

import asyncio
import re
import sys
from pathlib import Path

from lsprotocol import types
from pygls.uris import from_fs_path, to_fs_path
from pytest_lsp import ClientServerConfig

SERVER = ClientServerConfig(server_command=[sys.executable, "-m", "dgz", "lsp"])
CURSOR = "‸"
PATIENCE = 60  # seconds

LIBRARY = """\
(library version) 1

%% Prints what the player sees
%% on looking closely.
(interface (descr $<Obj))
(interface (name $<Obj))
(descr $Obj) Just (name $Obj).

@($Obj is $Rel $Parent) *($Obj has parent $Parent) *($Obj has relation $Rel)
@($Obj is open) ~($Obj is closed)
(item *(wearable $))
(interface (item $))

(program entry point)
	(exhaust) {
		*(item $Obj) (div @entry) { (descr $Obj) }
		($Obj is $Rel $Where) (name $Rel) (name $Where)
		(if) ($Obj is open) (then) open (now) ~($Obj is open) (else) shut (endif)
		(now) ($Obj is #in #hall)
	}
(style class @entry) margin-top: 1em;

#in
(name *) in
"""
STORY = """\
#hall
(name *) hall

%% The first puzzle.
#cloak
(name *) velvet %% for now
	cloak
(wearable *)
(* is #in #hall)
(descr *) It is black, unlike (name #box).

#box
(name *) box
(item *)
(* is #in #hall)
(* is open)
(descr #box/#hall) Square.
"""


def lines_of(text):
    return re.split(r"(?<=\n)|(?<=\r)(?!\n)", text)


def offset_of(text, position, encoding="utf-16-le"):
    lines = lines_of(text)
    unit = len("a".encode(encoding))
    before = lines[position.line].encode(encoding)[: position.character * unit].decode(encoding)
    assert len(before.encode(encoding)) == position.character * unit, "the position is past the end of its line"
    return len("".join(lines[: position.line])) + len(before)


def position_of(text, offset, encoding="utf-16-le"):
    lines = lines_of(text[:offset])
    return types.Position(len(lines) - 1, len(lines[-1].encode(encoding)) // len("a".encode(encoding)))


class Editor:
    def __init__(self, client, folder, encoding="utf-16-le"):
        self.client = client
        self.folder = folder
        self.encoding = encoding
        self.buffers = {}  # the text, by URI
        self.versions = {}

    def uri(self, name):
        return name if ":" in name[2:] else from_fs_path(str(self.folder / name))

    def save(self, name, text, encoding="utf-8"):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(text.encode(encoding))

    def text(self, name):
        uri = self.uri(name)
        return self.buffers[uri] if uri in self.buffers else Path(to_fs_path(uri)).read_bytes().decode("utf-8-sig")

    def type(self, name, text=None):
        """Opens the file, or replaces its text. Returns the place of the CURSOR, if the text has one."""
        uri = self.uri(name)
        marked = self.text(name) if text is None else text
        text = marked.replace(CURSOR, "")
        version = self.versions[uri] = self.versions.get(uri, 0) + 1
        if uri in self.buffers:
            change = types.TextDocumentContentChangeWholeDocument(text)
            identifier = types.VersionedTextDocumentIdentifier(version, uri)
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(identifier, [change]))
        else:
            item = types.TextDocumentItem(uri, "dialog", version, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self.buffers[uri] = text
        return self._place(uri, marked.index(CURSOR)) if CURSOR in marked else None

    def close(self, name):
        del self.buffers[self.uri(name)]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.identifier(name)))

    def identifier(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    def at(self, name, marked):
        """The place of the CURSOR in the first stretch of the file that reads as `marked`."""
        if self.uri(name) not in self.buffers:
            self.type(name)
        return self._place(self.uri(name), self.text(name).index(marked.replace(CURSOR, "")) + marked.index(CURSOR))

    def _place(self, uri, offset):
        position = position_of(self.buffers[uri], offset, self.encoding)
        return {"text_document": types.TextDocumentIdentifier(uri), "position": position}

    def covered(self, name, stretch):
        text = self.text(name)
        return text[offset_of(text, stretch.start, self.encoding) : offset_of(text, stretch.end, self.encoding)]

    def shown(self, locations):
        """Each as "file:line text"."""
        return [
            f"{each.uri.rsplit('/', 1)[-1]}:{each.range.start.line + 1} {self.covered(each.uri, each.range)}"
            for each in locations or ()
        ]

    def edited(self, name, edits):
        text = original = self.text(name)
        spans = [
            (*(offset_of(original, end, self.encoding) for end in (edit.range.start, edit.range.end)), edit.new_text)
            for edit in edits
        ]
        limit = len(text)
        for start, end, new in sorted(spans, reverse=True):
            assert start <= end <= limit, "the edits overlap"
            text, limit = text[:start] + new + text[end:], start
        return text

    def apply(self, edit):
        changes = dict(edit.changes or {})
        for change in edit.document_changes or ():
            uri = change.text_document.uri
            assert change.text_document.version == (self.versions[uri] if uri in self.buffers else None)
            changes[uri] = change.edits
        for uri, edits in changes.items():
            self.type(uri, self.edited(uri, edits))

    async def actions(self, name):
        """The server answers once it has checked the latest edit, and so has sent the diagnostics."""
        whole = types.Range(types.Position(0, 0), types.Position(len(lines_of(self.text(name))), 0))
        request = types.CodeActionParams(self.identifier(name), whole, types.CodeActionContext([]))
        return await asyncio.wait_for(self.client.text_document_code_action_async(request), PATIENCE)

    async def diagnostics(self, name):
        await self.actions(name)
        return list(self.client.diagnostics.get(self.uri(name), ()))

    async def problems(self, name):
        """The text that each diagnostic marks, and the first line of its message."""
        return [(self.covered(name, each.range), each.message.split("\n")[0]) for each in await self.diagnostics(name)]

    async def definition(self, place):
        return self.shown(await self.client.text_document_definition_async(types.DefinitionParams(**place)))

    async def references(self, place, definitions=True):
        request = types.ReferenceParams(context=types.ReferenceContext(definitions), **place)
        return self.shown(await self.client.text_document_references_async(request))

    async def hover(self, place):
        found = await self.client.text_document_hover_async(types.HoverParams(**place))
        return found and found.contents.value

    async def completions(self, place):
        found = await self.client.text_document_completion_async(types.CompletionParams(**place))
        return {item.label: item for item in sorted(found.items, key=lambda item: item.sort_text)}

    async def rename(self, place, name):
        self.apply(await self.client.text_document_rename_async(types.RenameParams(new_name=name, **place)))
