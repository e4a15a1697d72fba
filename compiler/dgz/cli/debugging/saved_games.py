"""The saves and transcripts of --like z8, with the questions that `dgz run` asks."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from dgz.workbench.debugger.output.typesetter import Typesetter
from dgzvm.io.files import Files
from dgzvm.player.console import Leave
from dgzvm.player.folder import SaveFolder


class _Questioner(NamedTuple):
    out: Typesetter
    read_line: Callable[[], str | None]

    def ask(self, question: str) -> str:
        self.out.line()
        self.out.verbatim(question)
        self.out.flush()
        answer = self.read_line()
        self.out.after_input(ended_line=True)
        if answer is None:
            raise Leave
        return answer

    def tell(self, message: str) -> None:
        self.out.line()
        self.out.verbatim(message + "\n")


def saved_games(folder: Path, name: str, out: Typesetter, read_line: Callable[[], str | None]) -> Files:
    return SaveFolder(folder, name, _Questioner(out, read_line))
