"""Works out what the spacing state can be at each instruction, across calls.

A set of states is a bit mask. It describes the story while it prints, so the code that only runs inside
(collect words) has the empty set, and nothing is known after the mode has changed. A routine is summed up by the
states in which it can return, in terms of those in which it was called. Summaries start empty and grow until they hold.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from itertools import repeat
from typing import Final, NamedTuple

from dgz.base.graphs import components
from dgz.codegen.abi import support
from dgz.codegen.abi.callees import Spacing
from dgz.codegen.abi.symbols import CAPITAL_PENDING, COLLECTING_DEPTH, SPACING
from dgz.tuning import Tuning
from dgz.zcode.instructions import RETURN_FALSE, RETURN_TRUE, Code, Global, Instr, Label, Routine, Symbol
from dgz.zcode.liveness import written
from dgz.zcode.opcodes import ENDS_FLOW

AUTOMATIC: Final = 1
TIGHT: Final = 2
SPACED: Final = 4  # some kind of space has been asked for or printed
NEW_LINE: Final = 8
CAPITAL: Final = 16  # besides, (uppercase) may be pending
ANYTHING: Final = 31
_SPACING_ON_ENTRY: Final = 32
_CAPITAL_ON_ENTRY: Final = 64
_ANY_SPACING: Final = ANYTHING & ~CAPITAL
_CAPITALS: Final = CAPITAL | _CAPITAL_ON_ENTRY
_AS_ON_ENTRY: Final = _SPACING_ON_ENTRY | _CAPITAL_ON_ENTRY


_STATE: Final = frozenset({SPACING, CAPITAL_PENDING, COLLECTING_DEPTH})
# The support routines whose tests of the state the analysis would not follow, so that it takes their word.
_DESCRIBED: Final[dict[str | None, Spacing]] = {
    name: routine.spacing
    for name, routine in support.ROUTINES.items()
    if routine.spacing not in (Spacing.UNCHANGED, Spacing.AS_CODED)
}


class Outcome(NamedTuple):
    """The states in which a routine can return."""

    true: int
    false: int


_UNKNOWN: Final = Outcome(ANYTHING, ANYTHING)
_SILENT: Final = Outcome(_AS_ON_ENTRY, _AS_ON_ENTRY)


def called_or_resumed(instr: Instr) -> str | None:
    """A query that is resumed goes on in the routine that was called, or in one that it called."""
    if instr.op != "call":
        return None
    if type(instr.args[0]) is Symbol:
        return instr.args[0].name
    return instr.note.name if type(instr.note) is Symbol else None


class SpacingStates:
    """`find` gives the code of any routine that is called, or None."""

    def __init__(self, names: Iterable[str], find: Callable[[str], Routine | None], tuning: Tuning) -> None:
        self._tuning = tuning
        self._code: dict[str, Code] = {}
        self._outcomes: dict[str, Outcome] = {}
        self._before: dict[str, list[int]] = {}
        self.callees: dict[str, list[str]] = {}
        changing = self._explore(list(names), find)
        for members in components(self.callees, self.callees.__getitem__):
            if any(name in changing or not self._outcomes.keys().isdisjoint(self.callees[name]) for name in members):
                self._solve(members)

    def before(self, name: str) -> list[int] | None:
        """The states before each position in a routine's code, or None if it leaves them alone."""
        states = self._before.get(name)
        return None if states is None else list(map(_given, states, repeat(ANYTHING)))

    def _explore(self, names: list[str], find: Callable[[str], Routine | None]) -> set[str]:
        """Returns the routines that may change the state by themselves."""
        changing = set()
        seen = set(names)
        for name in names:
            routine = None if name in _DESCRIBED else find(name)
            instrs = [instr for instr in routine.code if type(instr) is Instr] if routine else []
            calls = [instr for instr in instrs if instr.op == "call"]
            self.callees[name] = list(dict.fromkeys(filter(None, map(called_or_resumed, calls))))
            names += (called for called in self.callees[name] if called not in seen)
            seen.update(self.callees[name])
            if routine is not None:
                self._code[name] = routine.code
            if _DESCRIBED.get(name) is not Spacing.STARTS_AFRESH and (
                routine is None or any(map(_may_change_state, instrs))
            ):
                changing.add(name)
        return changing

    def _solve(self, members: list[str]) -> None:
        """For routines that call each other. Those that they call besides have been summed up."""
        self._outcomes.update((name, Outcome(0, 0) if name in self._code else _UNKNOWN) for name in members)
        stale = {name for name in members if name in self._code}
        callers: dict[str, list[str]] = defaultdict(list)
        for name in members:
            for called in self.callees[name]:
                callers[called].append(name)
        while stale:
            for name in members:
                if name in stale:
                    stale.remove(name)
                    old, new = self._outcomes[name], self._analyse(name)
                    new = self._outcomes[name] = Outcome(old.true | new.true, old.false | new.false)
                    if new != old:
                        stale.update(callers[name])

    def _analyse(self, name: str) -> Outcome:
        code = self._code[name]
        at_label: dict[Label, int] = defaultdict(int)
        before = self._before[name] = [0] * len(code)
        sweeps = 0
        swept: dict[Label, int] = {}
        while self._sweep(code, before, at_label, swept):
            sweeps += 1
            if sweeps == self._tuning.most_spacing_sweeps:
                at_label.update((label, ANYTHING | _AS_ON_ENTRY) for label in code if type(label) is Label)
        return Outcome(at_label[RETURN_TRUE], at_label[RETURN_FALSE])

    def _sweep(self, code: Code, before: list[int], at_label: dict[Label, int], swept: dict[Label, int]) -> bool:
        """Goes through the code once. Returns whether a backward branch brought anything new.

        `swept` has the states in which it went on from each label before. In the same ones it would find nothing new.
        """
        passed = set()
        again = is_old = False
        states = _AS_ON_ENTRY
        result: object = None  # where the instruction before stored the result of a call
        if_true = if_false = 0
        for position, instr in enumerate(code):
            if type(instr) is Label:
                states = at_label[instr] = at_label[instr] | states
                passed.add(instr)
                result = None
                is_old = swept.get(instr) == states
                swept[instr] = states
                if is_old:
                    states = 0
                continue
            if is_old:
                continue
            before[position] = taken = states
            op = instr.op
            place = written(instr)
            if not states and place != COLLECTING_DEPTH:
                continue
            if result is None or instr.args != (result,):
                if_true = if_false = states
            result = None
            if op == "call":
                if_true, if_false = self._after_call(instr, states)
                states, result = if_true | if_false, instr.store
            elif op == "jz":
                if instr.args[0] == COLLECTING_DEPTH:
                    if_true = 0
                taken, states = (if_false, if_true) if instr.when else (if_true, if_false)
            elif op == "yield":
                at_label[RETURN_TRUE] |= states
                taken, states = ANYTHING, 0  # the caller may print anything before it resumes this
            elif op in ENDS_FLOW:
                _leave(instr, if_true, if_false, at_label)
                states = 0
            elif op == "catch":
                # A throw returns from this routine, from anywhere.
                at_label[RETURN_TRUE] = at_label[RETURN_FALSE] = ANYTHING
                swept.clear()  # since that replaces what was found
            if type(place) is Global and place in _STATE:
                taken = states = _after_write(instr, states)
            if instr.target is not None and taken & ~at_label[instr.target]:
                at_label[instr.target] |= taken
                again = again or instr.target in passed
        return again

    def _after_call(self, instr: Instr, states: int) -> tuple[int, int]:
        """As in an `Outcome`."""
        name = called_or_resumed(instr)
        if name in _DESCRIBED:
            after = _after_described(name, states)
            return after, after
        if name is not None and name not in self._outcomes:
            return states, states
        # Resumed, a routine that prints may go on in one that does not, and leave the state as it is now.
        if name is None or type(instr.args[0]) is not Symbol:
            return _UNKNOWN
        return _outcome_given(self._outcomes[name], states)


@cache
def _after_described(name: str, states: int) -> int:
    match _DESCRIBED[name]:
        case Spacing.BEGINS_TEXT | Spacing.PRINTS_TEXT:
            return AUTOMATIC
        case Spacing.PRINTS_VALUE:
            return AUTOMATIC | TIGHT
        case Spacing.ENDS_LINE:
            return NEW_LINE | (states & _CAPITALS)
        case Spacing.CANCELS_SPACE if states & (AUTOMATIC | _SPACING_ON_ENTRY):
            return (states & ~AUTOMATIC) | TIGHT
        case Spacing.STARTS_AFRESH:
            return 0
    return states


@cache
def _given(states: int, on_entry: int) -> int:
    """Fills in those of the states that depend on how the routine was entered."""
    spacing = on_entry & ~_CAPITALS if states & _SPACING_ON_ENTRY else 0
    capital = on_entry & _CAPITALS if states & _CAPITAL_ON_ENTRY else 0
    return (states & ANYTHING) | spacing | capital


@cache
def _outcome_given(outcome: Outcome, on_entry: int) -> Outcome:
    return Outcome(_given(outcome.true, on_entry), _given(outcome.false, on_entry))


def _may_change_state(instr: Instr) -> bool:
    """Whether the instruction may change the state, other than through a routine that it names."""
    op = instr.op
    if op == "catch" or (op == "call" and called_or_resumed(instr) is None):
        return True
    return written(instr) in _STATE


def _after_write(instr: Instr, states: int) -> int:
    place, capitals = written(instr), states & _CAPITALS
    if place == COLLECTING_DEPTH:
        return ANYTHING
    if place == CAPITAL_PENDING:
        return states | CAPITAL
    if instr.args == (Symbol("TIGHT"),) or (instr.op == "inc" and states == AUTOMATIC | capitals):
        return TIGHT | capitals
    return _ANY_SPACING | capitals


def _leave(instr: Instr, if_true: int, if_false: int, at_label: dict[Label, int]) -> None:
    if instr.op in ("jump", "unreachable", "throw", "quit", "restart"):
        return
    # None stands for a value that is not known.
    value = instr.args[0] if instr.op == "ret" else {"rfalse": 0, "rtrue": 1}.get(instr.op)
    if value != 0:
        at_label[RETURN_TRUE] |= if_true
    if type(value) is not int or value == 0:
        at_label[RETURN_FALSE] |= if_false
