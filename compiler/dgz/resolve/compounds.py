"""The goals of a Program for those statements that only steer the search, wherever they run."""

from dgz.diagnostics import Span
from dgz.language import builtins
from dgz.program import model
from dgz.program.model import NIL, Builtin
from dgz.resolve.draft import Group


def control_goal(group: Group, bodies: tuple[model.Body, ...]) -> model.Goal | None:
    """None for any other kind of statement."""
    args = group.args
    match group.kind:
        case "if":
            condition, then, otherwise = bodies
            return model.If(condition, then, otherwise)
        case "or":
            return model.Or(bodies)
        case "not":
            return negation(bodies[0], group.span)
        case "at most once":
            return _once(bodies[0])
        case "exhaust":
            return model.Exhaust(bodies[0])
        case "stoppable":
            return model.Stoppable(bodies[0])
        case "collect $":
            return model.Collect("values", args[0], bodies[0], args[1])
        case "accumulate $":
            return model.Collect("sum", args[0], bodies[0], args[1])
        case "collect words":
            return model.Collect("words", NIL, bodies[0], args[0])
    return None


def failure(span: Span) -> Builtin:
    return Builtin(builtins.FAIL, (), False, span)


def negation(body: model.Body, span: Span) -> model.If:
    return model.If(body, (failure(span),), (), is_negation=True)


def _once(body: model.Body) -> model.Goal:
    if len(body) == 1 and isinstance(body[0], model.Query | Builtin):
        body[0].multi = False
        return body[0]
    return model.Once(body)
