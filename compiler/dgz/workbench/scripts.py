"""Command scripts: reading one, and playing it."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Final, NamedTuple

from dgzvm import Fault, LimitReached, Machine
from dgzvm.encoding import NotText, decode_uniform

LARGEST_FILE: Final = 16 << 20
TURN_LIMIT: Final = 200_000_000  # instructions; over a hundred times the slowest turn of a large game


class ScriptError(Exception):
    """A file cannot be a script or a transcript."""


def read_text(path: Path) -> str:
    """The same text, however an editor has saved it."""
    with path.open("rb") as stream:
        data = stream.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise ScriptError(f"{path} is larger than the limit of {LARGEST_FILE >> 20} MB")
    try:
        return decode_uniform(data)
    except NotText as problem:
        raise ScriptError(f"{path} is not readable as text: {problem}; save it as UTF-8") from None


def read_script(path: Path) -> list[str]:
    text = read_text(path).replace("\N{NO-BREAK SPACE}", " ")
    return text.removesuffix("\n").split("\n") if text else []


class Ending(NamedTuple):
    lines_sent: int
    fault: str | None = None  # why the interpreter stopped the story


def play_script(
    machine: Machine, script: Sequence[str], turn_limit: int, before_turn: Callable[[int], None] = lambda line: None
) -> Ending:
    """Plays until the script or the story ends. A turn is numbered by its line, and the opening is turn 0."""
    turn = 0
    try:
        for turn in range(len(script) + 1):
            before_turn(turn)
            machine.limit = machine.counters.instructions + turn_limit
            if turn == 0:
                machine.start()
            else:
                machine.send(script[turn - 1])
            if machine.finished:
                break
    except LimitReached:
        return Ending(turn, too_long(turn_limit))
    except Fault as fault:
        return Ending(turn, fault.cause)
    return Ending(turn)


def too_long(turn_limit: int) -> str:
    return f"the turn was still going after {turn_limit:,} instructions (see --turn-limit)"


def describe_turn(path: Path, script: Sequence[str], turn: int) -> str:
    return f'at {path}:{turn}, "{script[turn - 1][:60]}"' if turn else "before the first command"
