"""One run of a program, from its start to the next restart."""

from __future__ import annotations

import secrets
from typing import TYPE_CHECKING, Final, NamedTuple

from dgz.evaluate import events
from dgz.evaluate.observer import Observer
from dgz.evaluate.pauses import Pause
from dgz.evaluate.snapshots import Snapshot
from dgz.language import builtins
from dgz.program import model
from dgz.resolve.prompt import is_report, reported_name
from dgz.workbench.debugger.endless import RepeatFinder
from dgz.workbench.debugger.inputs import Input
from dgz.workbench.debugger.inspection.tracing import Tracer, print_solution
from dgz.workbench.debugger.machine import DebugMachine
from dgz.workbench.debugger.output.host import DebugHost
from dgz.workbench.debugger.output.like_dgdebug import LikeDgdebug
from dgz.workbench.debugger.output.typesetter import Box, Position, Typesetter
from dgz.workbench.debugger.settings import Settings
from dgz.workbench.debugger.workspace import Workspace

if TYPE_CHECKING:
    from dgzvm.io.files import Files

_LARGEST_SEED: Final = 99_999
_STRETCH: Final = 200_000  # steps
_SEARCH_FOR_REPEATS: Final = 4000  # steps, after each stretch


class Restart(Exception):
    """The program has asked for one, and the session is to read the sources again."""


class _TraceBegins(Exception):
    """The goal is run again with the tracer watching, which then sees it succeed."""


class Checkpoint(NamedTuple):
    """Unlike undo, this takes back everything."""

    machine: Snapshot
    undo_states: tuple[Snapshot, ...]
    random_state: int
    inputs: tuple[Input, ...]
    page: tuple[Position, list[Box]]
    pause: Pause


class Turn(NamedTuple):
    before: Checkpoint
    input: Input | None  # None for the opening
    edition: int  # of the program


class Game:
    pause: Pause  # the latest
    turn: Turn  # the latest

    def __init__(
        self, workspace: Workspace, settings: Settings, out: Typesetter, files: Files | None, observer: Observer | None
    ) -> None:
        self.workspace = workspace
        self.seed = 1 + secrets.randbelow(_LARGEST_SEED) if settings.seed is None else settings.seed
        self.host = _host(workspace, settings, out, files, self.seed)
        self.host.attach(out, self._intercept)
        self.machine = DebugMachine(workspace.program, self.host)
        self.tracer = Tracer(out, workspace, settings.numbers_depth)
        self.machine.observe(observer)
        self._observer = observer
        self._settings = settings
        self._out = out
        self.pause = Pause("interrupted", self.machine.place)
        self._begin_turn(None)

    def _intercept(self, command: events.Command) -> bool:
        name = command.name
        if is_report(name):
            print_solution(self._out, reported_name(name), command.args)
        elif name == builtins.TRACE_ON and self.machine.observer is not self.tracer:
            raise _TraceBegins
        elif name in (builtins.TRACE_ON, builtins.TRACE_OFF):
            self.tracer.is_on = name == builtins.TRACE_ON
        elif name == "restart" and not self._settings.like_z8:
            raise Restart
        else:
            if name == "restart":
                self.host.inputs.cut(0)
            return False
        return True

    def trace(self) -> None:
        self.tracer.is_on = True
        self.machine.observe(self.tracer)

    def run(self) -> Pause:
        """Goes on until the next pause. An interjected rule ends in the pause that it interrupted."""
        machine, limit = self.machine, self._settings.turn_limit
        if self.pause.reason == "breakpoint" and machine.place.point is self.pause.place.point:
            self.tracer.found(self.pause.place)
        start = machine.steps
        while (pause := self._run(min(limit or _STRETCH, _STRETCH))).reason == "out of steps":
            if not machine.keeps_frames and machine.observer is not self.tracer:
                machine.observe(RepeatFinder(machine, self.fingerprint))
                pause = self._run(_SEARCH_FOR_REPEATS)
                if machine.observer is not self.tracer:
                    machine.observe(self._observer)
            if pause.reason != "out of steps" or (limit and machine.steps - start >= limit):
                break
        if machine.observer is self.tracer and not self.tracer.is_on:
            machine.observe(self._observer)
        self.pause = pause
        return pause

    def _run(self, steps: int) -> Pause:
        try:
            return self.machine.run(steps)
        except _TraceBegins:
            self.machine.observe(self.tracer)
            return self.machine.run(steps)

    # Input

    def give(self, given: Input) -> None:
        self._begin_turn(given)
        self.host.inputs.entries.append(given)
        self.host.took_input(given.text, is_key=given.kind == "key")
        self.answer(given)

    def answer(self, given: Input) -> None:
        if given.kind == "key":
            self.machine.press(given.text)
        else:
            self.machine.enter_line(given.text)

    def _begin_turn(self, given: Input | None) -> None:
        self.turn = Turn(self.checkpoint(), given, self.workspace.edition)

    def interject(self, rule: model.Rule) -> None:
        self.machine.interject(rule, self.pause)

    # Going back

    def checkpoint(self) -> Checkpoint:
        machine, host = self.machine, self.host
        inputs = tuple(host.inputs.entries)
        return Checkpoint(
            machine.snapshot(), machine.undo_states, host.random_state, inputs, self._out.state(), self.pause
        )

    def take_back_turn(self) -> None:
        self.rewind(self.turn.before._replace(page=self._out.state()))

    def fingerprint(self) -> object:
        """It is another one if the dynamic state or the random numbers have changed."""
        world = self.machine.world
        values = [list(store.values.items()) for store in world.stores.values()]
        return values, world.counters.copy(), self.host.random_state

    def rewind(self, checkpoint: Checkpoint) -> None:
        with self._out.device.silenced():
            self.machine.restore(checkpoint.machine)
        self.machine.set_undo_states(checkpoint.undo_states)
        self.host.set_random_state(checkpoint.random_state)
        self.host.inputs.entries[:] = checkpoint.inputs
        self._out.load_state(checkpoint.page)
        self.pause = checkpoint.pause


def _host(workspace: Workspace, settings: Settings, out: Typesetter, files: Files | None, seed: int) -> DebugHost:
    """The Z-machine's screen is imported only if it is needed, as that takes time."""
    if settings.like_z8:
        from dgz.workbench.debugger.output.like_z8 import LikeZ8

        return LikeZ8(workspace.options, out, files, seed)
    if not out.device.shows_status_bar:
        return LikeDgdebug(workspace.options, settings, seed, None)
    from dgz.workbench.debugger.output.status_bar import StatusBar

    return LikeDgdebug(workspace.options, settings, seed, StatusBar(workspace.options))
