"""Decides whether a test has passed, and says why not."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Final, Literal, NamedTuple

from dgz.language.runtime_errors import describe_error
from dgz.workbench.scripts import ScriptError, describe_turn, read_text
from dgz.workbench.testing.comparing import differences, without_styles, word_differences
from dgz.workbench.testing.games import KEY_NAMES, Game, Stopped
from dgz.workbench.testing.skeins import Knot, Skein
from dgz.workbench.testing.transcripts import Played
from dgzvm.atomic import write_whole

MOST_DIFF_LINES: Final = 80
_UPDATE_ADVICE: Final = "help: if the story is right, --update records what it says"
_GREETING: Final = re.compile(r"\A\s*Dialog (?:Interactive Debugger|debugger) .*\nType @help .*\n")
_OPENING_WARNINGS: Final = re.compile(r"\A(?:\s*Warning: .*\n)+")


class Verdict(NamedTuple):
    outcome: Literal["ok", "updated", "FAILED"]
    details: Sequence[str] = ()


def gold_path(script: Path) -> Path:
    return script.with_suffix(".gold")


def recorded_in_debugger(script: Path) -> bool:
    """Such a gold file has dgdebug's random numbers and line breaks."""
    try:
        return bool(re.search(r"\(dgdebug\)\s+version|Serial\s+number\s+DEBUG", read_text(gold_path(script))))
    except (OSError, ScriptError):
        return False


def judge_script(path: Path, script: Sequence[str], played: Played, *, update: bool, by_words: bool = False) -> Verdict:
    met = list(dict.fromkeys(played.errors))
    notes = [f"note: {describe_error(code)}; `dgz play` shows where" for code in met]
    turn, fault = played.ending
    if fault:
        return Verdict("FAILED", [f"{describe_turn(path, script, turn)}: {fault}", *notes])
    if unread := sum(map(bool, script[turn:])):
        notes.append(f"note: the story ended with {unread:,} command{'' if unread == 1 else 's'} unread")

    records = {gold_path(path): played.transcript}
    if (status_file := path.with_suffix(".status")).exists():
        if by_words:
            return Verdict("FAILED", [f"{status_file} cannot be checked: this script runs in the debugger"])
        records[status_file] = played.status_bars
    compare = partial(_debugger_differences if by_words else differences, serial=played.serial)
    changes = {file: found for file, text in records.items() if (found := _changes(file, text, compare))}

    errors_file = path.with_suffix(".errors")
    try:
        expected = _expected_errors(errors_file)
    except ScriptError as error:
        return Verdict("FAILED", [str(error)])
    advice = f"help: if the test is meant to meet a run-time error, write its number in {errors_file}"
    if expected is None and not changes:
        # --update records no unexpected error, so a gold file that has one was put there to show it.
        return Verdict("ok", [*notes, advice] if met else [])
    if missing := sorted((expected or set()) - set(met)):
        return Verdict("FAILED", [f"{errors_file} expects {describe_error(code)}; none came" for code in missing])
    if not set(met) <= (expected or set()):
        return Verdict("FAILED", ["the story met a run-time error that the test does not expect", *notes, advice])
    if not changes:
        return Verdict("ok")
    if update:
        for file in changes:
            write_whole(file, records[file].encode())
        return Verdict("updated", notes)
    return Verdict("FAILED", [*(line for lines in changes.values() for line in lines), *notes, _UPDATE_ADVICE])


def _debugger_differences(expected: str, actual: str, serial: str) -> list[str]:
    """What the debugger says before the story begins depends on its version and its flags."""
    expected, actual = _GREETING.sub("", without_styles(expected)), without_styles(actual)
    if not word_differences(expected, actual, serial):  # a warning may have been broken into lines
        return []
    return word_differences(_OPENING_WARNINGS.sub("", expected), _OPENING_WARNINGS.sub("", actual), serial)


def _changes(file: Path, text: str, compare: Callable[[str, str], list[str]]) -> list[str]:
    try:
        found = compare(read_text(file), text)
    except FileNotFoundError:
        return [f"there is no {file}"]
    except ScriptError as error:
        return [str(error)]
    return _shortened([f"- {file}", "+ what the story says now", *found]) if found else []


def _shortened(lines: list[str]) -> list[str]:
    left_out = len(lines) - MOST_DIFF_LINES
    return [*lines[:MOST_DIFF_LINES], f"... and {left_out:,} more lines"] if left_out > 1 else lines


def _expected_errors(path: Path) -> set[int] | None:
    """The numbers of the run-time errors that a file lists, or None if there is no such file."""
    if not path.exists():
        return None
    words = read_text(path).replace(",", " ").split()
    for word in words:
        if not re.fullmatch(r"[0-9]{1,3}", word):
            raise ScriptError(f"{path} must list the numbers of run-time errors, and {word[:20]!r} is not one")
    return set(map(int, words))


def judge_skein(skein: Skein, game: Game, *, update: bool) -> Verdict:
    """Plays each knot once: where the tree forks, the game goes back to a snapshot."""
    changed: dict[Knot, str] = {}
    changes: list[str] = []
    faults: list[str] = []
    waiting: list[tuple[Knot, object]] = [(skein.root, None)]
    while waiting:
        knot, snapshot = waiting.pop()
        place = f"{skein.path}:{knot.line}, " + (f"after > {knot.command}" if knot.parent else "at the start")
        if snapshot is not None:
            game.restore(snapshot)
        errors_before = len(game.errors)
        try:
            response = _response(knot, game)
        except Stopped as stopped:
            faults.append(f"at {place}: {stopped}")
            continue
        if found := _debugger_differences(knot.response, response, game.serial):
            changed[knot] = response
            changes += [f"@@ {place}", *(found if knot.response else ["no response has been accepted yet"])]
            faults += (f"at {place}: {describe_error(code)}" for code in game.errors[errors_before:][:1])
        fork = game.snapshot() if len(knot.children) > 1 else None
        waiting += ((child, fork) for child in reversed(knot.children))

    if not faults and not changed:
        return Verdict("ok")
    tally = f"{len(changed):,} of {sum(1 for _ in skein.knots()):,} responses"
    if faults:
        return Verdict("FAILED", _shortened([*faults, *changes]))
    if update:
        write_whole(skein.path, skein.with_responses(changed).encode())
        return Verdict("updated", [f"note: {tally} are new"])
    return Verdict("FAILED", [f"{tally} differ", *_shortened(changes), _UPDATE_ADVICE])


def _response(knot: Knot, game: Game) -> str:
    """As the skein's own tools record it: with the prompt at the start, and no reset of styles before it."""
    if knot.parent is None:
        text = game.start()
    elif game.waiting == "line":
        text = f"> {knot.command}\n{game.send(knot.command)}"
    elif game.waiting == "key":
        text = game.press(KEY_NAMES.get(knot.command, knot.command[:1] or "\r"))
    else:
        raise Stopped("the story has ended")
    return re.sub(r"(?m)^> ?\Z", "", text).removeprefix("\x1b[0m").removesuffix("\n") + "\n"
