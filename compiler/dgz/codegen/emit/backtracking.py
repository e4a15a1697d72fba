"""Choice points that exist only at compile time.

Failure is a branch to a label. What has to be restored there depends on what the paths to that label did, so the
code at a choice is written last, and saves and restores only what some failure really needs.

A binding is trailed only if its variable is older than the newest choice: any other is gone once that choice is
taken. The *boundary* between the two is the top of the heap when the choice was made. It too is saved only on demand.
"""

from __future__ import annotations

from typing import Final, NamedTuple

from dgz.codegen.abi import support
from dgz.codegen.abi.selectors import go_by_selector
from dgz.codegen.abi.symbols import HEAP, STOPPING, TRAIL
from dgz.ir.effects import ALLOCATES, BINDS, STOPS, SideEffect
from dgz.zcode.instructions import RETURN_FALSE, Code, Global, Instr, Label, Operand, Symbol, Temp

TRAIL_NOTHING: Final = Symbol("FIRST_STATIC")  # the boundary that no variable is older than


class Version:
    """Stands for one height of the heap or the trail. `before` is the last one, if only a pair was added since."""

    __slots__ = ("before", "pair", "tail")

    def __init__(self, before: Version | None = None, pair: object = None, tail: object = None) -> None:
        self.before = before
        self.pair = pair
        self.tail = tail


class Mark:
    """A place in the code where a version or another value can be saved, should anything ask for it."""

    __slots__ = ("code", "register", "temp")

    def __init__(self, register: Operand) -> None:
        self.register = register
        self.code: Code = []
        self.temp = Temp()

    def saved(self) -> Temp:
        if not self.code:
            self.code.append(Instr("move", (self.register,), self.temp))
        return self.temp

    def restore(self) -> Instr:
        assert isinstance(self.register, Global)
        return Instr("move", (self.saved(),), self.register)


class Level(NamedTuple):
    """The height of the heap or the trail, and the place where it can be saved."""

    version: Version
    mark: Mark | None = None

    def marked(self) -> Mark:
        assert self.mark is not None
        return self.mark


class State(NamedTuple):
    """What is known at one point of the code. `fail` is the newest choice."""

    fail: Choice
    trail: Level
    heap: Level
    variables: bool  # whether any unbound variable may be within reach

    def changes_since(self, trail: Level, heap: Level) -> SideEffect:
        has_allocated = self.heap.version is not heap.version
        if self.trail.version is not trail.version:
            return BINDS | ALLOCATES if has_allocated else BINDS
        return ALLOCATES if has_allocated else SideEffect.NONE

    def failure(self, effects: SideEffect = SideEffect.NONE) -> Label:
        """Where to go in order to fail, just after something with these effects."""
        fail = self.fail
        changes = self.changes_since(fail.trail, fail.heap)
        return fail.label(effects | changes if effects else changes)

    def boundary(self) -> Operand:
        """The boundary to bind with here. It is HEAP if every variable is older than the newest choice."""
        return self.fail.boundary(self.heap)


class LastSolution(NamedTuple):
    """How to tell that a generator's choice has nothing more to offer, so that the one before it is the newest."""

    code: Code  # the place after each solution
    test: Instr  # a branch, still without its target, that is taken if more may follow
    before: State


class Choice:
    """An alternative. `barrier` is where (stop) goes instead of taking it; None if it is the barrier itself."""

    def __init__(self, trail: Level, heap: Level, variables: bool, barrier: Choice | None) -> None:
        self.trail = trail
        self.heap = heap
        self.effects = SideEffect.NONE
        self.failed_to = False
        self.kept = False  # code that is yet to come may fail to it
        self.code: Code = []
        self.entered_from_above = False
        self.restores_heap = True
        self.last_solution: LastSolution | None = None
        self._boundary: Temp | None = None
        self.depth = 0  # how many choices may be open, up to this one
        # If the temporary holds one of these numbers, this has no alternative left, and failure goes on to that choice.
        self.passes_on: tuple[Temp, dict[int, Choice]] | None = None
        self._variables = variables
        self._barrier = barrier
        self._labels: dict[SideEffect, Label] = {}

    @property
    def reachable(self) -> bool:
        return self.failed_to or self.kept or bool(self.effects & STOPS)

    def keep(self) -> None:
        self.kept = True

    def boundary(self, heap: Level) -> Operand:
        """For a place where this is the newest choice, and the heap is at that level."""
        if not self._variables:
            return TRAIL_NOTHING
        last = self.last_solution
        if self._boundary is None and last is not None and (older := last.before.boundary()) != HEAP:
            self._boundary, last.test.target = Temp(), Label()
            own = Instr("move", (self.heap.marked().saved(),), self._boundary)
            last.code.extend([own, last.test, Instr("move", (older,), self._boundary), last.test.target])
        if self._boundary is not None:
            return self._boundary
        return HEAP if heap.version is self.heap.version else self.heap.marked().saved()

    def label(self, effects: SideEffect, failing: bool = True) -> Label:
        if not self.restores_heap:
            effects &= ~ALLOCATES
        self.failed_to |= failing
        if not effects:
            return self._label_of(effects)
        self.effects |= effects
        # The steps of `finish` fall through into each other, so a failure enters at the first that it needs.
        if STOPS in effects:
            step = STOPS
            if self._barrier is not None:
                self._barrier.label(STOPS, failing=False)
        elif BINDS in effects:
            step = BINDS
        else:
            step = effects
        return self._label_of(step)

    def _label_of(self, step: SideEffect) -> Label:
        return self._labels.get(step) or self._labels.setdefault(step, Label())

    def finish(self) -> None:
        """Writes the code that restores what the failures to this choice have changed."""
        steps: Code = []
        effects = self.effects
        if not effects:
            self.code.append(self._labels.get(effects) or Label())
            return
        if STOPS in effects:
            steps.append(self._labels[STOPS])
            if self._barrier is not None:
                steps.append(Instr("jz", (STOPPING,), target=self._barrier.label(STOPS, failing=False), when=False))
            else:
                steps.append(Instr("move", (0,), STOPPING))
                effects |= BINDS | ALLOCATES
        if BINDS in effects:
            steps += [self._labels.get(BINDS, Label()), *self._undo()]
        if ALLOCATES in effects:
            steps += [self._labels.get(ALLOCATES, Label()), self.heap.marked().restore()]
        clean = self._labels.get(SideEffect.NONE, Label())
        if self.entered_from_above and sum(isinstance(step, Instr) for step in steps) > 1:
            self.code.append(Instr("jump", target=clean))
        self.code += [*steps, clean]

    def _undo(self) -> Code:
        mark = self.trail.marked()
        if not self._variables:
            return [mark.restore()]
        done = Label()
        undo = support.UNDO_TRAIL.call(mark.saved())
        return [Instr("je", (TRAIL, mark.saved()), target=done), undo, done]


class Return(Choice):
    """The failure of a whole routine. One that `cleans_up` drops what it added to the heap and the trail.

    `inherited` is the caller's boundary, or None if the routine can reach no variable of its caller.
    """

    def __init__(self, trail: Level, heap: Level, cleans_up: bool, inherited: Mark | None) -> None:
        super().__init__(trail, heap, variables=False, barrier=None)
        self.cleans_up = cleans_up
        self._inherited = inherited

    def boundary(self, heap: Level) -> Operand:
        return TRAIL_NOTHING if self._inherited is None else self._inherited.saved()

    def label(self, effects: SideEffect, failing: bool = True) -> Label:
        self.failed_to |= failing
        self.effects |= effects
        if not self.cleans_up or not effects & ~STOPS:
            return RETURN_FALSE
        return super().label(effects & ~STOPS, failing)

    def finish(self) -> None:
        if self._labels:
            stops, self.effects = self.effects & STOPS, self.effects & ~STOPS
            super().finish()
            self.code.append(Instr("rfalse"))
            self.effects = stops


class Relay(Choice):
    """Passes a failure on: after some cleaning up, or to one of several choices, by the number in `selector`."""

    def __init__(self, state: State, onward: list[State], cleanup: Code, selector: Temp | None = None) -> None:
        super().__init__(state.trail, state.heap, state.variables, barrier=None)
        self._onward = onward
        self._cleanup = cleanup
        self._selector = selector
        self._label = Label()
        self.paths_in: list[tuple[Code, State]] = []  # with a selector: the end of each path that sets it
        self.weights: list[float] = []  # with a selector: how often it has each number
        self.depth = max(each.fail.depth for each in onward)
        if selector is not None and not cleanup:
            self.passes_on = selector, {number: each.fail for number, each in enumerate(onward)}

    def boundary(self, heap: Level) -> Operand:
        if self._selector is None:
            return self._onward[0].fail.boundary(heap)
        if self._boundary is None:
            self._boundary = Temp()
            for code, state in self.paths_in:
                code.insert(0, Instr("move", (state.boundary(),), self._boundary))
        return self._boundary

    def keep(self) -> None:
        if not self.kept:
            self.kept = True
            for state in self._onward:
                state.fail.keep()

    def label(self, effects: SideEffect, failing: bool = True) -> Label:
        if effects & ~self.effects or (failing and not self.failed_to):
            self.failed_to |= failing
            self.effects |= effects
            self._targets()
        return self._label

    def finish(self) -> None:
        if not self.failed_to and not self.effects:
            return
        targets = self._targets()
        self.code += [self._label, *self._cleanup]
        if self._selector is None:
            self.code.append(Instr("jump", target=targets[0]))
        else:
            self.code += go_by_selector(self._selector, targets, self.weights)

    def _targets(self) -> list[Label]:
        if self.failed_to:
            return [state.failure(self.effects) for state in self._onward]
        return [state.fail.label(STOPS, failing=False) for state in self._onward]


def common_level(levels: list[Level]) -> Level:
    first = levels[0]
    if all(level == first for level in levels):
        return first
    return Level(first.version if all(level.version is first.version for level in levels) else Version())
