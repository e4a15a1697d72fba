"""The evaluator's registers, its main loop, and what a debugger or a test can ask of it."""

from __future__ import annotations

from collections import deque
from typing import Any, Final
from weakref import WeakSet

from dgz.diagnostics import Span
from dgz.evaluate import events
from dgz.evaluate.closures import ClosureNumbers
from dgz.evaluate.goals import dispatch
from dgz.evaluate.host import Host
from dgz.evaluate.observer import Observer, Place
from dgz.evaluate.pauses import Pause, Paused
from dgz.evaluate.points import KEEP_ALL, OUTERMOST, Choice, Outcome, Point, Scope
from dgz.evaluate.procedure import Procedure, RuleCode
from dgz.evaluate.snapshots import Census, Computation, Snapshot, tidy_trail
from dgz.evaluate.terms import Constants, Frame
from dgz.evaluate.values import Heap, Object, RunTimeError, Value, list_of
from dgz.evaluate.world import SET, Owner, Store, World, WorldState
from dgz.language.runtime_errors import ErrorCode
from dgz.program import model
from dgz.program.model import Kind, Predicate, Program

MOST_ALIVE: Final = 300_000  # frames, choices, variables and pairs; a recursion that needs more is taken to be endless
_SLICE: Final = 32  # steps between looks at the limits
_STEPS_PER_CENSUS: Final = 20_000  # at least
_NOWHERE: Final = Span("", 0, 0, 0)
_ENTRY, _ERROR_ENTRY, _ASKED = range(3)  # the positions of the nameless rules that a computation begins with


class Machine:
    """Runs one program, from its entry point."""

    place: Place  # the next thing to run
    keeps_frames = False  # as `Observer.keeps_frames`. Call `observe` after changing it

    def __init__(self, program: Program, host: Host, *, most_alive: int = MOST_ALIVE) -> None:
        self.host = host
        self.heap = Heap()
        self.world = World()
        self.choices: list[Choice] = []
        self.scope = OUTERMOST
        self.observer: Observer | None = None
        self.steps = 0
        self.can_undo = False  # it is itself undone, so it is false again in the oldest state
        self.laid_out: WeakSet[RuleCode] = WeakSet()  # the rules that have points, and can still run
        self._most_alive = most_alive
        self._undo: deque[Snapshot] = deque(maxlen=host.undo_levels)
        self._edition = 0
        self._next_census = _STEPS_PER_CENSUS
        self._is_interrupted = False
        self._pause: Pause | None = None
        self._predicates: dict[str, Predicate] = {}
        self._closures = ClosureNumbers(program)
        self.load(program)
        self._begin(self.entries[_ENTRY])

    # The program

    def load(self, program: Program) -> None:
        """Takes an edited program. Rules that are running go on as they were, and each new query finds the new ones.

        The earlier program loses its rules, or each state kept for undo would keep a whole program alive.
        """
        self.program = program
        self.lexicon = self.host.lexicon_for(program)
        self.world.objects = [self.world.object(name) for name in program.objects]
        self.constants = Constants(self.world.objects, self.lexicon, self._closures.renumber(program))
        for earlier in set(self._predicates.values()).difference(program.predicates):
            earlier.rules, earlier.initial_rules = [], []
        self._predicates = {predicate.name: predicate for predicate in program.predicates}
        self._procedures: dict[str, Procedure] = {}
        self._asked: dict[model.Rule, RuleCode] = {}
        self._edition += 1
        self.entries = self._entry(_ENTRY, program.entry), self._entry(_ERROR_ENTRY, program.error_entry)
        self._take_initial_values()
        self._forget_closures()

    def _entry(self, position: int, predicate: Predicate) -> RuleCode:
        head = (model.Var(0),) * predicate.arity
        rule = model.Rule(head, (model.Query(predicate, head, False, _NOWHERE),), [""] * len(head), _NOWHERE)
        return RuleCode(self, "", position, rule)

    def _take_initial_values(self) -> None:
        for predicate in self.program.predicates:
            if predicate.kind is not Kind.RULES:
                rows = [self._row(predicate.kind, terms) for terms in predicate.initial]
                self.world.store(predicate.name, predicate.kind).start(rows, self.world.objects)

    def _row(self, kind: Kind, terms: tuple[model.Term, ...]) -> tuple[Owner, Value]:
        values = [self.constants.ground(term) for term in terms]
        owner = None if kind in (Kind.GLOBAL_FLAG, Kind.GLOBAL_VARIABLE) else values[0]
        assert owner is None or type(owner) is Object
        return owner, SET if kind in (Kind.GLOBAL_FLAG, Kind.OBJECT_FLAG) else values[-1]

    def observe(self, observer: Observer | None) -> None:
        self.observer = observer
        self._forget_closures()

    def _forget_closures(self) -> None:
        for code in self.laid_out:
            for point in code.points:
                point.forget()

    # Running

    def run(self, steps: int | None = None) -> Pause:
        """Runs until something needs the caller's attention, or for about so many steps."""
        if self._pause and not self._go_on_from(self._pause):
            return self._pause
        self._pause = None
        limit = None if steps is None else self.steps + steps
        try:
            while not self._is_interrupted and (limit is None or self.steps < limit):
                self._run_slice()
                if self.steps >= self._next_census:
                    self._check_memory()
            pause = Pause("interrupted" if self._is_interrupted else "out of steps", self.place)
            self._is_interrupted = False
        except Paused as paused:
            pause = paused.pause
        except RunTimeError as error:
            pause = Pause("error", self.place, error.code)
        if pause.reason in ("solution", "no solution") and pause.place.point.code.position != _ASKED:
            self.host.show(events.End(_NOWHERE))
            pause = Pause("ended", pause.place)
        self._pause = pause
        return pause

    def _run_slice(self) -> None:
        choices, trail = self.choices, self.heap.trail
        point, frame = self.place
        count = 0
        try:
            for count in range(_SLICE):  # noqa: B007
                outcome = point.step(frame)
                while outcome is None:
                    point, frame, cursor, mark, self.scope = choices.pop()
                    while len(trail) > mark:
                        trail.pop().value = None
                    outcome = point.retry(frame, cursor)
                point, frame = outcome
        finally:
            self.place = Place(point, frame)
            self.steps += count + 1 + self.heap.work
            self.heap.work = 0

    def _go_on_from(self, pause: Pause) -> bool:
        match pause.reason:
            case "solution":
                self._go_to(None)
            case "breakpoint":
                self._go_to((pause.place.point.next, pause.place.frame))
            case "error":
                goal, is_about_output = pause.place.goal, pause.code == ErrorCode.INVALID_OUTPUT_STATE
                refused = goal if is_about_output and isinstance(goal, model.Area) else None
                self.host.show(events.Reset(self.scope.words is not None, pause.place.span, refused))
                self._begin(self.entries[_ERROR_ENTRY], pause.code)
            case "line" | "key" | "no solution" | "ended" | "quit":
                return False
        return True

    def _go_to(self, outcome: Outcome) -> None:
        self.place = Place(*outcome) if outcome else Place(self.place.point.code.failure, self.place.frame)

    def _check_memory(self) -> None:
        alive = tidy_trail(self.heap.trail, self.choices, (self.place.frame, self.scope))
        self._next_census = self.steps + max(_STEPS_PER_CENSUS, 2 * alive)
        if alive > self._most_alive:
            raise RunTimeError(ErrorCode.HEAP_FULL)

    def interrupt(self) -> None:
        """Makes `run` return soon. It may be called from a signal handler or another thread."""
        self._is_interrupted = True

    def enter_line(self, line: str) -> None:
        self._answer("line", list_of(self.lexicon.line(line)))

    def press(self, character: str) -> None:
        """If programs never see that key, the machine goes on wanting one."""
        key = self.lexicon.key(character)
        if key is not None:
            self._answer("key", key)

    def _answer(self, wanted: str, value: Value) -> None:
        if self._pause is None or self._pause.reason != wanted:
            raise ValueError(f"the program is not waiting for a {wanted}")
        self._pause = None
        self._go_to(self.place.point.retry(self.place.frame, value))

    def ask(self, query: model.Rule, *args: Value) -> None:
        """Turns to the body of a rule, whose head is given the arguments. `run` then gives its solutions.

        To come back to what was running, call `suspend` first.
        """
        if query not in self._asked:
            self._asked[query] = RuleCode(self, "", _ASKED, query)
        self._begin(self._asked[query], *args)

    @property
    def was_cut(self) -> bool:
        """After "no solution": whether the rule that was asked has ruled out others, with (just) or (stop)."""
        return not self.choices

    def restart(self) -> None:
        self.world.load(WorldState({}, {}))
        self._take_initial_values()
        self.can_undo = False
        self._begin(self.entries[_ENTRY])

    def _begin(self, code: RuleCode, *args: Value) -> None:
        self.heap.trail.clear()
        self.scope, self._pause = OUTERMOST, None
        query: Frame = [None, None, KEEP_ALL, 1, *args]
        frame = code.enter(query)
        self.place = Place(code.failure, query) if frame is None else Place(code.first, frame)
        # Either choice ends the computation. (just) and (stop) keep only the first.
        self.choices[:] = [(code.last, self.place.frame, None, 0, OUTERMOST)] * 2

    # Going back

    def suspend(self) -> tuple[Computation, Pause | None]:
        """What is running, for `resume`. It leaves out the dynamic state, so changes made meanwhile stay."""
        return self._computation(self.place), self._pause

    def resume(self, suspended: tuple[Computation, Pause | None]) -> None:
        self._load_computation(suspended[0])
        self._pause = suspended[1]

    def snapshot(self, place: Place | None = None) -> Snapshot:
        computation = self._computation(place or self.place)
        return Snapshot(computation, self._pause, self.world.state(), self.host.state(), self.can_undo, self._edition)

    def restore(self, snapshot: Snapshot) -> None:
        self.resume((snapshot.computation, snapshot.pause))
        self.world.load(snapshot.world)
        if snapshot.edition != self._edition:
            self._take_initial_values()
        self.host.load_state(snapshot.output)
        self.can_undo = snapshot.can_undo

    def _computation(self, place: Place) -> Computation:
        census = Census()
        census.visit((place.frame, self.scope, *self.choices))
        bindings = [(variable, variable.value) for variable in census.variables]
        collections = [(found, found.copy()) for found in census.collections]
        tidy_trail(self.heap.trail, self.choices, ())
        return Computation(*place, self.scope, self.choices.copy(), self.heap.trail.copy(), bindings, collections)

    def _load_computation(self, computation: Computation) -> None:
        self.place, self.scope = Place(computation.point, computation.frame), computation.scope
        self.choices[:], self.heap.trail[:] = computation.choices, computation.trail
        for variable, value in computation.bindings:
            variable.value = value
        for found, contents in computation.collections:
            found[:] = contents

    # For goals

    def prepare(self, point: Point) -> None:
        dispatch.prepare(self, point)

    def is_dynamic(self, name: str) -> bool:
        return name in self._predicates and self._predicates[name].kind is not Kind.RULES

    def store_for(self, predicate: Predicate) -> Store:
        """An edit may have left a rule that is still running to change what is no longer there."""
        store = self.world.stores.get(predicate.name)
        return store if store and store.kind is predicate.kind else Store(predicate.kind)

    def procedure(self, name: str) -> Procedure:
        if name not in self._procedures:
            self._procedures[name] = Procedure(self, self.predicate(name))
        return self._procedures[name]

    def predicate(self, name: str) -> Predicate:
        return self._predicates.get(name) or Predicate(name, 0)

    def counter_name(self, code: RuleCode, select: model.Select) -> str:
        return code.select_name(select)

    def leave_choice(self, point: Point, frame: Frame, cursor: Any = None) -> None:
        self.choices.append((point, frame, cursor, len(self.heap.trail), self.scope))

    def open_scope(self, point: Point, frame: Frame | None = None, found: list[Value] | None = None) -> Scope:
        """Given a frame, it also leaves a choice outside the scope, whose cursor is `found`."""
        scope = Scope(self.scope, point, len(self.choices), self.scope.words, found)
        if frame is not None:
            self.leave_choice(point, frame, found)
        self.scope = scope
        return scope

    def save_undo(self, place: Place) -> None:
        self._undo.append(self.snapshot(place))
        self.can_undo = True

    def undo(self) -> bool:
        """False if the state has been forgotten."""
        if not self._undo:
            return False
        self.restore(self._undo.pop())
        return True

    def save(self, place: Place) -> bool:
        from dgz.evaluate.saves import write_snapshot  # most programs never save

        return self.host.write_save(write_snapshot(self, self.snapshot(place)))

    def restore_save(self) -> bool:
        from dgz.evaluate.saves import BadSave, read_snapshot

        data = self.host.read_save()
        if data is None:
            return False
        try:
            self.restore(read_snapshot(self, data))
        except BadSave as problem:
            self.host.complain(f"That file cannot be restored: {problem}.")
            return False
        return True
