"""Builds knaves2 and plays it."""

import functools

from dgz.workbench.project.bundled import build_arguments
from dgzvm import Files, Machine
from tests.stories.building import built_with
from tests.stories.knaves2.reading import read_puzzle, read_solution

ARGUMENTS = build_arguments()["knaves2"]
POCKET_ARGUMENTS = build_arguments()["knaves2-pocket"]


@functools.cache
def game():
    return built_with(ARGUMENTS)


@functools.cache
def pocket():
    return built_with(POCKET_ARGUMENTS)


class OneSave(Files):
    data = None

    def read(self, kind, name="", ask=True):
        return self.data

    def write(self, kind, data, name="", ask=True):
        self.data = data
        return True


class Player:
    """One machine serves every test, so that its code is translated once."""

    def __init__(self, story, seed=1):
        self.files = OneSave()
        self.machine = Machine(story, seed=seed, strict=True, stack_limit=1024, limit=30_000_000, files=self.files)
        self.opening = self.machine.start()
        self._first_prompt = self.machine.snapshot()
        self.cost = 0

    def restart(self):
        self.machine.restore(self._first_prompt)
        self.files.data = None
        return self

    def type(self, line):
        """The story's answer. Its instructions are left in `cost`."""
        before = self.machine.counters.instructions
        answer = self.machine.send(line)
        self.cost = self.machine.counters.instructions - before
        assert "more memory" not in answer
        return answer.removesuffix("> ").strip("\n") + "\n"

    def new(self, request):
        return read_puzzle(self.type(f"new {request}"))

    def answer(self):
        return read_solution(self.type("solution"))
