"""Checks that a story leaves a share of each heap unused."""

from collections.abc import Sequence
from typing import NamedTuple

from dgz.language.runtime_errors import HEAP_FLAGS, HEAP_NAMES
from dgz.options import Options
from dgz.workbench.measure.memory_use import Run, Stack, Trial
from dgz.workbench.target import Target


class Shortage(NamedTuple):
    message: str
    help: str | None


class MarginCheck(NamedTuple):
    """It is small enough to send to another process."""

    target: Target
    options: Options
    margin: int  # per cent
    seed: int
    turn_limit: int

    def shortage(self, script: Sequence[str]) -> Shortage | None:
        trial = Trial(self.target, script, self.turn_limit, Stack.of_size(self.options.stack))
        spare = {heap: getattr(self.options, heap) * self.margin // 100 for heap in HEAP_NAMES}
        run = trial.measure(self.seed)
        if run.fault:
            return Shortage(f"{run.fault}, {_when(run, script)}", None)
        if run.full_heap:
            return self._too_small(run.full_heap, f"is full {_when(run, script)}")
        tight = [heap for heap in HEAP_NAMES if run.peaks[heap] > getattr(self.options, heap) - spare[heap]]
        lacking = f"has less than {self.margin}% to spare"
        if "long_term" in tight:
            return self._too_small("long_term", lacking)
        if tight:
            # Garbage fills whatever room there is, so only a run with less room shows whether that would do.
            run = trial.attempt(self.seed, less_heap=spare["heap"], less_aux=spare["aux"])
            if run.full_heap:
                return self._too_small(run.full_heap, f"{lacking} {_when(run, script)}")
        return None

    def _too_small(self, heap: str, how: str) -> Shortage:
        advice = (
            f"raise {HEAP_FLAGS[heap]} above {getattr(self.options, heap)}; `dgz fit` finds the least that would do"
        )
        return Shortage(f"the {HEAP_NAMES[heap]} {how}", advice)


def _when(run: Run, script: Sequence[str]) -> str:
    return f'at command {run.turn}, "{script[run.turn - 1][:60]}"' if run.turn else "before the first command"
