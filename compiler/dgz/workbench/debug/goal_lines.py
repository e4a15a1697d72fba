"""Narrows a backtrace from rules to the queries and updates in them."""

from collections.abc import Callable, Sequence

from dgz.program.model import Goal, Now, Program, Query, Rule
from dgz.program.walk import walk
from dgz.workbench.debugmap import Place


def narrowed(places: Sequence[Place], program: Program, in_update: bool) -> list[Place]:
    """`places` is innermost first. A rule keeps the line of its head unless only one line of its body can be meant."""
    rules = {Place(each.name, *rule.span[:2]): rule for each in program.predicates for rule in each.rules}
    found: dict[tuple[Place, str | None], Place] = {}
    result = []
    for place, callee in zip(places, [None, *(place.predicate for place in places)], strict=False):
        if (place, callee) not in found:
            found[place, callee] = _narrowed(place, rules.get(place), _matcher(callee, in_update))
        result.append(found[place, callee])
    return result


def _matcher(callee: str | None, in_update: bool) -> Callable[[Goal], bool]:
    if callee is None:
        return lambda goal: in_update and isinstance(goal, Now)
    return lambda goal: isinstance(goal, Query) and goal.predicate.name == callee


def _narrowed(place: Place, rule: Rule | None, matches: Callable[[Goal], bool]) -> Place:
    goals = walk(rule.body if rule else ())
    lines = {goal.span[:2] for goal in goals if isinstance(goal, Query | Now) and matches(goal)}
    file, line = lines.pop() if len(lines) == 1 else (None, None)
    return place._replace(line=line) if line and file == place.file else place
