"""Has a project checked, as the editor has it, by the worker process."""

from __future__ import annotations

import asyncio
import pickle
import sys
from asyncio.subprocess import PIPE, Process
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from dgz.diagnostics import Diagnostic
from dgz.options import Options
from dgz.syntax.reader import SourceText
from dgz.workbench.lsp import worker
from dgz.workbench.lsp.documents import Document
from dgz.workbench.lsp.facts import Facts

# With -P, a Python file in the author's folder cannot take the place of a module.
_WORKER: Final = (sys.executable, "-P", "-c", f"from {worker.__name__} import main; main()")


@dataclass(slots=True)
class Findings:
    documents: list[Document]  # the versions that were checked
    diagnostics: list[Diagnostic]
    facts: Facts


class Checker:
    """Takes one check at a time."""

    def __init__(self) -> None:
        self._process: Process | None = None
        self._is_busy = False

    async def check(self, documents: list[Document], options: Options, paths_in_use: set[str]) -> Findings | None:
        """None if it was given up."""
        self._is_busy = True
        try:
            answer = await self._ask(worker.Job(list(map(_source, documents)), options, paths_in_use))
        except (OSError, asyncio.IncompleteReadError):
            await self.close()
            error = Diagnostic("error", "the process that checks the story ended", help="the next edit starts another")
            answer = worker.Answer([error], Facts())
        finally:
            self._is_busy = False
        return Findings(documents, answer.diagnostics, answer.facts) if answer else None

    def give_up(self) -> None:
        if self._is_busy and self._process:
            self._is_busy = False
            self._send(None)

    async def close(self) -> None:
        process, self._process = self._process, None
        if process and process.stdin:
            process.stdin.close()
            await process.communicate()

    async def _ask(self, job: worker.Job) -> worker.Answer | None:
        if self._process is None or self._process.returncode is not None:
            await self.close()
            self._process = await asyncio.create_subprocess_exec(*_WORKER, stdin=PIPE, stdout=PIPE)
        output = self._process.stdout
        assert output
        self._send(job)
        (length,) = worker.LENGTH.unpack(await output.readexactly(worker.LENGTH.size))
        answer: worker.Answer | None = pickle.loads(await output.readexactly(length))
        return answer

    def _send(self, job: worker.Job | None) -> None:
        assert self._process and self._process.stdin
        self._process.stdin.write(pickle.dumps(job))


def _source(document: Document) -> Path | SourceText:
    """The compiler reads a closed file itself, so as to report what is wrong with its bytes."""
    if document.version is None:
        return Path(document.path)
    return SourceText(document.path, document.plain_text)
