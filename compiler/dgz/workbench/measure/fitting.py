"""Finds the smallest heaps in which every script runs under every seed."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Final, NamedTuple

from dgz.diagnostics import Report
from dgz.language.runtime_errors import HEAP_FLAGS, HEAP_NAMES
from dgz.options import HEAP_SIZES, Options
from dgz.pipeline import Build, rebuild
from dgz.workbench.measure.memory_use import Run, Stack, Trial
from dgz.workbench.target import Target
from dgz.workbench.workers import each

GROWTH: Final = 4
FEWEST_ADDED: Final = 500
DEFAULT_STACK: Final = Stack.of_size(Options().stack)


class Case(NamedTuple):
    script: int  # an index into the scripts
    seed: int


class Fitted(NamedTuple):
    built: Build
    runs: list[Run]  # one for each case, in order


class _Trials(NamedTuple):
    """One story, to be played in any case."""

    target: Target | bytes
    scripts: Sequence[Sequence[str]]
    turn_limit: int
    stack: Stack

    def measure(self, case: Case) -> Run:
        return self._of(case).measure(case.seed)

    def attempt(self, case: Case, less_heap: int = 0, less_aux: int = 0) -> Run:
        return self._of(case).attempt(case.seed, less_heap, less_aux)

    def _of(self, case: Case) -> Trial:
        return Trial(self.target, self.scripts[case.script], self.turn_limit, self.stack)


def flags_of(options: Options) -> str:
    return " ".join(f"{flag} {getattr(options, heap)}" for heap, flag in HEAP_FLAGS.items())


@dataclass
class Fitter:
    scripts: Sequence[Sequence[str]]
    cases: Sequence[Case]
    turn_limit: int
    workers: int
    show: Callable[[str], None]  # progress
    stack: Stack = DEFAULT_STACK

    def measure(self, built: Build) -> Fitted:
        return Fitted(built, self._play(f"Measuring with {flags_of(built.options)}", self._trial(built).measure))

    def measure_file(self, story: bytes) -> list[Run]:
        return self._play("Measuring", _Trials(story, self.scripts, self.turn_limit, self.stack).measure)

    def smallest(self, measured: Fitted) -> Fitted | None:
        """None if no heaps would do. The result has really been compiled, and played in every case."""
        roomy = self._with_room(measured)
        if roomy is None:
            return None
        sizes = {heap: getattr(roomy.built.options, heap) for heap in HEAP_NAMES}
        sizes["long_term"] = max(1, *(run.peaks["long_term"] for run in roomy.runs))
        for heap in ("heap", "aux"):
            sizes[heap] = self._least(roomy, sizes, heap)
        return self._confirmed(roomy, sizes)

    def _with_room(self, measured: Fitted) -> Fitted | None:
        while full := {run.full_heap for run in measured.runs if run.full_heap}:
            larger = self._grown(measured.built, sorted(full))
            if larger is None:
                return None
            measured = self.measure(larger)
        return measured if all(run.fits for run in measured.runs) else None

    def _grown(self, built: Build, heaps: list[str]) -> Build | None:
        """Asks for much more, and then for half as much for as long as the Z-machine has no room for it."""
        sizes = {heap: getattr(built.options, heap) for heap in heaps}
        steps = {
            heap: min(max(size * (GROWTH - 1), FEWEST_ADDED), HEAP_SIZES[heap][-1] - size)
            for heap, size in sizes.items()
        }
        while all(steps.values()):
            if larger := self._rebuilt(built, {heap: sizes[heap] + step for heap, step in steps.items()}):
                return larger
            steps = {heap: step // 2 if step > FEWEST_ADDED // 2 else 0 for heap, step in steps.items()}
        return None

    def _least(self, roomy: Fitted, sizes: dict[str, int], heap: str) -> int:
        """Bisects for the hungriest case, tries the others at that size, and goes on with any that need more."""
        trial, options = self._trial(roomy.built), roomy.built.options

        def attempt(size: int) -> Callable[[Case], Run]:
            wanted = {**sizes, heap: size}
            less_heap, less_aux = options.heap - wanted["heap"], options.aux - wanted["aux"]
            if roomy.built.story.symbols["AUX_SIZE"] > options.aux:  # -O0 adds the main heap's size, for the trail
                less_aux += less_heap
            return partial(trial.attempt, less_heap=less_heap, less_aux=less_aux)

        least = HEAP_SIZES[heap][0]
        peaks = {case: run.peaks[heap] for case, run in zip(self.cases, roomy.runs, strict=True)}
        needy = sorted(self.cases, key=lambda case: -peaks[case])
        while needy:
            hungriest, *others = needy
            low, high = least, sizes[heap]
            guesses = [peaks[hungriest], peaks[hungriest] - 1]  # right, unless garbage is collected
            while low < high:
                guesses = [guess for guess in guesses if low <= guess < high]
                size = guesses[0] if guesses else (low + high) // 2
                self.show(f"Trying {HEAP_FLAGS[heap]} {size} under seed {hungriest.seed}")
                low, high = (low, size) if attempt(size)(hungriest).fits else (size + 1, high)
            least = high
            runs = self._play(f"Trying {HEAP_FLAGS[heap]} {least}", attempt(least), others)
            needy = [other for other, run in zip(others, runs, strict=True) if not run.fits]
        return least

    def _confirmed(self, roomy: Fitted, sizes: dict[str, int]) -> Fitted:
        """The collector's timing depends on the sizes, so a real build may need a few more words."""
        step = 1
        while built := self._rebuilt(roomy.built, sizes):
            runs = self._play(f"Confirming {flags_of(built.options)}", self._trial(built).attempt)
            if all(run.fits for run in runs):
                return Fitted(built, runs)
            before = dict(sizes)
            for heap in {run.full_heap or "heap" for run in runs if not run.fits}:
                sizes[heap] = min(sizes[heap] + step, getattr(roomy.built.options, heap))
            if sizes == before:
                break
            step *= 2
        return roomy

    def _rebuilt(self, built: Build, sizes: dict[str, int]) -> Build | None:
        now = {heap: getattr(built.options, heap) for heap in HEAP_NAMES} | sizes
        options = replace(built.options, heap=now["heap"], aux=now["aux"], long_term=now["long_term"])
        self.show(f"Compiling with {flags_of(options)}")
        return rebuild(built, options, Report())

    def _trial(self, built: Build) -> _Trials:
        return _Trials(Target.of(built), self.scripts, self.turn_limit, self.stack)

    def _play(self, doing: str, work: Callable[[Case], Run], cases: Sequence[Case] | None = None) -> list[Run]:
        cases = self.cases if cases is None else cases
        runs: list[Run] = []
        self.show(doing)
        with closing(each(work, cases, self.workers)) as outcomes:
            for run in outcomes:
                runs.append(run)
                self.show(f"{doing}: {len(runs)} of {len(cases)} runs")
        return runs
