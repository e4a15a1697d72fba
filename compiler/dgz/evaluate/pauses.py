"""Why a machine has stopped running."""

from typing import Literal, NamedTuple

from dgz.evaluate.observer import Place

Reason = Literal[
    "line",  # answer with `enter_line`
    "key",  # answer with `press`
    "solution",  # of the query given to `ask`; its values are `place.variables()`. Running on looks for the next
    "no solution",  # or no more
    "ended",  # the entry point has succeeded, failed or stopped
    "quit",
    "breakpoint",
    "error",  # a run-time error, endless recursion included. Running on goes to (error $ entry point)
    "interrupted",
    "out of steps",
]


class Pause(NamedTuple):
    reason: Reason
    place: Place
    code: int = 0  # of the error, or the status of (quit $)


class Paused(Exception):
    """Takes a pause from a goal out to `Machine.run`."""

    def __init__(self, pause: Pause) -> None:
        self.pause = pause
