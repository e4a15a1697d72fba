"""The files that the server knows: the editor's text for those that are open, and the disk's for the rest."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from pygls.uris import from_fs_path, to_fs_path
from pygls.workspace import PositionCodec

from dgz.syntax.limits import MAX_SOURCE_BYTES
from dgz.workbench.lsp.documents import Document
from dgz.workbench.lsp.projects import OptionsReader, Sources, from_folder, from_project_file, identity
from dgz.workbench.lsp.story import Story
from dgzvm.encoding import NotText, decode_verbatim


@dataclass(slots=True)
class _Buffer:
    uri: str
    path: str  # the URI again, if it is no file
    text: str
    version: int
    found: Sources  # from its own folder
    sources: Sources  # those, or an open project that lists it


class _SavedFile(NamedTuple):
    stamp: tuple[int, ...]
    text: str


class Workspace:
    def __init__(self, root: Path | None, codec: PositionCodec, read_options: OptionsReader) -> None:
        self._root = root
        self._codec = codec
        self._read_options = read_options
        self._buffers: dict[str, _Buffer] = {}  # by identity, with the latest to be edited last
        self._saved: dict[str, _SavedFile] = {}  # by path
        self._documents: dict[str, Document] = {}  # by path

    def open(self, uri: str, text: str, version: int) -> None:
        path = to_fs_path(uri) or uri
        alone = Sources(compiled=(path,), searched=(path,))
        self._buffers[_identity(path)] = _Buffer(uri, path, text, version, alone, alone)
        self.find_projects(for_all=False)

    def edit(self, uri: str, text: str, version: int) -> None:
        key = _identity(to_fs_path(uri) or uri)
        if key in self._buffers:
            self._buffers[key] = replace(self._buffers.pop(key), text=text, version=version)

    def close(self, uri: str) -> None:
        self._buffers.pop(_identity(to_fs_path(uri) or uri), None)

    def find_projects(self, *, for_all: bool) -> None:
        """Works out again what open files are compiled with, and forgets the files that none needs.

        After a mere keystroke it is enough to look at the file that was edited, unless its project has changed.
        """
        for buffer in reversed(self._buffers.values()):
            earlier, buffer.found = buffer.found, self._sources_for(buffer.path)
            for_all = for_all or buffer.found != earlier
            if not for_all:
                break
        for buffer in self._buffers.values():
            buffer.sources = buffer.found
        # A library that was reached from a story, and lies outside its folder, is shown as part of that story.
        listing = [
            each.sources for each in self._buffers.values() if each.sources.project_file and not each.sources.guest
        ]
        for key, buffer in self._buffers.items():
            if buffer.sources not in listing:
                hosts = (sources for sources in listing if key in map(_identity, sources.searched))
                buffer.sources = next(hosts, buffer.sources)
        needed = self.paths_in_use()
        self._saved = {path: saved for path, saved in self._saved.items() if path in needed}
        self._documents = {path: document for path, document in self._documents.items() if path in needed}

    def _sources_for(self, path: str) -> Sources:
        is_file = os.path.isabs(path)
        folder = Path(path).parent if is_file else self._root
        if folder is None:
            return Sources(compiled=(path,), searched=(path,))
        listed = from_project_file(folder, path if is_file else None, self._read_options)
        if listed and listed.compiled:
            return listed if _identity(path) in map(_identity, listed.compiled) else listed.with_guest(path)
        beside = [each.path for each in self._buffers.values() if Path(each.path).parent == folder]
        sources = from_folder(folder, beside, self._text)
        if listed:
            sources = replace(sources, project_file=listed.project_file, problems=listed.problems)
        return sources if is_file else sources.with_guest(path)

    def paths_in_use(self) -> set[str]:
        return {path for sources in self.open_projects() for path in (*sources.searched, sources.project_file) if path}

    def open_projects(self) -> list[Sources]:
        """The one that was edited last comes first."""
        return list(dict.fromkeys(buffer.sources for buffer in reversed(self._buffers.values())))

    def sources_of(self, uri: str) -> Sources:
        path = to_fs_path(uri) or uri
        buffer = self._buffers.get(_identity(path))
        return buffer.sources if buffer else self._sources_for(path)

    def story(self, sources: Sources) -> Story:
        return Story([self.document(path, sources) for path in sources.searched])

    def locate(self, uri: str) -> tuple[Story, Document]:
        path, sources = to_fs_path(uri) or uri, self.sources_of(uri)
        key = _identity(path)
        story = self.story(sources)
        document = next((each for each in story.documents if _identity(each.path) == key), None)
        if document is None:  # it is neither open nor on disk
            document = self.document(path, sources)
        return story, document

    def document(self, path: str, sources: Sources) -> Document:
        """The same object for as long as the file does not change."""
        buffer = self._buffers.get(_identity(path))
        uri = buffer.uri if buffer else from_fs_path(path) or path
        text, version = (buffer.text, buffer.version) if buffer else (self._saved_text(path), None)
        separators = sources.options.word_separators
        known = self._documents.get(path)
        if known is None or (known.uri, known.version, known.separators, known.text) != (
            uri,
            version,
            separators,
            text,
        ):
            self._documents[path] = Document(
                uri=uri, path=path, text=text, version=version, separators=separators, codec=self._codec, earlier=known
            )
        return self._documents[path]

    def _text(self, path: str) -> str:
        buffer = self._buffers.get(_identity(path))
        return buffer.text if buffer else self._saved_text(path)

    def _saved_text(self, path: str) -> str:
        """Empty if the file cannot be read. The compiler says why."""
        try:
            status = os.stat(path)
            stamp = (status.st_mtime_ns, status.st_size, status.st_ino)
            if path not in self._saved or self._saved[path].stamp != stamp:
                data = Path(path).read_bytes() if 0 < status.st_size <= MAX_SOURCE_BYTES else b""
                self._saved[path] = _SavedFile(stamp, decode_verbatim(data).text)
        except (OSError, ValueError, NotText):
            return ""
        return self._saved[path].text


def _identity(path: str) -> str:
    return identity(path) if os.path.isabs(path) else path
