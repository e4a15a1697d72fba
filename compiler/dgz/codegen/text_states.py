"""Works out what the spacing state can be at each instruction, across calls.

A set of states is a bit mask. It describes the story while it prints, so the code that only runs inside
(collect words) has the empty set, and nothing is known after the mode has changed.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Final, NamedTuple

from dgz.codegen.io_calls import CAPITAL_PENDING, COLLECTING, SPACING
from dgz.zcode.code import RETURN_FALSE, RETURN_TRUE, Code, Global, Instr, Label, Routine, Symbol
from dgz.zcode.flow import written
from dgz.zcode.opcodes import ENDS_FLOW

AUTOMATIC: Final = 1
TIGHT: Final = 2
SPACED: Final = 4  # some kind of space has been asked for or printed
NEW_LINE: Final = 8
CAPITAL: Final = 16  # besides, (uppercase) may be pending
ANYTHING: Final = 31
_AS_ON_ENTRY: Final = 32

BEGINNINGS: Final = frozenset({"begin_text", "begin_tight", "begin_letter", "begin_tight_letter"})
_STATE: Final = frozenset({SPACING, CAPITAL_PENDING, COLLECTING})
_GUARDED: Final = "_unless_collecting"
_EFFECTS: Final[dict[str, Callable[[int], int]]] = {
    **dict.fromkeys([*BEGINNINGS, "print_number"], lambda states: AUTOMATIC),
    **dict.fromkeys(["print_value", "print_word", "print_or_collect"], lambda states: AUTOMATIC | TIGHT),
    "end_line": lambda states: NEW_LINE | states & CAPITAL,
    "end_paragraph": lambda states: NEW_LINE | states & CAPITAL,
    "no_space": lambda states: states & ~AUTOMATIC | TIGHT if states & AUTOMATIC else states,
}


class Outcome(NamedTuple):
    """The states in which a routine can return."""

    true: int
    false: int


_UNKNOWN: Final = Outcome(ANYTHING, ANYTHING)
_SILENT: Final = Outcome(_AS_ON_ENTRY, _AS_ON_ENTRY)


def callee(instr: Instr) -> str | None:
    return instr.args[0].name if instr.op == "call" and type(instr.args[0]) is Symbol else None


class SpacingStates:
    """`find` gives the code of any routine that is called, or None."""

    def __init__(self, names: Iterable[str], find: Callable[[str], Routine | None]) -> None:
        self._code: dict[str, Code] = {}
        self._audible = self._find_audible(list(names), find)
        self._outcomes: dict[str, Outcome] = {}
        self._before: dict[str, list[int]] = {}

    def before(self, name: str) -> list[int] | None:
        """The states before each position in a routine's code, or None if it leaves them alone."""
        self._outcome(name)
        states = self._before.get(name)
        return None if states is None else [_widened(each) for each in states]

    def _find_audible(self, names: list[str], find: Callable[[str], Routine | None]) -> set[str]:
        callers: dict[str, list[str]] = defaultdict(list, {name: [] for name in names})
        audible = []
        for name in names:
            routine = find(name)
            if routine is None:
                audible.append(name)
                continue
            self._code[name] = routine.code
            for instr in routine.code:
                if type(instr) is not Instr:
                    continue
                called = callee(instr)
                if called is not None:
                    if called not in callers:
                        names.append(called)
                    callers[called].append(name)
                if _upsets(instr):
                    audible.append(name)
        # A run-time error starts afresh, so its caller never sees what it did.
        callers["runtime_error"] = []
        found = set(audible)
        work = list(found)
        while work:
            fresh = set(callers[work.pop()]) - found
            found |= fresh
            work += fresh
        return found

    def _outcome(self, name: str) -> Outcome:
        if name not in self._audible:
            return _SILENT
        if name not in self._outcomes:
            self._outcomes[name] = _UNKNOWN  # for the calls that it makes to itself
            if name in self._code:
                self._outcomes[name] = self._analyse(name)
        return self._outcomes[name]

    def _analyse(self, name: str) -> Outcome:
        code = self._code[name]
        at_label: dict[Label, int] = defaultdict(int)
        before = self._before[name] = [0] * len(code)
        while self._sweep(code, before, at_label):
            pass
        return Outcome(at_label[RETURN_TRUE], at_label[RETURN_FALSE])

    def _sweep(self, code: Code, before: list[int], at_label: dict[Label, int]) -> bool:
        """Goes through the code once. Returns whether a backward branch brought anything new."""
        passed = set()
        again = False
        states = _AS_ON_ENTRY
        result: object = None  # where the instruction before stored the result of a call
        if_true = if_false = 0
        for position, instr in enumerate(code):
            if isinstance(instr, Label):
                states = at_label[instr] = at_label[instr] | states
                passed.add(instr)
                result = None
                continue
            before[position] = taken = states
            op = instr.op
            if result is None or instr.args != (result,) or op == "yield":
                if_true = if_false = states
            result = None
            if op == "call":
                if_true, if_false = self._after_call(instr, states)
                states, result = if_true | if_false, instr.store
            elif op == "jz":
                if instr.args[0] == COLLECTING:
                    if_true = 0
                taken, states = (if_false, if_true) if instr.when else (if_true, if_false)
            elif op in ENDS_FLOW:
                _leave(instr, if_true, if_false, at_label)
                taken, states = ANYTHING if op == "yield" else states, 0
            elif op == "catch":
                # A throw returns from this routine, from anywhere.
                at_label[RETURN_TRUE] = at_label[RETURN_FALSE] = ANYTHING
            if _writes_state(instr):
                taken = states = _after_write(instr, _widened(states))
            if instr.target is not None and taken & ~at_label[instr.target]:
                at_label[instr.target] |= taken
                again = again or instr.target in passed
        return again

    def _after_call(self, instr: Instr, states: int) -> Outcome:
        name = callee(instr)
        if name == "runtime_error":
            return Outcome(0, 0)
        if name is None:
            return _UNKNOWN
        effect = _EFFECTS.get(name.removesuffix(_GUARDED))
        if effect is not None:
            return Outcome(after := states and effect(_widened(states)), after)
        return Outcome(*(each & ANYTHING | states if each & _AS_ON_ENTRY else each for each in self._outcome(name)))


def _widened(states: int) -> int:
    return ANYTHING if states & _AS_ON_ENTRY else states


def _writes_state(instr: Instr) -> bool:
    place = written(instr)
    return type(place) is Global and place in _STATE


def _upsets(instr: Instr) -> bool:
    """Whether the instruction may change the state, other than through a routine that it names."""
    op = instr.op
    return op == "catch" or (op == "call" and type(instr.args[0]) is not Symbol) or _writes_state(instr)


def _after_write(instr: Instr, states: int) -> int:
    place = written(instr)
    if place == CAPITAL_PENDING:
        return states | CAPITAL
    if place == SPACING and instr.op == "inc" and states & ~CAPITAL == AUTOMATIC:
        return states ^ AUTOMATIC ^ TIGHT
    return ANYTHING if place == COLLECTING else ANYTHING & ~CAPITAL | states & CAPITAL


def _leave(instr: Instr, if_true: int, if_false: int, at_label: dict[Label, int]) -> None:
    if instr.op in ("jump", "unreachable", "throw", "quit", "restart"):
        return
    value = instr.args[0] if instr.op == "ret" else {"rfalse": 0, "rtrue": 1}.get(instr.op)
    if value != 0:
        at_label[RETURN_TRUE] |= if_true
    if type(value) is not int or value == 0:
        at_label[RETURN_FALSE] |= if_false
