"""Tells an endless loop of tail calls, which takes no room and so meets no limit, from a long one."""

from collections.abc import Callable

from dgz.evaluate.machine import Machine
from dgz.evaluate.observer import Observer, Place
from dgz.evaluate.points import CALLER, QUERY
from dgz.evaluate.values import RunTimeError
from dgz.language.runtime_errors import ErrorCode
from dgz.workbench.debugger.output.spelling import spell

_LARGEST_ARGUMENT = 200  # in parts; a rule with a larger one is not compared


class RepeatFinder(Observer):
    """A program never ends if it enters a rule with the same arguments, continuation, choices and state as before."""

    keeps_frames = False

    def __init__(self, machine: Machine, state: Callable[[], object]) -> None:
        self._machine = machine
        self._state = state
        self._seen: dict[object, object] = {}  # the state is only taken once the rest has been seen twice
        self._kept: list[object] = []  # so that nothing else gets their ids

    def enter(self, place: Place) -> None:
        arguments = tuple([spell(value, most=_LARGEST_ARGUMENT) for value in place.arguments()])
        if any(text.endswith(" ...") for text in arguments):
            return
        caller, choice = place.frame[CALLER], self._machine.choices[-1]
        key = place.point, arguments, place.frame[QUERY], id(caller), id(choice)
        if key not in self._seen:
            self._seen[key] = None
            self._kept += caller, choice
        elif self._seen[key] == (state := self._state()):
            raise RunTimeError(ErrorCode.HEAP_FULL)
        elif self._seen[key] is None:
            self._seen[key] = state
