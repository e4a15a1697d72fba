"""Plays test scripts, and compares their transcripts with the expected ones."""

import difflib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from dgz.workbench.scripts import Ending, ScriptError, play_script, read_text
from dgz.workbench.target import Target
from dgzvm import Machine
from dgzvm.probes import Call, Probes


class Played(NamedTuple):
    transcript: str
    ending: Ending
    errors: list[int]  # run-time errors, from which the story may have recovered
    marks_reached: frozenset[int]


class Player(NamedTuple):
    target: Target
    seed: int
    turn_limit: int
    marks: frozenset[int] = frozenset()  # the addresses to look out for

    def play(self, script: Sequence[str]) -> Played:
        probes = Probes(count_executions=bool(self.marks))
        errors: list[int] = []

        def evaluation_begins(calls: list[Call]) -> None:
            errors.extend(filter(None, calls[-1].locals[:1]))

        probes.break_at(self.target.entry("evaluate"), evaluation_begins)
        machine = Machine(self.target.zcode, seed=self.seed, stack_limit=self.target.stack_limit, probes=probes)
        ending = play_script(machine, script, self.turn_limit)
        return Played(machine.transcript, ending, errors, self.marks.intersection(probes.executions))


def expected_errors(path: Path) -> set[int] | None:
    """The numbers of the run-time errors that a file lists, or None if there is no such file."""
    if not path.exists():
        return None
    words = read_text(path).replace(",", " ").split()
    for word in words:
        if not re.fullmatch(r"[0-9]{1,3}", word):
            raise ScriptError(f"{path} must list the numbers of run-time errors, and {word[:20]!r} is not one")
    return set(map(int, words))


def significant_lines(transcript: str) -> list[str]:
    """Editors add and remove white space at the ends of lines and files, so it does not count."""
    return [line.rstrip() for line in transcript.rstrip().split("\n")]


def differences(expected: str, actual: str) -> list[str]:
    """The hunks of a unified diff. The head of each names the last command before it."""
    old, new = significant_lines(expected), significant_lines(actual)
    lines = []
    for hunk in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(2) if old != new else ():
        first = next(start for tag, start, *_ in hunk if tag != "equal")
        command = next((line for line in reversed(old[:first]) if line.startswith(">")), None)
        lines.append(f"@@ line {first + 1}" + (f", after {command}" if command else ""))
        for tag, old_start, old_end, new_start, new_end in hunk:
            lines += (("  " if tag == "equal" else "- ") + line for line in old[old_start:old_end])
            lines += ("+ " + line for line in new[new_start:new_end] if tag != "equal")
    return lines
