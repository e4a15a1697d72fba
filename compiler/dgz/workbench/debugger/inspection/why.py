"""@why: the rules that a turn or a query has run, and those that it tried in vain."""

from __future__ import annotations

from collections.abc import Iterator
from textwrap import shorten
from typing import Final, NamedTuple

from dgz.language import builtins
from dgz.language.runtime_errors import describe_error
from dgz.program import model, walk
from dgz.workbench.debugger.game import Game
from dgz.workbench.debugger.inspection.failures import explain, furthest_failure
from dgz.workbench.debugger.inspection.goals import goal_name
from dgz.workbench.debugger.inspection.parsing import Parsing
from dgz.workbench.debugger.inspection.recording import Attempt, Call, Recording
from dgz.workbench.debugger.output.spelling import file_and_line
from dgz.workbench.debugger.workspace import Workspace

_MOST_RULES: Final = 25
_WORDS_IN_A_NAME: Final = 5
_LONGEST_QUOTATION: Final = 64


class _Entry(NamedTuple):
    lines: list[str]
    has_acted: bool


def explain_turn(game: Game, recording: Recording, line: str | None) -> Iterator[str]:
    parsing = Parsing(game, recording, line or "")
    yield from parsing.lines()
    entries = _entries(recording, game.workspace, set(parsing.calls))
    if entries:
        yield "The rules that ran:"
    kept = sorted(entries, key=lambda entry: not entry.has_acted)[:_MOST_RULES]
    for entry in entries:
        if entry in kept:
            yield from entry.lines
    if len(entries) > _MOST_RULES:
        yield f"  ... and {len(entries) - _MOST_RULES} more"
    yield from describe_ending(recording)


def explain_query(game: Game, recording: Recording) -> Iterator[str]:
    asked = [call for attempt in recording.attempts if not attempt.name and not attempt.call for call in attempt.calls]
    for call in asked[:_MOST_RULES]:
        outcome = "fails" if call.has_failed else "succeeds" if call.solutions else "does not finish"
        yield f"{call.text} {outcome}."
        tried = [attempt for attempt in call.attempts if attempt.has_begun]
        for attempt in tried[:_MOST_RULES]:
            yield f"  {file_and_line(attempt.rule.span)}  {attempt.text}"
            yield from (f"      {line}" for line in _outcome(attempt) or ["succeeded"])
        if not tried and isinstance(call.point.goal, model.Query):
            yield f"  {_why_no_rules(game, call)}"
    yield from describe_ending(recording)


def _why_no_rules(game: Game, call: Call) -> str:
    predicate = game.machine.predicate(goal_name(call.point.goal))
    if predicate.kind is not model.Kind.RULES:
        return "It is dynamic: see @dynamic, and @changes."
    if call.solutions:
        return "It is a trait, or another fixed fact about objects."
    return "No rule of it matches." if predicate.rules else "It has no rules."


def describe_ending(recording: Recording) -> Iterator[str]:
    ending = recording.ending
    if ending.reason == "error":
        yield f"It ended at {file_and_line(ending.place.span)}, with {describe_error(ending.code)}."
    elif ending.reason == "out of steps":
        yield "It was very long, and this covers only its beginning."


def _entries(recording: Recording, workspace: Workspace, parser_calls: set[Call]) -> list[_Entry]:
    """The author's rules that act or might have, and the library's that begin a message. Each is there once."""
    entries: dict[object, _Entry] = {}
    depths: dict[Attempt, int] = {}  # how many of the rules that led to it are shown, with itself
    hidden: set[Attempt] = set()
    in_message: set[Attempt] = set()
    for attempt in recording.attempts:
        call = attempt.call
        depth = depths[attempt] = depths[call.caller] if call else 0
        if call is None:
            continue
        if call.caller in hidden or call in parser_calls or not attempt.is_seen:
            hidden.add(attempt)
            continue
        if call.caller in in_message or (call.caller.call and call.caller.prints and not call.caller.is_running):
            in_message.add(attempt)
        is_own = workspace.is_own(attempt.rule.span)
        has_acted = attempt.is_loud or attempt.changes
        if is_own:
            might_have = attempt.has_begun and attempt not in in_message and _was_to_act(attempt)
            is_shown = (has_acted or might_have) and not _is_name(attempt.rule)
        else:
            is_shown = attempt.prints and attempt not in in_message and not attempt.is_running
        if is_shown:
            details = _outcome(attempt)
            if not is_own and call.caller.name:
                details.append(f"in {call.caller.text}  {file_and_line(call.point.span)}")
            lines = [f"{file_and_line(attempt.rule.span)}  {attempt.text}", *(f"    {each}" for each in details)]
            key = (attempt.rule, *details)
            depths[attempt] += key not in entries
            entries.setdefault(key, _Entry(["  " * (depth + 1) + line for line in lines], has_acted))
    return list(entries.values())


def _was_to_act(attempt: Attempt) -> bool:
    """Whether it would have done more than answer a question, if it had gone on."""
    acts = (
        isinstance(goal, model.Text | model.Now) or goal_name(goal) in (builtins.STOP, builtins.JUST)
        for goal in walk.walk(attempt.rule.body)
    )
    return not attempt.has_succeeded and any(acts)


def _is_name(rule: model.Rule) -> bool:
    """Whether it only prints a few words that make no sentence."""
    match rule.body:
        case (model.Text(text=text),):
            return text.count(" ") < _WORDS_IN_A_NAME and text[-1].isalnum()
    return False


def _outcome(attempt: Attempt) -> list[str]:
    lines = []
    if text := "".join(attempt.printed).strip():
        lines.append(f'printed "{shorten(text, _LONGEST_QUOTATION, placeholder=" ...")}"')
    if attempt.changes and not attempt.prints:
        lines.append("changed the state")
    if attempt.has_succeeded or attempt.is_running:
        return lines
    last = attempt.calls[-1] if attempt.calls else None
    if last and not last.solutions and (not last.has_failed or goal_name(last.point.goal) == builtins.STOP):
        return [*lines, f"stopped at {last.text}  {file_and_line(last.point.span)}"]
    return lines + explain(furthest_failure(attempt.calls))
