"""Joins words into text, with the spaces that Dialog puts between them."""

from __future__ import annotations

from typing import Final

from dgz.diagnostics import Span
from dgz.program import model
from dgz.program.terms import lower_case
from dgz.resolve.draft import Body, Call, Goal, Prose
from dgz.syntax.words import NO_SPACE_AFTER, NO_SPACE_BEFORE

_NONE, _AUTOMATIC, _FORCED = range(3)
_WIDEST_STATIC_SPACE: Final = 100


class TextRuns:
    """Gathers what is printed in a row into one Text, and appends that to `goals` when the run ends."""

    __slots__ = ("_collecting", "_goals", "_parts", "_space", "_span", "_words")

    def __init__(self, goals: list[model.Goal], collecting: bool) -> None:
        self._goals = goals
        self._collecting = collecting
        self._parts: list[str] = []
        self._words: list[str] = []
        self._space = _NONE
        self._span: Span | None = None  # of the (space) that is pending

    def add(self, prose: Prose) -> None:
        parts, space = self._parts, self._space
        for item in prose.items:
            if not isinstance(item, str):
                if not parts or self._collecting or not isinstance(item, model.Number):
                    self._space = space
                    self.end()
                    self._goals.append(model.Print(item))
                    continue
                item = str(item.value)
            elif not item:
                self._space = space
                if not self.no_space():
                    self._goals.append(model.Builtin("no space", (), False, prose.span))
                space = self._space
                continue
            if space and parts and (space == _FORCED or item[0] not in NO_SPACE_BEFORE):
                parts.append(" ")
            parts.append(item)
            space = _NONE if item[-1] in NO_SPACE_AFTER else _AUTOMATIC
            if self._collecting and prose.collectable:
                self._words.append(lower_case(item))
        self._space = space

    def no_space(self) -> bool:
        """Returns whether there is a run to take it."""
        if self._space == _AUTOMATIC:
            self._space = _NONE
        return bool(self._parts)

    def space(self, span: Span) -> bool:
        self._space, self._span = _FORCED, span
        return bool(self._parts)

    def end(self) -> None:
        parts = self._parts
        if parts:
            spaced = parts[0][0] not in NO_SPACE_BEFORE
            self._goals.append(model.Text("".join(parts), tuple(self._words), spaced, self._space != _NONE))
            if self._space == _FORCED and self._span:
                self._goals.append(model.Builtin("space", (), False, self._span))
            parts.clear()
            self._words.clear()


class NotStatic(Exception):
    def __init__(self, goal: Goal) -> None:
        self.goal = goal


def static_text(body: Body) -> str:
    """The text of a declaration such as (story title). A slash takes no spaces there, so that it can hold a URL."""
    parts: list[str] = []
    space = False
    for goal in body:
        if isinstance(goal, Prose):
            for item in goal.items:
                word = str(item.value) if isinstance(item, model.Number) else item
                if not isinstance(word, str):
                    raise NotStatic(goal)
                if word:
                    parts.append(" " * (space and word[0] not in NO_SPACE_BEFORE and word[0] != "/") + word)
                space = bool(word) and word[-1] not in NO_SPACE_AFTER and word[-1] != "/"
        else:
            parts.append(_static_layout(goal))
            space = False
    return "".join(parts)


def _static_layout(goal: Goal) -> str:
    if isinstance(goal, Call) and not goal.negated:
        match goal.procedure.name, goal.args:
            case "no space", _:
                return ""
            case "space", _:
                return " "
            case "space $", (model.Number(width),) if width <= _WIDEST_STATIC_SPACE:
                return " " * width
            case "line" | "par", _:
                return "\n"
    raise NotStatic(goal)
