"""Divides a very long conjunction into sections, each of which is queried as a predicate of its own.

The work on one routine grows faster than its length, and each choice that it may leave open takes a local. Sections
are gathered into larger ones in turn, so the calls are only logarithmically deep.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from operator import or_
from typing import NamedTuple

from dgz.program import model, walk
from dgz.program.model import Body, Goal
from dgz.program.usage import Usage
from dgz.syntax.limits import MAX_PARAMETERS
from dgz.tuning import Tuning


class Section(model.Predicate):
    """It has one rule, and the name of the predicate that it is part of."""

    __slots__ = ()


class Bulk(NamedTuple):
    """How much some goals ask of one routine."""

    goals: int
    choices: int  # that may be open at the end

    def reaches(self, limit: Bulk) -> bool:
        return self.goals >= limit.goals or self.choices >= limit.choices


class _Part(NamedTuple):
    goal: Goal
    bulk: Bulk
    cuts: bool  # it has a (just), which must stay in its own predicate


class Sections:
    def __init__(self, usage: Usage, variable_sets: walk.VariableSets, tuning: Tuning) -> None:
        self._tuning = tuning
        self._usage = usage
        self._variable_sets = variable_sets
        self._bodies: dict[model.Rule, Body] = {}

    def body_of(self, predicate: model.Predicate, rule: model.Rule) -> Body:
        """The body of a rule, with queries to sections wherever it is too long."""
        if isinstance(predicate, Section) or self._usage.sizes.get(predicate, 0) < self._tuning.long_body_choices:
            return rule.body
        if rule not in self._bodies:
            self._bodies[rule] = self._divided(predicate, rule)
        return self._bodies[rule]

    def _divided(self, predicate: model.Predicate, rule: model.Rule) -> Body:
        goals = list(walk.walk(rule.body))
        if len(goals) < self._tuning.long_body_goals and sum(map(_may_choose, goals)) < self._tuning.long_body_choices:
            return rule.body
        divider = _Divider(self._usage, self._variable_sets, self._tuning, owner=predicate, rule=rule)
        in_head = walk.terms_variables(rule.head)
        return _goals(divider.divide(rule.body, in_head, predicate in self._usage.collecting))


class _Divider:
    """Throughout, `outside` are the variables that the rule also mentions elsewhere, as bits."""

    def __init__(
        self, usage: Usage, variable_sets: walk.VariableSets, tuning: Tuning, owner: model.Predicate, rule: model.Rule
    ) -> None:
        self._usage = usage
        self._uses = variable_sets.of
        self._long_body = Bulk(tuning.long_body_goals, tuning.long_body_choices)
        self._full_section = Bulk(tuning.section_goals, tuning.section_choices)
        self._owner = owner
        self._rule = rule

    def divide(self, body: Body, outside: int, collecting: bool) -> list[_Part]:
        before, after = _around([self._uses((goal,)) for goal in body])
        parts = [self._part(goal, outside | before[at] | after[at + 1], collecting) for at, goal in enumerate(body)]
        is_long = _total(parts).reaches(self._long_body)
        while is_long:
            count = len(parts)
            parts = list(self._gathered(parts, outside, collecting))
            is_long = len(parts) < count and _total(parts[:-1]).reaches(self._full_section)
        return parts

    def _part(self, goal: Goal, outside: int, collecting: bool) -> _Part:
        bodies = walk.bodies(goal)
        if not bodies:
            is_multi = isinstance(goal, model.Query | model.Builtin) and goal.multi
            return _Part(goal, Bulk(1, is_multi), walk.is_builtin(goal, "just"))
        outside |= walk.terms_variables(walk.terms(goal))
        before, after = _around(list(map(self._uses, bodies)))
        inner = [
            self.divide(body, outside | before[at] | after[at + 1], collecting or _collects_words(goal, at))
            for at, body in enumerate(bodies)
        ]
        bulks = list(map(_total, inner))
        # What is nested has been divided already, and is no reason to divide the goals around it.
        size = min(1 + sum(bulk.goals for bulk in bulks), self._full_section.goals)
        cuts = any(part.cuts for parts in inner for part in parts)
        divided = tuple(map(_goals, inner))
        return _Part(goal if divided == bodies else _with_bodies(goal, divided), Bulk(size, _open(goal, bulks)), cuts)

    def _gathered(self, parts: list[_Part], outside: int, collecting: bool) -> Iterator[_Part]:
        """Makes sections of runs of goals. The last goal stays, since it may be a tail call."""
        uses = [self._uses((part.goal,)) for part in parts]
        before, after = _around(uses)
        start = 0
        while start < len(parts):
            end, inside, shared, bulk = start, 0, 0, Bulk(0, 0)
            while end < len(parts) - 1 and not parts[end].cuts and not bulk.reaches(self._full_section):
                inside |= uses[end]
                wider = inside & (outside | before[start] | after[end + 1])
                if wider.bit_count() > MAX_PARAMETERS:
                    break
                bulk = Bulk(bulk.goals + parts[end].bulk.goals, bulk.choices + parts[end].bulk.choices)
                end, shared = end + 1, wider
            if end > start + 1 or bulk.reaches(self._full_section):
                yield self._section(_goals(parts[start:end]), shared, bulk.choices > 0, collecting)
            else:
                yield parts[start]
            start = max(end, start + 1)

    def _section(self, body: Body, shared: int, leaves_choices: bool, collecting: bool) -> _Part:
        args = tuple(map(model.Var, walk.indices(shared)))
        section = Section(self._owner.name, len(args), rules=[replace(self._rule, head=args, body=body)])
        self._usage.sizes[section] = 1 + sum(1 for _ in walk.walk(body))
        if collecting:
            self._usage.collecting.add(section)
        if self._usage.gives_words(body):
            self._usage.word_givers.add(section)
        return _Part(model.Query(section, args, leaves_choices, self._rule.span), Bulk(1, leaves_choices), cuts=False)


def _may_choose(goal: Goal) -> bool:
    """Whether it can add to the choices of a `Bulk`."""
    if isinstance(goal, (model.Query, model.Builtin)):
        return goal.multi
    return isinstance(goal, (model.Or, model.DetermineObject))


def _goals(parts: Sequence[_Part]) -> Body:
    return tuple(part.goal for part in parts)


def _total(parts: Sequence[_Part]) -> Bulk:
    return Bulk(sum(part.bulk.goals for part in parts), sum(part.bulk.choices for part in parts))


def _around(sets: list[int]) -> tuple[list[int], list[int]]:
    """For each index, the union of the sets before it, and the union of the others."""
    return list(accumulate(sets, or_, initial=0)), list(accumulate(reversed(sets), or_, initial=0))[::-1]


def _open(goal: Goal, bulks: list[Bulk]) -> int:
    """How many choices a goal may leave open, given the bulks of its bodies."""
    choices = [bulk.choices for bulk in bulks]
    match goal:
        case model.Or():
            return 1 + max(choices)
        case model.Select():
            return max(choices)
        case model.If():
            return max(choices[1:])
        case model.DetermineObject():
            return 1 + choices[0]
    return 0


def _collects_words(goal: Goal, body_index: int) -> bool:
    if isinstance(goal, model.DetermineObject):
        return body_index == 1
    return isinstance(goal, model.Collect) and goal.kind == "words"


def _with_bodies(goal: Goal, bodies: tuple[Body, ...]) -> Goal:
    match goal:
        case model.If():
            return model.If(*bodies)
        case model.Or() | model.Select():
            return replace(goal, branches=bodies)
        case model.DetermineObject():
            return replace(goal, generator=bodies[0], words=bodies[1])
    assert isinstance(goal, model.Once | model.Exhaust | model.Stoppable | model.Collect | model.Area)
    return replace(goal, body=bodies[0])
