"""Checks each open project after an edit, and sends the editor what has changed."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from typing import Final, NamedTuple

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from dgz.base.faults import describe_fault
from dgz.diagnostics import Diagnostic
from dgz.workbench.lsp.checker import Checker, Findings
from dgz.workbench.lsp.documents import Document
from dgz.workbench.lsp.facts import Facts
from dgz.workbench.lsp.features.diagnostics import convert
from dgz.workbench.lsp.projects import Sources
from dgz.workbench.lsp.workspace import Workspace

_PAUSE: Final = 0.02  # seconds to wait for the next keystroke, or the next file of a rename


class Shown(NamedTuple):
    """A diagnostic as the editor has it, with what its fixes need."""

    sent: types.Diagnostic
    diagnostic: Diagnostic
    documents: dict[str, Document]  # by path


class Publisher:
    def __init__(self, server: LanguageServer, workspace: Workspace) -> None:
        self._server = server
        self._workspace = workspace
        self._checker = Checker()
        self._findings: dict[Sources, Findings] = {}
        self._shown: dict[str, list[Shown]] = {}  # by URI
        self._sent: dict[str, tuple[int | None, list[types.Diagnostic]]] = {}  # by URI, with the version
        self._is_behind = False  # something has changed since the latest check began
        self._task: asyncio.Task[None] | None = None

    def note_change(self) -> None:
        self._is_behind = True
        self._checker.give_up()
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._catch_up())

    async def shown_in(self, uri: str) -> list[Shown]:
        """Waits until the latest edit has been checked."""
        await self._settle()
        return self._shown.get(uri, [])

    async def facts(self, sources: Sources) -> Facts:
        """They may be an edit behind. This waits only for the first check."""
        if sources not in self._findings:
            await self._settle()
        return self._findings[sources].facts if sources in self._findings else Facts()

    async def _settle(self) -> None:
        if self._task:
            await asyncio.shield(self._task)  # a request may be cancelled, and the check must go on

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])
        await self._checker.close()

    async def _catch_up(self) -> None:
        while self._is_behind:
            await asyncio.sleep(_PAUSE)
            self._is_behind = False
            try:
                await self._check_all()
            except Exception as fault:
                self._server.window_show_message(
                    types.ShowMessageParams(types.MessageType.Error, f"dgz: {describe_fault(fault)[0]}")
                )

    async def _check_all(self) -> None:
        workspace = self._workspace
        workspace.find_projects(for_all=False)
        projects = {
            sources: [workspace.document(path, sources) for path in sources.compiled]
            for sources in workspace.open_projects()
        }
        self._findings = {sources: found for sources, found in self._findings.items() if sources in projects}
        for sources, documents in projects.items():
            if sources not in self._findings or self._findings[sources].documents != documents:
                checking = self._checker.check(documents, sources.options, workspace.paths_in_use())
                findings, _ = await asyncio.gather(checking, _scan(documents))
                if findings is None or self._is_behind:
                    return
                self._findings[sources] = findings
        self._publish()

    def _publish(self) -> None:
        shown: dict[str, list[Shown]] = defaultdict(list)
        versions: dict[str, int | None] = {}
        seen = set()  # two builds of a project have most of their diagnostics in common
        for sources, findings in self._findings.items():
            versions |= {document.uri: document.version for document in findings.documents}
            for document, each in self._located(sources, findings):
                key = document.uri, each.diagnostic.span, each.diagnostic.message
                if key not in seen:
                    seen.add(key)
                    shown[document.uri].append(each)
        self._shown = shown
        open_files = [uri for uri, version in versions.items() if version is not None]
        earlier, self._sent = self._sent, {}
        for uri in dict.fromkeys([*earlier, *shown, *open_files]):
            version, diagnostics = versions.get(uri), [each.sent for each in shown.get(uri, [])]
            if (version, diagnostics) != earlier.get(uri):
                parameters = types.PublishDiagnosticsParams(uri=uri, diagnostics=diagnostics, version=version)
                self._server.text_document_publish_diagnostics(parameters)
            if diagnostics or version is not None:
                self._sent[uri] = version, diagnostics

    def _located(self, sources: Sources, findings: Findings) -> Iterator[tuple[Document, Shown]]:
        by_path = {document.path: document for document in findings.documents}
        first = findings.documents[0]
        for diagnostic in findings.diagnostics:
            document = by_path.get(diagnostic.span.path, first) if diagnostic.span else first
            is_about_guest = diagnostic.span and diagnostic.span.path == sources.guest
            if sources.guest is None or is_about_guest or (diagnostic.severity == "error" and not diagnostic.span):
                yield document, Shown(convert(diagnostic, document, by_path), diagnostic, by_path)
        if sources.project_file:
            document = self._workspace.document(sources.project_file, sources)
            for diagnostic in sources.problems:
                yield document, Shown(convert(diagnostic, document, {}), diagnostic, {document.path: document})


async def _scan(documents: list[Document]) -> None:
    """Uses the wait for the worker, so that the next request finds the files scanned."""
    for document in documents:
        await asyncio.sleep(0)
        document.symbols  # noqa: B018 (it is computed on first use)
