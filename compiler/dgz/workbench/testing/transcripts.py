"""Plays test scripts."""

import re
from collections.abc import Sequence
from typing import Final, NamedTuple

from dgz.workbench.scripts import Ending, play_script
from dgz.workbench.target import Target
from dgz.workbench.testing.games import CompiledGame, Game, Stopped

_FOR_THE_DEBUGGER: Final = re.compile(r"\*?\(|@[a-z]")


class Played(NamedTuple):
    transcript: str
    ending: Ending
    errors: list[int]  # run-time errors, from which the story may have recovered
    serial: str
    marks_reached: frozenset[int] = frozenset()
    status_bars: str = ""  # each new look of the status bar, under the command that led to it


def has_queries(script: Sequence[str]) -> bool:
    """Whether a line is a query or a command of the debugger."""
    return any(_FOR_THE_DEBUGGER.match(line) for line in script)


class Player(NamedTuple):
    """Plays on the compiled story. It is small enough to send to another process."""

    target: Target
    seed: int
    turn_limit: int
    marks: frozenset[int] = frozenset()  # the addresses to look out for

    def play(self, script: Sequence[str]) -> Played:
        game = CompiledGame(self.target, self.seed, self.turn_limit, counts=bool(self.marks))
        machine = game.machine
        bars: list[str] = []  # after each turn

        def before_turn(turn: int) -> None:
            if turn > 0:
                bars.append(machine.status)

        ending = play_script(machine, script, self.turn_limit, before_turn)
        reached = self.marks.intersection(game.probes.executions)
        return Played(
            machine.transcript, ending, game.errors, game.serial, reached, _changes(script, [*bars, machine.status])
        )


def _changes(script: Sequence[str], bars: list[str]) -> str:
    lines = []
    for turn, (before, bar) in enumerate(zip(["", *bars], bars, strict=False)):
        if turn > 0:
            lines.append(f"> {script[turn - 1]}")
        if bar != before:
            lines += (f"[{row.rstrip()}]" for row in bar.split("\n"))
    return "".join(f"{line}\n" for line in lines)


def play_on(game: Game, script: Sequence[str]) -> Played:
    pieces, turn, fault = [], 0, None
    try:
        pieces.append(game.start())
        while turn < len(script) and game.waiting:
            line = script[turn]
            turn += 1
            if game.waiting == "key":
                pieces.append(game.press(line[:1] or "\r"))
            else:
                pieces.append(f"{line}\n{game.send(line)}")
    except Stopped as stopped:
        fault = str(stopped)
    return Played("".join(pieces), Ending(turn, fault), game.errors, game.serial)
