"""Plays a turn again, unseen, and keeps every query and rule of it. So ordinary play pays nothing for @why."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Final, NamedTuple

from dgz.diagnostics import Span
from dgz.evaluate import events
from dgz.evaluate.observer import Observer, Place
from dgz.evaluate.pauses import Pause
from dgz.evaluate.points import CALLER, QUERY, Point
from dgz.evaluate.values import NIL, Object, Pair, Value, Variable, Word, resolve
from dgz.evaluate.world import WorldState
from dgz.language import builtins
from dgz.program import model
from dgz.resolve.prompt import is_report
from dgz.workbench.debugger.game import Checkpoint, Game
from dgz.workbench.debugger.inputs import Input
from dgz.workbench.debugger.inspection.goals import goal_name, goal_text, head_text, slash_index
from dgz.workbench.debugger.output.spelling import spell

_MOST_STEPS: Final = 300_000
_MOST_WORDS: Final = 100  # in a list that may be a command

Words = tuple[Word | int, ...]


@dataclass(eq=False, slots=True)
class Call:
    """One run of a query."""

    point: Point
    text: str  # with the values that it was made with
    caller: Attempt
    time: int
    word_lists: dict[int, Words]  # the arguments that are lists of words, by position
    has_output: bool  # an argument was unbound
    attempts: list[Attempt] = field(default_factory=list)
    solutions: int = 0
    answers: list[str] = field(default_factory=list)  # for a query about words: the first few solutions
    derived_words: set[Word | int] = field(default_factory=set)  # and the words in them
    has_failed: bool = False  # without a solution

    @property
    def size(self) -> int:
        return sum(attempt.size for attempt in self.attempts)

    @property
    def is_loud(self) -> bool:
        return any(attempt.is_loud for attempt in self.attempts)


class Lookup(NamedTuple):
    """An object that a (determine object $) has found by its words, and goes on to test."""

    object: Object
    point: Point
    time: int


@dataclass(eq=False, slots=True)
class Attempt:
    """One run of a rule whose head has matched."""

    name: str
    rule: model.Rule
    text: str
    call: Call | None  # None if it was running before the turn
    time: int
    is_seen: bool  # what it prints would be, as it is in no status bar and its words are not collected
    has_begun: bool = True  # False while the alternatives in its head have not matched
    has_succeeded: bool = False
    is_running: bool = False  # at the end of the turn
    calls: list[Call] = field(default_factory=list)
    lookups: list[Lookup] = field(default_factory=list)
    prints: bool = False  # itself
    changes: bool = False
    # These count the rules that it has queried too.
    is_loud: bool = False
    printed: list[str] = field(default_factory=list)
    size: int = 1

    def ancestors(self) -> Iterator[Attempt]:
        attempt = self
        while attempt.call:
            attempt = attempt.call.caller
            yield attempt


@dataclass
class Recording:
    attempts: list[Attempt]  # in the order in which they began
    changed_at: dict[tuple[str, Object | None], list[Span]]  # the latest (now), and the queries that led to it
    before: WorldState
    after: WorldState
    ending: Pause


def record(game: Game, start: Checkpoint, given: Input | model.Rule | None) -> Recording:
    """Plays an input, or a rule from the prompt. The game is left as it was."""
    machine, host = game.machine, game.host
    present, observer = game.checkpoint(), machine.observer
    stops_at_breakpoint = game.pause.reason == "breakpoint"
    recorder = _Recorder(game)
    try:
        with host.out.device.silenced():
            game.rewind(start)
            before = machine.world.state()
            host.eavesdropper = recorder.show
            machine.observe(recorder)
            if isinstance(given, model.Rule):
                game.interject(given)
            elif given:
                game.answer(given)
            last_step = machine.steps + _MOST_STEPS
            while (ending := machine.run(last_step - machine.steps)).reason == "breakpoint" and not stops_at_breakpoint:
                pass
            recorder.finish(ending)
            return Recording(recorder.attempts, recorder.changed_at, before, machine.world.state(), ending)
    finally:
        host.eavesdropper = None
        machine.observe(observer)
        game.rewind(present)


class _Recorder(Observer):
    def __init__(self, game: Game) -> None:
        self.attempts: list[Attempt] = []
        self.changed_at: dict[tuple[str, Object | None], list[Span]] = {}
        self._machine = game.machine
        self._time = 0
        self._by_frame: dict[int, tuple[Attempt, object]] = {}  # with the frame, so that nothing else gets its id
        self._calls: dict[tuple[Attempt, Point], Call] = {}
        self._current: Attempt | None = None
        self._open_status_bars = 0
        self._space = ""  # that is owed before the next text

    def _attempt_at(self, place: Place) -> Attempt:
        known = self._by_frame.get(id(place.frame))
        self._current = known[0] if known else self._begin(place, None)
        return self._current

    def _begin(self, place: Place, call: Call | None) -> Attempt:
        is_seen = self._machine.scope.words is None and not self._open_status_bars
        self._time += 1
        attempt = Attempt(place.predicate, place.rule, head_text(place), call, self._time, is_seen)
        self._by_frame[id(place.frame)] = attempt, place.frame
        self.attempts.append(attempt)
        return attempt

    def query(self, place: Place) -> None:
        goal, caller = place.goal, self._attempt_at(place)
        assert isinstance(goal, model.Query | model.Builtin)
        if is_report(goal_name(goal)) or slash_index(place) is not None:
            return
        values = [place.value(term) for term in goal.args]
        has_output = any(type(value) is Variable for value in values)
        self._time += 1
        call = Call(place.point, goal_text(place), caller, self._time, _word_lists(values), has_output)
        caller.calls.append(call)
        self._calls[caller, place.point] = call

    def enter(self, place: Place) -> None:
        query = Place(place.frame[QUERY], place.frame[CALLER])
        call = self._calls.get((self._attempt_at(query), query.point))
        attempt = self._current = self._begin(place, call)
        attempt.has_begun = not place.rule.slashes
        if call:
            call.attempts.append(attempt)

    def found(self, place: Place) -> None:
        caller = self._attempt_at(place)
        call = self._calls.get((caller, place.point))
        if call is None:
            caller.has_begun |= slash_index(place) == place.rule.slashes - 1
            return
        call.solutions += 1
        if call.attempts:
            call.attempts[-1].has_succeeded = True
        if call.word_lists and call.has_output and len(call.answers) < 8:
            assert isinstance(place.goal, model.Query | model.Builtin)
            call.answers.append(goal_text(place))
            call.derived_words.update(*_word_lists([place.value(term) for term in place.goal.args]).values())

    def failed(self, place: Place) -> None:
        if call := self._calls.get((self._attempt_at(place), place.point)):
            call.has_failed = not call.solutions

    def now(self, place: Place) -> None:
        self._attempt_at(place).changes = True

    def changed(self, place: Place, name: str, owner: Object | None, old: Value | None, new: Value | None) -> None:
        self.changed_at[name, owner] = [each.span for each in place.backtrace()]

    def candidate(self, place: Place, candidate: Object) -> None:
        self._time += 1
        self._attempt_at(place).lookups.append(Lookup(candidate, place.point, self._time))

    def show(self, event: events.Event) -> None:
        if isinstance(event, events.Open | events.Close) and event.area.kind.endswith("status bar"):
            self._open_status_bars += 1 if isinstance(event, events.Open) else -1
        if isinstance(event, events.Command) and event.name == builtins.NO_SPACE:
            self._space = ""
        if isinstance(event, events.Text | events.Print) and self._current and not self._open_status_bars:
            self._current.prints = True
            if isinstance(event, events.Print):
                text, self._space = self._space + spell(event.value, at_sign=False, plus=False, most=_MOST_WORDS), " "
            else:
                text, self._space = self._space * event.space_before + event.text, " " * event.space_after
            for attempt in (self._current, *self._current.ancestors()):
                attempt.is_loud = True
                if len(attempt.printed) < _MOST_WORDS:
                    attempt.printed.append(text)

    def finish(self, ending: Pause) -> None:
        for place in ending.place.backtrace():
            if known := self._by_frame.get(id(place.frame)):
                known[0].is_running = True
        for attempt in reversed(self.attempts):
            if attempt.call:
                attempt.call.caller.size += attempt.size


def _word_lists(values: list[Value]) -> dict[int, Words]:
    lists = {}
    for position, value in enumerate(values):
        words: list[Word | int] = []
        while type(value) is Pair and isinstance(word := resolve(value.head), Word | int) and len(words) < _MOST_WORDS:
            words.append(word)
            value = resolve(value.tail)
        if words and value is NIL:
            lists[position] = tuple(words)
    return lists
