"""What several kinds of inspection need to know of a goal."""

from dgz.evaluate.observer import Place
from dgz.evaluate.points import Point, Role
from dgz.program import model
from dgz.workbench.debugger.output.spelling import briefly, phrase


def goal_name(goal: model.Goal | None) -> str:
    """The signature of a query or an update, and "" for any other goal."""
    if isinstance(goal, model.Query | model.Now):
        return goal.predicate.name
    return goal.name if isinstance(goal, model.Builtin) else ""


def goal_text(place: Place) -> str:
    """A query or an update as it stands now, and "" for any other goal."""
    goal = place.goal
    if not isinstance(goal, model.Query | model.Builtin | model.Now):
        return ""
    text = phrase(goal_name(goal), ["$" if term is None else briefly(place.value(term)) for term in goal.args])
    if isinstance(goal, model.Now):
        return f"(now) {'' if goal.truth else '~'}{text}"
    return "*" + text if goal.multi else text


def head_text(place: Place) -> str:
    return phrase(place.predicate, map(briefly, place.arguments()))


def statement_opened_by(point: Point) -> model.Goal | None:
    """The statement whose condition or inner body begins with this goal."""
    return next((each.goal for each in _compounds(point) if each.bodies[0] is point), None)


def negation_failing_at(point: Point) -> Point | None:
    """The front end writes `~` as a condition that leads to a (fail). If this is that (fail): the negation."""
    return next((each for each in _compounds(point) if is_negation(each.goal) and each.bodies[1] is point), None)


def is_negation(goal: model.Goal | None) -> bool:
    return isinstance(goal, model.If) and goal.is_negation


def _compounds(point: Point) -> list[Point]:
    return [each for each in point.code.points if each.role is Role.GOAL and hasattr(each, "bodies")]


def slash_index(place: Place) -> int | None:
    """If the goal stands for an alternative in the head of its rule: of which slash expression."""
    rule = place.rule
    for index, slashes in enumerate(rule.body[: rule.slashes]):
        if isinstance(slashes, model.Or) and any(branch[0] is place.goal for branch in slashes.branches):
            return index
    return None
