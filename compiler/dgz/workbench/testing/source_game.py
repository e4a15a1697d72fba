"""Tests that run in the debugger: unit tests, skeins, and scripts with queries."""

from typing import Final, Literal

from dgz.diagnostics import Span
from dgz.evaluate.observer import Observer, Place
from dgz.language.runtime_errors import describe_error
from dgz.workbench.debugger.scripted import Scripted
from dgz.workbench.debugger.session import Position, Surroundings
from dgz.workbench.debugger.settings import Settings
from dgz.workbench.debugger.workspace import Workspace
from dgz.workbench.testing.games import Stopped
from dgz.workbench.testing.judging import MOST_DIFF_LINES, Verdict

INSTRUCTIONS_PER_STEP: Final = 10  # a step of the evaluator takes about as long as so many of the interpreter's


class _RuleWatch(Observer):
    keeps_frames = False

    def __init__(self, entered: set[Span]) -> None:
        self._entered = entered

    def enter(self, place: Place) -> None:
        self._entered.add(place.point.code.rule.span)


class SourceGame:
    """A `Game` that behaves as `dgdebug --unit-test` does. It adds to `rules_entered`, if that is given."""

    serial = "DEBUG"

    def __init__(
        self, workspace: Workspace, seed: int, turn_limit: int, rules_entered: set[Span] | None, *, for_skein: bool
    ) -> None:
        self._most_steps = max(1, turn_limit // INSTRUCTIONS_PER_STEP)
        settings = Settings(
            seed=seed,
            width=-1,
            numbers_depth=for_skein,
            quits_at_end=True,
            is_transcripting=for_skein,
            formatting="ansi" if for_skein else "default",
            turn_limit=self._most_steps,
        )
        surroundings = Surroundings()
        if rules_entered is not None:
            surroundings.observer = _RuleWatch(rules_entered)
        self._scripted = Scripted(workspace, settings, surroundings)
        self.session = self._scripted.session

    @property
    def errors(self) -> list[int]:
        return [error.code for error in self.session.errors]

    @property
    def waiting(self) -> Literal["line", "key"] | None:
        """The debugger's own prompts take a line too."""
        waiting = self.session.waiting
        if waiting is None or waiting == "key":
            return waiting
        return "line"

    def start(self) -> str:
        return self._checked(self._scripted.start())

    def send(self, line: str) -> str:
        return self._checked(self._scripted.send(line))

    def press(self, character: str) -> str:
        return self._checked(self._scripted.press(character))

    def snapshot(self) -> Position:
        return self.session.position()

    def restore(self, snapshot: Position) -> None:
        self.session.go_to(snapshot)

    def _checked(self, text: str) -> str:
        if self.session.is_out_of_steps:
            raise Stopped(f"the turn was still going after {self._most_steps:,} steps (see --turn-limit)")
        return text


def judge_unit_tests(game: SourceGame) -> Verdict:
    try:
        lines = game.start().strip("\n").split("\n")
    except Stopped as stopped:
        return Verdict("FAILED", [str(stopped)])
    if game.waiting:
        advice = "help: list unit.dg among the test sources, after the tests"
        return Verdict("FAILED", ["the program asked for input, rather than running tests and quitting", advice])
    if game.session.exit_status == 0 and not game.errors:
        return Verdict("ok", lines[-1:])
    others = [line for line in lines if not line.endswith(": Passed!")]
    return Verdict("FAILED", [*others[-MOST_DIFF_LINES:], *map(describe_error, game.errors[:1])])
