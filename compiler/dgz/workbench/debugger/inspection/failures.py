"""Finds, in a recorded turn, the goal at which a rule failed, and what lay behind that."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Final

from dgz.evaluate.points import Point, Role
from dgz.evaluate.values import Value, Word
from dgz.language import builtins
from dgz.program import model, walk
from dgz.workbench.debugger.inspection.goals import goal_name, negation_failing_at
from dgz.workbench.debugger.inspection.recording import Attempt, Call
from dgz.workbench.debugger.output.spelling import file_and_line, spell

_PASSING_ON_FAILURE: Final = model.Once | model.Area


def statement_around(point: Point) -> Point | None:
    """The condition, loop or the like that takes the failure of this goal. None if that fails the rule."""
    while point.role is not Role.RETURN and point.role is not Role.FAIL:
        if point.role is Role.INNER_END:
            if not isinstance(point.goal, _PASSING_ON_FAILURE):
                return point.owner
            point = point.owner
        point = point.next
    return None


def furthest_failure(calls: Iterable[Call], inside: Point | None = None) -> Call | None:
    failed = [call for call in calls if call.has_failed and statement_around(call.point) is inside]
    return max(failed, key=lambda call: (call.point.span.start, call.size), default=None)


def causes(call: Call) -> Iterator[Call]:
    """Follows the rule that did the most work, from one failed query to the next."""
    while tried := [each for each in call.attempts if each.has_begun]:
        failures = [(each, failure) for each in tried if (failure := furthest_failure(each.calls))]
        if not failures:
            return
        attempt, call = max(failures, key=lambda pair: (pair[0].size, len(pair[0].calls)))
        if determines_object(attempt):
            return
        yield call


def determines_object(attempt: Attempt) -> bool:
    return any(isinstance(goal, model.DetermineObject) for goal in walk.walk(attempt.rule.body))


def describe(failure: Call) -> str:
    """The goal and its place. That of a negation has the values with which its query succeeded."""
    text = failure.text
    if goal_name(failure.point.goal) == builtins.FAIL and (negation := negation_failing_at(failure.point)):
        earlier = [call for call in failure.caller.calls if call.time < failure.time]
        inner = [call for call in earlier if statement_around(call.point) is negation]
        assert isinstance(negation.goal, model.If)
        text = "~" + inner[-1].text if inner and len(negation.goal.condition) == 1 else "~{ ... }"
    return f"{text}  {file_and_line(failure.point.span)}"


def explain(failure: Call | None) -> list[str]:
    if failure is None:
        return ["failed"]
    lines = [f"failed at {describe(failure)}"]
    behind = [cause for cause in causes(failure) if cause.text != "(fail)" or negation_failing_at(cause.point)]
    last = behind[-1] if behind else failure
    if any(map(determines_object, last.attempts)):
        names = [words for words in last.word_lists.values() if any(isinstance(word, Word) for word in words)]
        lines.append(f"because no object fits {spell_words(names[0])}" if names else "because no object was named")
    elif behind:
        lines.append(f"because of {describe(last)}")
    return lines


def spell_words(words: Iterable[Value]) -> str:
    return '"' + " ".join(spell(word, at_sign=False, plus=False) for word in words) + '"'
