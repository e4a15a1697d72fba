"""Builds the story and plays it."""

import functools
import re
import tempfile
from pathlib import Path

from dgz.cli.main import main
from dgz.workbench.project.bundled import build_arguments
from dgzvm import Machine
from tests.stories.lying import boards


@functools.cache
def story():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "lying.z8")
        assert main(["build", "--strict", *build_arguments()["lying"], "-o", str(path)]) == 0
        return path.read_bytes()


class Player:
    """One machine serves every test, so that its code is translated once."""

    def __init__(self):
        self.machine = Machine(story(), seed=1, strict=True, limit=200_000_000)
        self._first_prompt = self.machine.snapshot()

    def restart(self):
        self.machine.restore(self._first_prompt)
        return self

    def type(self, *lines):
        """Everything that the story answers."""
        answer = "".join(self.machine.send(line) for text in lines for line in text.splitlines() or [""])
        assert "run-time error" not in answer
        return answer

    def enter(self, board):
        assert f"This is your board, {board.rows} by {board.columns}." in self.type("enter", boards.text(board))
        return self

    def board(self):
        return boards.formats.read(self.type("export").rstrip("> "))

    def rows(self):
        return self.type("rows").strip("> \n") + "\n"

    def solve(self):
        """0, 1, or 2 for several solutions."""
        (verdict,) = re.findall("|".join(boards.ilp.VERDICTS), self.type("solve"))
        return boards.ilp.VERDICTS.index(verdict)
