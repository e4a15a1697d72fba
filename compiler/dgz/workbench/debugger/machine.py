"""The evaluator, with what only a debugger asks of it."""

from __future__ import annotations

from dataclasses import replace
from itertools import islice
from typing import Final, cast

from dgz.evaluate.machine import _ASKED, Machine
from dgz.evaluate.observer import Place
from dgz.evaluate.pauses import Pause
from dgz.evaluate.points import KEEP_ALL
from dgz.evaluate.procedure import RuleCode
from dgz.evaluate.snapshots import Snapshot
from dgz.evaluate.values import Object, Value
from dgz.evaluate.world import Owner, Store
from dgz.language import builtins
from dgz.program import model
from dgz.resolve.prompt import PROMPT
from dgz.workbench.debugger.output.host import DebugHost

_DEEP: Final = 2000  # rules in progress
_NOTHING: Final = model.Rule((), (), [], PROMPT)


class _Interjection(RuleCode):
    interrupted: Pause


class _WatchedTree(Store):
    def __init__(self, host: DebugHost) -> None:
        super().__init__(model.Kind.PARENT)
        self._host = host

    def change(self, owner: Owner, value: Value | None) -> None:
        super().change(owner, value)
        seen = set()
        while type(owner) is Object and owner not in seen:
            seen.add(owner)
            owner = cast(Owner, self.values.get(owner))
        if owner:
            self._host.warn(f"Illegal object tree state! #{owner.name} is currently nested in itself.")


class DebugMachine(Machine):
    """It makes no tail calls until a recursion gets deep, so that backtraces and the depths in a trace are whole."""

    keeps_frames = True

    def load(self, program: model.Program) -> None:
        assert isinstance(self.host, DebugHost)
        self.world.stores.setdefault(builtins.PARENT, _WatchedTree(self.host))
        super().load(program)

    def _check_memory(self) -> None:
        super()._check_memory()
        if self.keeps_frames and next(islice(self.place.backtrace(), _DEEP, None), None):
            self.keeps_frames = False
            self.observe(self.observer)

    def merge(self, edited: model.Program) -> None:
        """Objects and words that an edit has removed stay, so that nothing is lost if the next edit puts them back."""
        objects = list(dict.fromkeys(edited.objects + self.program.objects))
        dictionary = list(dict.fromkeys(edited.dictionary + self.program.dictionary))
        self.load(replace(edited, objects=objects, dictionary=dictionary))

    def interject(self, rule: model.Rule, pause: Pause) -> None:
        """Runs a rule inside the goal at which the machine has paused, so (stop) and (undo) act as they would there.

        When the rule succeeds, `run` gives a "solution", and `come_back` then gives the pause again.
        """
        code = _Interjection(self, "", _ASKED, rule)
        code.interrupted = pause
        frame = code.enter([pause.place.frame, pause.place.point, KEEP_ALL, len(self.choices)])
        assert frame is not None
        self.place, self._pause = Place(code.first, frame), None

    def come_back(self, solution: Pause) -> Pause | None:
        code = solution.place.point.code
        if not isinstance(code, _Interjection):
            return None
        self.hold(code.interrupted)
        return code.interrupted

    def hold(self, pause: Pause) -> None:
        self.place, self._pause = pause.place, pause

    def idle(self) -> Pause:
        """Drops what was running, and leaves a place where rules can be interjected."""
        self.ask(_NOTHING)
        pause = Pause("ended", self.place)
        self.hold(pause)
        return pause

    @property
    def undo_states(self) -> tuple[Snapshot, ...]:
        return tuple(self._undo)

    def set_undo_states(self, states: tuple[Snapshot, ...]) -> None:
        self._undo.clear()
        self._undo.extend(states)
