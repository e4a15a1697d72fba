"""Joins words into text, with the spaces that Dialog puts between them."""

from __future__ import annotations

from enum import Enum, auto
from typing import Final

from dgz.diagnostics import Span
from dgz.language import builtins
from dgz.program import model
from dgz.program.terms import lower_case
from dgz.resolve.draft import Body, Call, Goal, Prose
from dgz.syntax.tree import GLUE
from dgz.syntax.words import NO_SPACE_AFTER, NO_SPACE_BEFORE

_WIDEST_STATIC_SPACE: Final = 100


class _Space(Enum):
    """What stands between the run so far and its next word."""

    NONE = auto()
    AUTOMATIC = auto()  # a space, unless the word begins with a mark such as a comma
    FORCED = auto()


_NONE: Final = _Space.NONE
_AUTOMATIC: Final = _Space.AUTOMATIC
_FORCED: Final = _Space.FORCED


class TextRuns:
    """Gathers what is printed in a row into one Text, and appends that to `goals` when the run ends."""

    __slots__ = ("_collecting", "_forced_at", "_goals", "_parts", "_space", "_start", "_words")

    def __init__(self, goals: list[model.Goal], collecting: bool) -> None:
        self._goals = goals
        self._collecting = collecting
        self._parts: list[str] = []
        self._words: list[str] = []
        self._space: _Space = _NONE
        self._start: Span | None = None  # of the run
        self._forced_at: Span | None = None  # the (space) that is pending

    def add(self, prose: Prose) -> None:
        for item in prose.items:
            if isinstance(item, str):
                if item != GLUE:
                    self._add_word(item, prose)
                elif not self.no_space():
                    self._goals.append(model.Builtin(builtins.NO_SPACE, (), False, prose.span))
            elif isinstance(item, model.Number) and self._parts and not self._collecting:
                self._add_word(str(item.value), prose)
            else:
                self.end()
                self._goals.append(model.Print(item, prose.span))

    def _add_word(self, word: str, prose: Prose) -> None:
        if not self._parts:
            self._start = prose.span
        elif self._space is _FORCED or (self._space is _AUTOMATIC and word[0] not in NO_SPACE_BEFORE):
            self._parts.append(" ")
        self._parts.append(word)
        self._space = _NONE if word[-1] in NO_SPACE_AFTER else _AUTOMATIC
        if self._collecting and prose.collectable:
            self._words.append(lower_case(word))

    def no_space(self) -> bool:
        """Returns whether there is a run to take it."""
        if self._space is _AUTOMATIC:
            self._space = _NONE
        return bool(self._parts)

    def space(self, span: Span) -> bool:
        """Returns whether there is a run to take it."""
        self._space, self._forced_at = _FORCED, span
        return bool(self._parts)

    def end(self) -> None:
        if not self._parts:
            return
        text = model.Text(
            text="".join(self._parts),
            words=tuple(self._words),
            space_before=self._parts[0][0] not in NO_SPACE_BEFORE,
            space_after=self._space is not _NONE,
            span=self._start,
        )
        self._goals.append(text)
        if self._space is _FORCED and self._forced_at:
            self._goals.append(model.Builtin(builtins.SPACE, (), False, self._forced_at))
        self._parts.clear()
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
                if word == GLUE:
                    space = False
                    continue
                if space and word[0] not in NO_SPACE_BEFORE and word[0] != "/":
                    parts.append(" ")
                parts.append(word)
                space = word[-1] not in NO_SPACE_AFTER and word[-1] != "/"
        else:
            parts.append(_static_layout(goal))
            space = False
    return "".join(parts)


def _static_layout(goal: Goal) -> str:
    if isinstance(goal, Call) and not goal.negated:
        match goal.procedure.name, goal.args:
            case builtins.NO_SPACE, _:
                return ""
            case builtins.SPACE, _:
                return " "
            case builtins.SPACES, (model.Number(width),) if width <= _WIDEST_STATIC_SPACE:
                return " " * width
            case builtins.LINE | builtins.PAR, _:
                return "\n"
    raise NotStatic(goal)
